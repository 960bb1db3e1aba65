//! The process's CPU time and memory, which kubebuilder's resource dashboard plots.
//!
//! They are read from `/proc` at each scrape, so only Linux has them.

use std::{fmt, fs};

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

/// `USER_HZ`, which is fixed whatever the kernel's own tick.
const TICKS_PER_SECOND: f64 = 100.0;
/// How many fields of `/proc/self/stat` lie between the program's name and `utime`.
const FIELDS_BEFORE_TIMES: usize = 11;

/// Registers the metrics of the process.
pub(crate) fn register_process(registry: &mut Registry) {
    registry.register_collector(Box::new(Process));
}

#[derive(Debug)]
struct Process;

impl Collector for Process {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let mut add = |name, help, metric: &dyn EncodeMetric| {
            let described = encoder.encode_descriptor(name, help, None, metric.metric_type())?;
            metric.encode(described)
        };
        if let Ok(stat) = fs::read_to_string("/proc/self/stat")
            && let Some(seconds) = cpu_seconds(&stat)
        {
            let counter = ConstCounter::new(seconds);
            add("process_cpu_seconds", "User and system CPU time", &counter)?;
        }
        if let Ok(status) = fs::read_to_string("/proc/self/status")
            && let Some(bytes) = resident_bytes(&status)
        {
            let gauge = ConstGauge::new(bytes);
            add("process_resident_memory_bytes", "Resident memory", &gauge)?;
        }
        Ok(())
    }
}

fn cpu_seconds(stat: &str) -> Option<f64> {
    // Fields are counted from the end of the program's name, which may hold spaces.
    let (_, after_name) = stat.rsplit_once(')')?;
    let mut fields = after_name.split_whitespace().skip(FIELDS_BEFORE_TIMES);
    let user_ticks: f64 = fields.next()?.parse().ok()?;
    let system_ticks: f64 = fields.next()?.parse().ok()?;
    Some((user_ticks + system_ticks) / TICKS_PER_SECOND)
}

fn resident_bytes(status: &str) -> Option<i64> {
    let mut lines = status.lines();
    let amount = lines.find_map(|line| line.strip_prefix("VmRSS:"))?;
    let kibibytes: i64 = amount.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cpu_time_is_found_after_any_name() {
        let stat = "7 (my (odd) name) S 1 7 7 0 -1 4194304 90 0 0 0 120 30 5 5 20 0";
        assert_eq!(cpu_seconds(stat), Some(1.5));
    }

    #[test]
    fn memory_is_in_bytes() {
        let status = "VmHWM:\t    4000 kB\nVmRSS:\t    2000 kB\n";
        assert_eq!(resident_bytes(status), Some(2_048_000));
    }
}
