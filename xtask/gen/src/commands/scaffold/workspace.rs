//! `new`: the workspace's own files, and its first kind.

use std::fs;
use std::path::{self, Path};

use serde_json::json;

use super::args::NewArgs;
use super::draft::Draft;
use super::kind;
use super::names::{self, NewKind, in_rust};
use super::project::Project;
use super::template::template;
use crate::error::{Error, Outcome};
use crate::io::blanks::fill;
use crate::io::disk::{failure, identity};
use crate::io::report::Diagnostic;

/// Those that the workspace can't do without.
const FILES: [(&str, &str); 12] = [
    ("Cargo.toml", template!("workspace.toml")),
    (".cargo/config.toml", template!("cargo-config.toml")),
    ("api/Cargo.toml", template!("api.toml")),
    ("api/src/lib.rs", template!("api-lib.rs")),
    ("operator/Cargo.toml", template!("operator.toml")),
    ("operator/src/lib.rs", template!("operator-lib.rs")),
    ("operator/src/main.rs", template!("operator-main.rs")),
    (
        "operator/tests/operator/main.rs",
        template!("tests-main.rs"),
    ),
    (
        "operator/tests/operator/support.rs",
        template!("tests-support.rs"),
    ),
    ("xtask/Cargo.toml", template!("xtask.toml")),
    ("xtask/src/main.rs", template!("xtask-main.rs")),
    ("Containerfile", template!("Containerfile")),
];

/// Those that a fresh repository may have of its own, which then stay.
const USUAL_FILES: [(&str, &str); 4] = [
    ("README.md", template!("README.md")),
    (".gitignore", template!("ignore")),
    (".dockerignore", template!("ignore")),
    (".github/workflows/ci.yml", template!("ci.yml")),
];

/// The crates that it depends on, by their blanks, with their folders in a checkout.
const CRATES: [(&str, &str); 3] = [
    ("RUNTIME", "runtime"),
    ("GENERATOR", "xtask/gen"),
    ("ENVTEST", "tests/envtest"),
];

pub(crate) fn new(args: &NewArgs) -> Result<Outcome, Error> {
    let folder = identity(&args.folder);
    let typed = path::absolute(&args.folder).unwrap_or_default();
    let folder_name = typed.file_name().or(folder.file_name()).unwrap_or_default();
    let name = names::operator(&folder_name.to_string_lossy())?;
    let kind = NewKind::new(&args.group, &args.version, &args.kind)?;
    let library = in_rust(&name);
    let project = Project {
        folder,
        api_crate: format!("{library}_api"),
    };

    let mut sources = Vec::new();
    for (blank, folder) in CRATES {
        sources.push((blank, source(args, folder)?));
    }
    let mut blanks = vec![
        ("NAME", name.as_str()),
        ("LIBRARY", &library),
        ("API", &project.api_crate),
        ("PLURAL", &kind.plural),
        ("GROUP", &kind.group),
    ];
    blanks.extend(
        sources
            .iter()
            .map(|(blank, source)| (*blank, source.as_str())),
    );

    let mut draft = Draft::in_folder(&project.folder);
    for (path, template) in FILES {
        draft.create(path, fill(template, &blanks))?;
    }
    let mut kept = Vec::new();
    for (path, template) in USUAL_FILES {
        if draft.create(path, fill(template, &blanks)).is_err() {
            kept.push(path);
        }
    }
    kind::add(&mut draft, &project, &kind)?;
    draft.commit(&args.generation)?;

    if !kept.is_empty() {
        let message = format!("kept your own {}, and wrote none of ours", kept.join(", "));
        Diagnostic::warning(message).print();
    }
    let shown = args.folder.display();
    eprintln!("\nTo try the operator `{name}`, go to {shown} and run:\n");
    eprintln!("  cargo xtask run --apply config/samples");
    Ok(Outcome::Success)
}

/// Where one of crdsmith's crates comes from, as a key and a value of TOML. A JSON string is one of
/// TOML's too.
fn source(args: &NewArgs, folder: &str) -> Result<String, Error> {
    if let Some(checkout) = &args.path {
        return Ok(format!("path = {}", json!(crate_in(checkout, folder)?)));
    }
    let url = args.git.as_deref().unwrap_or_default();
    if !url.contains("://") {
        return Err(Error(format!(
            "--git: {url:?} is not a URL\n\
             help: write `https://host/path`, `ssh://git@host/path` or `file:///path`"
        )));
    }
    Ok(format!("git = {}", json!(url)))
}

/// The absolute path of a crate's folder.
fn crate_in(checkout: &Path, folder: &str) -> Result<String, Error> {
    let checkout = fs::canonicalize(checkout).map_err(|error| failure("find", checkout, &error))?;
    let path = checkout.join(folder);
    if !path.join("Cargo.toml").is_file() {
        let checkout = checkout.display();
        return Err(Error(format!(
            "--path: {checkout} is no checkout of crdsmith, as it has no crate in `{folder}`"
        )));
    }
    let text = path.into_os_string().into_string();
    text.map_err(|path| {
        Error(format!(
            "--path: a Cargo.toml can't hold {path:?}, which is not UTF-8"
        ))
    })
}
