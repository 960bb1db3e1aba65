//! The project's own commands, run as a developer runs them.

use std::process::Command;

use crdsmith_envtest::__private::binaries_or_skip;

fn xtask(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(arguments);
    command
}

#[test]
fn what_is_known_of_kubernetes_types_is_fresh() {
    if binaries_or_skip() {
        let output = xtask(&["gen-known", "--check"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
