//! Whether a type means what it says, on a real server. `docs/oracles.md` says how to run it.
//!
//! 1. `generate` makes types from a seed, in the terms of `model` and `leaves`.
//! 2. `source` prints them as Rust, and `program` builds many at once and runs `gen-crds`.
//! 3. `values`, `spell` and `near_miss` make values and their JSON.
//! 4. `expect`, `updates` and `versions` say what should become of each. They read the model alone.
//! 5. `trial` sends each to the server (`store`) and to Rust (`probe`, `guest`), and compares.
//! 6. `report` sorts what disagrees by its `property`.

mod batch;
mod debug_text;
mod expect;
mod generate;
#[expect(dead_code, reason = "the generated programs call the rest")]
mod guest;
mod leaves;
mod model;
mod near_miss;
mod probe;
mod program;
mod property;
mod report;
mod source;
mod spell;
mod store;
mod trial;
mod updates;
mod values;
mod versions;

use std::path::Path;
use std::sync::Mutex;
use std::{env, fs, thread};

use crdsmith_tests::{ControlPlane, control_plane};

use self::generate::Case;
use self::report::Report;
use crate::random::setting;

/// How many cases share a program. More would save on linking, and lose more to each rebuild.
const BATCH: usize = 30;

#[test]
fn generated_types_mean_what_they_say() {
    let Some(plane) = control_plane() else { return };
    let seed = setting("CRDSMITH_ORACLE_SEED").unwrap_or(1);
    let count = setting("CRDSMITH_MEANING_TYPES").unwrap_or(60) as usize;
    let only = env::var("CRDSMITH_MEANING_CASE").ok();
    let numbers: Vec<usize> = match &only {
        Some(list) => list.split(',').map(|it| it.parse().unwrap()).collect(),
        None => (0..count).collect(),
    };

    let report = judge_all(plane, seed, &numbers);
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("meaning.txt");
    fs::write(&file, report.everything(seed)).unwrap();
    println!("{}Every case is in {}", report.figures(), file.display());

    assert!(
        report.disagreeing_cases() == 0,
        "{}\nTo run one again, set CRDSMITH_ORACLE_SEED={seed} and CRDSMITH_MEANING_CASE",
        report.smallest_disagreements(seed, 3)
    );
    if only.is_none() {
        let held_to_everything = report.judged - report.excused_cases();
        assert!(
            held_to_everything * 2 > count,
            "most cases were refused or excused"
        );
    }
}

/// Judges the batches on a thread for each core.
fn judge_all(plane: &ControlPlane, seed: u64, numbers: &[usize]) -> Report {
    let batches = Mutex::new(numbers.chunks(BATCH));
    let next_batch = || batches.lock().unwrap().next();
    let total = Mutex::new(Report::default());
    let work = || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        while let Some(numbers) = next_batch() {
            let cases = numbers
                .iter()
                .map(|number| Case::new(seed, *number))
                .collect();
            let report = runtime.block_on(batch::judge(plane, cases));
            total.lock().unwrap().add(report);
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    total.into_inner().unwrap()
}
