//! The files of `gen-crds`, `gen-rbac` and `gen-webhooks`, under the names that controller-gen gives
//! them. A kustomization builds on them too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crdsmith_convert::crd::Built;
use crdsmith_schema::rbac::Marker;
use crdsmith_schema::{admission, operators, registry};

use super::generate::{Rendered, module};
use super::hooks::hook_documents;
use super::roles::roles;
use crate::io::folders::Folders;
use crate::io::output::{Batch, File};
use crate::io::yaml;

/// Where the CRDs' files go, in the workspace or in a crate's `output_root!`.
pub const CRD_FOLDER: &str = "config/crd/bases";
/// The same for the roles.
pub const ROLE_FOLDER: &str = "config/rbac";
/// The same for the webhook configurations.
pub const HOOK_FOLDER: &str = "config/webhook";

/// The three commands' files, in their usual folders, for another command to write.
pub fn usual_batches(crds: &[Rendered]) -> [Batch; 3] {
    [crd_batch(crds, None), role_batch(None), hook_batch(None)].map(Batch::on_behalf)
}

/// A file for each CRD.
pub fn crd_batch(crds: &[Rendered], out: Option<&Path>) -> Batch {
    let file = |crd: &Rendered| File {
        path: crd_path(&crd.built, out),
        text: yaml::documents([&crd.json]),
    };
    let folders = Folders::new(out, CRD_FOLDER).all();
    Batch::new("gen-crds", folders, crds.iter().map(file).collect())
}

pub(super) fn crd_path(built: &Built, out: Option<&Path>) -> PathBuf {
    let folder = Folders::new(out, CRD_FOLDER).of(module(built));
    folder.join(crd_file(built))
}

/// The name of a CRD's file.
pub fn crd_file(built: &Built) -> String {
    let spec = &built.crd.spec;
    format!("{}_{}.yaml", spec.group, spec.names.plural)
}

/// A `role.yaml` for each folder that has markers, made from those alone.
pub fn role_batch(out: Option<&Path>) -> Batch {
    let folders = Folders::new(out, ROLE_FOLDER);
    let mut markers_by_path = BTreeMap::<PathBuf, Vec<&Marker>>::new();
    for marker in registry::rbac_markers() {
        let path = folders.of(marker.module).join("role.yaml");
        markers_by_path.entry(path).or_default().push(marker);
    }
    let files = markers_by_path.into_iter().map(|(path, markers)| File {
        path,
        text: yaml::documents(&roles(&markers)),
    });
    Batch::new("gen-rbac", folders.all(), files.collect())
}

/// A `manifests.yaml` for each folder that has an operator with hooks.
pub fn hook_batch(out: Option<&Path>) -> Batch {
    let folders = Folders::new(out, HOOK_FOLDER);
    let mut texts = BTreeMap::<PathBuf, String>::new();
    for name in BTreeSet::from_iter(admission::hooks().map(operators::of)) {
        let path = folders.of(operators::module(&name)).join("manifests.yaml");
        *texts.entry(path).or_default() += &hook_documents(&name);
    }
    let files = texts.into_iter().map(|(path, text)| File { path, text });
    Batch::new("gen-webhooks", folders.all(), files.collect())
}
