//! The checkout, and cargo inside it.

use std::path::Path;
use std::process::Command;

use crate::result::Result;

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is in a folder of the workspace")
}

/// cargo with these space-separated arguments, as if typed at the root.
pub fn cargo(arguments: &str) -> Command {
    let mut command = crdsmith_gen::__private::cargo::cargo();
    command.args(arguments.split(' ')).current_dir(root());
    command
}

/// Runs `command` to its end, and gives its standard output. A failure has its standard error.
pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output()?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed:\n{complaint}").into());
    }
    Ok(output.stdout)
}
