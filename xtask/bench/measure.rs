//! Clocks and gauges. Those of processes read Linux's `/proc`.

use std::fs;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use xtask::result::Result;
use xtask::workspace::output_of;

use crate::row::Pair;

const BATCHES: usize = 300;
const BATCH_TIME: Duration = Duration::from_millis(2);

/// The time of one call of each. They take turns, so that both meet the same machine, and the best
/// batch counts, since other work can only slow one down.
pub fn side_by_side<A, B>(
    mut ours: impl FnMut() -> A,
    mut peer: impl FnMut() -> B,
) -> Pair<Duration> {
    let slower = batch(3, &mut ours).max(batch(3, &mut peer));
    let calls = BATCH_TIME.div_duration_f64(slower).clamp(1.0, 10_000.0) as u32;
    let mut best = Pair {
        ours: Duration::MAX,
        peer: Duration::MAX,
    };
    for _ in 0..BATCHES {
        best.ours = best.ours.min(batch(calls, &mut ours));
        best.peer = best.peer.min(batch(calls, &mut peer));
    }
    best
}

/// The mean time of one call.
fn batch<T>(calls: u32, work: &mut impl FnMut() -> T) -> Duration {
    let start = Instant::now();
    for _ in 0..calls {
        drop(black_box(work()));
    }
    start.elapsed() / calls
}

/// The user and system time of a command and all that it starts, in seconds.
pub fn cpu_seconds(command: &mut Command) -> Result<f64> {
    let before = cpu_seconds_of_children()?;
    output_of(command)?;
    Ok(cpu_seconds_of_children()? - before)
}

fn cpu_seconds_of_children() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    // The name before the parenthesis may hold spaces.
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    let mut hundredths = 0.0;
    // `cutime` and `cstime`.
    for field in after_name.split_whitespace().skip(13).take(2) {
        hundredths += field.parse::<f64>()?;
    }
    Ok(hundredths / 100.0)
}

/// The most memory that a process has had resident, in MiB.
pub fn peak_mib(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let kib = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(kib.ok_or("/proc has no VmHWM")?.parse::<f64>()? / 1024.0)
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
