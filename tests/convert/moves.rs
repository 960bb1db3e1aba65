//! Fields that move into a struct, out of one, and to a sibling.

use crdsmith::custom_resource;
use crdsmith::testing::check_round_trips;
use serde_json::json;

use crate::kinds::{edited, exact_trip, kind, object, printed, trip, unset};
use crate::support::{convert, kept, with_kept};

mod inwards {
    use super::*;

    kind!("Inwards",
        new {
            #[custom_resource]
            pub struct Spec {
                pub scaling: Option<Scaling>,
                pub tls: Option<Box<Tls>>,
                pub limits: Limits,
            }

            #[custom_resource]
            pub struct Scaling {
                pub replicas: Option<i32>,
                pub policy: Option<Policy>,
                pub added: Option<i32>,
            }

            #[custom_resource]
            pub struct Policy {
                pub step: Option<i32>,
            }

            #[custom_resource]
            pub struct Tls {
                pub secret: String,
                pub added: Option<i32>,
            }

            #[custom_resource]
            pub struct Limits {
                pub cpu: Option<i32>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec, hub_only(scaling.added, tls.added)))]
            pub struct Spec {
                #[cr(convert(rename = scaling.replicas))]
                pub replicas: Option<i32>,
                #[cr(convert(rename = scaling.policy.step))]
                pub scaling: Option<i32>,
                #[cr(convert(rename = tls.secret))]
                pub secret: Option<String>,
                #[cr(convert(rename = limits.cpu))]
                pub cpu: Option<i32>,
            }
        }
    );

    #[test]
    fn a_parent_is_made_for_a_value_and_nothing_is_kept() {
        let old = json!({ "replicas": 0, "scaling": 2, "secret": "s", "cpu": 1 });
        let new = json!({ "scaling": { "replicas": 0, "policy": { "step": 2 } }, "tls": { "secret": "s" }, "limits": { "cpu": 1 } });
        trip::<old::Root, new::Root>(old.clone(), new.clone());
        assert_eq!(
            convert(&object::<old::Root>(old.clone()), "v2"),
            object::<new::Root>(new.clone())
        );
        assert_eq!(
            convert(&object::<new::Root>(new), "v1"),
            object::<old::Root>(old)
        );
        check_round_trips::<new::Root>(1, 200).unwrap();
        assert_eq!(printed("Inwards"), "");
    }

    #[test]
    fn an_absent_parent_and_an_empty_one_each_come_back() {
        let parents = [json!({}), json!({ "policy": {} }), json!({ "added": 1 })];
        for scaling in parents {
            let spec = json!({ "scaling": scaling, "limits": {} });
            exact_trip::<new::Root, old::Root>(spec.clone(), json!({}));
            trip::<new::Root, old::Root>(spec, json!({}));
        }
        exact_trip::<new::Root, old::Root>(json!({ "limits": {} }), json!({}));
    }

    #[test]
    fn an_edit_wins_and_a_kept_value_makes_no_incomplete_parent() {
        let spec = json!({ "scaling": { "replicas": 1 }, "tls": { "secret": "s", "added": 1 }, "limits": {} });
        let cleared = edited::<new::Root, old::Root>(spec, |old| *old = json!({}));
        assert_eq!(cleared, json!({ "limits": {} }));

        let spec = json!({ "scaling": {}, "limits": {} });
        let set = edited::<new::Root, old::Root>(spec, |old| old["replicas"] = 2.into());
        assert_eq!(set["scaling"], json!({ "replicas": 2 }));
    }

    #[test]
    fn incomplete_objects_convert() {
        let mut bare = object::<new::Root>(json!({ "tls": {} }));
        assert_eq!(convert(&bare, "v1")["spec"], json!({}));
        unset(&mut bare, "spec");
        assert_eq!(convert(&convert(&bare, "v1"), "v2"), bare);
    }

    #[test]
    fn a_forged_flag_brings_no_field() {
        let forged = r#"{"value":{"replicas":"many"}}"#;
        let old = with_kept(object::<old::Root>(json!({})), "v2.spec.scaling", forged);
        assert_eq!(convert(&old, "v2")["spec"]["scaling"], json!({}));
    }
}

mod defaults {
    use super::*;

    kind!("MovedDefaults",
        new {
            #[custom_resource]
            pub struct Spec {
                pub scaling: Option<Scaling>,
                #[cr(optional)]
                pub retry: Retry,
            }

            #[custom_resource]
            pub struct Scaling {
                #[cr(default = 1)]
                pub replicas: i32,
                pub zone: String,
                #[cr(default = 9)]
                pub added: i32,
            }

            #[custom_resource]
            #[derive(Default)]
            pub struct Retry {
                #[cr(optional)]
                pub tries: i32,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec, hub_only(scaling.added)))]
            pub struct Spec {
                #[cr(default = 1, convert(rename = scaling.replicas))]
                pub replicas: i32,
                #[cr(convert(rename = scaling.zone, or = "any"))]
                pub zone: Option<String>,
                #[cr(convert(rename = retry.tries))]
                pub tries: Option<i32>,
            }
        }
    );

    #[test]
    fn none_shows_as_the_defaults_until_one_is_edited() {
        exact_trip::<new::Root, old::Root>(json!({}), json!({ "replicas": 1 }));
        assert_eq!(
            kept(&convert(&object::<new::Root>(json!({})), "v1")),
            ["v2.spec.scaling"]
        );
        let scaled = edited::<new::Root, old::Root>(json!({}), |old| old["replicas"] = 2.into());
        assert_eq!(
            scaled,
            json!({ "scaling": { "replicas": 2, "zone": "any", "added": 9 } })
        );
        check_round_trips::<new::Root>(1, 200).unwrap();
    }

    #[test]
    fn an_implied_parent_is_written_only_if_it_was() {
        let scaling = json!({ "replicas": 1, "zone": "any", "added": 9 });
        exact_trip::<old::Root, new::Root>(json!({ "replicas": 1 }), json!({ "scaling": scaling }));
        exact_trip::<new::Root, old::Root>(json!({ "retry": {} }), json!({ "replicas": 1 }));
        trip::<old::Root, new::Root>(json!({ "tries": 0 }), json!({ "scaling": scaling }));
    }
}

mod sideways {
    use super::*;

    kind!("Sideways",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(optional, max_items = 4, list_type = "map", list_map_key = "id")]
                pub routes: Vec<Route>,
            }

            #[custom_resource]
            pub struct Route {
                pub id: String,
                pub timeout: Option<i32>,
                pub tls: Option<Tls>,
                pub auth: Option<Auth>,
            }

            #[custom_resource]
            pub struct Tls {
                pub cert: Option<String>,
                pub added: Option<i32>,
            }

            #[custom_resource]
            pub struct Auth {
                pub ca: Option<String>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(optional, max_items = 4, allow(looser_version))]
                pub routes: Vec<Route>,
            }

            #[custom_resource(convert(hub = new::Route))]
            pub struct Route {
                pub about: About,
                pub tls: Option<Tls>,
            }

            #[custom_resource(convert(within = new::Route), preserve_unknown_fields, allow(unknown_fields_dropped))]
            pub struct About {
                #[cr(convert(rename = id))]
                pub name: String,
            }

            #[custom_resource(convert(hub = new::Tls, hub_only(added)))]
            pub struct Tls {
                pub cert: Option<String>,
                #[cr(convert(within = new::Route))]
                pub timeout: Option<i32>,
                #[cr(convert(within = new::Route, rename = auth.ca))]
                pub client_ca: Option<String>,
            }
        }
    );

    #[test]
    fn a_field_moves_out_or_to_a_sibling_and_its_struct_stays() {
        let tls = json!({ "timeout": 5, "clientCa": "c" });
        let old = json!({ "routes": [{ "about": { "name": "a", "unknown": 1 }, "tls": tls }] });
        let new =
            json!({ "routes": [{ "id": "a", "timeout": 5, "tls": {}, "auth": { "ca": "c" } }] });
        exact_trip::<old::Root, new::Root>(old, new);

        let new = json!({ "routes": [{ "id": "a", "timeout": 5 }] });
        let old = json!({ "routes": [{ "about": { "name": "a" }, "tls": { "timeout": 5 } }] });
        exact_trip::<new::Root, old::Root>(new, old);
        check_round_trips::<new::Root>(1, 200).unwrap();
    }

    #[test]
    fn a_kept_value_follows_its_moved_key_and_goes_with_its_struct() {
        let route = |id, added| json!({ "id": id, "tls": { "added": added } });
        let spec = json!({ "routes": [route("a", 1), route("b", 2)] });
        let back = edited::<new::Root, old::Root>(spec, |old| {
            old["routes"][0]["tls"]["cert"] = "c".into();
            unset(&mut old["routes"][1], "tls");
        });
        let routes = json!([{ "id": "a", "tls": { "cert": "c", "added": 1 } }, { "id": "b" }]);
        assert_eq!(back["routes"], routes);
    }
}

mod twins {
    use super::*;

    kind!("Twins",
        new {
            #[custom_resource]
            pub struct Spec {
                pub key: Option<Key>,
            }

            #[custom_resource]
            pub struct Key {
                pub size: Option<i32>,
                pub added: Option<i32>,
                pub store: Option<Store>,
            }

            #[custom_resource]
            pub struct Store {
                pub name: Option<String>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                pub key: Option<Key>,
                #[cr(convert(rename = key.size))]
                pub key_size: Option<i32>,
                #[cr(convert(rename = key.store.name))]
                pub store: Option<String>,
            }

            #[custom_resource(convert(hub = new::Key, elsewhere(size, store), hub_only(added)))]
            pub struct Key {}
        }
    );

    #[test]
    fn a_struct_that_only_a_moved_field_made_keeps_what_it_is_given_later() {
        let old = json!({ "keySize": 2 });
        exact_trip::<old::Root, new::Root>(old.clone(), json!({ "key": { "size": 2 } }));
        let keys = [
            json!({ "size": 2, "added": 1 }),
            json!({ "size": 2, "store": {} }),
            json!({ "added": 1 }),
            json!({}),
        ];
        for key in keys {
            let mut new = convert(&object::<old::Root>(old.clone()), "v2");
            new["spec"]["key"] = key;
            assert_eq!(convert(&convert(&new, "v1"), "v2")["spec"], new["spec"]);
        }
        check_round_trips::<new::Root>(1, 200).unwrap();
    }
}

mod strictness {
    use super::*;

    kind!("MovedRules",
        new {
            #[custom_resource]
            pub struct Spec {
                pub scaling: Scaling,
                pub zone: String,
            }

            #[custom_resource(rule(expr = "self.min <= self.max"))]
            pub struct Scaling {
                pub min: i32,
                #[cr(maximum = 10)]
                pub max: i32,
                #[cr(immutable, max_length = 8)]
                pub class: String,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec), rule(expr = "self.least <= self.most"))]
            #[cr(rule(expr = "self.fixed.zone != 'none'"))]
            pub struct Spec {
                #[cr(convert(rename = scaling.min))]
                pub least: i32,
                #[cr(convert(rename = scaling.max))]
                pub most: i32,
                pub fixed: Fixed,
            }

            #[custom_resource(convert(within = new::Spec))]
            pub struct Fixed {
                #[cr(max_length = 8, convert(rename = scaling.class))]
                pub class: String,
                pub zone: String,
            }
        }
    );

    #[test]
    fn a_moved_field_is_held_to_the_markers_of_its_counterpart() {
        insta::assert_snapshot!(printed("MovedRules"));
    }
}

/// What takes the whole group to see. Each is a kind of its own, as the first fault ends a plan.
mod faults {
    use super::*;

    #[custom_resource]
    pub struct Tls {
        pub cert: String,
    }

    mod out_of_a_list {
        use super::*;

        kind!("OutOfAList",
            new {
                #[custom_resource]
                pub struct Spec {
                    pub timeout: Option<i32>,
                    pub routes: Vec<Route>,
                }

                #[custom_resource]
                pub struct Route {}
            }
            old {
                #[custom_resource(convert(hub = new::Spec, hub_only(timeout)))]
                pub struct Spec {
                    pub routes: Vec<Route>,
                }

                #[custom_resource(convert(hub = new::Route))]
                pub struct Route {
                    #[cr(convert(within = new::Spec))]
                    pub timeout: Option<i32>,
                }
            }
        );
    }

    mod never_brought {
        use super::*;

        kind!("NeverBrought",
            new {
                #[custom_resource]
                pub struct Spec {
                    pub tls: Tls,
                }
            }
            old {
                #[custom_resource(convert(hub = new::Spec))]
                pub struct Spec {
                    pub tls: OldTls,
                }

                #[custom_resource(convert(hub = Tls, elsewhere(cert)))]
                pub struct OldTls {}
            }
        );
    }

    mod out_of_none {
        use super::*;

        kind!("OutOfNone",
            new {
                #[custom_resource]
                pub struct Spec {
                    pub name: String,
                }
            }
            old {
                #[custom_resource(convert(hub = new::Spec))]
                pub struct Spec {
                    pub about: Option<About>,
                }

                #[custom_resource(convert(within = new::Spec))]
                pub struct About {
                    pub name: String,
                }
            }
        );
    }

    mod narrowed_key {
        use super::*;

        kind!("NarrowedKey",
            new {
                #[custom_resource]
                pub struct Spec {
                    pub ports: Vec<Port>,
                }

                #[custom_resource]
                pub struct Port {
                    pub number: i64,
                }
            }
            old {
                #[custom_resource(convert(hub = new::Spec))]
                pub struct Spec {
                    #[cr(list_type = "map", list_map_key = "number")]
                    pub ports: Vec<Port>,
                }

                #[custom_resource(convert(hub = new::Port))]
                pub struct Port {
                    #[cr(convert(widen))]
                    pub number: u16,
                }
            }
        );
    }

    mod across_status {
        use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

        use super::*;

        #[custom_resource(
            root,
            group = "convert.example.com",
            version = "v2",
            kind = "AcrossStatus",
            storage_version
        )]
        pub struct New {
            pub metadata: ObjectMeta,
            pub status: Option<Tls>,
        }

        #[custom_resource(root, group = "convert.example.com", version = "v1", kind = "AcrossStatus", convert(hub = New))]
        pub struct Old {
            pub metadata: ObjectMeta,
            #[cr(convert(rename = status.cert))]
            pub cert: Option<String>,
        }
    }

    #[test]
    fn each_is_shown_on_the_field_that_causes_it() {
        let kinds = [
            "OutOfAList",
            "NeverBrought",
            "OutOfNone",
            "NarrowedKey",
            "AcrossStatus",
        ];
        insta::assert_snapshot!(kinds.map(printed).join("\n\n"));
    }
}
