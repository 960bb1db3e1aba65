//! Cleaning up after this process, however it ends.
//!
//! No destructor runs for a static, or in a killed process. So a small shell waits on a pipe whose
//! other end only this process holds, and cleans up when the kernel closes it.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// A shell that runs `script` with that pipe as its input. Further arguments are the script's.
///
/// It is in a group of its own, so that a Ctrl-C meant for this process leaves it to do its work.
pub(crate) fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", script, "sh"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0);
    shell
}

/// Kills the child, and waits until it is gone.
pub(crate) fn kill(child: &mut Child) {
    // These fail only for a child that is already gone.
    let _ = child.kill();
    let _ = child.wait();
}
