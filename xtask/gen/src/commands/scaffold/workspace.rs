//! `new`: the workspace's own files, and its first kind.

use std::path;

use super::args::NewArgs;
use super::names::{self, NewKind, in_rust};
use super::project::Project;
use super::template::template;
use super::{generation, kind};
use crate::error::{Error, Outcome};
use crate::io::blanks::fill;
use crate::io::disk::identity;
use crate::io::draft::Draft;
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
        sources.push((blank, args.origin.of(folder)?.unwrap_or_default()));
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
    generation::commit(draft, &args.generation)?;

    if !kept.is_empty() {
        let message = format!("kept your own {}, and wrote none of ours", kept.join(", "));
        Diagnostic::warning(message).print();
    }
    let shown = args.folder.display();
    eprintln!("\nTo try the operator `{name}`, go to {shown} and run:\n");
    eprintln!("  cargo xtask run --apply config/samples");
    Ok(Outcome::Success)
}
