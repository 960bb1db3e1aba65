//! Clocks and gauges. Those of processes read Linux's `/proc`.

use std::fs;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::Result;

/// The time of one call of each. They take turns, so that both meet the same machine, and the best batch counts,
/// since other work can only slow one down.
pub fn side_by_side<A, B>(
    mut ours: impl FnMut() -> A,
    mut peer: impl FnMut() -> B,
) -> (Duration, Duration) {
    fn batch<T>(calls: u32, work: &mut impl FnMut() -> T) -> Duration {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(work())));
        start.elapsed() / calls
    }
    let slower = batch(3, &mut ours).max(batch(3, &mut peer));
    let calls = Duration::from_millis(2)
        .div_duration_f64(slower)
        .clamp(1.0, 10_000.0) as u32;
    let rounds = (0..300).map(|_| (batch(calls, &mut ours), batch(calls, &mut peer)));
    rounds.fold((Duration::MAX, Duration::MAX), |best, (ours, peer)| {
        (best.0.min(ours), best.1.min(peer))
    })
}

/// The user and system time of a command and all that it starts, in seconds.
pub fn cpu_seconds(command: &mut Command) -> Result<f64> {
    fn of_children() -> Result<f64> {
        let stat = fs::read_to_string("/proc/self/stat")?;
        // `cutime` and `cstime`, in hundredths. The name before the parenthesis may hold spaces.
        let fields = stat
            .rsplit(')')
            .next()
            .unwrap_or_default()
            .split_whitespace()
            .skip(13)
            .take(2);
        Ok(fields
            .map(str::parse::<f64>)
            .sum::<std::result::Result<f64, _>>()?
            / 100.0)
    }
    let before = of_children()?;
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!(
            "{command:?} failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }
    Ok(of_children()? - before)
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
