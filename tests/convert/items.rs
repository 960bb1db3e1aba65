//! A kept value finds its list item again, however a client has spelt that.

use std::collections::HashSet;

use crdsmith::custom_resource;
use crdsmith::testing::check_round_trips;
use serde_json::{Value, json};

use crate::kinds::{kind, object, trip};
use crate::support::{PREFIX, convert};

#[custom_resource]
#[derive(Default)]
pub enum Policy {
    #[default]
    Retain,
    Delete,
}

#[custom_resource]
pub struct Id {
    pub name: String,
}

kind!("Items",
    new {
        #[custom_resource]
        pub struct Spec {
            #[cr(optional)]
            pub steps: Vec<Step>,
            #[cr(optional, list_type = "map", list_map_key = "name")]
            pub routes: Vec<Route>,
        }

        #[custom_resource]
        pub struct Step {
            #[cr(optional)]
            pub policy: Policy,
            #[cr(optional)]
            pub hosts: HashSet<String>,
            pub weight: Option<i32>,
        }

        #[custom_resource]
        pub struct Route {
            #[serde(flatten)]
            pub id: Id,
            pub path: Option<String>,
            pub weight: Option<i32>,
        }
    }
    old {
        #[custom_resource(convert(hub = new::Spec))]
        pub struct Spec {
            #[cr(optional)]
            pub steps: Vec<Step>,
            #[cr(optional)]
            pub routes: Vec<Route>,
        }

        #[custom_resource(convert(hub = new::Step, hub_only(weight)))]
        pub struct Step {
            #[cr(optional)]
            pub policy: Policy,
            #[cr(optional)]
            pub hosts: HashSet<String>,
        }

        #[custom_resource(convert(hub = new::Route, hub_only(weight)))]
        pub struct Route {
            pub id: Id,
            pub path: Option<String>,
        }
    }
);

#[test]
fn an_item_is_known_after_rust_has_left_out_a_default() {
    let spec = json!({ "steps": [{ "policy": "Retain", "weight": 1 }] });
    let mut old = convert(&object::<new::Root>(spec.clone()), "v1");
    old["spec"]["steps"] = json!([{}]);
    assert_eq!(
        convert(&old, "v2")["spec"],
        json!({ "steps": [{ "weight": 1 }] })
    );
    trip::<new::Root, old::Root>(spec, json!({ "steps": [{}] }));
    check_round_trips::<new::Root>(1, 100).unwrap();
}

#[test]
fn an_item_is_known_after_a_set_in_it_was_reordered() {
    let spec = json!({ "steps": [{ "hosts": ["b", "a"], "weight": 1 }] });
    let mut old = convert(&object::<new::Root>(spec), "v1");
    old["spec"]["steps"][0]["hosts"] = json!(["a", "b"]);
    assert_eq!(convert(&old, "v2")["spec"]["steps"][0]["weight"], 1);
}

#[test]
fn keys_are_borrowed_through_a_flattened_field() {
    let spec = json!({ "routes": [{ "name": "a", "weight": 1 }] });
    let mut old = convert(&object::<new::Root>(spec), "v1");
    let texts: Vec<&Value> = old["metadata"]["annotations"]
        .as_object()
        .unwrap()
        .values()
        .collect();
    assert_eq!(texts, [r#"{"at":[{"key":{"id.name":"a"}}],"value":1}"#]);
    old["spec"]["routes"][0]["path"] = "/".into();
    let expected = json!({ "routes": [{ "name": "a", "path": "/", "weight": 1 }] });
    assert_eq!(convert(&old, "v2")["spec"], expected);
}

/// The first release knew both of these items by their content, just as it was written.
#[test]
fn the_identities_of_the_first_release_are_still_read() {
    let spec = json!({ "steps": [{ "policy": "Retain" }], "routes": [{ "id": { "name": "a" } }] });
    let mut old = object::<old::Root>(spec);
    old["metadata"]["annotations"] = json!({
        format!("422afd01ce07db4b.{PREFIX}v2.spec.steps.weight"): r#"{"at":[{"like":"fd92cde3bbc07db1"}],"value":1}"#,
        format!("5001287b7b608647.{PREFIX}v2.spec.routes.weight"): r#"{"at":[{"like":"fa9305e06264460d"}],"value":2}"#,
    });
    let expected = json!({
        "steps": [{ "policy": "Retain", "weight": 1 }],
        "routes": [{ "name": "a", "weight": 2 }],
    });
    assert_eq!(convert(&old, "v2")["spec"], expected);
}
