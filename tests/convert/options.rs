//! `None` comes back as `None`, and `Some` as `Some`, through a version that has a default in its place.

use crdsmith::custom_resource;
use crdsmith::testing::check_round_trips;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::json;

use crate::kinds::{kind, object, printed, trip};
use crate::support::{convert, kept};

mod defaults {
    use super::*;

    #[custom_resource]
    #[derive(Default)]
    pub enum Policy {
        #[default]
        Retain,
        Delete,
    }

    #[custom_resource]
    pub struct Retry {
        #[cr(default = 3)]
        pub tries: i32,
    }

    kind!("Options",
        new {
            #[custom_resource]
            pub struct Spec {
                pub policy: Option<Policy>,
                pub port: Option<IntOrString>,
                pub retry: Option<Retry>,
                #[cr(nullable)]
                pub count: Option<i32>,
                pub limits: Option<Limits>,
            }

            #[custom_resource]
            pub struct Limits {
                pub cpu: Option<i32>,
                pub added: Option<i32>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(optional)]
                pub policy: Policy,
                #[cr(optional)]
                pub port: IntOrString,
                #[cr(default = {})]
                pub retry: Retry,
                #[cr(optional)]
                pub count: i32,
                #[cr(optional)]
                pub limits: Limits,
            }

            #[custom_resource(convert(hub = new::Limits, hub_only(added)))]
            #[derive(Default)]
            pub struct Limits {
                pub cpu: Option<i32>,
            }
        }
    );

    #[test]
    fn none_and_some_of_the_default_both_come_back() {
        let cases = [
            json!({}),
            json!({ "policy": "Retain", "port": 0, "retry": { "tries": 3 }, "count": 0, "limits": {} }),
            json!({ "count": null, "limits": { "added": 1 } }),
        ];
        for spec in cases {
            trip::<new::Root, old::Root>(spec, json!({}));
        }
        check_round_trips::<new::Root>(1, 100).unwrap();
        assert_eq!(printed("Options"), "");
    }

    #[test]
    fn a_zero_shows_as_none_and_any_other_default_as_itself() {
        trip::<old::Root, new::Root>(json!({}), json!({ "policy": "Retain", "retry": {} }));
    }

    #[test]
    fn an_edit_wins_over_a_kept_none() {
        let mut old = convert(&object::<new::Root>(json!({})), "v1");
        assert_eq!(kept(&old), ["v2.spec.policy", "v2.spec.retry"]);
        old["spec"]["policy"] = "Delete".into();
        assert_eq!(convert(&old, "v2")["spec"], json!({ "policy": "Delete" }));
    }
}

mod nulls {
    use super::*;

    kind!("Nulls",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(nullable, default = 3)]
                pub a: Option<i32>,
                #[cr(nullable, default = 3)]
                pub b: Option<i32>,
                #[cr(nullable, default = 3)]
                pub c: Option<i32>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                pub a: Option<i32>,
                #[cr(optional)]
                pub b: i32,
                #[cr(default = 5)]
                pub c: i32,
            }
        }
    );

    #[test]
    fn a_null_beside_a_default_comes_back() {
        trip::<new::Root, old::Root>(json!({ "a": null, "b": null, "c": null }), json!({}));
        trip::<old::Root, new::Root>(json!({}), json!({ "a": 3, "b": 0, "c": 5 }));
        check_round_trips::<new::Root>(1, 100).unwrap();
    }
}

mod null_enum {
    use super::*;

    kind!("NullEnums",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(required, nullable)]
                pub probe: Option<Probe>,
            }

            #[custom_resource]
            #[serde(tag = "type")]
            pub enum Probe {
                Http { port: i32 },
                Off,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(required, nullable)]
                pub probe: Option<Probe>,
            }

            #[custom_resource(convert(hub = new::Probe))]
            #[serde(tag = "kind")]
            pub enum Probe {
                Http { port: i32 },
                Off,
            }
        }
    );

    #[test]
    fn a_null_is_not_taken_for_a_unit_variant() {
        trip::<new::Root, old::Root>(json!({ "probe": null }), json!({ "probe": null }));
    }
}
