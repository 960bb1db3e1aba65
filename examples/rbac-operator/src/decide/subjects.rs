//! Subjects, as the API server stores and understands them.
//!
//! The server fills in defaults when it stores a binding, and reads two spellings of a service
//! account as one. Subjects are compared here in the same way.

use std::collections::HashSet;

use k8s_openapi::api::rbac::v1::Subject;

use super::binding::RBAC_GROUP;

/// The most that a template may grant to. Each of its bindings has them all, and the API server and
/// every watcher of bindings hold each of those in memory.
pub const MAX_SUBJECTS: usize = 2000;

/// Rewrites subjects as they will read back from a binding. Comparing anything else would make
/// every pass a write.
pub fn normalise(subjects: &mut [Subject]) {
    for subject in subjects {
        if subject.namespace.as_deref() == Some("") {
            subject.namespace = None;
        }
        if subject.api_group.as_ref().is_none_or(String::is_empty) {
            subject.api_group = api_group_for(subject).map(str::to_owned);
        }
    }
}

/// The API group that a subject of this kind must have.
fn api_group_for(subject: &Subject) -> Option<&'static str> {
    (!is_service_account(subject)).then_some(RBAC_GROUP)
}

fn is_service_account(subject: &Subject) -> bool {
    subject.kind == "ServiceAccount"
}

/// The first plain fault in normalised subjects, which would make the server refuse every binding
/// of them.
pub fn first_fault(subjects: &[Subject]) -> Option<String> {
    for (index, subject) in subjects.iter().enumerate() {
        if let Some(fault) = fault(subject) {
            return Some(format!("subjects[{index}]: {fault}"));
        }
    }
    None
}

fn fault(subject: &Subject) -> Option<String> {
    let kind = subject.kind.as_str();
    if !matches!(kind, "User" | "Group" | "ServiceAccount") {
        return Some(format!(
            "the kind {kind:?} is not User, Group or ServiceAccount"
        ));
    }
    let api_group = api_group_for(subject);
    if subject.api_group.as_deref() != api_group {
        let api_group = api_group.unwrap_or_default();
        return Some(format!("the apiGroup of a {kind} is {api_group:?}"));
    }
    if subject.name.is_empty() {
        return Some("the name is empty".to_owned());
    }
    None
}

/// Those of `subjects` that are also among `others`, in a binding in `scope`.
pub fn common(subjects: &[Subject], others: &[Subject], scope: &str) -> Vec<Subject> {
    let others: HashSet<_> = others
        .iter()
        .map(|other| Identity::of(other, scope))
        .collect();
    subjects
        .iter()
        .filter(|subject| others.contains(&Identity::of(subject, scope)))
        .cloned()
        .collect()
}

/// Whether some of `subjects` are not among `others`, in a binding in `scope`.
pub fn exceed(subjects: &[Subject], others: &[Subject], scope: &str) -> bool {
    common(subjects, others, scope).len() < subjects.len()
}

/// Whom a subject stands for, however it is spelled.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    kind: &'a str,
    name: &'a str,
    namespace: Option<&'a str>,
}

impl<'a> Identity<'a> {
    /// Only a service account has a namespace, and that is the binding's own unless it says
    /// otherwise.
    fn of(subject: &'a Subject, scope: &'a str) -> Self {
        let namespace = subject.namespace.as_deref().unwrap_or(scope);
        Self {
            kind: &subject.kind,
            name: &subject.name,
            namespace: is_service_account(subject).then_some(namespace),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn subject(kind: &str, namespace: Option<&str>) -> Subject {
        Subject {
            api_group: None,
            kind: kind.to_owned(),
            name: "ada".to_owned(),
            namespace: namespace.map(str::to_owned),
        }
    }

    #[test]
    fn subjects_get_the_servers_defaults() {
        let mut subjects = [subject("User", None), subject("ServiceAccount", Some(""))];
        normalise(&mut subjects);
        assert_eq!(subjects[0].api_group.as_deref(), Some(RBAC_GROUP));
        assert_eq!(subjects[1], subject("ServiceAccount", None));
        assert_eq!(first_fault(&subjects), None);
    }

    #[test]
    fn a_fault_names_its_subject() {
        let mut subjects = [subject("Group", None), subject("Robot", None)];
        normalise(&mut subjects);
        assert_eq!(
            first_fault(&subjects).unwrap(),
            r#"subjects[1]: the kind "Robot" is not User, Group or ServiceAccount"#
        );
    }

    #[test]
    fn a_service_account_without_a_namespace_is_in_the_bindings() {
        let implicit = [subject("ServiceAccount", None)];
        let in_shop = [subject("ServiceAccount", Some("shop"))];
        assert_eq!(common(&implicit, &in_shop, "shop"), implicit);
        assert!(exceed(&implicit, &in_shop, "bank"));
    }

    #[test]
    fn a_users_namespace_means_nothing() {
        let in_shop = [subject("User", Some("shop"))];
        assert!(!exceed(&in_shop, &[subject("User", None)], "bank"));
    }
}
