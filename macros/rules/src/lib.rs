//! The marker table and the rules that crdsmith's macro, const checks and generator share.
//!
//! This crate is a part of crdsmith's implementation, and any release may change it.

pub mod markers;
