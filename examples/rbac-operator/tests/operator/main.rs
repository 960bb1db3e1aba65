//! The operator's binary on a real control plane, installed from `config` and holding its generated role alone.

mod admission;
mod chaos;
mod cluster_wide;
mod deletion;
mod guard;
mod kept;
mod objects;
mod odd;
mod repair;
mod running;
mod selection;
mod status;
mod template;
mod world;
