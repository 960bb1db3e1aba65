//! The checkout, and cargo inside it.

use std::env;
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
    let program = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(root());
    // `cargo run` set these for us. ring's build script watches them, so passing them on would
    // rebuild it and kube.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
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
