//! A user's workspace to time: a crate `api`, and an `xtask` that prints its CRDs.

use std::fs;
use std::path::PathBuf;

use xtask::result::Result;
use xtask::workspace::{cargo, root};

use crate::measure::cpu_seconds;

const OUR_API_NEEDS: &str = r#"
crdsmith = { path = "../../../../runtime" }
k8s-openapi = { version = "*", features = ["latest"] }
serde_json = "1"
"#;

const OUR_XTASK_NEEDS: &str = r#"
api = { path = "../api" }
crdsmith-gen = { path = "../../../../xtask/gen", default-features = false }
"#;

const PEERS_API_NEEDS: &str = r#"
kube = { version = "*", default-features = false, features = ["derive"] }
k8s-openapi = { version = "*", features = ["latest", "schemars"] }
schemars = "1"
serde = { version = "1", features = ["derive"] }
serde_json = "1"
"#;

const PEERS_XTASK_NEEDS: &str = r#"
api = { path = "../api" }
kube = { version = "*", default-features = false, features = ["derive"] }
serde-saphyr = "3"
"#;

const OUR_MAIN: &str = "
use api as _;

fn main() -> std::process::ExitCode {
    crdsmith_gen::main()
}
";

const PEERS_MAIN: &str = r#"
#[allow(unused_imports)]
use kube::CustomResourceExt;

fn main() {
    for crd in [@CRDS@] {
        println!("---\n{}", serde_saphyr::to_string(&crd).unwrap());
    }
}
"#;

/// Whose macros an API is written for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Ours,
    Peer,
}

/// One side's source of an API.
pub struct Api {
    pub source: String,
    /// An expression for each CRD, which only the peer's xtask needs.
    pub crds: Vec<String>,
}

/// How cargo builds.
#[derive(Clone, Copy)]
pub enum Profile {
    /// As it does unless it is told otherwise.
    Usual,
    /// With no debug information and no incremental cache.
    Bare,
}

/// A change near the top of the API.
#[derive(Clone, Copy)]
pub enum Edit {
    /// Lowers a bound, and leaves all else on its line.
    Bound,
    /// Adds to a doc comment. rustc then keeps little of what follows in its cache.
    NewLine,
}

pub struct Workspace {
    pub side: Side,
    folder: PathBuf,
}

impl Workspace {
    /// With no build folder yet, and with this project's versions of every dependency.
    pub fn new(side: Side, profile: Profile) -> Result<Self> {
        let (name, api_needs, xtask_needs) = match side {
            Side::Ours => ("ours", OUR_API_NEEDS, OUR_XTASK_NEEDS),
            Side::Peer => ("peer", PEERS_API_NEEDS, PEERS_XTASK_NEEDS),
        };
        let folder = root().join("target/bench").join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        for (package, needs) in [("api", api_needs), ("xtask", xtask_needs)] {
            let head = format!("[package]\nname = '{package}'\nedition = '2024'\n[dependencies]");
            fs::create_dir_all(folder.join(package).join("src"))?;
            fs::write(folder.join(package).join("Cargo.toml"), head + needs)?;
        }
        let members = "[workspace]\nmembers = ['api', 'xtask']\nresolver = '3'\n";
        let settings = match profile {
            Profile::Usual => "",
            Profile::Bare => "[profile.dev]\ndebug = 0\nincremental = false\n",
        };
        fs::write(folder.join("Cargo.toml"), [members, settings].concat())?;
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(Self { side, folder })
    }

    /// A warning will fail its build, which covers rustc's limit on const evaluation.
    pub fn write(&self, api: &Api) -> Result<()> {
        let main = match self.side {
            Side::Ours => OUR_MAIN.to_owned(),
            Side::Peer => PEERS_MAIN.replace("@CRDS@", &api.crds.join(", ")),
        };
        fs::write(self.folder.join("xtask/src/main.rs"), main)?;
        fs::write(
            self.library(),
            format!("#![deny(warnings)]\n{}", api.source),
        )?;
        Ok(())
    }

    pub fn edit(&self, edit: Edit) -> Result<()> {
        let (old, new) = match edit {
            Edit::Bound => (" = 100", " = 99"),
            Edit::NewLine => ("///", "/// One line more.\n///"),
        };
        let source = fs::read_to_string(self.library())?;
        let (before, after) = source.split_once(old).ok_or("nothing is left to edit")?;
        Ok(fs::write(self.library(), [before, new, after].concat())?)
    }

    /// The CPU seconds of one command of cargo's.
    pub fn time(&self, arguments: &str) -> Result<f64> {
        let mut command = cargo(&format!("--offline {arguments}"));
        command.current_dir(&self.folder);
        command.env("CARGO_TARGET_DIR", self.folder.join("target"));
        cpu_seconds(command.env_remove("CARGO_INCREMENTAL"))
    }

    fn library(&self) -> PathBuf {
        self.folder.join("api/src/lib.rs")
    }
}
