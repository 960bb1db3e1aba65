//! `run`: installs the model of `gen-deploy`, and runs the operator's binary in the place of its pod.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crdsmith_envtest::{ControlPlane, Pod};
use serde_json::{Value, json};

use super::args::RunArgs;
use super::plane::{announce, apply, interrupted, start_with};
use crate::deploy::{Operator, Overrides, checked_crds, model, operators};
use crate::error::{Error, Outcome};
use crate::io::cargo::{Metadata, cannot_run, cargo};
use crate::io::disk::failure;
use crate::io::report::{Diagnostic, Warnings, report};
use crate::io::{input, workspace};

/// How often the operator's log and its process are looked at.
const PERIOD: Duration = Duration::from_millis(100);

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(args: &RunArgs) -> Result<Outcome, Error> {
    let oldest = args.oldest.get()?;
    let Some(crds) = checked_crds(None, oldest)? else {
        return Ok(Outcome::Findings);
    };
    let metadata = workspace::metadata()?;
    let chosen = args.operator.as_deref();
    let (operators, warnings) = operators(metadata, &crds, chosen, &Overrides::default(), oldest)?;
    let _ = report(&warnings, Warnings::Print);
    let [operator] = operators.as_slice() else {
        let names = Vec::from_iter(operators.iter().map(|operator| operator.name.as_str()));
        return Err(Error(format!(
            "choose one with `--operator`: {}",
            names.join(", ")
        )));
    };
    let objects = Vec::from_iter(input::read(&args.apply)?.into_iter().map(|it| it.value));
    let mut program = Command::new(build(operator, args.bin.as_deref(), metadata)?);
    program.args(&args.arguments);

    let plane = start_with(&crds, oldest).await?;
    install(&plane, model::objects(operator))?;
    let namespace = operator.namespace();
    let mut pod = plane
        .start_pod(&namespace, &operator.name, &program)
        .await?;
    let mut log = Log::open(pod.process().log_file())?;
    let outcome = tokio::select! {
        outcome = operate(&plane, &mut pod, &objects, metadata) => outcome,
        outcome = interrupted() => outcome,
        () = log.follow() => unreachable!("a log is followed for ever"),
    };
    log.show_rest();
    outcome
}

/// Builds the binary, and gives its path. `--workspace` picks the features that the xtask was built
/// with, so no dependency is built again.
fn build(
    operator: &Operator<'_>,
    bin: Option<&str>,
    metadata: &Metadata,
) -> Result<PathBuf, Error> {
    let bin = bin.unwrap_or(operator.manager.package);
    let mut command = cargo();
    command.args(["build", "--workspace", "--bin", bin]);
    command.arg("--message-format=json-render-diagnostics");
    command.current_dir(&metadata.workspace_root);
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(cannot_run)?;

    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let mut built = messages.map_while(Result::ok);
    let executable = built.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    executable.ok_or_else(|| {
        Error(format!(
            "cargo did not build `{bin}`\nhelp: if the binary has another name, give `--bin`"
        ))
    })
}

/// A cluster may have namespaces and kinds that this one lacks. The first are made, and an object of
/// the second is left out.
fn install(plane: &ControlPlane, objects: Vec<Value>) -> Result<(), Error> {
    let served = plane.kubectl(&["api-versions"], "")?;
    let is_served = |object: &Value| {
        served
            .lines()
            .any(|version| object["apiVersion"] == version)
    };
    let (objects, left_out): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_served);
    for object in left_out {
        let name = &object["metadata"]["name"];
        let message = format!(
            "left out {name}, as this control plane has no {}",
            object["apiVersion"]
        );
        Diagnostic::warning(message).print();
    }

    let names = objects
        .iter()
        .filter_map(|object| object["metadata"]["namespace"].as_str());
    let namespace =
        |name| json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": name } });
    let namespaces = Vec::from_iter(BTreeSet::from_iter(names).into_iter().map(namespace));
    apply(plane, namespaces.iter().chain(&objects))?;
    Ok(())
}

/// It ends when the operator does.
async fn operate(
    plane: &ControlPlane,
    pod: &mut Pod,
    objects: &[Value],
    metadata: &Metadata,
) -> Result<Outcome, Error> {
    match pod.ready().await {
        // Its log has been shown, and says why.
        Err(crdsmith_envtest::Error::Program { .. }) => return Ok(stopped("did not get ready")),
        other => other?,
    }
    if !objects.is_empty() {
        eprint!("{}", apply(plane, objects)?);
    }
    announce(plane, metadata)?;
    loop {
        if let Some(status) = pod.process().exit_status() {
            return Ok(stopped(&format!("ended with {status}")));
        }
        tokio::time::sleep(PERIOD).await;
    }
}

fn stopped(how: &str) -> Outcome {
    Diagnostic::error(format!("the operator {how}")).print();
    Outcome::Findings
}

/// Copies the operator's log to standard error.
struct Log(File);

impl Log {
    fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(|error| failure("read", path, &error))?;
        Ok(Self(file))
    }

    async fn follow(&mut self) {
        loop {
            self.show_rest();
            tokio::time::sleep(PERIOD).await;
        }
    }

    fn show_rest(&mut self) {
        // With standard error closed, the operator is still of use.
        let _ = io::copy(&mut self.0, &mut io::stderr());
    }
}
