//! Reads the user's own manifests, and refuses those that could not be installed with the operator.

use std::path::PathBuf;

use crate::error::Error;
use crate::io::input::{self, Document};
use crate::io::linked::Rendered;

/// The objects under `paths`, for an operator that installs `crds`.
pub(super) fn read(paths: &[PathBuf], crds: &[&Rendered]) -> Result<Vec<Document>, Error> {
    let documents = input::read(paths)?;
    for document in &documents {
        require_object(document)?;
        refuse_own_kind(document, crds)?;
    }
    Ok(documents)
}

fn require_object(document: &Document) -> Result<(), Error> {
    let metadata = &document.value["metadata"];
    let has_type = !document.api_version().is_empty() && !document.kind().is_empty();
    if !has_type || !metadata["name"].is_string() {
        let message = "a manifest needs `apiVersion`, `kind` and `metadata.name`";
        return Err(document.error("", message));
    }
    let annotations = &metadata["annotations"];
    if !annotations.is_object() && !annotations.is_null() {
        return Err(document.error("/metadata/annotations", "`annotations` must be a map"));
    }
    Ok(())
}

fn refuse_own_kind(document: &Document, crds: &[&Rendered]) -> Result<(), Error> {
    let mut specs = crds.iter().map(|crd| &crd.built.crd.spec);
    if !specs.any(|spec| spec.group == document.group() && spec.names.kind == document.kind()) {
        return Ok(());
    }
    let message = "this object would be refused, as its CRD and its webhook are not up yet\n\
                   help: take it out of `manifests`, and apply it once the operator is ready";
    Err(document.error("/kind", message))
}
