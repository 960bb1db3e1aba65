//! What the generated `Serialize` and `Deserialize` impls call.
//!
//! Plain structs use the table-driven [`read`] and [`write`], which compile in a fraction of the time of serde's
//! derives. Every other form uses those derives, with the helpers of [`absent`] and [`envelope`].
#![allow(missing_docs, reason = "only generated code sees these items")]

pub mod absent;
pub mod envelope;
pub mod read;
pub mod write;
