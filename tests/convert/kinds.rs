//! Small kinds with a hub and one spoke, and what the tests ask of each.

use std::fmt::Debug;

use crdsmith::ConversionError;
use crdsmith_gen::__private::check::apply_defaults;
use crdsmith_gen::__private::crds::generate;
use crdsmith_schema::openapi::root_schema;
use crdsmith_schema::registry;
use kube::{CustomResourceExt, Resource};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::convert;

/// Declares the modules `new` and `old`, each with a root `Root` around the `Spec` among its items.
macro_rules! kind {
    ($kind:literal, new { $($new:item)* } old { $($old:item)* }) => {
        pub mod new {
            #[allow(unused_imports)]
            use super::*;

            #[crdsmith::custom_resource(root, group = "convert.example.com", version = "v2", kind = $kind)]
            #[cr(storage_version)]
            pub struct Root {
                pub metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,
                pub spec: Spec,
            }

            $($new)*
        }

        pub mod old {
            use super::*;

            #[crdsmith::custom_resource(root, group = "convert.example.com", version = "v1", kind = $kind)]
            #[cr(convert(hub = new::Root))]
            pub struct Root {
                pub metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,
                pub spec: Spec,
            }

            $($old)*
        }
    };
}
pub(crate) use kind;

pub trait Root: Resource<DynamicType = ()> + DeserializeOwned + PartialEq + Debug {}

impl<K: Resource<DynamicType = ()> + DeserializeOwned + PartialEq + Debug> Root for K {}

pub fn object<K: Root>(spec: Value) -> Value {
    json!({ "apiVersion": K::api_version(&()), "kind": K::kind(&()), "metadata": { "name": "a" }, "spec": spec })
}

/// Without the annotations that keep values.
fn decoded<K: Root>(object: &Value) -> K {
    bare(K::deserialize(object).unwrap())
}

fn bare<K: Root>(mut object: K) -> K {
    object.meta_mut().annotations = None;
    object
}

/// The spec, as the server stores it, shows in `Away` as what Rust decodes `shown` to, and comes
/// back: by the webhook, and by `TryFrom`.
#[track_caller]
pub fn trip<Home, Away>(spec: Value, shown: Value)
where
    Home: Root + CustomResourceExt + TryFrom<Away, Error = ConversionError>,
    Away: Root + Clone + TryFrom<Home, Error = ConversionError>,
{
    let mut home = object::<Home>(spec);
    apply_defaults(root_schema(&Home::crd().spec.versions[0]), &mut home);
    let shown: Away = decoded(&object::<Away>(shown));

    let there = convert(&home, &Away::version(&()));
    assert_eq!(decoded::<Away>(&there), shown, "there by the webhook");
    let back = convert(&there, &Home::version(&()));
    assert_eq!(
        decoded::<Home>(&back),
        decoded(&home),
        "back by the webhook"
    );

    let there = Away::try_from(decoded(&home)).unwrap();
    assert_eq!(bare(there.clone()), shown, "there by TryFrom");
    let back = Home::try_from(there).unwrap();
    assert_eq!(bare(back), decoded(&home), "back by TryFrom");
}

/// The spec shows in the other version as exactly `shown`, and comes back exactly.
#[track_caller]
pub fn exact_trip<Home: Root, Away: Root>(spec: Value, shown: Value) {
    let home = object::<Home>(spec);
    let there = convert(&home, &Away::version(&()));
    assert_eq!(there["spec"], shown, "there");
    assert_eq!(convert(&there, &Home::version(&())), home, "back");
}

/// The spec after `edit` was made to it in the other version.
pub fn edited<Home: Root, Away: Root>(spec: Value, edit: impl FnOnce(&mut Value)) -> Value {
    let mut there = convert(&object::<Home>(spec), &Away::version(&()));
    edit(&mut there["spec"]);
    convert(&there, &Home::version(&()))["spec"].take()
}

/// Removes a key from an object.
pub fn unset(object: &mut Value, key: &str) {
    object.as_object_mut().unwrap().remove(key).unwrap();
}

/// All that `gen-crds` prints for a kind.
pub fn printed(kind: &str) -> String {
    let roots = registry::roots().filter(|root| root.names.kind == kind);
    let diagnostics = generate(roots, None).diagnostics;
    let texts: Vec<String> = diagnostics.iter().map(ToString::to_string).collect();
    texts.join("\n\n")
}
