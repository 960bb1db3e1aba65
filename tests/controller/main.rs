//! The controller runtime, on a real control plane.

mod helpers;
mod informers;
mod leaders;
mod manager;
mod ownership;
mod passes;
mod roles;
mod wakes;
mod webhook;
mod world;
