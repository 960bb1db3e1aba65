//! A type parameter that is not on the wire needs none of the wire's traits.

use std::marker::PhantomData;

use crdsmith::{DeepClone, custom_resource};
use serde_json::json;

use crate::support::{checked, decode, encode, fields_of, kind, root};

/// It has no trait at all.
enum Tag {}

#[custom_resource]
struct Ref<T> {
    #[cr(min_length = 1)]
    name: String,
    #[serde(skip)]
    target: PhantomData<T>,
}

#[custom_resource]
struct Id<T: ?Sized>(String, #[serde(skip)] PhantomData<fn() -> Box<T>>);

#[custom_resource]
#[serde(tag = "type")]
enum Choice<T, V> {
    One {
        value: V,
        #[serde(skip)]
        target: PhantomData<T>,
    },
    Nothing,
}

/// It can be copied, and has no schema.
#[derive(Clone, Debug, PartialEq, DeepClone)]
struct Handle(u8);

#[custom_resource]
struct Cached<T> {
    key: String,
    #[serde(skip)]
    handle: Option<T>,
}

#[crdsmith::kube_derive::custom_resource]
#[derive(Clone, Debug, PartialEq)]
struct Ported<T> {
    name: String,
    #[serde(skip)]
    target: PhantomData<T>,
}

#[custom_resource]
struct Links {
    owner: Ref<Tag>,
    others: Option<Vec<Ref<Tag>>>,
    id: Id<str>,
    choice: Choice<Tag, i32>,
    cached: Cached<Handle>,
    ported: Ported<Handle>,
}

kind!(Linked, Links);

fn stored() -> serde_json::Value {
    json!({
        "owner": {"name": "a"},
        "id": "b",
        "choice": {"type": "One", "value": 1},
        "cached": {"key": "c"},
        "ported": {"name": "d"},
    })
}

#[test]
fn the_parameter_shows_neither_in_the_schema_nor_on_the_wire() {
    checked(&[root::<Linked>()]);
    let name = json!({"name": {"type": "string", "minLength": 1}});
    assert_eq!(fields_of::<Links>()["owner"]["properties"], name);
    assert_eq!(encode(&decode::<Links>(stored())), stored());
}

#[test]
fn stds_traits_do_what_their_derives_do() {
    let links = decode::<Links>(stored());
    assert_eq!(links.clone(), links);
    assert_eq!(links.deep_clone(), links);
    assert_ne!(links.owner, decode(json!({"name": "z"})));
    assert_ne!(links.choice, Choice::Nothing);
    assert_ne!(links.choice, decode(json!({"type": "One", "value": 2})));

    let phantom = format!("{:?}", PhantomData::<Tag>);
    let owner = format!("Ref {{ name: \"a\", target: {phantom} }}");
    assert_eq!(format!("{:?}", links.owner), owner);
    assert!(format!("{:?}", links.id).starts_with("Id(\"b\", PhantomData<"));
    assert_eq!(format!("{:?}", Choice::<Tag, i32>::Nothing), "Nothing");
}
