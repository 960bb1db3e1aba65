//! `gen-docs`: a Markdown reference for each kind, and JSON Schemas for editors.
//!
//! [`page`] lays out a kind's reference, from the tables of [`fields`], the sentences of
//! [`constraints`] and [`presence`], the descriptions of [`prose`] and the escaping of [`markdown`].
//! [`editor`] makes a version's JSON Schema, which takes a [`null`] where the server does.

mod constraints;
mod editor;
mod fields;
mod markdown;
mod null;
mod page;
mod presence;
mod prose;

use std::path::{Path, PathBuf};

use crdsmith_rules::names::is_dns_subdomain;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crate::error::{Error, Outcome};
use crate::io::folders::Folders;
use crate::io::kubernetes::OldestServer;
use crate::io::lenient;
use crate::io::linked::{self, Rendered};
use crate::io::output::{self, Batch, File};
use crate::io::report::Warnings;
use crate::spelling;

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
    #[command(flatten)]
    oldest: OldestServer,
}

/// Writes or checks the files.
///
/// # Errors
///
/// When the input can't be read, or the output can't be written.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    let batch = if args.files.is_empty() {
        let generated = linked::linked(None, args.oldest.get()?)
            .map_err(|error| Error(format!("no CRD files are named, and {error}")))?;
        if generated.report(Warnings::Skip) == Outcome::Findings {
            return Ok(Outcome::Findings);
        }
        linked_batch(&generated.crds, args.out.as_deref())?
    } else {
        let folder = args.out.clone().unwrap_or_else(|| FOLDER.into());
        let mut files = Vec::new();
        for crd in lenient::read_crds(&args.files)? {
            files.extend(files_of(crd.definition, &folder)?);
        }
        batch(vec![folder], files)
    };
    output::sync(&[batch], args.check)
}

/// The files of the linked CRDs.
pub(crate) fn linked_batch(crds: &[Rendered], out: Option<&Path>) -> Result<Batch, Error> {
    let folders = Folders::new(out, FOLDER);
    let mut files = Vec::new();
    for Rendered { built, .. } in crds {
        let folder = folders.of(linked::module(built));
        files.extend(files_of(built.crd.clone(), &folder)?);
    }
    Ok(batch(folders.all(), files))
}

fn batch(page_folders: Vec<PathBuf>, files: Vec<File>) -> Batch {
    let schema_folders = Vec::from_iter(page_folders.iter().map(|folder| folder.join(SCHEMAS)));
    Batch::new("gen-docs", [page_folders, schema_folders].concat(), files)
}

/// The page of one kind, and the schema of each version that it serves.
fn files_of(mut crd: CustomResourceDefinition, folder: &Path) -> Result<Vec<File>, Error> {
    spelling::respell_values(&mut crd);
    let spec = &crd.spec;
    let page_name = file_name(&[&spec.group, &spec.names.plural], "md")?;
    let mut files = vec![File {
        path: folder.join(page_name),
        text: page::render(spec),
    }];
    for version in spec.versions.iter().filter(|version| version.served) {
        let name = file_name(&[&spec.group, &spec.names.kind, &version.name], "json")?;
        files.push(File {
            path: folder.join(SCHEMAS).join(name),
            text: format!("{:#}\n", editor::schema(spec, version)),
        });
    }
    Ok(files)
}

/// Only a valid name goes into a path, so that a CRD can't choose where its files are written.
fn file_name(parts: &[&str], extension: &str) -> Result<String, Error> {
    for part in parts {
        if !is_dns_subdomain(&part.to_lowercase()) {
            let message = format!("{part:?} is not a valid name in a CRD; `validate` says more");
            return Err(Error(message));
        }
    }
    Ok(format!("{}.{extension}", parts.join("_").to_lowercase()))
}
