//! `looser_version` between versions that convert, and `kept_under_rule` as a warning.

use std::collections::BTreeMap;

use crdsmith::custom_resource;

use crate::kinds::{kind, printed};

mod loose {
    use super::*;

    #[custom_resource]
    pub struct Port {
        pub port: i32,
        pub protocol: String,
    }

    kind!("Loose",
        new {
            #[custom_resource]
            #[cr(rule(expr = "self.low <= self.high"), exactly_one_of(a, b))]
            pub struct Spec {
                #[cr(immutable)]
                pub bucket: String,
                #[cr(minimum = 1)]
                pub low: i32,
                pub high: i32,
                pub count: i32,
                pub a: Option<i32>,
                pub b: Option<i32>,
                #[cr(min_length = 1)]
                pub owner: String,
                #[cr(list_type = "map", list_map_key = "name")]
                pub routes: Vec<Route>,
                #[cr(values(pattern = "^a+$"))]
                pub labels: BTreeMap<String, String>,
                #[cr(list_type = "map", list_map_key = "port", list_map_key = "protocol")]
                pub ports: Vec<Port>,
                pub store: Store,
                #[serde(flatten)]
                pub auth: Auth,
            }

            #[custom_resource]
            pub struct Route {
                #[cr(max_length = 9)]
                pub name: String,
            }

            #[custom_resource]
            #[serde(tag = "type")]
            pub enum Store {
                Bucket {
                    #[cr(enum_values = ["eu", "us"])]
                    region: String,
                },
            }

            #[custom_resource]
            pub struct Auth {
                #[cr(format = "email")]
                pub user: String,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec), at_most_one_of(a, b))]
            pub struct Spec {
                #[cr(convert(rename = bucket))]
                pub place: String,
                pub low: i32,
                pub high: i32,
                #[cr(maximum = 9)]
                pub count: i32,
                pub a: Option<i32>,
                pub b: Option<i32>,
                #[cr(optional, min_length = 1)]
                pub owner: String,
                pub routes: Vec<Route>,
                pub labels: BTreeMap<String, String>,
                #[cr(list_type = "map", list_map_key = "port")]
                pub ports: Vec<Port>,
                pub store: Store,
                pub auth: Auth,
            }

            #[custom_resource(convert(hub = new::Route))]
            pub struct Route {
                #[cr(max_length = 10, convert(rename = name))]
                pub id: String,
            }

            #[custom_resource(convert(hub = new::Store))]
            pub enum Store {
                #[cr(convert(rename = Bucket))]
                S3 { region: String },
            }

            #[custom_resource(convert(hub = new::Auth))]
            pub struct Auth {
                pub user: String,
            }
        }
    );

    #[test]
    fn each_thing_that_a_version_lacks_is_shown_on_its_line() {
        insta::assert_snapshot!(printed("Loose"));
    }
}

mod strict {
    use super::*;

    kind!("Strict",
        new {
            #[custom_resource]
            #[cr(rule(expr = "self.low <= self.high && self.auth.tries > 0"), exactly_one_of(a, b))]
            #[cr(rule(expr = "self.mode != 'Snapshot' || self.high > 1"), allow(kept_under_rule))]
            pub struct Spec {
                #[cr(minimum = 1)]
                pub low: i32,
                pub high: i32,
                pub a: Option<i32>,
                pub b: Option<i32>,
                pub mode: Mode,
                #[cr(immutable)]
                pub auth: Auth,
                #[cr(immutable, maximum = 600)]
                pub seconds: i32,
                #[cr(maximum = 9)]
                pub allowed: i32,
                #[cr(max_items = 9, list_type = "map", list_map_key = "name")]
                #[cr(rule(expr = "self.all(route, route.name != '')"))]
                pub routes: Vec<Route>,
            }

            #[custom_resource]
            pub enum Mode {
                Full,
                Snapshot,
            }

            #[custom_resource]
            pub struct Auth {
                pub tries: i32,
            }

            #[custom_resource]
            pub struct Route {
                #[cr(max_length = 9)]
                pub name: String,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec), exactly_one_of(second, a))]
            #[cr(rule(expr = "self.least <= self.high"), allow(kept_under_rule))]
            pub struct Spec {
                #[cr(minimum = 0, exclusive_minimum, convert(rename = low))]
                pub least: i32,
                pub high: i32,
                pub a: Option<i32>,
                #[cr(convert(rename = b))]
                pub second: Option<i32>,
                pub mode: Mode,
                #[serde(flatten)]
                pub auth: Auth,
                #[cr(convert(with = same))]
                pub seconds: i32,
                #[cr(allow(looser_version))]
                pub allowed: i32,
                #[cr(max_items = 9, list_type = "map", list_map_key = "id")]
                #[cr(items(rule(expr = "self.id != ''")))]
                pub routes: Vec<Route>,
            }

            #[custom_resource(convert(hub = new::Mode, hub_only(Snapshot = Full)))]
            pub enum Mode {
                Full,
            }

            #[custom_resource(convert(hub = new::Auth))]
            pub struct Auth {
                #[cr(immutable, minimum = 1)]
                pub tries: i32,
            }

            #[custom_resource(convert(hub = new::Route))]
            pub struct Route {
                #[cr(convert(rename = name))]
                pub id: Name,
            }

            #[custom_resource(max_length = 9)]
            pub struct Name(pub String);

            mod same {
                pub fn to_hub(value: i32) -> Result<i32, std::convert::Infallible> {
                    Ok(value)
                }

                pub use self::to_hub as from_hub;
            }
        }
    );

    #[test]
    fn the_same_thing_in_other_words_draws_nothing() {
        assert_eq!(printed("Strict"), "");
    }
}

mod forged {
    use super::*;

    kind!("Forged",
        new {
            #[custom_resource]
            pub struct Spec {
                #[cr(rule(expr = "self > 0"))]
                pub count: Option<i32>,
                #[cr(rule(expr = "self > 0"))]
                pub tries: Option<i32>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec))]
            pub struct Spec {
                #[cr(optional, rule(expr = "self > 0"))]
                pub count: i32,
                #[cr(default = 3, rule(expr = "self > 0"))]
                pub tries: i32,
            }
        }
    );

    #[test]
    fn a_kept_zero_under_a_rule_is_a_warning_but_a_kept_none_beside_it_is_not() {
        insta::assert_snapshot!(printed("Forged"));
    }
}
