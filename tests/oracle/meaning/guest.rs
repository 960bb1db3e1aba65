//! The part of each generated program that is the same in all.
//!
//! With arguments, the program is a user's xtask. With none, it answers questions about its roots:
//! each line is a verb, a tab and an object, and gets a line of JSON. The test compiles this file
//! too, for the types of the answers.

use std::cell::RefCell;
use std::fmt::{self, Debug, Display};
use std::panic::catch_unwind;
use std::process::ExitCode;

use crdsmith::DeepClone;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

thread_local! {
    /// Where each `Foreign` was that has been printed.
    static PRINTED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// A type that crdsmith knows only by its `JsonSchema`. Printing it notes its address, which finds
/// a shared `Arc` whatever holds that.
#[derive(
    Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Foreign(String);

impl Debug for Foreign {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        PRINTED.with_borrow_mut(|printed| printed.push(std::ptr::from_ref(self).addr()));
        write!(formatter, "Foreign({:?})", self.0)
    }
}

/// A leaf in a default.
pub fn parse<T: DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).unwrap()
}

/// A root whose spec has an optional field for each case.
pub trait Root: Serialize + DeserializeOwned + DeepClone {
    /// The `Debug` text of the one case that is set.
    fn case(&self) -> String;

    /// Calls `Type::serialize`, which an inherent function would win.
    fn write_by_path(&self, writer: &mut serde_json::Serializer<&mut Vec<u8>>);
}

/// What Rust makes of an object.
#[derive(Serialize, Deserialize)]
pub struct Reading {
    pub meaning: String,
    pub written: Json,
    pub written_by_path: Json,
    pub clone_meaning: String,
    pub clone_shares_memory: bool,
}

/// An object after `TryFrom`, and after `TryFrom` back.
#[derive(Serialize, Deserialize)]
pub struct Trip {
    pub there: String,
    pub back: String,
}

pub type Answer = Result<Json, String>;

fn text(error: impl Display) -> String {
    error.to_string()
}

pub fn read<R: Root>(object: &str) -> Answer {
    let root: R = serde_json::from_str(object).map_err(text)?;
    let clone = root.deep_clone();
    PRINTED.take();
    let meaning = root.case();
    let originals = PRINTED.take();
    let clone_meaning = clone.case();
    let clone_shares_memory = PRINTED
        .take()
        .iter()
        .any(|address| originals.contains(address));

    // By way of text, as a client writes: `to_value` would widen an `f32`.
    let written = parse(&serde_json::to_string(&root).map_err(text)?);
    let mut by_path = Vec::new();
    root.write_by_path(&mut serde_json::Serializer::new(&mut by_path));
    let written_by_path = parse(&String::from_utf8_lossy(&by_path));
    Ok(json!(Reading {
        meaning,
        written,
        written_by_path,
        clone_meaning,
        clone_shares_memory
    }))
}

pub fn trip<From, To>(object: &str) -> Answer
where
    From: Root + TryFrom<To, Error: Display>,
    To: Root + TryFrom<From, Error: Display>,
{
    let root: From = serde_json::from_str(object).map_err(text)?;
    let converted = To::try_from(root).map_err(text)?;
    let there = converted.case();
    let back = From::try_from(converted).map_err(text)?.case();
    Ok(json!(Trip { there, back }))
}

/// Answers a `ConversionReview` as the webhook does.
pub fn review(question: &str) -> Answer {
    let answer = crdsmith_convert::review(question.as_bytes()).map_err(text)?;
    if let Some(failure) = answer.failure {
        return Err(text(failure));
    }
    let mut reply: Json = parse(&String::from_utf8_lossy(&answer.body));
    Ok(reply["response"]["convertedObjects"][0].take())
}

pub fn main(answer: fn(&str, &str) -> Answer) -> ExitCode {
    if std::env::args().len() > 1 {
        return crdsmith_gen::main();
    }
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        let (verb, object) = line.split_once('\t').unwrap();
        let answered = catch_unwind(|| answer(verb, object));
        println!(
            "{}",
            json!(answered.unwrap_or(Err("it panicked".to_owned())))
        );
    }
    ExitCode::SUCCESS
}
