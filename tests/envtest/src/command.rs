//! Runs a short command, such as kubectl, to its end.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::thread;

use crate::error::Error;

/// The name of the command's program, without its folder.
pub(crate) fn program_name(command: &Command) -> String {
    let program = Path::new(command.get_program());
    let name = program.file_name().unwrap_or_default();
    name.display().to_string()
}

/// Runs a command to its end, and gives what it wrote to standard output.
pub(crate) fn output(command: &mut Command, input: &str) -> Result<String, Error> {
    let program = program_name(command);
    let output = run(command, input).map_err(Error::io(format!("run {program}")))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        return Ok(stdout);
    }
    Err(Error::Program {
        program,
        output: stdout + &String::from_utf8_lossy(&output.stderr),
    })
}

fn run(command: &mut Command, input: &str) -> io::Result<Output> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut stdin = child.stdin.take().expect("the input is a pipe");
    // Written on another thread, or a full output pipe would stall both processes.
    thread::scope(|scope| {
        scope.spawn(move || {
            // A program that stops reading early says why in its own output.
            let _ = stdin.write_all(input.as_bytes());
        });
        child.wait_with_output()
    })
}
