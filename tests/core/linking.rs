//! The linker's list: beside another version's, and where the linker makes none.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crdsmith_envtest::__private::skip;
use crdsmith_schema::registry::linkme;
use crdsmith_tests::workspace_root;

const WASM: &str = "wasm32-unknown-unknown";

/// The first release's list of roots, which that of a later one must not join.
#[linkme::distributed_slice]
#[linkme(crate = linkme)]
static CRDSMITH_ROOTS: [u8];

#[test]
fn the_first_release_can_be_in_the_same_program() {
    assert!(CRDSMITH_ROOTS.is_empty());
    assert!(crdsmith_schema::registry::roots().count() > 0);
}

/// What the build script names the list in a copy of the crate with this version and folder.
fn list_of(version: &str, folder: &str) -> String {
    let out = tempfile::tempdir().unwrap();
    let script = out.path().join("script");
    let mut rustc = crdsmith_tests::toolchain::tool("rustc");
    rustc.arg("--edition=2024").arg("-o").arg(&script);
    rustc.arg(workspace_root().join("runtime/schema/build.rs"));
    rustc
        .env("CARGO_PKG_VERSION", version)
        .env("CARGO_MANIFEST_DIR", folder);
    assert!(rustc.status().unwrap().success());
    Command::new(script)
        .env("OUT_DIR", out.path())
        .output()
        .unwrap();
    fs::read_to_string(out.path().join("entries.rs")).unwrap()
}

#[test]
fn each_version_and_each_commit_has_its_own_list() {
    let list = list_of("0.1.0", "/a/1234567/runtime/schema");
    assert_eq!(list, list_of("0.1.0", "/b/1234567/runtime/schema"));
    assert_ne!(list, list_of("0.2.0", "/a/1234567/runtime/schema"));
    assert_ne!(list, list_of("0.1.0", "/a/89abcde/runtime/schema"));
}

const API: &str = r#"
use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

crdsmith::output_root!();

#[custom_resource(root, group = "example.com", version = "v2", storage_version)]
pub struct Backup {
    pub metadata: ObjectMeta,
    pub schedule: String,
}

#[custom_resource(root, group = "example.com", version = "v1", kind = "Backup")]
#[cr(convert(hub = Backup))]
pub struct OldBackup {
    pub metadata: ObjectMeta,
    #[cr(convert(rename = schedule))]
    pub cron: String,
}

#[crdsmith::rbac(resource = Backup, verbs(get))]
pub fn upgrade(old: OldBackup) -> Option<Backup> {
    old.try_into().ok()
}
"#;

/// The `bin` folder of a toolchain that has the target: the one in the variable, or else our own.
fn wasm_toolchain() -> Option<PathBuf> {
    if let Some(named) = env::var_os("CRDSMITH_WASM_TOOLCHAIN") {
        return Some(named.into());
    }
    let own = Path::new(env!("CARGO")).parent()?;
    own.join("../lib/rustlib")
        .join(WASM)
        .is_dir()
        .then(|| own.into())
}

#[test]
fn an_api_crate_builds_for_webassembly() {
    let Some(toolchain) = wasm_toolchain() else {
        return skip(
            "Rust's library for WebAssembly is missing: `rustup target add wasm32-unknown-unknown`",
        );
    };
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wasm-api");
    let manifest = format!(
        "[package]\nname = 'api'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n[dependencies]\n\
         crdsmith.path = {:?}\nk8s-openapi = {{ version = '*', features = ['latest'] }}\n",
        workspace_root().join("runtime"),
    );
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::write(package.join("lib.rs"), format!("#![deny(warnings)]{API}")).unwrap();
    fs::copy(
        workspace_root().join("Cargo.lock"),
        package.join("Cargo.lock"),
    )
    .unwrap();

    let mut cargo = Command::new(toolchain.join("cargo"));
    cargo.args([
        "check",
        "--offline",
        "--target-dir=target",
        "--target",
        WASM,
    ]);
    cargo
        .current_dir(&package)
        .env("RUSTC", toolchain.join("rustc"));
    let output = cargo.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
