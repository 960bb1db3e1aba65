//! `cargo xtask bench`: each speed that crdsmith promises, as a ratio to a peer in the same run.

mod admission;
mod compile;
mod conversion;
mod library;
mod measure;
mod memory;
mod operator;
mod row;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use xtask::result::Result;

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Cli {
    /// What to measure [default: all]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// Copies, JSON, gen-crds, conversion and admission; a few seconds
    Library,
    /// The RBAC operator on a real control plane; a few minutes
    Operator,
    /// What an author waits for, from the first CRD on; ten minutes
    Waits,
    /// Compile times of large APIs; ten minutes
    Compile,
}

fn main() -> ExitCode {
    let mut parts = Cli::parse().parts;
    if parts.is_empty() {
        parts = Part::value_variants().to_vec();
    }
    let mut missed = false;
    println!("{}", row::HEAD);
    for part in parts {
        let rows = match part {
            Part::Library => library::rows(),
            Part::Operator => operator_rows(),
            Part::Waits => compile::waits(),
            Part::Compile => compile::sizes(),
        };
        let Ok(rows) = rows.inspect_err(|error| eprintln!("error: {error}")) else {
            return ExitCode::from(2);
        };
        for row in rows {
            missed |= row.is_missed();
            println!("{row}");
        }
    }
    ExitCode::from(u8::from(missed))
}

fn operator_rows() -> Result<Vec<row::Row>> {
    let mut rows = operator::rows()?;
    rows.extend(memory::rows()?);
    Ok(rows)
}
