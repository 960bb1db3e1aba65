//! One operator in one format: its folder, its files, and what is wrong with them.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use crdsmith_schema::operators;

use super::format::Format;
use super::model::{self, FOLDERS};
use super::operator::Operator;
use super::{helm, kustomize};
use crate::io::disk::identity;
use crate::io::folders::Folders;
use crate::io::linked::Release;
use crate::io::output::{Batch, File, InTheWay, is_written_by};
use crate::io::report::Diagnostic;
use crate::io::yaml;

const WHERE_OWN_FILES_GO: &str = "move it away, and put what it adds into \
    `[package.metadata.crdsmith]` or an overlay. To go on writing it by hand, use `--out`, or set \
    `formats = []` there";

/// What `gen-deploy` writes for an operator.
pub struct Output<'a> {
    operator: &'a Operator<'a>,
    format: Format,
    /// Where it goes.
    pub folder: PathBuf,
}

impl<'a> Output<'a> {
    /// Under `out`, or in the format's usual folder. If another operator `is_written_too` and has the
    /// same folder, each gets one inside it.
    pub fn new(
        operator: &'a Operator<'a>,
        format: Format,
        out: Option<&Path>,
        is_written_too: impl Fn(&str) -> bool,
    ) -> Self {
        let folders = Folders::new(out, format.folder());
        let folder_of = |name: &str| folders.of(operators::module(name));
        let mut folder = folder_of(&operator.name);
        let mut others = operators::names()
            .into_iter()
            .filter(|name| *name != operator.name);
        if others.any(|other| is_written_too(&other) && folder_of(&other) == folder) {
            folder.push(&operator.name);
        }
        Self {
            operator,
            format,
            folder,
        }
    }

    /// Its files, without those that one of `others` has in its folder already.
    pub fn batch(&self, others: &[Batch]) -> Batch {
        let folder = &self.folder;
        let mut folders = vec![folder.clone()];
        let files = match self.format {
            Format::Kustomize => {
                folders.extend(FOLDERS.map(|name| folder.join(name)));
                kustomize::files(self.operator, folder, others)
            }
            Format::Yaml => vec![File {
                path: self.main_file(),
                text: yaml::documents(&model::objects(self.operator)),
            }],
            Format::Helm => {
                folders.extend(FOLDERS.map(|name| folder.join(helm::TEMPLATES).join(name)));
                helm::files(self.operator, folder)
            }
        };
        Batch {
            in_the_way: InTheWay::Refuse(WHERE_OWN_FILES_GO),
            ..Batch::new(self.format.command(), folders, files)
        }
    }

    /// Why the files of `batch` couldn't be installed.
    pub fn diagnose(&self, batch: &Batch) -> Option<Diagnostic> {
        match self.format {
            Format::Helm => helm::diagnose_size(self.operator, &batch.files),
            Format::Kustomize | Format::Yaml => None,
        }
    }

    /// The CRDs that its folder has now.
    pub fn replaced_release(&self) -> Release {
        match self.format {
            Format::Kustomize => Release::on_disk(&self.folder.join("crd/bases")),
            Format::Yaml => Release::on_disk(&self.main_file()),
            Format::Helm => helm::release_of(&self.main_file()),
        }
    }

    fn main_file(&self) -> PathBuf {
        self.folder.join(self.format.main_file())
    }
}

/// Whether `batch` has a file in `folder`, which a kustomization there then builds on.
pub fn builds_on(folder: &Path, batch: &Batch) -> bool {
    let folders = FOLDERS.map(|name| identity(&folder.join(name)));
    let mut parents = batch.files.iter().filter_map(|file| file.path.parent());
    parents.any(|parent| folders.contains(&identity(parent)))
}

/// What `gen` keeps up to date: the setting's formats, or else the kustomization and each that has
/// been written to its usual folder.
pub fn kept_formats<'a>(operator: &'a Operator<'a>) -> Vec<Output<'a>> {
    let is_kept = |output: &Output<'_>| match &operator.settings.formats {
        Some(formats) => formats.contains(&output.format),
        None if output.format == Format::Kustomize => true,
        None => is_written_by(output.format.command(), &output.main_file()),
    };
    let formats = Format::value_variants().iter();
    let outputs = formats.map(|format| Output::new(operator, *format, None, |_| true));
    outputs.filter(is_kept).collect()
}
