//! A schema as the server's CEL sees it, and what the server lets its rules cost.
//!
//! `gen-crds` holds every rule to this. The builder asks too, so that it writes no rule of its own
//! that the server would refuse.

pub mod budget;
pub mod implicit;
pub mod sizes;
pub mod types;
