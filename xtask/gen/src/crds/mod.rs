//! `gen-crds`: checks the linked types as the server would, and writes their CRDs.

mod diagnose;
mod size;

use std::path::PathBuf;

use crdsmith_convert::crd::{Built, build_all};
use crdsmith_schema::build::describe::truncate;
use crdsmith_schema::registry::{CRDSMITH_ROOTS, Root};

use crate::cli::{Error, Outcome};
use crate::folders::Folders;
use crate::output::{self, File};
use crate::report::{Diagnostic, Level};
use crate::yaml;

/// Where the files go, in the workspace or in a crate's `output_root!`.
pub(crate) const FOLDER: &str = "config/crd/bases";

/// The arguments of `gen-crds`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write to [default: config/crd/bases]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the CRDs, and write no file
    #[arg(long, conflicts_with_all = ["out", "check"])]
    stdout: bool,
    /// Write nothing, and fail with a diff if a file is stale, missing or left over
    #[arg(long)]
    check: bool,
    /// Cut each description to this many bytes, at the end of a sentence; 0 drops them all
    #[arg(long, value_name = "N")]
    max_desc_len: Option<usize>,
}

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

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let generated = linked(args.max_desc_len)?;
    if generated.report() == Outcome::Findings {
        return Ok(Outcome::Findings);
    }
    if args.stdout {
        output::print(
            &generated
                .crds
                .iter()
                .flat_map(|(_, yaml)| ["---\n", yaml])
                .collect::<String>(),
        )?;
        return Ok(Outcome::Success);
    }
    let folders = Folders::new(args.out.as_deref(), FOLDER);
    let file = |(built, yaml): &(Built, String)| {
        let name = format!(
            "{}_{}.yaml",
            built.crd.spec.group, built.crd.spec.names.plural
        );
        File {
            path: folders.of(module(built)).join(name),
            text: format!("---\n{yaml}"),
        }
    };
    output::sync(
        "gen-crds",
        &folders.all(),
        &Vec::from_iter(generated.crds.iter().map(file)),
        args.check,
    )
}
