//! The controller runtime, on a real control plane.

mod apply;
mod by_hand;
mod cascade;
mod fidelity;
mod helpers;
mod informers;
mod leaders;
mod manager;
mod network;
mod odd;
mod ownership;
mod passes;
mod process;
mod roles;
mod scopes;
mod wakes;
mod webhook;
mod world;
