//! What should happen, worked out from values alone. Nothing here reads a cache or talks to a
//! server.
//!
//! A `template` asks for a `binding`, `plan` compares that with the bindings that exist, and
//! `report` tells what came of it. `guard`, `selector` and `subjects` find the reasons to grant
//! nothing. Bindings share their subjects as a `roster`.
//!
//! A *scope* is where a binding holds: a namespace, or `""` for the whole cluster.

pub mod binding;
pub mod guard;
mod names;
pub mod plan;
pub mod report;
pub mod roster;
mod selector;
pub mod subjects;
pub mod template;
