//! `widen`, `or`, `first_of` and `keyed_by`.

use std::collections::BTreeMap;

use crdsmith::custom_resource;
use crdsmith::testing::check_round_trips;
use serde_json::json;

use crate::kinds::{edited, exact_trip, kind, object, printed, trip, unset};
use crate::support::{convert, kept, with_kept};

mod numbers {
    use super::*;

    kind!("Numbers",
        new {
            #[custom_resource]
            pub struct Spec {
                pub wide: Option<i64>,
                pub unsigned: Option<u8>,
                pub ratio: Option<f64>,
                pub rounded: Option<f64>,
                pub bounded: Option<i32>,
                #[cr(optional, max_items = 4)]
                pub ports: Vec<i32>,
                pub implied: Option<i64>,
                pub share: Option<f64>,
                #[cr(multiple_of = 10)]
                pub tens: Option<i64>,
                pub huge: Option<u64>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(convert(widen))]
                pub wide: Option<i32>,
                #[cr(convert(widen))]
                pub unsigned: Option<i64>,
                #[cr(convert(widen))]
                pub ratio: Option<f32>,
                #[cr(convert(widen))]
                pub rounded: Option<i64>,
                #[cr(minimum = 0, exclusive_minimum, maximum = 10, convert(widen))]
                pub bounded: Option<i32>,
                #[cr(optional, max_items = 4, convert(widen))]
                pub ports: Vec<u16>,
                #[cr(optional, convert(widen))]
                pub implied: u8,
                #[cr(maximum = 1, exclusive_maximum, convert(widen))]
                pub share: Option<f32>,
                #[cr(multiple_of = 10, convert(widen))]
                pub tens: Option<u8>,
                #[cr(convert(widen))]
                pub huge: Option<f64>,
            }
        }
    );

    #[test]
    fn what_does_not_fit_shows_as_the_nearest_that_does() {
        let cases = [
            (json!({ "wide": i64::MAX }), json!({ "wide": i32::MAX })),
            (json!({ "wide": i64::MIN }), json!({ "wide": i32::MIN })),
            (
                json!({ "ratio": 0.123_456_789_123 }),
                json!({ "ratio": 0.123_456_79 }),
            ),
            (
                json!({ "ratio": -1e300 }),
                json!({ "ratio": -3.402_823_5e38 }),
            ),
            (json!({ "rounded": 2.6 }), json!({ "rounded": 3 })),
            (json!({ "bounded": 11 }), json!({ "bounded": 10 })),
            (json!({ "bounded": 0 }), json!({ "bounded": 1 })),
            (
                json!({ "ports": [-1, 80, 70_000, 80_000] }),
                json!({ "ports": [0, 80, 65_535, 65_535] }),
            ),
            (json!({ "share": 1.0 }), json!({ "share": 0.999_999_94 })),
            (json!({ "tens": 300 }), json!({ "tens": 250 })),
            (json!({ "implied": -5 }), json!({ "implied": 0 })),
        ];
        for (new, old) in cases {
            exact_trip::<new::Root, old::Root>(new.clone(), old.clone());
            trip::<new::Root, old::Root>(new, old);
        }
        trip::<old::Root, new::Root>(json!({ "unsigned": -1 }), json!({ "unsigned": 0 }));
        let odd = (1_i64 << 53) + 1;
        trip::<old::Root, new::Root>(json!({ "rounded": odd }), json!({ "rounded": odd - 1 }));
        check_round_trips::<new::Root>(1, 200).unwrap();
        assert_eq!(printed("Numbers"), "");
    }

    #[test]
    fn a_u64_ends_where_a_servers_integers_do_but_not_for_rust() {
        exact_trip::<old::Root, new::Root>(json!({ "huge": 1e30 }), json!({ "huge": i64::MAX }));
        let huge: new::Root =
            serde_json::from_value(object::<new::Root>(json!({ "huge": u64::MAX }))).unwrap();
        let old = old::Root::try_from(&huge).unwrap();
        assert_eq!(new::Root::try_from(old).unwrap(), huge);
    }

    #[test]
    fn what_fits_is_not_kept_and_an_edit_wins() {
        let fitting = object::<new::Root>(json!({ "wide": 7, "ratio": 0.1, "rounded": 2.0 }));
        assert_eq!(kept(&convert(&fitting, "v1")), [""; 0]);
        let spec = json!({ "wide": i64::MAX, "bounded": 11 });
        let back = edited::<new::Root, old::Root>(spec, |old| old["wide"] = 5.into());
        assert_eq!(back, json!({ "wide": 5, "bounded": 11 }));
    }
}

mod stand_ins {
    use super::*;

    #[custom_resource]
    pub enum Mode {
        Fast,
        Safe,
    }

    kind!("StandIns",
        new {
            #[custom_resource]
            pub struct Spec {
                pub mode: Mode,
                pub zone: Option<String>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(convert(or = Mode::Safe))]
                pub mode: Option<Mode>,
                #[cr(convert(or = "any"))]
                pub zone: String,
            }
        }
    );

    #[test]
    fn none_shows_as_the_value_and_comes_back_until_that_is_edited() {
        trip::<old::Root, new::Root>(
            json!({ "zone": "any" }),
            json!({ "mode": "Safe", "zone": "any" }),
        );
        trip::<new::Root, old::Root>(
            json!({ "mode": "Safe" }),
            json!({ "mode": "Safe", "zone": "any" }),
        );
        let back = edited::<old::Root, new::Root>(json!({ "zone": "z" }), |new| {
            new["mode"] = "Fast".into()
        });
        assert_eq!(back, json!({ "mode": "Fast", "zone": "z" }));
        check_round_trips::<new::Root>(1, 100).unwrap();
    }
}

mod first {
    use super::*;

    kind!("Firsts",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(max_items = 4)]
                pub hosts: Option<Vec<String>>,
                #[cr(optional, max_items = 4, list_type = "map", list_map_key = "name")]
                pub ports: Vec<Port>,
                #[cr(max_items = 4)]
                pub zones: Vec<String>,
                #[cr(min_items = 1, max_items = 4)]
                pub sizes: Vec<i64>,
                #[cr(optional)]
                pub owner: String,
            }

            #[custom_resource]
            pub struct Port {
                pub name: String,
                pub added: Option<i32>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(convert(first_of = hosts))]
                pub host: Option<String>,
                #[cr(convert(first_of = ports))]
                pub port: Option<Port>,
                #[cr(convert(first_of = zones, or = "any"))]
                pub zone: String,
                #[cr(convert(first_of = sizes, widen))]
                pub size: u8,
                #[cr(optional, max_items = 4, convert(first_of = owner))]
                pub owners: Vec<String>,
            }

            #[custom_resource(convert(hub = new::Port, hub_only(added)))]
            pub struct Port {
                #[cr(convert(rename = name))]
                pub id: String,
            }
        }
    );

    fn spec() -> serde_json::Value {
        let ports =
            json!([{ "name": "b", "added": 1 }, { "name": "a", "added": 2 }, { "name": "c" }]);
        json!({ "hosts": ["x", "y", "x"], "ports": ports, "zones": ["z"], "sizes": [300, 1] })
    }

    #[test]
    fn the_first_item_shows_and_the_others_come_back() {
        let old = json!({ "host": "x", "port": { "id": "b" }, "zone": "z", "size": 255 });
        exact_trip::<new::Root, old::Root>(spec(), old.clone());
        trip::<new::Root, old::Root>(spec(), old);
        check_round_trips::<new::Root>(1, 300).unwrap();
        assert_eq!(printed("Firsts"), "");
    }

    #[test]
    fn no_items_and_a_first_that_is_zero_come_back() {
        let new = json!({ "hosts": [], "zones": [], "sizes": [1] });
        trip::<new::Root, old::Root>(new, json!({ "zone": "any", "size": 1 }));
        let old = json!({ "zone": "any", "size": 1, "owners": ["", "b"] });
        trip::<old::Root, new::Root>(old, json!({ "zones": ["any"], "sizes": [1] }));
    }

    #[test]
    fn the_others_outlast_an_edit_of_the_first_but_not_its_removal() {
        let back = edited::<new::Root, old::Root>(spec(), |old| {
            old["host"] = "new".into();
            old["port"]["id"] = "c".into();
        });
        assert_eq!(back["hosts"], json!(["new", "y", "x"]));
        assert_eq!(
            back["ports"],
            json!([{ "name": "c", "added": 1 }, { "name": "a", "added": 2 }])
        );
        let back = edited::<new::Root, old::Root>(spec(), |old| unset(old, "host"));
        assert_eq!(back.get("hosts"), None);
    }

    #[test]
    fn forged_items_repeat_no_key() {
        let old = object::<old::Root>(json!({ "port": { "id": "a" }, "zone": "z", "size": 1 }));
        let items = r#"{"value":[{"name":"b"},{"name":"b","added":1}]}"#;
        let forged = with_kept(old, "v2.spec.ports.other-items", items);
        assert_eq!(
            convert(&forged, "v2")["spec"]["ports"],
            json!([{ "name": "a" }, { "name": "b" }])
        );
    }

    #[test]
    fn forged_items_are_held_to_the_schema() {
        let old = object::<old::Root>(json!({ "host": "a", "zone": "z", "size": 1 }));
        let forged = with_kept(
            old,
            "v2.spec.hosts.other-items",
            r#"{"value":[7,"b","c","d","e"]}"#,
        );
        assert_eq!(
            convert(&forged, "v2")["spec"]["hosts"],
            json!(["a", "b", "c", "d"])
        );
    }
}

mod keyed {
    use super::*;

    kind!("Keyeds",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(optional, max_items = 4, list_type = "map", list_map_key = "name")]
                pub ports: Vec<Port>,
                #[cr(max_items = 4)]
                pub env: Option<Vec<Var>>,
                #[cr(optional, max_properties = 4)]
                pub users: BTreeMap<String, User>,
            }

            #[custom_resource]
            pub struct Port {
                pub name: String,
                pub number: i32,
                pub added: Option<i32>,
            }

            #[custom_resource]
            pub struct Var {
                #[cr(optional)]
                pub value: String,
                pub name: String,
            }

            #[custom_resource]
            pub struct User {
                pub admin: Option<bool>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(optional, max_properties = 4, convert(keyed_by = name))]
                pub ports: BTreeMap<String, Port>,
                #[cr(optional, max_properties = 4, convert(keyed_by = name))]
                pub env: BTreeMap<String, String>,
                #[cr(optional, max_items = 4, list_type = "map", list_map_key = "login")]
                #[cr(convert(keyed_by = login))]
                pub users: Vec<User>,
            }

            #[custom_resource(convert(hub = new::Port, elsewhere(name), hub_only(added)))]
            pub struct Port {
                #[cr(convert(rename = number))]
                pub port: i32,
            }

            #[custom_resource(convert(hub = new::User))]
            pub struct User {
                #[cr(convert(map_key))]
                pub login: String,
                pub admin: Option<bool>,
            }
        }
    );

    fn ports() -> serde_json::Value {
        json!([{ "name": "web", "number": 80, "added": 1 }, { "name": "dns", "number": 53 }])
    }

    #[test]
    fn a_list_keeps_its_order_and_its_twins() {
        let shown = json!({ "ports": { "dns": { "port": 53 }, "web": { "port": 80 } } });
        exact_trip::<new::Root, old::Root>(json!({ "ports": ports() }), shown);
        let env =
            json!([{ "name": "b", "value": "1" }, { "name": "a" }, { "name": "b", "value": "2" }]);
        trip::<new::Root, old::Root>(
            json!({ "env": env }),
            json!({ "env": { "a": "", "b": "1" } }),
        );
        let users = json!([{ "login": "z", "admin": true }, { "login": "a" }]);
        trip::<old::Root, new::Root>(
            json!({ "users": users }),
            json!({ "users": { "a": {}, "z": { "admin": true } } }),
        );
        check_round_trips::<new::Root>(1, 300).unwrap();
        assert_eq!(printed("Keyeds"), "");
    }

    #[test]
    fn an_item_that_repeats_a_key_lasts_until_that_entry_is_edited() {
        let var = |name, value| json!({ "name": name, "value": value });
        let spec = json!({ "env": [var("b", "1"), var("a", "1"), var("b", "2")] });
        let after = |key: &str| {
            edited::<new::Root, old::Root>(spec.clone(), |old| old["env"][key] = "3".into())
        };
        assert_eq!(
            after("a")["env"],
            json!([var("b", "1"), var("a", "3"), var("b", "2")])
        );
        assert_eq!(after("b")["env"], json!([var("b", "3"), var("a", "1")]));
    }

    #[test]
    fn a_sorted_list_needs_nothing_kept() {
        let new = object::<new::Root>(
            json!({ "ports": [{ "name": "a", "number": 1 }, { "name": "b", "number": 2 }] }),
        );
        assert_eq!(kept(&convert(&new, "v1")), [""; 0]);
    }

    #[test]
    fn an_edited_entry_keeps_its_place_and_a_new_one_goes_last() {
        let back = edited::<new::Root, old::Root>(json!({ "ports": ports() }), |old| {
            old["ports"]["web"]["port"] = 8080.into();
            old["ports"]["admin"] = json!({ "port": 1 });
            unset(&mut old["ports"], "dns");
        });
        let ports = json!([{ "name": "web", "number": 8080, "added": 1 }, { "name": "admin", "number": 1 }]);
        assert_eq!(back["ports"], ports);
    }

    #[test]
    fn incomplete_items_convert() {
        exact_trip::<new::Root, old::Root>(
            json!({ "ports": [{ "name": "a" }] }),
            json!({ "ports": { "a": {} } }),
        );
        let keyless = object::<new::Root>(json!({ "ports": [{ "number": 1 }, 7] }));
        assert_eq!(convert(&keyless, "v1")["spec"], json!({ "ports": {} }));
    }
}
