//! Compile times: one API written for crdsmith and for kube-derive, each in a workspace of its own.

mod realistic;
mod synthetic;
mod workspace;

use xtask::result::Result;

use self::workspace::{Api, Edit, Profile, Side, Workspace};
use crate::measure::median;
use crate::row::{Pair, Row};

const PEER: &str = "kube-derive";
const ROUNDS: usize = 5;
const CHECK: &str = "check --package api";
const BUILD: &str = "build --package api";
const GENERATE: &str = "run --package xtask -- gen-crds --stdout";

/// How many kinds an API has where an author's waits are timed.
const KINDS: usize = 5;

/// The most that each of those waits should be.
struct Targets {
    first_crd: f64,
    check_and_build: f64,
    edit_and_check: f64,
    line_and_check: f64,
    edit_and_generate: f64,
}

const SYNTHETIC: Targets = Targets {
    first_crd: 1.3,
    check_and_build: 0.75,
    edit_and_check: 0.35,
    line_and_check: 0.5,
    edit_and_generate: 0.5,
};

/// Here we also check rules and conversions, which the peer doesn't. An edit should still cost no
/// more than it does there.
const REALISTIC: Targets = Targets {
    edit_and_check: 1.0,
    line_and_check: 1.0,
    edit_and_generate: 1.0,
    ..SYNTHETIC
};

/// What an author waits for, from the first CRD on.
pub fn waits() -> Result<Vec<Row>> {
    let mut rows = waits_for("synthetic", |side| synthetic::api(side, KINDS), &SYNTHETIC)?;
    let realistic = |side| Ok(realistic::api(side, KINDS));
    rows.extend(waits_for("realistic", realistic, &REALISTIC)?);
    Ok(rows)
}

fn waits_for(name: &str, api: impl Fn(Side) -> Result<Api>, targets: &Targets) -> Result<Vec<Row>> {
    let both = workspaces(Profile::Usual)?;
    both.try_map(|it| it.write(&api(it.side)?))?;
    let first = both.try_map(|it| it.time(GENERATE))?;
    let then = both.try_map(|it| Ok(it.time(CHECK)? + it.time(BUILD)?))?;
    let check = after_edits(&both, Edit::Bound, CHECK)?;
    let line = after_edits(&both, Edit::NewLine, CHECK)?;
    let generate = after_edits(&both, Edit::Bound, GENERATE)?;
    let row =
        |work, seconds, target| Row::of_seconds(&format!("{name}: {work}"), PEER, seconds, target);
    Ok(vec![
        row("the first CRD, from cold", first, targets.first_crd),
        row(
            "then `cargo check` and `cargo build`",
            then,
            targets.check_and_build,
        ),
        row("an edit, then `cargo check`", check, targets.edit_and_check),
        row(
            "a new line, then `cargo check`",
            line,
            targets.line_and_check,
        ),
        row(
            "an edit, then new CRDs",
            generate,
            targets.edit_and_generate,
        ),
    ])
}

/// Large APIs, and how the time grows with their size.
pub fn sizes() -> Result<Vec<Row>> {
    let both = workspaces(Profile::Bare)?;
    let write = |it: &Workspace, kinds| it.write(&synthetic::api(it.side, kinds)?);
    both.try_map(|it| write(it, 1))?;
    let cold = both.try_map(|it| it.time(BUILD))?;
    let work = "a cold build of one kind, with its dependencies";
    let mut rows = vec![Row::of_seconds(work, PEER, cold, 1.0)];
    // With these dependencies built too, each round measures the one crate.
    both.try_map(|it| it.time(CHECK))?;

    for (verb, command) in [("check", CHECK), ("build", BUILD)] {
        both.try_map(|it| write(it, 30))?;
        let small = after_edits(&both, Edit::Bound, command)?;
        let work = format!("`cargo {verb}` of 300 structs");
        rows.push(Row::of_seconds(&work, PEER, small, 0.3));

        write(&both.ours, 300)?;
        let large = Pair {
            ours: both.ours.time(command)?,
            peer: small.ours,
        };
        let work = format!("`cargo {verb}` of 3,000 structs");
        rows.push(Row::of_seconds(&work, "itself at 300", large, 11.0));
    }
    Ok(rows)
}

fn workspaces(profile: Profile) -> Result<Pair<Workspace>> {
    Ok(Pair {
        ours: Workspace::new(Side::Ours, profile)?,
        peer: Workspace::new(Side::Peer, profile)?,
    })
}

/// The medians of some rounds in which the two sides take turns.
fn after_edits(both: &Pair<Workspace>, edit: Edit, command: &str) -> Result<Pair<f64>> {
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        both.try_map(|it| it.edit(edit))?;
        rounds.push(both.try_map(|it| it.time(command))?);
    }
    Ok(Pair {
        ours: median(rounds.iter().map(|round| round.ours).collect()),
        peer: median(rounds.iter().map(|round| round.peer).collect()),
    })
}
