//! What the release left in clusters, which every later one must read.

pub mod gate;
mod installed;
mod kept;
mod operators;
mod secret;
