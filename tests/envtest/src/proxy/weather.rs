//! What a test has asked of its proxy.

use std::time::Duration;

/// The faults that hold now. A connection compares the counts with those at its start.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weather {
    pub is_stalled: bool,
    pub stalls: u64,
    pub cuts: u64,
    /// What to name in each 429, while requests get those.
    pub retry_after: Option<Duration>,
    /// How many requests have got one.
    pub throttled: usize,
}
