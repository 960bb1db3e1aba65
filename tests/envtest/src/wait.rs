//! Waiting for a condition.

use std::fmt::Debug;
use std::time::{Duration, Instant};

/// Long enough for a heavily loaded machine; a passing test never waits it out.
pub(crate) const DEADLINE: Duration = Duration::from_secs(180);

/// What one look at a condition gives: `true`, `Some` or `Ok` when it holds.
pub trait Attempt {
    /// What [`eventually`] then returns.
    type Output;

    /// The value.
    ///
    /// # Errors
    /// What was seen in its place.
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
/// # Panics
/// After three minutes, with `what` and the last answer.
pub async fn eventually<A: Attempt>(what: &str, check: impl AsyncFnMut() -> A) -> A::Output {
    poll(check)
        .await
        .unwrap_or_else(|last| panic!("gave up waiting until {what}; the last answer was: {last}"))
}

pub(crate) async fn poll<A: Attempt>(
    mut check: impl AsyncFnMut() -> A,
) -> Result<A::Output, String> {
    let start = Instant::now();
    let mut pause = Duration::from_millis(10);
    loop {
        match tokio::time::timeout(DEADLINE, check())
            .await
            .map_err(|_| "none came")?
            .into_result()
        {
            Err(_) if start.elapsed() < DEADLINE => tokio::time::sleep(pause).await,
            result => return result,
        }
        pause = (pause * 2).min(Duration::from_millis(200));
    }
}
