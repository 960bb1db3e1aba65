//! `gen-docs`: a Markdown reference for each kind, and JSON Schemas for editors.

mod constraints;
mod editor;
mod markdown;
mod page;

use std::path::{Path, PathBuf};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crate::error::{Error, Outcome};
use crate::io::folders::Folders;
use crate::io::linked;
use crate::io::output::{self, File};
use crate::io::view::{self, View};
use crate::io::wary;

const FOLDER: &str = "docs/api";
const SCHEMAS: &str = "schemas";

/// The arguments of `gen-docs`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files or folders of CRDs, or `-`, to document in place of the linked types
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The folder to write to [default: docs/api]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if a file is stale, missing or left over
    #[arg(long)]
    check: bool,
}

/// Writes or checks the files.
///
/// # Errors
///
/// When the input can't be read, or the output can't be written.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    let folders = Folders::new(args.out.as_deref(), FOLDER);
    let mut all = Vec::new();
    let mut owned = if args.files.is_empty() {
        let generated = linked::linked(None)
            .map_err(|error| Error(format!("no CRD files are named, and {error}")))?;
        if generated.report() == Outcome::Findings {
            return Ok(Outcome::Findings);
        }
        for (built, _) in &generated.crds {
            all.extend(files(&built.crd, &folders.of(linked::module(built)))?);
        }
        folders.all()
    } else {
        let folder = args.out.clone().unwrap_or_else(|| FOLDER.into());
        for crd in wary::read_warily(&args.files)? {
            all.extend(files(&crd.definition, &folder)?);
        }
        vec![folder]
    };
    owned.extend(owned.clone().into_iter().map(|folder| folder.join(SCHEMAS)));
    output::sync("gen-docs", &owned, &all, args.check)
}

/// The page of one kind, and the schema of each version that it serves.
fn files(crd: &CustomResourceDefinition, folder: &Path) -> Result<Vec<File>, Error> {
    let json = view::to_json(crd);
    let (spec, names) = (&json["spec"], &json["spec"]["names"]);
    let page = file_name(&[spec.text("group"), names.text("plural")], "md")?;
    let mut files = vec![File {
        path: folder.join(page),
        text: page::render(spec),
    }];
    for version in spec
        .list("versions")
        .iter()
        .filter(|version| version.flag("served"))
    {
        let name = file_name(
            &[spec.text("group"), names.text("kind"), version.text("name")],
            "json",
        )?;
        files.push(File {
            path: folder.join(SCHEMAS).join(name),
            text: format!("{:#}\n", editor::schema(spec, version)),
        });
    }
    Ok(files)
}

/// Only a valid name goes into a path, so that a CRD can't choose where its files are written.
fn file_name(parts: &[&str], extension: &str) -> Result<String, Error> {
    match parts
        .iter()
        .find(|part| !crdsmith_rules::names::is_dns_subdomain(&part.to_lowercase()))
    {
        Some(part) => Err(Error(format!(
            "{part:?} is not a valid name in a CRD; `validate` says more"
        ))),
        None => Ok(format!("{}.{extension}", parts.join("_").to_lowercase())),
    }
}
