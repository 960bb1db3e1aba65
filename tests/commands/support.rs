//! Runs the commands.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crdsmith_gen::__private::input;
use serde_json::{Value, json};

/// How a program ended.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Its output, if it succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(
            self.code,
            0,
            "{}{}",
            self.stderr,
            self.stdout.chars().take(2000).collect::<String>()
        );
        self.stdout
    }

    /// Asserts its exit code, and that its standard error has these words.
    #[track_caller]
    pub fn assert_says(&self, code: i32, words: &str) {
        assert_eq!(self.code, code, "{self:#?}");
        assert!(self.stderr.contains(words), "{}", self.stderr);
    }
}

pub fn run(command: &mut Command, stdin: &str) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command that refuses its arguments never reads its input.
        scope.spawn(move || pipe.write_all(stdin.as_bytes()).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        code: output.status.code().expect("it exits by itself"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs `crdsmith`, with no linked types, in `folder`.
pub fn crdsmith<S: AsRef<OsStr>>(
    folder: &Path,
    args: impl IntoIterator<Item = S>,
    stdin: &str,
) -> Run {
    run(
        Command::new(env!("CARGO_BIN_EXE_crdsmith-unlinked"))
            .args(args)
            .current_dir(folder),
        stdin,
    )
}

pub fn git(folder: &Path, args: &[&str]) {
    let mut git = Command::new("git");
    git.args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ])
    .args(args);
    // A git hook that runs the tests sets these, and they would lead to the project's own repository.
    run(
        git.current_dir(folder)
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE"),
        "",
    )
    .success();
}

/// Writes a file, and makes the folders that it is in.
pub fn write_file(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// The objects in a stream of YAML.
pub fn objects(yaml: impl AsRef<[u8]>) -> Vec<Value> {
    let documents = input::parse("objects.yaml", yaml.as_ref()).unwrap();
    documents.into_iter().map(|it| it.value).collect()
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("commands/fixtures")
        .join(name)
}

/// A CRD with one version, whose `spec` has this schema.
pub fn widget(spec: &Value) -> Value {
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Widget", "plural": "widgets"},
            "scope": "Namespaced",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}

/// Holds `text` to the fixture `name`. With `UPDATE_FIXTURES` set, it rewrites that first.
#[track_caller]
pub fn assert_committed(name: &str, text: &str) {
    let path = fixture(name);
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        committed == text,
        "{name} differs: run this test with UPDATE_FIXTURES=1, and read the diff"
    );
}
