//! `port`: rewrites an API from kube-derive's derives to `#[custom_resource]`, in its dialect.
//!
//! - **Reading.** The `files` are parsed into a `tree` of modules, where `names` resolve. Each
//!   `declared` type has its `conditions` unwrapped, and its attributes are `entries` with
//!   `literals`. A field's type has one of schemars' `sorts`, unless it has a `stand_in`.
//! - **Deciding.** The `planner` starts from the specs with `kube_keys`, and goes on to all that
//!   they `reach`. By the `verdicts`, a type is ported only where its schema is sure to stay the
//!   same. Any other, as by its `form` or its `flattening`, stays a foreign type, which the dialect
//!   reads as kube-derive does.
//! - **Rewriting.** A `plan` writes each `root`, with its `storage`. In each `item` and `field`, it
//!   puts markers for `constraints`, `extensions` and `rules` in place of the old `attributes`.
//! - **Finishing.** Last come the new `imports` and the `unused` ones, the `setup` of the
//!   `packages`, and the `proof` that the user should run.

mod attributes;
mod conditions;
mod constraints;
mod declared;
mod entries;
mod extensions;
mod field;
mod files;
mod flattening;
mod form;
mod imports;
mod item;
mod kube_keys;
mod literals;
mod names;
mod packages;
mod plan;
mod planner;
mod proof;
mod reach;
mod root;
mod rules;
mod setup;
mod sorts;
mod stand_in;
mod storage;
mod tree;
mod unused;
mod verdicts;

use std::path::{Path, PathBuf};

use self::files::File;
use self::packages::Packages;
use self::planner::Planned;
use self::tree::Tree;
use crate::error::{Error, Outcome};
use crate::io::dependency::Origin;
use crate::io::draft::Draft;
use crate::io::output::{diff, print};

/// The arguments of `port`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder with the Rust files to rewrite
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Print the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    origin: Origin,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let mut draft = Draft::in_folder(Path::new(""));
    let mut files = files::read(&args.folder, &draft)?;
    let packages = Packages::around(&files)?;
    let planned = planner::plan(&Tree::of(&files, &packages), &mut files)?;

    let files = settle_imports(files, &packages, &planned)?;
    let mut paths = Vec::new();
    for File { path, source, .. } in files.into_iter().filter(|file| file.was_edited) {
        draft.set(&path, source.edited())?;
        draft.keep_formatted(&path, packages.edition_of(&path));
        paths.push(path);
    }
    let advice = setup::complete(&mut draft, &packages, &paths, &planned, &args.origin)?;
    carry_out(&draft, args.dry_run)?;
    report(&planned, &advice, args);
    Ok(Outcome::Success)
}

/// Each step works on what the one before has made, so that no two edits overlap.
fn settle_imports(
    files: Vec<File>,
    packages: &Packages,
    planned: &Planned,
) -> Result<Vec<File>, Error> {
    let mut files = files::after_edits(files)?;
    let tree = Tree::of(&files, packages);
    for (id, paths) in &planned.imports {
        let module = &tree.modules[*id];
        imports::add(module, paths, &mut files[module.file].source);
    }
    let with_outer = planned
        .modules
        .iter()
        .flat_map(|id| tree.ancestry(*id))
        .collect();
    loop {
        files = files::after_edits(files)?;
        if !unused::remove_imports(&Tree::of(&files, packages), &with_outer, &mut files) {
            return Ok(files);
        }
    }
}

fn carry_out(draft: &Draft, is_dry_run: bool) -> Result<(), Error> {
    if !is_dry_run {
        return draft.commit(|| Ok(()));
    }
    for change in draft.changes() {
        print(&diff(&change, ""))?;
    }
    Ok(())
}

fn report(planned: &Planned, advice: &[String], args: &Args) {
    for note in &planned.notes {
        note.print();
    }
    proof::print(planned, advice, &args.folder, args.dry_run);
}
