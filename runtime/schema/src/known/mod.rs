//! Gives Kubernetes' own types back what k8s-openapi's schemas leave out.
//!
//! `cargo xtask gen-known` writes `table.rs` from a real server's OpenAPI, and `types.rs` from
//! k8s-openapi's source. `restore` applies the table's facts to a schema, and then what `special`
//! knows of a few types.

mod fact;
pub mod restore;
mod special;
#[rustfmt::skip]
mod table;
mod types;

// The generated table names it here.
use self::fact::Fact;
