//! What `#[custom_resource]` gives a type.

use std::fmt::{self, Debug};

use crdsmith::{ConversionError, DeepClone, custom_resource};
use kube::core::object::{HasSpec, HasStatus};
use kube::core::{ClusterResourceScope, NamespaceResourceScope, ObjectMeta};
use kube::{CustomResourceExt, Resource};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Portable;
use crate::stored::gate::{v1, v1alpha1};

trait Supplied:
    Clone + Debug + PartialEq + Serialize + DeserializeOwned + JsonSchema + DeepClone + Portable
{
}

impl Supplied for v1::Gate {}
impl Supplied for v1::GateSpec {}
impl Supplied for v1::Mode {}
impl Supplied for v1::Pool {}
impl Supplied for v1::Store {}
impl Supplied for v1::Range<String> {}

implements!(v1::Gate: Resource<DynamicType = (), Scope = NamespaceResourceScope>);
implements!(v1::Gate: CustomResourceExt + crdsmith::controller::Object);
implements!(v1::Gate: HasSpec<Spec = v1::GateSpec> + HasStatus<Status = v1::GateStatus>);
const _: fn(&str, v1::GateSpec) -> v1::Gate = v1::Gate::new;

implements!(v1::Gate: TryFrom<v1alpha1::Gate, Error = ConversionError>);
implements!(v1::Gate: for<'a> TryFrom<&'a v1alpha1::Gate, Error = ConversionError>);
implements!(v1alpha1::Gate: TryFrom<v1::Gate, Error = ConversionError>);
implements!(v1alpha1::Gate: for<'a> TryFrom<&'a v1::Gate, Error = ConversionError>);

#[custom_resource(
    root,
    group = "released.example.com",
    version = "v1",
    scope = "Cluster"
)]
#[cr(skip_derive(new))]
struct Own {
    metadata: ObjectMeta,
    spec: Repeated,
}

impl Own {
    fn new() -> Self {
        super::any()
    }
}

implements!(Own: Resource<Scope = ClusterResourceScope>);

/// A derive under the attribute may repeat what that supplies.
#[custom_resource]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Repeated {
    field: bool,
}

impl Supplied for Repeated {}

/// Each impl below would clash with one that was not skipped.
#[custom_resource(skip_derive(
    Clone,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    DeepClone
))]
struct ByHand {
    field: bool,
}

impl Supplied for ByHand {}

impl Clone for ByHand {
    fn clone(&self) -> Self {
        super::any()
    }
}

impl Debug for ByHand {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::any()
    }
}

impl PartialEq for ByHand {
    fn eq(&self, _: &Self) -> bool {
        super::any()
    }
}

impl Serialize for ByHand {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        super::any()
    }
}

impl<'de> Deserialize<'de> for ByHand {
    fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        super::any()
    }
}

impl JsonSchema for ByHand {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        super::any()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        super::any()
    }
}

impl DeepClone for ByHand {
    fn deep_clone(&self) -> Self {
        super::any()
    }
}
