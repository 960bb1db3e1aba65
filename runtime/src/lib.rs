//! kubebuilder's markers for Rust: if it builds and `gen-crds` passes, the API server accepts it and it means what you
//! wrote.
//!
//! Put [`custom_resource`] on your types, and generate their CRDs with the `crdsmith-gen` crate. Enable one version
//! feature of `k8s-openapi`, such as `latest`, in your own crate.
//!
//! | feature | adds |
//! | --- | --- |
//! | `controller` | the module `controller`: informers, controllers and a manager, on kube-runtime |
//! | `webhook` | the module `webhook`: the server for conversion between versions |
//! | `testing` | the module `testing`: a check, for your tests, that conversion loses nothing |

mod deep_clone;
mod output_root;
mod probe;
mod rbac;
mod resource;
mod wire;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

#[cfg(feature = "controller")]
#[doc(inline)]
pub use crdsmith_controller as controller;
pub use crdsmith_convert::ConversionError;
pub use crdsmith_convert::crd::crds;
#[cfg(feature = "testing")]
#[doc(inline)]
pub use crdsmith_convert::testing;
/// Implements [`trait@DeepClone`] field by field, for a type that is not under [`custom_resource`].
///
/// `#[cr(crate = path)]` names a renamed crdsmith.
pub use crdsmith_macros::DeepClone;
/// Makes a struct, a newtype or an enum a part of a custom resource.
///
/// It supplies `Clone`, `Debug`, `PartialEq`, `Serialize`, `Deserialize`, `JsonSchema` and [`trait@DeepClone`]. A type
/// marked `root` is a kind: it also gets [`kube::Resource`], [`kube::CustomResourceExt`] and `new(name, spec)`, and
/// `gen-crds` writes its CRD. Markers go in the attribute's parentheses or in `#[cr(..)]`; `docs/markers.md` in the
/// repository lists them. A mistake in one is a compile error on that marker.
///
/// ```
/// use crdsmith::custom_resource;
/// use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
///
/// /// Copies a volume on a schedule.
/// #[custom_resource(root, group = "ops.example.com", version = "v1", short_name = "bk")]
/// #[cr(print_column(name = "Schedule", path = ".spec.schedule"), print_column(age))]
/// pub struct Backup {
///     pub metadata: ObjectMeta,
///     pub spec: BackupSpec,
/// }
///
/// #[custom_resource]
/// pub struct BackupSpec {
///     #[cr(min_length = 1, max_length = 64)]
///     pub schedule: String,
///     #[cr(default = 7, minimum = 1)]
///     pub retention_days: i32,
/// }
///
/// assert_eq!(crdsmith::crds()[0].metadata.name.as_deref(), Some("backups.ops.example.com"));
/// ```
pub use crdsmith_macros::custom_resource;
/// Says which rights a function needs, so that `gen-rbac` can write the roles. It is repeatable, and leaves the function
/// as it is. `docs/rbac.md` in the repository lists its keys. An unknown verb is a compile error.
///
/// ```
/// use k8s_openapi::api::batch::v1::CronJob;
///
/// #[crdsmith::rbac(resource = CronJob, verbs(get, list, watch))]
/// #[crdsmith::rbac(group = "", resources = ["secrets"], namespace = "backups", verbs(get))]
/// fn reconcile() {}
/// ```
pub use crdsmith_macros::rbac;
#[cfg(feature = "webhook")]
#[doc(inline)]
pub use crdsmith_webhook as webhook;
pub use deep_clone::DeepClone;
pub use {k8s_openapi, kube, schemars, serde};
