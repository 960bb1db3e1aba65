//! A root inside another type converts with it.

use crdsmith::custom_resource;
use crdsmith::testing::check_round_trips;
use serde_json::json;

use crate::kinds::{kind, object, trip};

mod part {
    use super::*;

    kind!("Part",
        new {
            #[custom_resource]
            pub struct Spec {
                pub size: i32,
                pub added: Option<i32>,
            }
        }
        old {
            #[custom_resource(convert(hub = new::Spec, hub_only(added)))]
            pub struct Spec {
                #[cr(convert(rename = size))]
                pub count: i32,
            }
        }
    );
}

kind!("Whole",
    new {
        #[custom_resource]
        pub struct Spec {
            pub template: part::new::Root,
        }
    }
    old {
        #[custom_resource(convert(hub = new::Spec))]
        pub struct Spec {
            pub template: part::old::Root,
        }
    }
);

#[test]
fn an_embedded_root_gets_the_api_version_of_its_counterpart() {
    let in_new = object::<part::new::Root>(json!({ "size": 1, "added": 2 }));
    let in_old = object::<part::old::Root>(json!({ "count": 1 }));
    trip::<new::Root, old::Root>(json!({ "template": in_new }), json!({ "template": in_old }));
    check_round_trips::<new::Root>(1, 20).unwrap();
}
