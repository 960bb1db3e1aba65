//! What crdsmith's test binaries share.
//!
//! A test that needs a server begins `let Some(plane) = control_plane() else { return };`, and one that needs the corpus
//! `let Some(corpus) = shared_path("corpus") else { return };`. Either `None` has reported the test as skipped.

pub mod pages;
pub mod toolchain;

use std::path::{Path, PathBuf};

pub use crdsmith_envtest::{ControlPlane, eventually};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::{Api, ObjectMeta, PostParams};

/// The control plane that this binary's tests share. A test that kills the API server starts its own, with
/// [`ControlPlane::start_or_skip`].
pub fn control_plane() -> Option<&'static ControlPlane> {
    ControlPlane::shared()
}

/// The root of the checkout.
pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("this package is in a folder of the workspace")
}

/// A path in the folder `shared` beside the checkout, which holds other projects' files and is not part of ours.
pub fn shared_path(relative: &str) -> Option<PathBuf> {
    let shared = workspace_root().join("../shared");
    if !shared.is_dir() {
        crdsmith_envtest::__private::skip(
            "the corpus was not found: put it in the folder `shared` beside the checkout",
        );
        return None;
    }
    Some(shared.join(relative))
}

/// Creates a namespace whose name begins with `prefix` and is new, and gives that name.
pub async fn new_namespace(plane: &ControlPlane, prefix: &str) -> String {
    let metadata = ObjectMeta {
        generate_name: Some(format!("{prefix}-")),
        ..ObjectMeta::default()
    };
    let namespace = Namespace {
        metadata,
        ..Namespace::default()
    };
    let created = Api::all(plane.client())
        .create(&PostParams::default(), &namespace)
        .await;
    created
        .expect("the namespace is created")
        .metadata
        .name
        .expect("the server names it")
}
