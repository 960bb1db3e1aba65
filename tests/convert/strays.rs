//! A default that the server adds for another variant, or to a flattened `None`, stays in its version.

use crdsmith::custom_resource;
use crdsmith::testing::check_round_trips;
use serde_json::json;

use crate::kinds::{kind, object};
use crate::support::convert;

kind!("Strays",
    new {
        #[custom_resource]
        pub struct Spec {
            pub inner: Option<Inner>,
            pub beside: Option<Beside>,
            #[serde(flatten)]
            pub tls: Option<Tls>,
        }

        #[custom_resource]
        #[serde(tag = "type")]
        pub enum Inner {
            Retry {
                #[cr(default = 5)]
                tries: i32,
            },
            Off,
            Later,
        }

        #[custom_resource]
        #[serde(tag = "type", content = "with")]
        pub enum Beside {
            Retry {
                tries: i32,
                #[cr(default = 1)]
                same: i32,
            },
            Wait { seconds: i32 },
        }

        #[custom_resource]
        pub struct Tls {
            pub secret: String,
            pub port: i32,
        }
    }
    old {
        #[custom_resource(convert(hub = new::Spec))]
        pub struct Spec {
            pub inner: Option<Inner>,
            pub beside: Option<Beside>,
            #[serde(flatten)]
            pub tls: Option<Tls>,
        }

        #[custom_resource(convert(hub = new::Inner, hub_only(Later = Off)))]
        #[serde(tag = "type")]
        pub enum Inner {
            Retry {
                #[cr(default = 3)]
                tries: i32,
            },
            Off,
        }

        #[custom_resource(convert(hub = new::Beside))]
        #[serde(tag = "type", content = "with")]
        pub enum Beside {
            Retry {
                #[cr(default = 3)]
                tries: i32,
                #[cr(default = 1)]
                same: i32,
            },
            Wait { seconds: i32 },
        }

        #[custom_resource(convert(hub = new::Tls))]
        pub struct Tls {
            pub secret: String,
            #[cr(default = 443)]
            pub port: i32,
        }
    }
);

#[test]
fn the_other_version_gets_no_default_that_it_would_refuse() {
    let stored = json!({
        "inner": { "type": "Off", "tries": 3 },
        "beside": { "type": "Wait", "with": { "seconds": 1, "tries": 3, "same": 1 } },
        "port": 443,
    });
    let expected = json!({ "inner": { "type": "Off" }, "beside": { "type": "Wait", "with": { "seconds": 1, "same": 1 } } });
    assert_eq!(
        convert(&object::<old::Root>(stored), "v2")["spec"],
        expected
    );
    check_round_trips::<new::Root>(1, 100).unwrap();
}

#[test]
fn such_a_default_is_no_edit_of_a_stand_in() {
    let spec = json!({ "inner": { "type": "Later" } });
    let mut old = convert(&object::<new::Root>(spec.clone()), "v1");
    old["spec"]["inner"]["tries"] = 3.into();
    assert_eq!(convert(&old, "v2")["spec"], spec);
}
