//! Asks a running program what Rust makes of an object. `guest` is the other end.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::debug_text::normalize;
use super::generate::Home;
use super::guest::{Reading, Trip};
use super::program::api_version;

pub struct Probe {
    child: Child,
    answers: BufReader<ChildStdout>,
}

/// An object of this root that holds one case.
pub fn object(home: Home, case: &str, value: &Json) -> Json {
    json!({
        "apiVersion": api_version(home),
        "kind": "Thing",
        "metadata": {"name": "a"},
        "spec": {case: value},
    })
}

impl Probe {
    pub fn start(binary: &Path) -> Self {
        let mut command = Command::new(binary);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        Self { child, answers }
    }

    fn ask<T: DeserializeOwned>(&mut self, verb: &str, object: &Json) -> Result<T, String> {
        let question = format!("{verb}\t{object}\n");
        self.child
            .stdin
            .as_ref()
            .unwrap()
            .write_all(question.as_bytes())
            .unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("the program died on {question}"))
    }

    pub fn read(&mut self, home: Home, object: &Json) -> Result<Reading, String> {
        let mut reading: Reading = self.ask(&format!("read {}", home.name()), object)?;
        reading.meaning = normalize(&reading.meaning);
        reading.clone_meaning = normalize(&reading.clone_meaning);
        Ok(reading)
    }

    /// `TryFrom` to the other version, and back.
    pub fn trip(&mut self, from: Home, object: &Json) -> Result<Trip, String> {
        let trip: Trip = self.ask(&format!("trip {}", from.name()), object)?;
        Ok(Trip {
            there: normalize(&trip.there),
            back: normalize(&trip.back),
        })
    }

    /// The object as the webhook converts it.
    pub fn review(&mut self, to: Home, object: &Json) -> Result<Json, String> {
        let request =
            json!({"uid": "1", "desiredAPIVersion": api_version(to), "objects": [object]});
        self.ask(
            "review",
            &json!({"apiVersion": "apiextensions.k8s.io/v1", "request": request}),
        )
    }
}

impl Drop for Probe {
    /// Waiting closes the program's input, at which it ends.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
