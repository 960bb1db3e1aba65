//! What installs an operator: one model, and three ways to print it.
//!
//! A `program` links one `operator` or more. Each is what its markers declare, with the `settings`
//! in its `Cargo.toml` and the `manifests` that they name. The `model` makes Kubernetes objects of
//! it, under the names of one install. Each [`Format`] is a printer of those objects, and `output`
//! says where its files go.

mod format;
mod helm;
mod kustomize;
mod manifests;
pub mod model;
mod operator;
mod output;
mod program;
mod settings;

pub use self::format::Format;
#[cfg(any(feature = "cli", feature = "envtest"))]
pub use self::operator::Operator;
pub use self::output::{Output, builds_on, kept_formats};
pub use self::program::{checked_crds, operators};
pub use self::settings::Overrides;
