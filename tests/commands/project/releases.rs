//! The project `My_Shop` as it grows. It is built once, and each release keeps its sources and its binaries.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crdsmith_tests::workspace_root;
use tempfile::TempDir;

use super::workspace::{TARGET, Workspace};
use crate::support::{Run, run};

pub const ORDERS: &str = "orders.shop.example.com";

pub struct Releases {
    /// As `new` leaves it.
    pub first: Release,
    /// After each `add`, with a field more in each version of Order, and a hook on Pods.
    pub second: Release,
    /// Stored as v2, with odd text in a kind, and more roles.
    pub third: Release,
    /// With four kinds more, each with a pod template.
    pub heavy: Release,
}

pub struct Release {
    sources: Workspace,
    xtask: PathBuf,
    pub operator: PathBuf,
}

/// A release's sources, for one test to change.
pub struct Checkout {
    workspace: Workspace,
    xtask: PathBuf,
    _folder: TempDir,
}

pub static RELEASES: LazyLock<Releases> = LazyLock::new(build);

/// Every checkout builds into one folder, under the same names.
pub fn turn_to_build() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    LazyLock::force(&RELEASES);
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn build() -> Releases {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("project");
    let _ = fs::remove_dir_all(&folder);
    let project = Workspace {
        folder: folder.join("My_Shop"),
    };
    // The versions that are fetched already.
    project.write(
        "Cargo.lock",
        fs::read(workspace_root().join("Cargo.lock")).unwrap(),
    );
    let mut new = project.command(env!("CARGO_BIN_EXE_crdsmith-unlinked"), "new My_Shop");
    new.args(["--group", "shop.example.com", "--kind", "Order", "--path"]);
    let made = run(new.arg(workspace_root()).current_dir(&folder), "");
    assert!(
        made.code == 0 && !made.stderr.contains("warning"),
        "{}",
        made.stderr
    );
    project
        .cargo("xtask gen-crds --check --deny-warnings")
        .success();
    let first = Release::of(&project, &folder.join("first"));

    project.crdsmith("add webhook").success();
    project.crdsmith("add kind --kind Invoice").success();
    let with_a_note = "    pub message: String,\n    pub note: Option<String>,\n";
    project.edit(
        "api/src/orders/v1.rs",
        "    pub message: String,\n",
        with_a_note,
    );
    project.write(
        "operator/src/pods.rs",
        include_str!("../fixtures/project/pods.rs.txt"),
    );
    project.edit("operator/src/lib.rs", "\n\nuse ", "\npub mod pods;\n\nuse ");
    project.edit("Cargo.toml", "version = \"0.1.0\"", "version = \"0.2.0\"");
    project
        .crdsmith("add version --kind Order --version v2")
        .success();
    let second = Release::of(&project, &folder.join("second"));

    project.edit("api/src/orders/v1.rs", "#[cr(storage_version)]\n", "");
    project.edit(
        "api/src/orders/v2.rs",
        "pub struct Order ",
        "#[cr(storage_version)]\npub struct Order ",
    );
    project.write(
        "api/src/odd.rs",
        include_str!("../fixtures/project/odd.rs.txt"),
    );
    project.edit(
        "api/src/lib.rs",
        "pub mod orders;",
        "pub mod odd;\npub mod orders;",
    );
    let third = Release::of(&project, &folder.join("third"));

    project.write(
        "api/src/odd.rs",
        include_str!("../fixtures/project/heavy.rs.txt"),
    );
    project.edit(
        "api/src/orders/v2.rs",
        "storage_version)]",
        "storage_version, allow(new_storage_version))]",
    );
    let heavy = Release::of(&project, &folder.join("heavy"));
    Releases {
        first,
        second,
        third,
        heavy,
    }
}

impl Release {
    fn of(project: &Workspace, folder: &Path) -> Self {
        project.cargo("build --workspace").success();
        let sources = project.copy_to(folder.join("sources"));
        let keep = |binary: &str| {
            let kept = folder.join(binary);
            fs::hard_link(Path::new(TARGET).join("debug").join(binary), &kept).unwrap();
            kept
        };
        Self {
            sources,
            xtask: keep("xtask"),
            operator: keep("my-shop"),
        }
    }

    pub fn checkout(&self) -> Checkout {
        let folder = tempfile::tempdir().unwrap();
        Checkout {
            workspace: self.sources.copy_to(folder.path().to_owned()),
            xtask: self.xtask.clone(),
            _folder: folder,
        }
    }
}

impl Checkout {
    /// The release's xtask, with no build.
    pub fn xtask(&self, arguments: &str) -> Run {
        run(&mut self.command(&self.xtask, arguments), "")
    }

    /// Takes up another release's code, and keeps the generated files.
    pub fn switch_to(&mut self, release: &Release) {
        self.xtask.clone_from(&release.xtask);
        for (path, _) in release.sources.files() {
            if path.extension().is_some_and(|extension| extension == "rs") {
                let path = path.to_str().unwrap();
                self.write(path, release.sources.read(path));
            }
        }
    }

    /// Makes these lines the operator's settings.
    pub fn set(&self, settings: &str) {
        let heading = "[package.metadata.crdsmith]\n";
        let text = self.read("operator/Cargo.toml");
        let before = text.split_once(heading).unwrap().0;
        let after = text.split_once("[dependencies]").unwrap().1;
        self.write(
            "operator/Cargo.toml",
            format!("{before}{heading}{settings}\n[dependencies]{after}"),
        );
    }

    /// Writes the chart, and gives its folder.
    pub fn chart(&self) -> String {
        self.xtask("gen-deploy --format helm").success();
        self.path("dist/chart")
    }

    pub fn path(&self, inside: &str) -> String {
        self.folder.join(inside).display().to_string()
    }
}

impl Deref for Checkout {
    type Target = Workspace;

    fn deref(&self) -> &Workspace {
        &self.workspace
    }
}
