//! How long to wait after a failure.

use std::time::Duration;

/// A delay that doubles with each failure in a row.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    /// The delay after the first failure.
    pub first: Duration,
    /// The most that it doubles to.
    pub longest: Duration,
}

impl Backoff {
    /// The delay after a failure that `earlier_failures` others came before.
    pub fn delay(self, earlier_failures: u32) -> Duration {
        let factor = 2u32.saturating_pow(earlier_failures);
        self.first.saturating_mul(factor).min(self.longest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delay_doubles_up_to_the_longest() {
        let backoff = Backoff {
            first: Duration::from_millis(5),
            longest: Duration::from_millis(30),
        };
        let delays = [0, 1, 2, 3, u32::MAX].map(|failures| backoff.delay(failures).as_millis());
        assert_eq!(delays, [5, 10, 20, 30, 30]);
    }
}
