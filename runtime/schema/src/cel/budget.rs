//! The server's limits on the estimated cost of rules, and how often it counts each.

use super::sizes::MAX_REQUEST;

/// The most that one expression may cost on one object.
pub const EXPRESSION_BUDGET: u64 = 10_000_000;
/// The most that all the expressions of a version may.
pub const SCHEMA_BUDGET: u64 = 100_000_000;

/// How many times a rule can run on one object, from the `bounds` of the lists and maps around it
/// and from the fewest bytes that its value takes.
pub fn runs(bounds: impl IntoIterator<Item = Option<u64>>, min_bytes: u64) -> u64 {
    let mut runs: u64 = 1;
    for bound in bounds {
        let Some(bound) = bound else {
            // With one bound missing, the server counts the values that fit in a request.
            return MAX_REQUEST / (min_bytes + 1);
        };
        runs = runs.saturating_mul(bound);
    }
    runs
}
