//! Builds Rust that a test has written, against the crates that the test was built with.
//!
//! A scratch package would build k8s-openapi and kube again, which takes minutes. So rustc is called
//! directly, with the libraries that cargo says it has made.

use std::cmp::Reverse;
use std::path::Path;
use std::process::Command;

use my_api::workspace::{cargo, output_of};
use serde_json::Value;

/// A tool of the toolchain that built the tests.
pub fn tool(name: &str) -> Command {
    Command::new(Path::new(env!("CARGO")).with_file_name(name))
}

/// The arguments that let rustc or rustdoc use `crates` as the test binary `test` was built with them.
pub fn dependencies(test: &str, crates: &[&str]) -> Vec<String> {
    let mut messages = build_messages(test);
    // A proc macro's copy of a crate is listed too. Ours is the one with more features.
    messages.sort_by_key(|message| Reverse(message["features"].as_array().map_or(0, Vec::len)));

    let mut arguments = vec!["--edition=2024".to_owned()];
    let mut wanted = crates.to_vec();
    for message in messages {
        let name = message["target"]["name"].as_str().unwrap_or_default();
        if wanted.contains(&name)
            && let Some(library) = library_in(&message)
        {
            wanted.retain(|other| *other != name);
            let folder = Path::new(library).parent().unwrap();
            arguments.push(format!("--extern={name}={library}"));
            arguments.push(format!("-Ldependency={}", folder.display()));
        }
    }
    arguments
}

/// What cargo says of each crate that the test was built with.
fn build_messages(test: &str) -> Vec<Value> {
    let arguments = format!("test --workspace --test {test} --no-run --message-format=json");
    let printed = output_of(&mut cargo(&arguments)).unwrap();
    String::from_utf8_lossy(&printed)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn library_in(message: &Value) -> Option<&str> {
    let mut files = message["filenames"]
        .as_array()?
        .iter()
        .filter_map(Value::as_str);
    files.find(|file| file.ends_with(".rlib"))
}
