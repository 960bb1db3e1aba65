//! What a pass tells of itself, in the template's status and in an Event.

use std::collections::{BTreeMap, BTreeSet};

use crdsmith::controller::{condition, now, set_condition};

use super::template::Template;

/// How many namespaces a list names before it only counts them. Three such lists fit in an Event.
const NAMED: usize = 4;
/// The same for failures, which the reader must find.
const NAMED_FAILURES: usize = 100;

/// Why a template grants nothing for now. It still revokes.
#[derive(Debug)]
pub struct Hold {
    pub reason: &'static str,
    pub message: String,
}

/// What a pass found and did. A place is a namespace, or `""` for the cluster.
#[derive(Debug, Default)]
pub struct Report {
    pub hold: Option<Hold>,
    pub role_is_missing: bool,
    /// Where a binding exists now.
    pub bound: BTreeSet<String>,
    /// Where someone gained access.
    pub granted: BTreeSet<String>,
    /// Where someone lost access.
    pub revoked: BTreeSet<String>,
    /// Where a binding was written with no change of access.
    pub repaired: BTreeSet<String>,
    /// Where a step failed, and why.
    pub failed: BTreeMap<String, String>,
    /// Where a step was put off, as what it was based on had changed.
    pub overtaken: BTreeSet<String>,
}

impl Report {
    /// The text of the pass's Event, if it changed something.
    pub fn changes(&self) -> Option<String> {
        let kinds = [
            ("granted", &self.granted),
            ("revoked", &self.revoked),
            ("repaired", &self.repaired),
        ];
        let made = kinds.into_iter().filter(|(_, places)| !places.is_empty());
        let parts: Vec<_> = made
            .map(|(verb, places)| format!("{verb} {}", describe(places.iter(), NAMED)))
            .collect();
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    /// Where it failed and why, if it did.
    pub fn failures(&self) -> Option<String> {
        let (_, first) = self.failed.first_key_value()?;
        Some(format!(
            "failed {}, first because {first}",
            describe(self.failed.keys(), NAMED_FAILURES)
        ))
    }

    /// Writes the status.
    pub fn record(&self, template: &mut impl Template) {
        let problems = self.problems(template.role());
        let ready = match problems.first() {
            None if self.bound.is_empty() => condition(
                template,
                "Ready",
                true,
                "Synced",
                "there is nothing to bind",
            ),
            None => condition(
                template,
                "Ready",
                true,
                "Synced",
                format!("bound {}", describe(self.bound.iter(), NAMED)),
            ),
            Some((reason, _)) => {
                let messages: Vec<_> = problems
                    .iter()
                    .map(|(_, message)| message.as_str())
                    .collect();
                condition(template, "Ready", false, *reason, messages.join("; "))
            }
        };
        let status = template.status_fields();
        set_condition(status.conditions, ready);
        if let Some(namespaces) = status.bound_namespaces {
            *namespaces = self.bound.iter().cloned().collect();
        }
        if self.changes().is_some() {
            *status.last_sync_time = Some(now());
        }
    }

    /// Each reason not to be ready, with its message. The first is the one to mend first.
    fn problems(&self, role: &str) -> Vec<(&'static str, String)> {
        let problems = [
            self.hold.as_ref().map(|hold| {
                (
                    hold.reason,
                    format!("nothing is granted, as {}", hold.message),
                )
            }),
            self.role_is_missing.then(|| {
                (
                    "ClusterRoleNotFound",
                    format!("the ClusterRole {role:?} does not exist"),
                )
            }),
            self.failures().map(|failures| ("PartialFailure", failures)),
            (!self.overtaken.is_empty()).then(|| {
                (
                    "Progressing",
                    "some bindings have yet to be written".to_owned(),
                )
            }),
        ];
        problems.into_iter().flatten().collect()
    }
}

/// "cluster-wide", or "in 3 namespaces (a, b, ...)" with at most `limit` names.
fn describe<'a>(places: impl ExactSizeIterator<Item = &'a String>, limit: usize) -> String {
    let count = places.len();
    let mut names: Vec<_> = places.take(limit).map(String::as_str).collect();
    names.extend((count > limit).then_some("..."));
    match names[..] {
        [""] => "cluster-wide".to_owned(),
        [name] => format!("in 1 namespace ({name})"),
        _ => format!("in {count} namespaces ({})", names.join(", ")),
    }
}
