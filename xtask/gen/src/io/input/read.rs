//! From a command's arguments to its documents, or to the CRDs among them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::crd::Crd;
use super::document::{Document, parse_each};
use super::files::{self, list_paths};
use super::reading::Reading;
use crate::error::Error;

/// Reads every document under `paths`: files, folders (searched for `.yaml`, `.yml` and `.json`),
/// or `-`.
///
/// # Errors
///
/// When a path can't be read, or a file is not YAML or JSON, or is beyond a limit.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Document>, Error> {
    read_each(paths).whole()
}

/// Like [`read`], but a faulty path, file or document spares the others.
pub(crate) fn read_each(paths: &[PathBuf]) -> Reading<Document> {
    let mut reading = Reading::default();
    for path in reading.absorb(files::expand(paths)) {
        if let Some(bytes) = reading.attempt(files::load(&path)) {
            let documents = reading.absorb(parse_each(&files::name(&path), &bytes));
            reading.found.extend(documents);
        }
    }
    reading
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
    Err(no_crd(paths, &documents))
}

/// Like [`read_crds`], but a fault spares the other CRDs, and no path at all is no fault.
pub(crate) fn read_each_crd(paths: &[PathBuf]) -> Reading<Crd> {
    let mut reading = Reading::default();
    let documents = reading.absorb(read_each(paths));
    let lacks_crds = !paths.is_empty() && !documents.iter().any(Document::is_crd);
    if lacks_crds && reading.faults.is_empty() {
        reading.faults.push(no_crd(paths, &documents));
    }
    reading.found = reading.absorb(each_crd(documents));
    reading
}

fn no_crd(paths: &[PathBuf], documents: &[Document]) -> Error {
    let found = match documents.first().map(Document::kind) {
        None => "there are no documents".to_owned(),
        Some("") => "the first document has no `kind`".to_owned(),
        Some(kind) => format!("the first document is a {kind}"),
    };
    let paths = list_paths(paths);
    Error(format!("no CustomResourceDefinition in {paths}: {found}"))
}

/// The CRDs among `documents`, each once. It prints their [`Crd::warnings`].
///
/// # Errors
///
/// When one can't be decoded or is incomplete, or two of one name differ.
pub fn crds(documents: Vec<Document>) -> Result<Vec<Crd>, Error> {
    each_crd(documents).whole()
}

fn each_crd(documents: Vec<Document>) -> Reading<Crd> {
    let mut reading = Reading::default();
    let mut indexes = BTreeMap::new();
    for document in documents.into_iter().filter(Document::is_crd) {
        let Some(crd) = reading.attempt(whole_crd(document)) else {
            continue;
        };
        if let Some(&index) = indexes.get(&crd.name()) {
            reading.attempt(require_same(&reading.found[index], &crd));
        } else {
            indexes.insert(crd.name(), reading.found.len());
            reading.found.push(crd);
        }
    }
    reading
}

fn whole_crd(document: Document) -> Result<Crd, Error> {
    let crd = document.into_crd()?;
    for warning in crd.warnings() {
        warning.print();
    }
    crd.require_whole()?;
    Ok(crd)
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
