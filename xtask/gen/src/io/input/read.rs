//! From a command's arguments to its documents, or to the CRDs among them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::crd::Crd;
use super::document::{Document, parse};
use super::files::{self, list_paths};
use crate::error::Error;

/// Reads every document under `paths`: files, folders (searched for `.yaml`, `.yml` and `.json`),
/// or `-`.
///
/// # Errors
///
/// When a path can't be read, or a file is not YAML or JSON, or is beyond a limit.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Document>, Error> {
    let mut documents = Vec::new();
    for path in files::expand(paths)? {
        let bytes = files::load(&path)?;
        documents.extend(parse(&files::name(&path), &bytes)?);
    }
    Ok(documents)
}

/// The [`crds`] under `paths`. Documents of other kinds are passed over.
///
/// # Errors
///
/// When [`read`] or [`crds`] fails, or there is no CRD at all.
pub fn read_crds(paths: &[PathBuf]) -> Result<Vec<Crd>, Error> {
    let documents = read(paths)?;
    if documents.iter().any(Document::is_crd) {
        return crds(documents);
    }
    let found = match documents.first().map(Document::kind) {
        None => "there are no documents".to_owned(),
        Some("") => "the first document has no `kind`".to_owned(),
        Some(kind) => format!("the first document is a {kind}"),
    };
    let paths = list_paths(paths);
    let message = format!("no CustomResourceDefinition in {paths}: {found}");
    Err(Error(message))
}

/// The CRDs among `documents`, each once. It prints their [`Crd::warnings`].
///
/// # Errors
///
/// When one can't be decoded or is incomplete, or two of one name differ.
pub fn crds(documents: Vec<Document>) -> Result<Vec<Crd>, Error> {
    let mut crds = Vec::new();
    let mut indexes = BTreeMap::new();
    for document in documents.into_iter().filter(Document::is_crd) {
        let crd = document.into_crd()?;
        for warning in crd.warnings() {
            warning.print();
        }
        crd.require_whole()?;
        if let Some(&index) = indexes.get(&crd.name()) {
            require_same(&crds[index], &crd)?;
        } else {
            indexes.insert(crd.name(), crds.len());
            crds.push(crd);
        }
    }
    Ok(crds)
}

fn require_same(first: &Crd, repeated: &Crd) -> Result<(), Error> {
    if first.definition.spec == repeated.definition.spec {
        return Ok(());
    }
    let label = first.document.label("");
    let message = format!(
        "{} is also defined, differently, at {}:{}",
        repeated.name(),
        label.file,
        label.line
    );
    Err(repeated.document.error("", &message))
}
