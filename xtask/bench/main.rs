//! `cargo xtask bench`: each speed that crdsmith promises, as a ratio to a peer in the same run.

mod compile;
mod library;
mod measure;
mod operator;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use xtask::{Result, launch, workspace};

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Cli {
    /// What to measure [default: all]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// Copies, JSON, gen-crds and conversion; a few seconds
    Library,
    /// The RBAC operator on a real control plane; a few minutes
    Operator,
    /// Compile times; a quarter of an hour
    Compile,
}

/// One line of the table.
struct Row {
    work: String,
    beside: &'static str,
    /// The two measurements, in words.
    seen: String,
    figure: f64,
    /// The most that `figure` should be.
    target: f64,
}

fn main() -> ExitCode {
    let parts = Cli::parse().parts;
    let mut missed = false;
    println!(
        "| work | beside | measured | figure | at most | |\n| --- | --- | --- | --- | --- | --- |"
    );
    for part in if parts.is_empty() {
        Part::value_variants()
    } else {
        &parts
    } {
        let rows = match part {
            Part::Library => library::rows(),
            Part::Operator => operator::rows(),
            Part::Compile => compile::rows(),
        };
        let Ok(rows) = rows.inspect_err(|error| eprintln!("error: {error}")) else {
            return ExitCode::from(2);
        };
        for Row {
            work,
            beside,
            seen,
            figure,
            target,
        } in rows
        {
            // It is judged as it is shown.
            let figure = (figure * 100.0).round() / 100.0;
            missed |= figure > target;
            let verdict = if figure > target { "MISSED" } else { "ok" };
            println!("| {work} | {beside} | {seen} | {figure} | {target} | {verdict} |");
        }
    }
    ExitCode::from(u8::from(missed))
}
