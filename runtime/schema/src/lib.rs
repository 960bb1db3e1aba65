//! Shapes, their `const` checks, and the schemas that they give.
//!
//! This crate is a part of crdsmith, which pins it exactly. Any release may change it.
//!
//! # While the user's crate compiles
//!
//! `#[custom_resource]` describes a type as a constant, its [`shape`]. A macro sees one item at a
//! time, so what depends on another type is left to [`asserts`]: `const` functions that walk the
//! shapes, and whose panics are compile errors. Each root also enters the [`registry`], which the
//! linker gathers. So does each marker for [`rbac`] or for [`admission`], which belongs to one of
//! the program's [`operators`].
//!
//! # When a CRD is asked for
//!
//! [`build`] turns a shape into a structural schema. A type without a shape comes in through its
//! `JsonSchema`, and if it is one of Kubernetes' own, the module `known` restores what k8s-openapi
//! leaves out of that. Beside the schema grows a [`trace`], which leads from each
//! [JSON pointer](mod@pointer) back to the Rust that gave that part, so that a finding in a schema
//! can be shown on the user's line.
//!
//! # With a finished schema
//!
//! [`openapi`] is the one typed way to read or change a schema, whether it was built here or read
//! from a file. [`value`] judges a JSON value against one, as the API server does, and [`cel`]
//! gives what its rules see of one.
//!
//! [`with`] belongs to conversion. It is here because a shape holds its function.

pub mod admission;
pub mod asserts;
pub mod build;
pub mod cel;
mod known;
pub mod openapi;
pub mod operators;
pub mod pointer;
pub mod rbac;
mod reading;
pub mod registry;
pub mod shape;
pub mod trace;
pub mod value;
pub mod with;
