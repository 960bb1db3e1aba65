//! `cluster` and `run`: a control plane on this machine, and the operator on it.
//!
//! Both need the feature `envtest`, which would slow the first build of every xtask. So an xtask
//! without it will `rebuild` itself when it is asked for one of them.

mod args;
#[cfg(feature = "envtest")]
mod operate;
#[cfg(feature = "envtest")]
mod plane;
#[cfg(not(feature = "envtest"))]
mod rebuild;

pub use self::args::RunArgs;
#[cfg(feature = "envtest")]
pub(crate) use self::operate::run;
#[cfg(feature = "envtest")]
pub(crate) use self::plane::cluster;
#[cfg(feature = "envtest")]
pub use self::plane::hold;
#[cfg(not(feature = "envtest"))]
pub(crate) use self::rebuild::{cluster, run};
