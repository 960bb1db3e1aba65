//! Waiting for a condition.
//!
//! The condition is looked at again and again, with a pause that doubles up to a limit. What it
//! last gave is kept as text, for the message when time runs out.

use std::fmt::Debug;
use std::time::{Duration, Instant};

/// Long enough for a heavily loaded machine; a passing test never waits it out.
pub(crate) const DEADLINE: Duration = Duration::from_secs(180);

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// What one look at a condition gives: `true`, `Some` or `Ok` when it holds.
pub trait Attempt {
    /// What [`eventually`] then returns.
    type Output;

    /// The value.
    ///
    /// # Errors
    /// What was seen instead.
    fn into_result(self) -> Result<Self::Output, String>;
}

impl Attempt for bool {
    type Output = ();

    fn into_result(self) -> Result<(), String> {
        if self {
            Ok(())
        } else {
            Err("false".to_owned())
        }
    }
}

impl<T> Attempt for Option<T> {
    type Output = T;

    fn into_result(self) -> Result<T, String> {
        self.ok_or_else(|| "None".to_owned())
    }
}

impl<T, E: Debug> Attempt for Result<T, E> {
    type Output = T;

    fn into_result(self) -> Result<T, String> {
        self.map_err(|error| format!("{error:?}"))
    }
}

/// Calls `check` until it gives `true`, `Some` or `Ok`, and returns the value.
///
/// ```
/// use crdsmith_envtest::eventually;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() {
/// let mut answers = [Err("starting"), Err("almost there"), Ok(8080)].into_iter();
///
/// let port = eventually("the server listens", async || answers.next().unwrap()).await;
/// assert_eq!(port, 8080);
/// # }
/// ```
///
/// # Panics
/// After three minutes, with `what` and the last answer.
pub async fn eventually<A: Attempt>(what: &str, check: impl AsyncFnMut() -> A) -> A::Output {
    match poll(check).await {
        Ok(value) => value,
        Err(last) => panic!("gave up waiting until {what}; the last answer was: {last}"),
    }
}

/// As [`eventually`], but gives the last answer as an error when time runs out.
pub(crate) async fn poll<A: Attempt>(
    mut check: impl AsyncFnMut() -> A,
) -> Result<A::Output, String> {
    let start = Instant::now();
    let mut pause = FIRST_PAUSE;
    loop {
        let result = match tokio::time::timeout(DEADLINE, check()).await {
            Ok(attempt) => attempt.into_result(),
            Err(_elapsed) => return Err("none came".to_owned()),
        };
        if result.is_ok() || start.elapsed() >= DEADLINE {
            return result;
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}
