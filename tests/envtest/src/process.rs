//! Child processes that never outlive this one.
//!
//! A watchdog shell forks a reader of its pipe, and then becomes the program, which thus has the
//! child's process id. When the pipe closes, the reader kills their whole group.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

use crate::command::program_name;
use crate::error::Error;
use crate::watchdog;

const KILL_GROUP_AT_END_OF_INPUT: &str =
    r#"exec 3<&0; (read _ <&3; kill -KILL 0) & exec "$@" </dev/null 3<&-"#;

/// How many lines of the log an error shows.
const LINES_SHOWN: usize = 20;

/// A running program, such as an operator under test. It is killed on drop, and when this process
/// ends in any way.
///
/// ```
/// use std::process::Command;
///
/// use crdsmith_envtest::{Process, eventually};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let folder = tempfile::tempdir()?;
/// let mut command = Command::new("sh");
/// command.args(["-c", "echo ready; exec sleep 600"]);
///
/// let mut process = Process::spawn(&command, folder.path().join("log"))?;
/// eventually("it is ready", async || process.log() == "ready\n").await;
/// assert_eq!(process.exit_status(), None);
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Process {
    child: Child,
    program: String,
    log: PathBuf,
}

impl Process {
    /// Runs the program of `command`, with its arguments, variables and folder. Its output replaces
    /// the file `log`. It inherits each variable that `env_remove` does not name, as std does not
    /// tell of an `env_clear`.
    ///
    /// # Errors
    /// If the log cannot be created, or no process can be started. A missing program shows as an
    /// early exit.
    pub fn spawn(command: &Command, log: impl Into<PathBuf>) -> Result<Self, Error> {
        let program = program_name(command);
        let log = log.into();
        let action = format!("start {program} with the log {}", log.display());
        let child = spawn_logged(under_watchdog(command), &log).map_err(Error::io(action))?;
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
        let bytes = fs::read(&self.log).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The file that has it.
    #[must_use]
    pub fn log_file(&self) -> &Path {
        &self.log
    }

    /// An error that shows the end of its log.
    pub(crate) fn failure(&self) -> Error {
        let log = self.log();
        let lines: Vec<_> = log.lines().collect();
        let first_shown = lines.len().saturating_sub(LINES_SHOWN);
        Error::Program {
            program: self.program.clone(),
            output: lines[first_shown..].join("\n"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        watchdog::kill(&mut self.child);
    }
}

/// A watchdog shell that runs what `command` would.
fn under_watchdog(command: &Command) -> Command {
    let mut shell = watchdog::shell(KILL_GROUP_AT_END_OF_INPUT);
    shell.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        shell.current_dir(folder);
    }
    shell
}

fn spawn_logged(mut command: Command, log: &Path) -> io::Result<Child> {
    let file = File::create(log)?;
    command.stdout(file.try_clone()?).stderr(file).spawn()
}
