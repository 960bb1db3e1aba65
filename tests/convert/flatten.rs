//! `None` comes back as `None`, and `Some` as `Some`, through a version that flattens the field.

use crdsmith::custom_resource;
use crdsmith::testing::check_round_trips;
use serde_json::json;

use crate::kinds::{kind, object, printed, trip};
use crate::support::convert;

#[custom_resource]
pub struct Auth {
    pub user: Option<String>,
    #[cr(default = 3)]
    pub tries: i32,
}

#[custom_resource]
pub struct Log {
    #[cr(optional)]
    pub verbose: bool,
}

mod as_an_option {
    use super::*;

    kind!("FlatOption",
        new {
            #[custom_resource]
            pub struct Spec {
                pub auth: Option<Auth>,
                pub log: Option<Log>,
                #[serde(flatten)]
                pub cache: Option<Cache>,
            }

            #[custom_resource]
            pub struct Cache {
                pub size: Option<i32>,
                #[cr(default = 60)]
                pub ttl: i32,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[serde(flatten)]
                pub auth: Option<Auth>,
                #[serde(flatten)]
                pub log: Option<Log>,
                #[serde(flatten)]
                pub cache: Option<Cache>,
            }

            #[custom_resource(convert(hub = new::Cache, hub_only(ttl)))]
            pub struct Cache {
                pub size: Option<i32>,
            }
        }
    );

    #[test]
    fn none_has_no_keys() {
        trip::<new::Root, old::Root>(json!({}), json!({}));
        trip::<old::Root, new::Root>(json!({}), json!({}));
    }

    #[test]
    fn only_the_option_that_rust_may_write_with_no_key_draws_a_warning() {
        let printed = printed("FlatOption");
        assert_eq!(printed.matches("warning[").count(), 1, "{printed}");
        assert!(printed.contains("on `Spec::log`"), "{printed}");
    }

    #[test]
    fn some_comes_back_even_if_it_has_no_keys() {
        trip::<new::Root, old::Root>(json!({ "auth": { "tries": 3 } }), json!({ "tries": 3 }));
        trip::<old::Root, new::Root>(json!({ "user": "u" }), json!({ "auth": { "user": "u" } }));
        for spec in [
            json!({ "log": {} }),
            json!({ "ttl": 60 }),
            json!({ "ttl": 1 }),
        ] {
            trip::<new::Root, old::Root>(spec, json!({}));
        }
        check_round_trips::<new::Root>(1, 100).unwrap();
    }
}

mod as_a_struct {
    use super::*;

    kind!("FlatStruct",
        new {
            #[custom_resource]
            pub struct Spec {
                pub auth: Option<Auth>,
                pub log: Option<Log>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[serde(flatten)]
                pub auth: Auth,
                #[serde(flatten)]
                pub log: Log,
            }
        }
    );

    #[test]
    fn none_comes_back_after_the_server_has_filled_in_a_default() {
        let mut old = convert(&object::<new::Root>(json!({})), "v1");
        old["spec"]["tries"] = 3.into();
        assert_eq!(convert(&old, "v2")["spec"], json!({}));
        old["spec"]["tries"] = 4.into();
        assert_eq!(
            convert(&old, "v2")["spec"],
            json!({ "auth": { "tries": 4 } })
        );
    }

    #[test]
    fn none_and_an_empty_some_look_alike_and_both_come_back() {
        for spec in [
            json!({}),
            json!({ "auth": { "tries": 3 }, "log": { "verbose": false } }),
        ] {
            trip::<new::Root, old::Root>(spec, json!({}));
        }
        check_round_trips::<new::Root>(1, 100).unwrap();
    }
}

mod against_a_default {
    use super::*;

    kind!("FlatDefault",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(default = {"verbose": true})]
                pub log: Log,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[serde(flatten)]
                pub log: Option<Log>,
            }
        }
    );

    #[test]
    fn none_shows_as_the_default_and_an_empty_value_does_not_become_it() {
        trip::<old::Root, new::Root>(json!({}), json!({ "log": { "verbose": true } }));
        trip::<new::Root, old::Root>(json!({ "log": {} }), json!({}));
        check_round_trips::<new::Root>(1, 100).unwrap();
    }
}

mod with_a_required_field {
    use super::*;

    #[custom_resource]
    pub struct Tls {
        pub secret: String,
        #[cr(default = 443)]
        pub port: i32,
    }

    kind!("FlatRequired",
        new {
            #[custom_resource]
            pub struct Spec {
                pub tls: Option<Tls>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[serde(flatten)]
                pub tls: Option<Tls>,
            }
        }
    );

    #[test]
    fn a_default_that_the_server_adds_to_none_is_still_none() {
        trip::<old::Root, new::Root>(json!({ "port": 443 }), json!({}));
        trip::<old::Root, new::Root>(
            json!({ "secret": "s" }),
            json!({ "tls": { "secret": "s" } }),
        );
        check_round_trips::<new::Root>(1, 100).unwrap();
    }
}

mod guarded {
    use super::*;

    kind!("Guarded",
        new {
            #[custom_resource]
            pub struct Spec {
                #[serde(flatten)]
                pub tls: Option<Tls>,
                #[cr(optional)]
                pub disk: Disk,
            }

            #[custom_resource(rule(expr = "self.?port.orValue(1) > 0"))]
            pub struct Tls {
                pub port: Option<i32>,
                pub added: Option<i32>,
            }

            #[custom_resource]
            #[derive(Default)]
            pub struct Disk {
                #[cr(immutable)]
                pub size: i32,
                pub added: Option<i32>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[serde(flatten)]
                pub tls: Option<Tls>,
                #[cr(optional)]
                pub disk: Disk,
            }

            #[custom_resource(convert(hub = new::Tls, hub_only(added)))]
            #[cr(rule(expr = "self.?port.orValue(1) > 0"))]
            pub struct Tls {
                pub port: Option<i32>,
            }

            #[custom_resource(convert(hub = new::Disk, hub_only(added)))]
            #[derive(Default)]
            pub struct Disk {
                #[cr(immutable)]
                pub size: i32,
            }
        }
    );

    #[test]
    fn the_guard_of_a_rule_does_not_put_a_kept_field_under_it() {
        assert_eq!(printed("Guarded"), "");
    }
}
