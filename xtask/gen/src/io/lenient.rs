//! Reads CRDs for a command that has a use even for those that the server would refuse.

use std::path::PathBuf;

use crdsmith_rules::Kubernetes;

use crate::check;
use crate::error::Error;
use crate::io::findings::in_yaml;
use crate::io::input::{self, Crd};
use crate::io::report::Level;

/// The CRDs under `paths`. Each reason why the server would refuse one is printed as a warning.
pub(crate) fn read_crds(paths: &[PathBuf]) -> Result<Vec<Crd>, Error> {
    let crds = input::read_crds(paths)?;
    for crd in &crds {
        // It may come from a newer cluster.
        if check::errors(&crd.definition, Kubernetes::NEWEST).is_empty() {
            continue;
        }
        for mut finding in check::errors(&crd.definition, Kubernetes::DEFAULT) {
            finding.level = Level::Warning;
            in_yaml::in_crd(finding, &crd.document, &crd.document).print();
        }
    }
    Ok(crds)
}
