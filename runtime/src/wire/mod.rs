//! What the generated `Serialize` and `Deserialize` impls call.
//!
//! Plain structs use the table-driven [`read`] and [`mod@write`], which compile in a fraction of
//! the time of serde's derives. Every other form uses those derives, with the helpers of [`absent`],
//! [`envelope`] and [`flatten`].

pub mod absent;
pub mod envelope;
pub mod flatten;
mod key;
mod none;
pub mod read;
pub mod slots;
pub mod table;
pub mod write;
