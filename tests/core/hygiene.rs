//! Generated code under strict lints, and among names that hide the usual ones.
#![forbid(single_use_lifetimes, unreachable_patterns, unsafe_code)]
#![deny(clippy::pedantic, unused_qualifications)]

use crdsmith::DeepClone;
use serde_json::json;

use crate::support::{checked, decode, encode, root};

#[allow(
    dead_code,
    non_camel_case_types,
    non_upper_case_globals,
    reason = "the names are there only to be in the way"
)]
#[no_implicit_prelude]
mod hostile {
    use ::crdsmith as renamed;
    use ::k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
    use renamed::custom_resource;

    struct Result;
    struct Some;
    struct None;
    struct Ok;
    struct Err;
    struct Vec;
    struct Default;
    struct f64;
    struct Serialize;
    struct Value;
    mod core {}
    mod serde {}
    const deserializer: () = ();

    #[custom_resource(crate = renamed)]
    pub struct Option {
        pub f: i32,
    }

    #[custom_resource(crate = renamed, default = 1)]
    pub struct String(pub i32);

    #[custom_resource(crate = renamed)]
    pub struct Field<Shape> {
        pub item: Shape,
        #[cr(default = true)]
        pub map: bool,
    }

    #[custom_resource(crate = renamed)]
    #[serde(tag = "type")]
    pub enum Key {
        Some { f: Option },
        None,
    }

    #[custom_resource(crate = renamed, root, group = "hostile.example.com", version = "v1", subresource(status))]
    pub struct Root {
        pub metadata: ObjectMeta,
        pub spec: Option,
        #[cr(minimum = 1)]
        pub f: String,
        pub status: ::core::option::Option<Field<Key>>,
    }
}

/// It keeps its own `Debug` and `new`, and repeats a derive.
#[crdsmith::custom_resource(
    root,
    group = "hostile.example.com",
    version = "v1",
    skip_derive(Debug, new)
)]
#[derive(Clone, Default, serde::Serialize)]
pub struct Secretive {
    pub metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,
    #[cr(rule(expr = "self != ''"), default = "a")]
    pub spec: String,
}

impl Secretive {
    fn new() -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for Secretive {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("hidden")
    }
}

#[test]
fn a_users_own_option_and_string_are_what_they_are() {
    let (crd, _) = checked(&[root::<hostile::Root>()]);
    let schema = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    assert_eq!(
        (&schema["required"], &schema["properties"]["f"]["type"]),
        (&json!(["spec"]), &json!("integer"))
    );
    let root =
        decode::<hostile::Root>(json!({"spec": {"f": 2}, "status": {"item": {"type": "None"}}}));
    assert_eq!(
        (root.f.0, &encode(&root)["status"]),
        (1, &json!({"item": {"type": "None"}, "map": true}))
    );
}

#[test]
fn a_skipped_derive_is_the_users() {
    assert_eq!(format!("{:?}", Secretive::new()), "hidden");
}

#[test]
fn a_struct_with_no_required_field_has_no_unreachable_pattern() {
    #[crdsmith::custom_resource]
    struct Lax {
        #[cr(default = 1)]
        count: i32,
    }
    assert_eq!(decode::<Lax>(json!({})), Lax { count: 1 });
}

#[test]
fn a_none_is_written_by_its_type_and_not_by_that_types_name() {
    #[crdsmith::custom_resource]
    struct String(Option<i32>);

    #[crdsmith::custom_resource]
    struct Wrapper(Option<i32>);

    #[crdsmith::custom_resource]
    struct Holder {
        as_std: String,
        as_own: Wrapper,
    }
    let json = encode(&Holder {
        as_std: String(None),
        as_own: Wrapper(None),
    });
    assert_eq!(json.get("asStd"), json.get("asOwn"));
}

#[test]
fn a_name_may_come_from_outside_a_macro_rules() {
    macro_rules! declare {
        ($name:ident, $choice:ident, $member:ident) => {
            #[crdsmith::custom_resource(default = {"count": 2})]
            struct $name {
                #[cr(default = 1)]
                count: i32,
                $member: Option<$choice>,
            }

            #[crdsmith::custom_resource]
            enum $choice {
                Port(i32),
            }
        };
    }
    declare!(Declared, Choice, choice);

    let json = json!({"count": 3, "choice": {"port": 80}});
    let mut copy = decode::<Declared>(json!(null));
    assert_eq!(copy.count, 2);
    decode::<Declared>(json.clone()).deep_clone_into(&mut copy);
    assert_eq!(encode(&copy.deep_clone()), json);
}

/// clippy runs on these tests. Each lint would find a fault if it saw the user's spans.
#[test]
#[forbid(
    clippy::arbitrary_source_item_ordering,
    clippy::decimal_literal_representation
)]
fn clippy_does_not_take_an_expansion_for_the_users_code() {
    #[crdsmith::custom_resource]
    struct Port {
        #[cr(maximum = 65535)]
        number: i32,
    }
    assert_eq!(encode(&Port { number: 80 }), json!({"number": 80}));
}

#[test]
#[forbid(unreachable_code)]
fn a_variant_that_can_have_no_value_draws_no_warning() {
    #[derive(Clone, Debug, DeepClone, PartialEq)]
    enum Never {}

    #[crdsmith::custom_resource]
    enum Mode {
        Fast,
        #[serde(skip)]
        #[allow(dead_code, reason = "it can't be made")]
        Gone(Never),
    }
    assert_eq!(Mode::Fast.deep_clone(), Mode::Fast);
}
