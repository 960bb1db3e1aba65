//! What a pass tells of itself, in the template's status and in an Event.
//!
//! The pass fills a [`Report`] as it goes. The `Ready` condition takes its reason from the first
//! thing that is wrong, and its message from all of them.

use std::collections::{BTreeMap, BTreeSet};

use crdsmith::controller::{condition, now, set_condition};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use super::template::Template;

/// How many namespaces a list names before it only counts them. Three such lists fit in an Event.
const NAMED: usize = 4;
/// The same for failures, which the reader must find.
const NAMED_FAILURES: usize = 100;

/// Why a template grants nothing for now. It still revokes.
#[derive(Debug)]
pub struct Hold {
    /// The reason of the `Ready` condition.
    pub reason: &'static str,
    /// What follows "nothing is granted, as".
    pub message: String,
}

impl Hold {
    /// A hold for this reason.
    pub fn new(reason: &'static str, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
        }
    }
}

/// Something that keeps a template from being ready.
struct Obstacle {
    reason: &'static str,
    message: String,
}

/// What a pass found and did. Each set holds scopes.
#[derive(Debug, Default)]
pub struct Report {
    /// Why nothing was granted, if that is so.
    pub hold: Option<Hold>,
    /// Whether the template names a ClusterRole that doesn't exist.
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
        let changes = [
            ("granted", &self.granted),
            ("revoked", &self.revoked),
            ("repaired", &self.repaired),
        ];
        let mut parts = Vec::new();
        for (verb, scopes) in changes {
            if !scopes.is_empty() {
                parts.push(format!("{verb} {}", describe(scopes.iter(), NAMED)));
            }
        }
        (!parts.is_empty()).then(|| parts.join("; "))
    }

    /// Where it failed and why, if it did.
    pub fn failures(&self) -> Option<String> {
        let first = self.failed.values().next()?;
        let scopes = describe(self.failed.keys(), NAMED_FAILURES);
        Some(format!("failed {scopes}, first because {first}"))
    }

    /// Whether a step in `scope` failed or was put off.
    pub fn is_unfinished_in(&self, scope: &str) -> bool {
        self.failed.contains_key(scope) || self.overtaken.contains(scope)
    }

    /// Writes the status.
    pub fn record(&self, template: &mut impl Template) {
        let ready = self.ready_condition(template);
        let status = template.status_fields();
        set_condition(status.conditions, ready);
        if let Some(namespaces) = status.bound_namespaces {
            *namespaces = self.bound.iter().cloned().collect();
        }
        if self.changes().is_some() {
            *status.last_sync_time = Some(now());
        }
    }

    fn ready_condition(&self, template: &impl Template) -> Condition {
        let obstacles = self.obstacles(template.role());
        if let Some(first) = obstacles.first() {
            let messages: Vec<_> = obstacles
                .iter()
                .map(|obstacle| &*obstacle.message)
                .collect();
            return condition(template, "Ready", false, first.reason, messages.join("; "));
        }
        let message = if self.bound.is_empty() {
            "there is nothing to bind".to_owned()
        } else {
            format!("bound {}", describe(self.bound.iter(), NAMED))
        };
        condition(template, "Ready", true, "Synced", message)
    }

    /// The first is the one to mend first.
    fn obstacles(&self, role: &str) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        if let Some(hold) = &self.hold {
            obstacles.push(Obstacle {
                reason: hold.reason,
                message: format!("nothing is granted, as {}", hold.message),
            });
        }
        if self.role_is_missing {
            obstacles.push(Obstacle {
                reason: "ClusterRoleNotFound",
                message: format!("the ClusterRole {role:?} does not exist"),
            });
        }
        if let Some(failures) = self.failures() {
            obstacles.push(Obstacle {
                reason: "PartialFailure",
                message: failures,
            });
        }
        if !self.overtaken.is_empty() {
            obstacles.push(Obstacle {
                reason: "Progressing",
                message: "some bindings have yet to be written".to_owned(),
            });
        }
        obstacles
    }
}

/// "cluster-wide", or "in 3 namespaces (a, b, ...)" with at most `limit` names.
fn describe<'a>(scopes: impl ExactSizeIterator<Item = &'a String>, limit: usize) -> String {
    let count = scopes.len();
    let mut names: Vec<_> = scopes.take(limit).map(String::as_str).collect();
    if count > limit {
        names.push("...");
    }
    match names[..] {
        [""] => "cluster-wide".to_owned(),
        [name] => format!("in 1 namespace ({name})"),
        _ => format!("in {count} namespaces ({})", names.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::v1::{RoleBindingTemplate, RoleBindingTemplateSpec, RoleBindingTemplateStatus};

    fn scopes(names: &[&str]) -> BTreeSet<String> {
        names.iter().map(ToString::to_string).collect()
    }

    fn status_after(report: &Report) -> RoleBindingTemplateStatus {
        let spec = RoleBindingTemplateSpec {
            cluster_role_name: "view".to_owned(),
            ..RoleBindingTemplateSpec::default()
        };
        let mut template = RoleBindingTemplate::new("readers", spec);
        report.record(&mut template);
        template.status.unwrap()
    }

    #[test]
    fn an_event_names_a_few_namespaces_and_counts_them_all() {
        let report = Report {
            granted: scopes(&["a", "b", "c", "d", "e"]),
            repaired: scopes(&[""]),
            ..Report::default()
        };
        assert_eq!(
            report.changes().unwrap(),
            "granted in 5 namespaces (a, b, c, d, ...); repaired cluster-wide"
        );
    }

    #[test]
    fn only_a_change_sets_the_time() {
        let mut report = Report {
            bound: scopes(&["shop"]),
            ..Report::default()
        };
        let status = status_after(&report);
        assert_eq!(status.conditions[0].message, "bound in 1 namespace (shop)");
        assert_eq!(status.bound_namespaces, ["shop"]);
        assert_eq!(status.last_sync_time, None);

        report.granted = scopes(&["shop"]);
        assert!(status_after(&report).last_sync_time.is_some());
    }

    #[test]
    fn the_first_obstacle_is_the_reason_and_all_are_in_the_message() {
        let report = Report {
            hold: Some(Hold::new("Deleting", "it is going")),
            role_is_missing: true,
            ..Report::default()
        };
        let ready = &status_after(&report).conditions[0];
        assert_eq!(ready.status, "False");
        assert_eq!(ready.reason, "Deleting");
        assert_eq!(
            ready.message,
            r#"nothing is granted, as it is going; the ClusterRole "view" does not exist"#
        );
    }
}
