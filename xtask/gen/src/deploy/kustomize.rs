//! Prints the model as a kustomization.
//!
//! In `config/`, other commands have files for the CRDs, the roles and the webhook configurations.
//! The kustomization names those, and patches make their difference to the model.

use std::path::Path;

use json_patch::PatchOperation;
use serde_json::{Value, json};

use super::format::Format;
use super::model::{Install, Part, Section, sections};
use super::operator::Operator;
use crate::io::disk::identity;
use crate::io::output::{Batch, File};
use crate::io::yaml;

const REFERENCES: &str = "references.yaml";

/// The kustomization in `folder`, without the files that the user or one of `others` has there.
pub(super) fn files(operator: &Operator<'_>, folder: &Path, others: &[Batch]) -> Vec<File> {
    let mut files = Vec::new();
    let mut resources = Vec::new();
    let mut patches = Vec::new();
    for section in sections(&Install::plain(operator)) {
        match source(&section, folder, others) {
            Source::Present(resource) => {
                let pairs = section.originals.iter().zip(&section.objects);
                patches.extend(pairs.filter_map(|(original, wanted)| patch(original, wanted)));
                resources.push(resource);
            }
            Source::Written(resource) => {
                let path = folder.join(&resource);
                let text = yaml::documents(&section.objects);
                files.push(File { path, text });
                resources.push(resource);
            }
        }
    }

    let mut kustomization = json!({
        "apiVersion": "kustomize.config.k8s.io/v1beta1",
        "kind": "Kustomization",
        "resources": resources,
    });
    if !patches.is_empty() {
        kustomization["patches"] = patches.into();
    }
    if !operator.manifests.is_empty() {
        // kustomize's own order would put them after the CRDs.
        kustomization["sortOptions"] = json!({ "order": "fifo" });
    }
    if operator.has_webhook() {
        kustomization["configurations"] = json!([REFERENCES]);
        files.push(File {
            path: folder.join(REFERENCES),
            text: include_str!("references.yaml").to_owned(),
        });
    }
    files.push(File {
        path: folder.join(Format::Kustomize.main_file()),
        text: yaml::to_string(&kustomization),
    });
    files
}

/// A section's file, by its path from the kustomization.
enum Source {
    /// The user's or another command's, which has the originals.
    Present(String),
    /// Ours to write.
    Written(String),
}

fn source(section: &Section<'_>, folder: &Path, others: &[Batch]) -> Source {
    // kustomize reads no file outside its folder.
    if let Part::Own(documents) = section.part
        && section.objects == section.originals
        && let Ok(inside) = identity(documents[0].file().as_ref()).strip_prefix(identity(folder))
    {
        let names = Vec::from_iter(inside.iter().map(|name| name.to_string_lossy()));
        return Source::Present(names.join("/"));
    }
    let path = section.path.clone();
    let place = identity(&folder.join(&path));
    let mut theirs = others.iter().flat_map(|batch| &batch.files);
    match theirs.find(|file| identity(&file.path) == place) {
        Some(file) if file.text == yaml::documents(&section.originals) => Source::Present(path),
        // That one has only the markers of one `output_root!`.
        Some(_) => Source::Written(path.replace(".yaml", "-all.yaml")),
        None => Source::Written(path),
    }
}

/// The entry of `patches` that makes `wanted` of `original`, if they differ.
fn patch(original: &Value, wanted: &Value) -> Option<Value> {
    let mut operations = json_patch::diff(original, wanted).0;
    if operations.is_empty() {
        return None;
    }
    // kustomize rounds each large integer of an object that gets a JSON patch, as in a default.
    if original["kind"] == "CustomResourceDefinition" {
        return Some(json!({ "patch": yaml::to_string(&merge_patch(wanted, &operations)) }));
    }
    // Any crate in the build may turn on serde_json's `preserve_order`. No list changes its length.
    operations.sort_by(|a, b| a.path().cmp(b.path()));

    let mut target = json!({ "kind": original["kind"] });
    for key in ["name", "namespace"] {
        // kustomize takes these as patterns.
        if let Some(text) = original["metadata"][key].as_str() {
            target[key] = json!(regex::escape(text).replace(r"\-", "-"));
        }
    }
    Some(json!({ "target": target, "patch": yaml::to_string(&json!(operations)) }))
}

/// `operations` as a merge patch, which can't change a namespace. None of them is inside a list.
fn merge_patch(wanted: &Value, operations: &[PatchOperation]) -> Value {
    let mut patch = json!({
        "apiVersion": wanted["apiVersion"],
        "kind": wanted["kind"],
        "metadata": { "name": wanted["metadata"]["name"] },
    });
    for path in operations.iter().map(PatchOperation::path) {
        let steps = path.tokens();
        let place = steps.fold(&mut patch, |node, step| &mut node[&*step.decoded()]);
        *place = wanted.pointer(path.as_str()).cloned().unwrap_or_default();
    }
    patch
}
