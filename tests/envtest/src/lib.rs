//! A real Kubernetes control plane on loopback, for tests.
//!
//! [`ControlPlane`] runs etcd and kube-apiserver, and kube-controller-manager on request. They are
//! gone when it is dropped or when the test process ends, however it ends. Unix only.
//!
//! ```
//! use crdsmith_envtest::{ControlPlane, eventually};
//! use k8s_openapi::api::core::v1::Namespace;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! let Some(plane) = ControlPlane::start_or_skip() else {
//!     return;
//! };
//! plane.kubectl(&["create", "namespace", "shop"], "").unwrap();
//!
//! let namespaces = kube::Api::<Namespace>::all(plane.client());
//! let shop = eventually("the namespace exists", async || namespaces.get("shop").await).await;
//! assert_eq!(shop.status.unwrap().phase.as_deref(), Some("Active"));
//! # }
//! ```
//!
//! A start takes seconds, so tests that keep to names of their own do better with
//! [`ControlPlane::shared`]. A [`Proxy`] puts a faulty network in front of one.
//!
//! Each binary is looked for in `KUBEBUILDER_ASSETS`, on `PATH`, and in `crdsmith-k8s` in the
//! user's cache folder. If one is missing, micromamba, mamba or conda installs all of them there
//! from conda-forge. That is Kubernetes 1.34, unless [another](ControlPlane::start_version) is asked
//! for.

mod accounts;
mod audit;
mod binaries;
mod command;
mod crds;
mod error;
mod folder;
mod identity;
mod odd;
mod packages;
mod plane;
mod pod;
mod port;
mod process;
mod proxy;
mod ready;
mod servers;
mod skip;
mod wait;
mod watchdog;
mod webhooks;

pub use audit::Request;
pub use error::Error;
pub use identity::Identity;
pub use plane::ControlPlane;
pub use pod::Pod;
pub use port::free_port;
pub use process::Process;
pub use proxy::Proxy;
pub use wait::{Attempt, eventually};

/// For crdsmith's own xtask and tests. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::odd::{ODD_TIMES, nested, odd_metadata_patches};
    pub use crate::skip::{SKIP_LOG, binaries_or_skip, skip, tool_or_skip};
}
