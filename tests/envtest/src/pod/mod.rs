//! A process in the place of a Deployment's pod, as no pod runs here.
//!
//! The `template` says what a kubelet would start, and `running` starts that on loopback.

mod running;
mod template;

pub use self::running::Pod;
pub(crate) use self::template::Template;
