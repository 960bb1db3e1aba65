//! A real Kubernetes control plane on loopback, for tests.
//!
//! [`ControlPlane`] runs etcd and kube-apiserver, and kube-controller-manager on request. They are gone when it is
//! dropped or when the test process ends, however it ends. Unix only.
//!
//! ```no_run
//! use crdsmith_envtest::{ControlPlane, eventually};
//! use k8s_openapi::api::core::v1::Namespace;
//!
//! # async fn test() {
//! let Some(plane) = ControlPlane::shared() else { return };
//! let namespaces = kube::Api::<Namespace>::all(plane.client());
//! eventually("the default namespace exists", async || namespaces.get("default").await).await;
//! # }
//! ```
//!
//! Each binary is looked for in `KUBEBUILDER_ASSETS`, on `PATH`, and in `crdsmith-k8s` in the user's cache folder. If one
//! is missing, micromamba, mamba or conda installs all of them there from conda-forge.

mod audit;
mod binaries;
mod crds;
mod error;
mod identity;
mod plane;
mod process;
mod servers;
mod skip;
mod wait;

pub use audit::Request;
pub use error::Error;
pub use identity::Identity;
pub use plane::ControlPlane;
pub use process::{Process, free_port};
pub use wait::{Attempt, eventually};

/// For crdsmith's own xtask and tests. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::skip::{SKIP_LOG, binaries_or_skip, skip};
}
