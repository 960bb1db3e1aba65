//! Gives Kubernetes' own types back what k8s-openapi's schemas leave out.
//!
//! `cargo xtask gen-known` writes `table.rs` from a real server's OpenAPI, `newer.rs` from that
//! of a later release, and `types.rs` from k8s-openapi's source. `restore` applies the tables' facts
//! to a schema, and then what `special` knows of a few types.

mod fact;
#[rustfmt::skip]
mod newer;
pub mod restore;
mod special;
#[rustfmt::skip]
mod table;
mod types;

// The generated table names it here.
use self::fact::Fact;
