//! kubebuilder's markers for Rust: if it builds and `gen-crds` passes, the API server accepts it
//! and it means what you wrote.
//!
//! Put [`custom_resource`] on your types, and get their CRDs, serde impls that agree with those,
//! deep copies, and conversion between versions. A mistake is a compile error on the marker that
//! caused it.
//!
//! ```
//! use crdsmith::custom_resource;
//! use crdsmith::kube::CustomResourceExt;
//! use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
//!
//! /// Copies a volume on a schedule.
//! #[custom_resource(root, group = "ops.example.com", version = "v1", short_name = "bk")]
//! #[cr(print_column(name = "Schedule", path = ".spec.schedule"), print_column(age))]
//! pub struct Backup {
//!     pub metadata: ObjectMeta,
//!     pub spec: BackupSpec,
//! }
//!
//! #[custom_resource(rule(expr = "self.keepDaily <= self.keepTotal"))]
//! pub struct BackupSpec {
//!     #[cr(min_length = 1, max_length = 64, immutable)]
//!     pub schedule: String,
//!     #[cr(default = 7, minimum = 1)]
//!     pub keep_daily: i32,
//!     pub keep_total: i32,
//! }
//!
//! let crd = Backup::crd();
//! assert_eq!(crd.metadata.name.as_deref(), Some("backups.ops.example.com"));
//!
//! // Rust fills in the same default as the server does.
//! let spec: BackupSpec = serde_json::from_str(r#"{"schedule": "@daily", "keepTotal": 30}"#)?;
//! assert_eq!(spec.keep_daily, 7);
//! # Ok::<(), serde_json::Error>(())
//! ```
//!
//! # Setting up
//!
//! crdsmith picks no version of Kubernetes, so enable one version feature of `k8s-openapi`, such as
//! `latest`, in your own crate.
//!
//! The files come from the `crdsmith-gen` crate. Add a small `xtask` binary that calls its `main`
//! and names your crate, as in `use my_api as _;`. Then `cargo xtask gen-crds` holds every kind to
//! the API server's rules, and writes its CRD to `config/crd/bases`.
//!
//! # What is here
//!
//! | to | use |
//! | --- | --- |
//! | define a kind, and the types in it | [`custom_resource`] |
//! | get every CRD, for a test to install | [`crds`] |
//! | say which rights an operator needs | [`macro@rbac`] |
//! | declare an admission hook | [`macro@validator`], [`macro@defaulter`] |
//! | copy an object, sharing nothing with it | [`trait@DeepClone`] |
//! | give a crate's generated files their own folder | [`output_root!`] |
//!
//! [`kube`], [`k8s_openapi`], [`schemars`] and [`serde`] are re-exported, in the versions whose
//! traits your types get.
//!
//! # Features
//!
//! None is on by default, so a crate that holds only types builds no client and no server.
//!
//! | feature | adds |
//! | --- | --- |
//! | `controller` | the module `controller`: informers, controllers and a manager |
//! | `webhook` | the modules `webhook` and `admission`: the server for conversion, and hooks on it |
//! | `testing` | the module `testing`: a check, for your tests, that conversion loses nothing |
//!
//! # Further reading
//!
//! These pages are in the repository's `docs` folder.
//!
//! | page | topic |
//! | --- | --- |
//! | `markers.md` | every marker beside kubebuilder's |
//! | `types.md` | Rust types in JSON and in the schema |
//! | `problems.md` | every error and lint |
//! | `versions.md` | adding and retiring a version |
//! | `reshaping.md` | fields that move or change between versions |
//! | `admission.md` | validating and defaulting in code |
//! | `tutorial.md` | from an empty folder to a deployed operator |
//! | `from-kubebuilder.md`, `from-kube-derive.md` | what changes when you move |

mod deep_clone;
mod hook;
mod needs;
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
#[cfg(feature = "webhook")]
#[doc(inline)]
pub use crdsmith_webhook as webhook;
#[cfg(feature = "webhook")]
#[doc(inline)]
pub use crdsmith_webhook::admission;
pub use {k8s_openapi, kube, schemars, serde};

pub use crate::deep_clone::DeepClone;

/// Makes a struct, a newtype or an enum a part of a custom resource.
///
/// It supplies `Clone`, `Debug`, `PartialEq`, `Serialize`, `Deserialize`, `JsonSchema` and
/// [`trait@DeepClone`]. Fields are camelCase on the wire, and doc comments become descriptions.
///
/// A type marked `root` is a kind: it also gets [`kube::Resource`], [`kube::CustomResourceExt`] and
/// `new(name, spec)`, and `gen-crds` writes its CRD.
///
/// Markers go in the attribute's parentheses or in `#[cr(..)]`; `docs/markers.md` in the repository
/// lists them. A mistake in one is a compile error on that marker.
///
/// ```
/// use crdsmith::custom_resource;
/// use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
/// use serde_json::json;
///
/// /// Brings a volume back from a backup.
/// #[custom_resource(root, group = "ops.example.com", version = "v1")]
/// pub struct Restore {
///     pub metadata: ObjectMeta,
///     pub spec: RestoreSpec,
/// }
///
/// #[custom_resource]
/// pub struct RestoreSpec {
///     #[cr(min_length = 1, max_length = 253)]
///     pub backup_name: String,
///     #[cr(minimum = 1)]
///     pub timeout_seconds: Option<i32>,
/// }
///
/// let spec = RestoreSpec {
///     backup_name: "nightly".into(),
///     timeout_seconds: None,
/// };
/// let expected = json!({
///     "apiVersion": "ops.example.com/v1",
///     "kind": "Restore",
///     "metadata": {"name": "monday"},
///     "spec": {"backupName": "nightly"},
/// });
/// assert_eq!(json!(Restore::new("monday", spec)), expected);
/// # let names: Vec<_> = crdsmith::crds().into_iter().flat_map(|crd| crd.metadata.name).collect();
/// # assert!(names.contains(&"restores.ops.example.com".to_owned()));
/// ```
pub use crdsmith_macros::custom_resource;

/// kube-derive's dialect, for a whole module. `docs/from-kube-derive.md` in the repository says what
/// it changes.
pub mod kube_derive {
    /// [`crdsmith::custom_resource`](crate::custom_resource), with the marker `kube_derive`.
    ///
    /// ```
    /// use crdsmith::kube_derive::custom_resource;
    ///
    /// #[custom_resource]
    /// pub struct Retention {
    ///     pub max_age: Option<String>,
    /// }
    ///
    /// let json = serde_json::to_string(&Retention { max_age: None }).unwrap();
    /// assert_eq!(json, r#"{"max_age":null}"#);
    /// ```
    pub use crdsmith_macros::custom_resource_in_dialect as custom_resource;
}

/// Implements [`trait@DeepClone`] field by field, for a type that is not under [`custom_resource`].
///
/// `#[cr(crate = path)]` names a renamed crdsmith.
///
/// ```
/// use std::sync::Arc;
///
/// use crdsmith::DeepClone;
///
/// #[derive(DeepClone)]
/// struct Plan {
///     volumes: Arc<Vec<String>>,
/// }
///
/// let plan = Plan {
///     volumes: Arc::new(vec!["data".into()]),
/// };
/// let copy = plan.deep_clone();
/// assert_eq!(copy.volumes, plan.volumes);
/// assert!(!Arc::ptr_eq(&copy.volumes, &plan.volumes));
/// ```
pub use crdsmith_macros::DeepClone;

/// Says which rights a function needs, so that `gen-rbac` can write the roles.
///
/// It is repeatable, and leaves the function as it is. `docs/rbac.md` in the repository lists its
/// keys. An unknown verb is a compile error, which `allow(unknown_verb)` lifts.
///
/// ```
/// use k8s_openapi::api::batch::v1::CronJob;
///
/// #[crdsmith::rbac(resource = CronJob, verbs(get, list, watch))]
/// #[crdsmith::rbac(group = "", resources = ["secrets"], namespace = "backups", verbs(get))]
/// fn reconcile(name: &str) -> String {
///     format!("{name} is up to date")
/// }
///
/// assert_eq!(reconcile("nightly"), "nightly is up to date");
/// # let markers = Vec::from_iter(crdsmith::__private::registry::rbac_markers());
/// # assert!(markers.iter().any(|marker| marker.verbs == ["get", "list", "watch"]));
/// # assert!(markers.iter().any(|marker| marker.namespace == Some("backups")));
/// ```
pub use crdsmith_macros::rbac;

/// Declares an `impl Validator` as an admission hook, so that `gen-webhooks` configures it and
/// `gen-rbac` grants its rights.
///
/// Its rule, its name and its route come from the `impl`. `docs/admission.md` in the repository
/// lists its keys, and the module `admission`, of the feature `webhook`, has an example.
pub use crdsmith_macros::validator;

/// Declares an `impl Defaulter` as an admission hook, as [`macro@validator`] does a validator.
pub use crdsmith_macros::defaulter;
