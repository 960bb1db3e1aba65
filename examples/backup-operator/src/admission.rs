//! Refuses a schedule that is no cron line, while its author is still there to read why.
//!
//! The reconciler reports the same fault later. So the hook is optional, and a Yedek can be written
//! while the operator is down.

use crdsmith::admission::{FieldError, Request, Result, Validator, Verdict};

use crate::api::Yedek;
use crate::cron;

/// The validator of a Yedek's schedule.
#[derive(Clone, Copy, Debug)]
pub struct Schedules;

#[crdsmith::validator(failure_policy = "Ignore", optional)]
impl Validator for Schedules {
    type Object = Yedek;

    async fn validate(&self, yedek: &Yedek, request: &Request<Yedek>) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        // One that was stored unchecked must still get its finalizer.
        if request
            .old
            .as_ref()
            .is_some_and(|old| old.spec == yedek.spec)
        {
            return Ok(verdict);
        }
        let schedule = &yedek.spec.schedule;
        if let Err(fault) = cron::check(schedule) {
            verdict.refuse(FieldError::invalid("spec.schedule", schedule, fault));
        }
        Ok(verdict)
    }
}
