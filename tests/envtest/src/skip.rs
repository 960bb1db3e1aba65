//! Tests that cannot run here say so.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::{env, thread};

use crate::{Error, binaries};

/// The variable that names a file in which skipped tests are listed, each as `name`, a tab and `why`.
pub const SKIP_LOG: &str = "CRDSMITH_SKIP_LOG";

/// Reports that the current test is skipped.
///
/// # Panics
/// If the list of skipped tests cannot be written.
pub fn skip(why: &str) {
    let thread = thread::current();
    let test = thread.name().unwrap_or("a test");
    // Not `eprintln!`, which the test harness hides for a test that passes.
    let _ = writeln!(io::stderr(), "skipped {test}: {why}");
    if let Some(path) = env::var_os(SKIP_LOG) {
        let file = OpenOptions::new().create(true).append(true).open(&path);
        let written =
            file.and_then(|mut file| file.write_all(format!("{test}\t{why}\n").as_bytes()));
        written.unwrap_or_else(|error| panic!("cannot write {}: {error}", path.display()));
    }
}

/// The skip rule, for a test whose control plane another process starts.
#[must_use]
pub fn binaries_or_skip() -> bool {
    let names = [
        "kubectl",
        "etcd",
        "kube-apiserver",
        "kube-controller-manager",
    ];
    names
        .into_iter()
        .try_for_each(|name| binaries::locate(name).map(drop))
        .inspect_err(skip_or_fail)
        .is_ok()
}

/// Skips the current test if `error` is a missing binary outside CI, and fails it otherwise.
pub(crate) fn skip_or_fail(error: &Error) {
    let in_ci =
        env::var_os("CI").is_some_and(|value| !["", "0", "false"].iter().any(|off| value == *off));
    assert!(
        matches!(error, Error::NotInstalled(_)) && !in_ci,
        "no control plane: {error}"
    );
    skip(&error.to_string());
}
