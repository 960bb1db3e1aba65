//! The test control plane itself, and the facts that are taken from a real server.

mod harness;
mod known;
mod lifetime;
