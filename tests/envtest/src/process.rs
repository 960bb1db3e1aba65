//! Child processes that never outlive this one.
//!
//! No destructor runs for a static, or in a killed process. So a small shell waits on a pipe whose other end only this
//! process holds, and cleans up when the kernel closes it.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;

use crate::Error;

const KILL_GROUP_AT_END_OF_INPUT: &str =
    r#"exec 3<&0; (read _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-"#;
/// The pause lets the servers die first, so that none writes into the folder again.
const REMOVE_AT_END_OF_INPUT: &str = r#"read _; sleep 1; rm -rf "$1""#;

/// A running program, such as an operator under test. It is killed on drop, and when this process ends in any way.
#[derive(Debug)]
pub struct Process {
    child: Child,
    program: String,
    log: PathBuf,
}

impl Process {
    /// Runs the program of `command`, with its arguments, variables and folder. Its output replaces the file `log`.
    ///
    /// # Errors
    /// If the log cannot be created, or no process can be started. A missing program shows as an early exit.
    pub fn spawn(command: &Command, log: impl Into<PathBuf>) -> Result<Self, Error> {
        let (program, log) = (name(command), log.into());
        let mut shell = shell(KILL_GROUP_AT_END_OF_INPUT);
        shell.arg(command.get_program()).args(command.get_args());
        for (key, value) in command.get_envs() {
            match value {
                Some(value) => shell.env(key, value),
                None => shell.env_remove(key),
            };
        }
        if let Some(folder) = command.get_current_dir() {
            shell.current_dir(folder);
        }
        let child = File::create(&log)
            .and_then(|file| shell.stdout(file.try_clone()?).stderr(file).spawn())
            .map_err(Error::io(format!(
                "start {program} with the log {}",
                log.display()
            )))?;
        Ok(Self {
            child,
            program,
            log,
        })
    }

    /// Its process id.
    #[must_use]
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// How it ended, or `None` while it runs.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// What it has printed so far.
    #[must_use]
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// An error that shows the end of its log.
    pub(crate) fn failure(&self) -> Error {
        let log = self.log();
        let lines: Vec<_> = log.lines().collect();
        Error::Program {
            program: self.program.clone(),
            output: lines[lines.len().saturating_sub(20)..].join("\n"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        end(&mut self.child);
    }
}

/// A private temporary folder, removed on drop, and when this process ends in any way.
#[derive(Debug)]
pub(crate) struct Folder {
    path: tempfile::TempDir,
    remover: Child,
}

impl Folder {
    pub(crate) fn new() -> io::Result<Self> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let path = tempfile::Builder::new()
            .prefix("crdsmith-envtest-")
            .permissions(private)
            .tempdir()?;
        let remover = shell(REMOVE_AT_END_OF_INPUT).arg(path.path()).spawn()?;
        Ok(Self { path, remover })
    }

    pub(crate) fn path(&self) -> &Path {
        self.path.path()
    }

    pub(crate) fn write(&self, name: &str, text: impl ToString) -> io::Result<()> {
        fs::write(self.path().join(name), text.to_string())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        end(&mut self.remover);
    }
}

/// In a group of its own, so that a Ctrl-C meant for this process leaves it to do its work.
fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", script, "sh"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0);
    shell
}

fn end(child: &mut Child) {
    // These fail only for a child that is already gone.
    let _ = child.kill();
    let _ = child.wait();
}

fn name(command: &Command) -> String {
    Path::new(command.get_program())
        .file_name()
        .unwrap_or_default()
        .display()
        .to_string()
}

/// Runs a command to its end, and gives what it wrote to standard output.
pub(crate) fn output(command: &mut Command, input: &str) -> Result<String, Error> {
    let program = name(command);
    let child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let output = child.and_then(|mut child| {
        thread::scope(|scope| {
            let stdin = child.stdin.take();
            // A program that stops reading early says why in its own output.
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        })
    });
    let output = output.map_err(Error::io(format!("run {program}")))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        Ok(stdout)
    } else {
        Err(Error::Program {
            program,
            output: stdout + &String::from_utf8_lossy(&output.stderr),
        })
    }
}

/// A loopback port that is free now.
///
/// It lies below the range that the system gives to outgoing connections, so none takes it while a server restarts.
///
/// # Errors
/// If nothing can listen on loopback.
pub fn free_port() -> Result<u16, Error> {
    let mut attempts = 0;
    loop {
        let port = 10_000 + (RandomState::new().hash_one(attempts) % 22_000) as u16;
        match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            Ok(_) => return Ok(port),
            Err(_) if attempts < 100 => attempts += 1,
            Err(cause) => return Err(Error::io("find a free port")(cause)),
        }
    }
}
