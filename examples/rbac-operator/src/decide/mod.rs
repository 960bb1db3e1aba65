//! What should happen, worked out from values alone. Nothing here reads a cache or talks to a server.

pub mod binding;
pub mod guard;
pub mod plan;
pub mod report;
pub mod selector;
pub mod subjects;
pub mod template;
