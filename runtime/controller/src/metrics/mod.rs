//! Metrics, under controller-runtime's names and labels, so that its dashboards work as they are.
//! Those that it lacks begin with `crdsmith_`.

mod caches;
mod controller;
mod families;
mod leader;
mod process;
mod requests;

pub(crate) use self::caches::register_caches;
pub(crate) use self::controller::{ControllerFamilies, Metrics};
pub(crate) use self::leader::register_leader;
pub(crate) use self::process::register_process;
pub(crate) use self::requests::register_requests;
