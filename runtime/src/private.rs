//! For generated code and crdsmith's own crates. Any release may change it.
#![allow(
    missing_docs,
    reason = "only generated code and crdsmith's own crates see these items"
)]

pub use std::option::Option;
pub use std::result::Result;

pub use crdsmith_rules::markers::Key;
pub use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
pub use schemars::{JsonSchema, Schema, SchemaGenerator};
pub use serde_json::Value;
pub use serde_json::value::Serializer as ToValue;
pub use {kube, linkme, serde};

pub use crate::deep_clone::DeepClone;
pub use crate::probe::{Of, Probe};
pub use crate::resource::{Metadata, Optional};
pub use crate::wire::{absent, envelope, read, write};
pub use crdsmith_schema::asserts::{Read, Step, Use};
pub use crdsmith_schema::registry::{IsRoot, Names};
pub use crdsmith_schema::shape::{
    Body, Field, HasShape, Item, Lit, Marker, Payload, Ref, Shape, Site, Tagging, Variant,
};

pub type Text<'a> = std::borrow::Cow<'a, str>;

/// The traits that probing falls back on. They have no names here, so a glob of them can't hide a user's type.
pub mod probes {
    pub use crate::probe::{AnyType as _, CopyOnTrust as _, CopyThrough as _, ForeignShape as _};
    pub use crate::wire::write::NeverNone as _;
}

pub use crdsmith_convert as convert;
pub use crdsmith_convert::crd;
pub use crdsmith_schema::build as schema;
pub use crdsmith_schema::{asserts, registry};

pub mod rbac {
    pub use crate::rbac::*;
}
