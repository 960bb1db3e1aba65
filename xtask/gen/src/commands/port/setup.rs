//! Adds the dependency and the xtask where they are missing, or says what to add.

use std::path::{Path, PathBuf};

use serde_json::json;
use toml_edit::{Array, DocumentMut, Item, Key, TableLike, Value};

use super::files::packages_below;
use super::packages::{K8S_OPENAPI, Packages};
use super::planner::Planned;
use crate::error::Error;
use crate::io::cargo::{Metadata, Package};
use crate::io::dependency::Origin;
use crate::io::disk::identity;
use crate::io::draft::Draft;
use crate::io::folders::from_current_folder;

/// What stands for crdsmith's origin in advice, when no flag gives one.
const SOME_ORIGIN: &str = r#"git = "URL""#;
const ALIAS: &str = "run --quiet --package xtask --";

/// Edits the manifests for the `edited` files. It gives what the user must do instead.
pub fn complete(
    draft: &mut Draft,
    packages: &Packages,
    edited: &[PathBuf],
    planned: &Planned,
    origin: &Origin,
) -> Result<Vec<String>, Error> {
    let mut setup = Setup {
        draft,
        runtime: origin.of("runtime")?,
        generator: origin.of("xtask/gen")?,
        advice: Vec::new(),
    };
    if edited.iter().any(|file| packages.of(file).is_none()) {
        setup.advise_dependency(Path::new("the Cargo.toml of each crate that was edited"));
    }
    for workspace in &packages.workspaces {
        for package in members_with(workspace, packages, edited) {
            setup.add_dependency(package)?;
        }
        let root_files = Vec::from_iter(planned.root_files.iter().cloned());
        setup.add_xtask(workspace, &members_with(workspace, packages, &root_files))?;
    }
    let mut advice = setup.advice;
    if setup.runtime.is_none() && !advice.is_empty() {
        let flags =
            "With `--git URL` or `--path CRDSMITH_CHECKOUT`, `port` adds such things itself.";
        advice.push(flags.to_owned());
    }
    Ok(advice)
}

fn members_with<'a>(
    workspace: &'a Metadata,
    packages: &Packages,
    files: &[PathBuf],
) -> Vec<&'a Package> {
    let owners = Vec::from_iter(files.iter().filter_map(|file| packages.of(file)));
    let has_one = |member: &&Package| {
        owners
            .iter()
            .any(|(_, owner)| std::ptr::eq(*owner, *member))
    };
    workspace.packages.iter().filter(has_one).collect()
}

struct Setup<'a> {
    draft: &'a mut Draft,
    /// Where `crdsmith` is from, if a flag says.
    runtime: Option<String>,
    /// The same for `crdsmith-gen`.
    generator: Option<String>,
    advice: Vec<String>,
}

impl Setup<'_> {
    fn add_dependency(&mut self, package: &Package) -> Result<(), Error> {
        if package.dependency("crdsmith").is_some() {
            return Ok(());
        }
        let Some(origin) = &self.runtime else {
            self.advise_dependency(&from_current_folder(package.manifest_path.clone()));
            return Ok(());
        };
        let value = format!("{{ {origin} }}");
        edit_toml(self.draft, &package.manifest_path, |manifest| {
            let value: Value = value.parse().ok()?;
            table(manifest, "dependencies")?.insert("crdsmith", value.into());
            Some(())
        })
    }

    fn advise_dependency(&mut self, manifest: &Path) {
        let origin = self.runtime.as_deref().unwrap_or(SOME_ORIGIN);
        self.advice.push(format!(
            "Add this to the dependencies in {}:\n\n  crdsmith = {{ {origin} }}",
            manifest.display()
        ));
    }

    /// `apis` are the members that have a root.
    fn add_xtask(&mut self, workspace: &Metadata, apis: &[&Package]) -> Result<(), Error> {
        let (libraries, programs): (Vec<&Package>, Vec<&Package>) =
            apis.iter().partition(|api| api.library().is_some());
        for program in programs {
            self.advice.push(format!(
                "`{}` has no library, so no xtask can link its kinds. To have `gen-crds` check \
                 them, declare their modules in a `src/lib.rs`. Their `crd()` works as before.",
                program.name
            ));
        }
        let mut members = workspace.packages.iter();
        if libraries.is_empty() || members.any(|it| it.dependency("crdsmith-gen").is_some()) {
            return Ok(());
        }
        let root = &workspace.workspace_root;
        let origin = self.generator.as_deref().unwrap_or(SOME_ORIGIN);
        let manifest = xtask_manifest(workspace, &libraries, origin);
        let main = xtask_main(&libraries);
        let is_taken = self.draft.is_taken(root.join("xtask"))
            || workspace
                .packages
                .iter()
                .any(|member| member.name == "xtask");
        if is_taken || self.generator.is_none() {
            self.advice.push(xtask_advice(&manifest, &main));
            return Ok(());
        }
        self.draft.create(root.join("xtask/Cargo.toml"), manifest)?;
        self.draft.create(root.join("xtask/src/main.rs"), main)?;
        edit_toml(self.draft, &root.join("Cargo.toml"), |manifest| {
            // A package below a new workspace no longer builds unless that names it.
            let others = packages_below(root);
            if !manifest.contains_key("workspace") && !others.is_empty() {
                table(manifest, "workspace")?.insert("exclude", Array::from_iter(others).into());
            }
            let members = table(manifest, "workspace")?.entry("members");
            members
                .or_insert(Array::new().into())
                .as_array_mut()?
                .push("xtask");
            Some(())
        })?;
        edit_toml(self.draft, &root.join(".cargo/config.toml"), |config| {
            table(config, "alias")?
                .entry("xtask")
                .or_insert(ALIAS.into());
            Some(())
        })
    }
}

fn xtask_manifest(workspace: &Metadata, libraries: &[&Package], origin: &str) -> String {
    let mut text = format!(
        "[package]\nname = \"xtask\"\nedition = \"2024\"\npublish = false\n\n[dependencies]\n\
         crdsmith-gen = {{ {origin}, default-features = false }}\n"
    );
    let root = identity(&workspace.workspace_root);
    for library in libraries {
        let folder = identity(library.folder());
        let path = folder
            .strip_prefix(&root)
            .map_or(folder.clone(), |it| Path::new("..").join(it));
        let path = json!(path.to_string_lossy().trim_end_matches('/'));
        text += &format!("{} = {{ path = {path} }}\n", Key::new(&library.name));
    }
    // A library may leave that choice to its programs, and two choices break the build.
    if !libraries.iter().any(|library| picks_kubernetes(library)) {
        let feature = workspace
            .packages
            .iter()
            .find_map(kubernetes_feature)
            .unwrap_or("latest");
        text += &format!(
            "k8s-openapi = {{ version = \"{K8S_OPENAPI}\", features = [{}] }}\n",
            json!(feature)
        );
    }
    text
}

fn is_a_version(feature: &str) -> bool {
    feature.starts_with("v1_") || matches!(feature, "latest" | "earliest")
}

fn picks_kubernetes(package: &Package) -> bool {
    let features = package.dependency("k8s-openapi").map(|it| &it.features);
    features.is_some_and(|features| features.iter().any(|it| is_a_version(it)))
}

fn kubernetes_feature(package: &Package) -> Option<&str> {
    let declared = package
        .dependencies
        .iter()
        .filter(|it| it.name == "k8s-openapi");
    let mut features = declared.flat_map(|it| &it.features).map(String::as_str);
    features.find(|feature| is_a_version(feature))
}

fn xtask_main(libraries: &[&Package]) -> String {
    let targets = libraries.iter().filter_map(|package| package.library());
    let imports: String = targets
        .map(|it| format!("use {} as _;\n", it.name))
        .collect();
    format!(
        "//! `cargo xtask`. Linking a crate is what makes its kinds known.\n\n{imports}\n\
         fn main() -> std::process::ExitCode {{\n    crdsmith_gen::main()\n}}\n"
    )
}

fn xtask_advice(manifest: &str, main: &str) -> String {
    let indented = |text: &str| -> String {
        let lines = text.lines().map(|line| format!("  {line}"));
        lines
            .map(|line| line.trim_end().to_owned() + "\n")
            .collect()
    };
    format!(
        "Add a member to the workspace that runs crdsmith's commands, with this Cargo.toml:\n\n{}\n\
         this src/main.rs:\n\n{}\nand this in .cargo/config.toml:\n\n  [alias]\n  xtask = \"{ALIAS}\"",
        indented(manifest),
        indented(main),
    )
}

/// `edit` gives `None` if a key holds another sort of value than cargo has there.
fn edit_toml(
    draft: &mut Draft,
    path: &Path,
    edit: impl FnOnce(&mut DocumentMut) -> Option<()>,
) -> Result<(), Error> {
    draft.rewrite(path, |text| {
        let mut document: DocumentMut = text.parse().map_err(|error| format!("{error}"))?;
        edit(&mut document).ok_or("a key has a value that cargo doesn't take")?;
        Ok(document.to_string())
    })
}

/// The table at the top with this name, which is added if there is none.
fn table<'d>(document: &'d mut DocumentMut, name: &str) -> Option<&'d mut dyn TableLike> {
    let item: &mut Item = document.entry(name).or_insert_with(toml_edit::table);
    item.as_table_like_mut()
}
