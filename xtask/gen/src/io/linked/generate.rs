//! The CRDs of the types that are linked into this program, checked, with each finding on its line of Rust.

mod diagnose;
mod size;

use crdsmith_convert::crd::{Built, build_all};
use crdsmith_schema::build::describe::truncate;
use crdsmith_schema::registry::{CRDSMITH_ROOTS, Root};

use crate::error::{Error, Outcome};
use crate::io::report::{Diagnostic, Level};
use crate::io::yaml;

/// Where their files go, in the workspace or in a crate's `output_root!`.
pub(crate) const FOLDER: &str = "config/crd/bases";

/// What the roots come to.
pub struct Generated {
    /// Each CRD, sorted by name, with its YAML.
    pub crds: Vec<(Built, String)>,
    /// Errors and warnings, in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
}

impl Generated {
    /// Prints the diagnostics, and tells whether any is an error.
    #[must_use]
    pub fn report(&self) -> Outcome {
        self.diagnostics.iter().for_each(Diagnostic::print);
        match self
            .diagnostics
            .iter()
            .any(|diagnostic| diagnostic.level == Level::Error)
        {
            true => Outcome::Findings,
            false => Outcome::Success,
        }
    }
}

/// Builds and checks the CRDs of `roots`.
pub fn generate(
    roots: impl IntoIterator<Item = &'static Root>,
    max_desc_len: Option<usize>,
) -> Generated {
    let mut all = build_all(roots);
    let versions = all
        .iter_mut()
        .flat_map(|built| &mut built.crd.spec.versions);
    for schema in
        versions.filter_map(|version| version.schema.as_mut()?.open_api_v3_schema.as_mut())
    {
        max_desc_len
            .into_iter()
            .for_each(|max| truncate(schema, max));
    }
    let mut sources = diagnose::Sources::default();
    let mut diagnostics = diagnose::all(&all, &mut sources);
    let with_yaml = |built: Built| {
        let json = serde_json::to_value(&built.crd).unwrap_or_default();
        diagnostics.extend(size::warning(&built, &json, &mut sources));
        (built, yaml::to_string(&json))
    };
    Generated {
        crds: all.into_iter().map(with_yaml).collect(),
        diagnostics,
    }
}

/// [`generate`] for every linked root.
///
/// # Errors
///
/// When no root is linked, which is a slip in the xtask.
pub fn linked(max_desc_len: Option<usize>) -> Result<Generated, Error> {
    if CRDSMITH_ROOTS.is_empty() {
        return Err(Error(
            "this program has no `#[custom_resource(root, ..)]` type linked in\n\
             help: run the command from an xtask that depends on the crate with your types, and has `use my_api as _;`"
                .to_owned(),
        ));
    }
    Ok(generate(CRDSMITH_ROOTS.iter(), max_desc_len))
}

/// The module that decides which folder a CRD goes to: its storage version's.
#[must_use]
pub fn module(built: &Built) -> &'static str {
    let stored = built
        .crd
        .spec
        .versions
        .iter()
        .position(|version| version.storage);
    built.roots[stored.unwrap_or(0)].item().module
}
