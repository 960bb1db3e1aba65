//! What expansions name, and nothing more. Any release may change it.
//!
//! An expansion imports this module as `__cr` and reaches everything through it. So the user's
//! crate needs no other dependency, and none of its names can be mistaken for one of these.

// std's types, which the user may have shadowed.
pub use std::option::Option;
pub use std::result::Result;

/// A string as kube's and schemars' traits return it.
pub type Text<'a> = std::borrow::Cow<'a, str>;

// The crates whose traits an item gets, and the types in those traits' signatures.
pub use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
pub use schemars::{JsonSchema, Schema, SchemaGenerator};
pub use {kube, serde};

// An item's shape, and the schema that is built from it.
pub use crdsmith_rules::Problem;
pub use crdsmith_schema::build as schema;
pub use crdsmith_schema::shape::{
    Body, Fill, HasShape, Item, Payload, Ref, Shape, Site, Tagging, Variant, Warning,
};

// The `const` checks, and their arguments.
pub use crdsmith_rules::names;
pub use crdsmith_schema::asserts;
pub use crdsmith_schema::asserts::{Read, Step, Use};

// The list that the linker makes.
pub use crdsmith_schema::registry::{IsRoot, Names};
pub use crdsmith_schema::{register, registry};

// Conversion between versions, and the one CRD that they make.
pub use crdsmith_convert as convert;
pub use crdsmith_convert::crd;

// What the serde impls call.
pub use crdsmith_macros::KeepSerdeAttributes;
pub use crdsmith_schema::value::{encode, encode_with};
pub use serde_json::Value;
pub use serde_json::value::Serializer as ValueSerializer;

pub use crate::wire::read::read_struct;
pub use crate::wire::table::{Chain, Plain, Table};
pub use crate::wire::write::{unless_implied, write_struct};
pub use crate::wire::{absent, envelope, flatten};

// What a root's kube impls call.
pub use crate::resource::{
    CrdName, InCluster, Metadata, Optional, Scoped, api_resource, is_cluster,
};

// Questions about a field's type, and copies of its value.
pub use crate::deep_clone::DeepClone;
pub use crate::needs::{Subject, has_default};
pub use crate::probe::unseen;

/// What an expansion imports whole. No name here can hide a user's type.
pub mod prelude {
    // What is named for each field. rustc spends time on each segment of a path.
    pub use std::option::Option::{None as __None, Some as __Some};

    pub use crdsmith_rules::markers::Key as __Key;
    pub use crdsmith_schema::shape::{Field as __Field, Lit as __Lit, Marker as __Marker};

    pub use crate::probe::{Of as __Of, Probe as __Probe};
    pub use crate::wire::slots::Maybe as __Maybe;

    // A constant compiles in a fraction of the time that `&[]` or a generic `None` does.
    pub const __NO_MARKERS: &[__Marker] = &[];
    pub const __NO_WARNINGS: &[super::Warning] = &[];
    pub const __NO_FILL: Option<super::Fill> = None;

    // The traits that probing falls back on.
    pub use crdsmith_convert::with::PlainParent as _;

    pub use crate::needs::Lacking as _;
    pub use crate::probe::{
        AnyType as _, CopyOnTrust as _, CopyThrough as _, CopyThroughTwo as _, ForeignShape as _,
        JustClone as _, Unencodable as _,
    };
    pub use crate::wire::absent::NoOption as _;
    pub use crate::wire::write::NeverNone as _;
}

/// What an editor completes markers from: a module for each position. It is empty for rustc.
pub mod markers {
    crdsmith_macros::marker_names!();
}

/// What `#[rbac]` names: an entry in the linked list of markers.
pub mod rbac {
    pub use crdsmith_rules::names::api_group;
    pub use crdsmith_schema::rbac::{Marker, Subject};

    pub use crate::rbac::NamesResource;
}

/// What `#[validator]` and `#[defaulter]` name: a hook, and the way to it from its handler.
pub mod admission {
    pub use crdsmith_schema::admission::{
        Condition, DeclaredDefaulter, DeclaredValidator, Hook, Phase, Requirement,
    };

    pub use crate::hook::target;
}
