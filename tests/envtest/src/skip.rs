//! Tests that cannot run here say so.
//!
//! The test harness knows no skipping at run time. So a skipped test passes, prints why, and adds
//! itself to a list that the xtask shows at the end. In CI, missing binaries fail the test.

use std::ffi::OsStr;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, thread};

use crate::binaries;
use crate::error::Error;
use crate::packages::Release;

/// The variable that names a file in which skipped tests are listed, each as `name`, a tab and
/// `why`.
pub const SKIP_LOG: &str = "CRDSMITH_SKIP_LOG";

const BINARIES: [&str; 4] = [
    "kubectl",
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
];

/// Reports that the current test is skipped.
///
/// # Panics
/// If the list of skipped tests cannot be written.
pub fn skip(why: &str) {
    let thread = thread::current();
    let test = thread.name().unwrap_or("a test");
    // Not `eprintln!`, which the test harness hides for a test that passes.
    let _ = writeln!(io::stderr(), "skipped {test}: {why}");

    let Some(path) = env::var_os(SKIP_LOG) else {
        return;
    };
    if let Err(error) = append(&path, &format!("{test}\t{why}\n")) {
        panic!("cannot write {}: {error}", path.display());
    }
}

fn append(path: &OsStr, line: &str) -> io::Result<()> {
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    file.write_all(line.as_bytes())
}

/// The skip rule, for a test whose control plane another process starts.
#[must_use]
pub fn binaries_or_skip() -> bool {
    for name in BINARIES {
        let located = Release::from_variable().and_then(|asked| binaries::locate(name, asked));
        if let Err(error) = located {
            skip_or_fail(&error);
            return false;
        }
    }
    true
}

/// The skip rule, for a test that needs this program too. conda-forge's `package` is installed if
/// need be.
///
/// # Panics
/// If it can't be had, and the variable `CI` is set.
#[must_use]
pub fn tool_or_skip(name: &'static str, package: &str) -> Option<PathBuf> {
    match binaries::locate_in(name, &format!("crdsmith-{name}"), &[package]) {
        Ok(path) => Some(path),
        Err(Error::NotInstalled(_)) if !is_in_ci() => {
            skip(&format!(
                "`{name}` was not found: put it, or micromamba, on PATH"
            ));
            None
        }
        Err(error) => panic!("no {name}: {error}"),
    }
}

/// Skips the current test if `error` is a missing binary outside CI, and fails it otherwise.
pub(crate) fn skip_or_fail(error: &Error) {
    let may_skip = matches!(error, Error::NotInstalled(_)) && !is_in_ci();
    assert!(may_skip, "no control plane: {error}");
    skip(&error.to_string());
}

fn is_in_ci() -> bool {
    let value = env::var_os("CI").unwrap_or_default();
    !matches!(value.to_str(), Some("" | "0" | "false"))
}
