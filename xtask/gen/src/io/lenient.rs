//! Reads CRDs for a command that has a use even for those that the server would refuse.

use std::path::PathBuf;

use crate::check::{self, Finding};
use crate::error::Error;
use crate::io::in_yaml::in_crd;
use crate::io::input::{self, Crd};
use crate::io::report::{Diagnostic, Level};

/// The CRDs under `paths`, for a command that goes on with faulty ones. Why the server would refuse any is a warning.
pub(crate) fn read_warily(paths: &[PathBuf]) -> Result<Vec<Crd>, Error> {
    let crds = input::read_crds(paths)?;
    for crd in &crds {
        for finding in check::crd(&crd.definition)
            .into_iter()
            .filter(Finding::is_error)
        {
            Diagnostic {
                level: Level::Warning,
                ..in_crd(finding, &crd.document, &crd.document)
            }
            .print();
        }
    }
    Ok(crds)
}
