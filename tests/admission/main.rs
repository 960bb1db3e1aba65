//! Admission hooks, on a real control plane.
//!
//! Each test is an operator of its own. Its hooks select the namespaces labelled with its name, so
//! that the tests can share a server.

mod callers;
mod declared;
mod defaulting;
mod failing;
mod kinds;
mod replicas;
mod scaling;
mod stored;
mod validating;
mod world;
