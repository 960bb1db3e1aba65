//! Running programs, and HTTP on loopback.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::Command;

use crdsmith_envtest::ControlPlane;
use serde_json::Value;

/// The generator with no types linked, as the `crdsmith` binary is.
pub const UNLINKED: &str = env!("CARGO_BIN_EXE_crdsmith-unlinked");
/// The generator with the types of `program`.
pub const XTASK: &str = env!("CARGO_BIN_EXE_released-xtask");
pub const BACKUP_OPERATOR: &str = env!("CARGO_BIN_EXE_released-backup-operator");
pub const RBAC_OPERATOR: &str = env!("CARGO_BIN_EXE_released-rbac-operator");
pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/released/fixtures");

/// A command that can find no cluster until it is given a kubeconfig.
pub fn command(program: &str, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args);
    command.env("KUBECONFIG", format!("{FIXTURES}/no-such-kubeconfig"));
    command.env_remove("KUBERNETES_SERVICE_HOST");
    command
}

/// Asserts the exit code, and gives the standard output.
#[track_caller]
pub fn exits(code: i32, command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        output.status.code(),
        Some(code),
        "{command:?}\n{stdout}\n{stderr}"
    );
    stdout
}

/// Asserts that the arguments parse. clap refuses a bad one before it reaches `--help`.
#[track_caller]
pub fn takes(program: &str, line: &str) {
    let args: Vec<_> = line.split_whitespace().collect();
    exits(0, command(program, &args).arg("--help"));
}

/// Gives the body of a 200 answer from this port of loopback.
pub fn http(port: u16, method: &str, path: &str, body: &str) -> io::Result<String> {
    let length = body.len();
    let request = format!("{method} {path} HTTP/1.0\r\nContent-Length: {length}\r\n\r\n{body}");
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.write_all(request.as_bytes())?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer)?;
    match answer.split_once("\r\n\r\n") {
        Some((head, body)) if head.starts_with("HTTP/1.0 200") => Ok(body.to_owned()),
        _ => Err(io::Error::other(answer)),
    }
}

/// The object with its `managedFields`, or null.
pub fn get(plane: &ControlPlane, namespace: &str, object: &str) -> Value {
    let args = [
        "get",
        object,
        "-n",
        namespace,
        "-o=json",
        "--ignore-not-found",
        "--show-managed-fields",
    ];
    let text = plane.kubectl(&args, "").unwrap();
    if text.trim().is_empty() {
        return Value::Null;
    }
    serde_json::from_str(&text).unwrap()
}

pub fn create(plane: &ControlPlane, object: &Value) {
    plane
        .kubectl(&["create", "-f", "-"], &object.to_string())
        .unwrap();
}

pub fn is_managed_by(object: &Value, manager: &str) -> bool {
    let entries = object["metadata"]["managedFields"].as_array().unwrap();
    entries.iter().any(|entry| entry["manager"] == manager)
}
