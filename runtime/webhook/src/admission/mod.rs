//! Admission hooks: a [`Validator`] judges a request, and a [`Defaulter`] fills in its object.
//!
//! Each is declared by a marker on its `impl`, and given to the manager, or to a server as
//! [`Hooks`]. `docs/admission.md` in the repository has the markers' keys.
//!
//! ```
//! use crdsmith::admission::{FieldError, Request, Result, Validator, Verdict};
//! use k8s_openapi::api::core::v1::Pod;
//!
//! struct OwnNetwork;
//!
//! #[crdsmith::validator(operations(create))]
//! impl Validator for OwnNetwork {
//!     type Object = Pod;
//!
//!     async fn validate(&self, pod: &Pod, _: &Request<Pod>) -> Result<Verdict> {
//!         let mut verdict = Verdict::default();
//!         if pod.spec.as_ref().and_then(|spec| spec.host_network) == Some(true) {
//!             verdict.refuse(FieldError::forbidden("spec.hostNetwork", "not in this cluster"));
//!         }
//!         Ok(verdict)
//!     }
//! }
//!
//! # #[tokio::main]
//! # async fn main() -> Result<()> {
//! let mut pod = Pod::default();
//! pod.spec.get_or_insert_default().host_network = Some(true);
//!
//! let verdict = OwnNetwork.validate(&pod, &Request::create()).await?;
//! assert_eq!(verdict.errors[0].to_string(), "spec.hostNetwork: Forbidden: not in this cluster");
//! # Ok(())
//! # }
//! ```

// A `route` takes a request, and reads its `review`. Unless that is `exempt`, it is `validating` or
// `defaulting` that calls the user's `handler`, and gives the `answer`.
mod answer;
mod call;
mod defaulting;
mod exempt;
mod handler;
mod hooks;
mod patch;
mod request;
mod review;
mod route;
mod scale;
mod validating;
mod verdict;

pub use self::handler::{Defaulter, Failure, Result, Validator};
pub use self::hooks::Hooks;
pub use self::request::{Operation, Request};
pub(crate) use self::route::Route;
pub use self::verdict::{FieldError, Verdict};
