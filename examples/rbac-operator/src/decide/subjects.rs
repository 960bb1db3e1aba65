//! Subjects, as the API server stores and understands them.

use std::collections::HashSet;

use k8s_openapi::api::rbac::v1::Subject;

use super::binding::RBAC_GROUP;

/// Rewrites subjects as they will read back from a binding. Comparing anything else would make every pass a write.
pub fn normalise(subjects: &mut [Subject]) {
    for subject in subjects {
        subject.namespace.take_if(|namespace| namespace.is_empty());
        if subject.api_group.as_ref().is_none_or(String::is_empty) {
            subject.api_group = group_of(subject).map(str::to_owned);
        }
    }
}

fn group_of(subject: &Subject) -> Option<&'static str> {
    (subject.kind != "ServiceAccount").then_some(RBAC_GROUP)
}

/// The first plain fault in normalised subjects, which would make the server refuse every binding of them.
pub fn fault(subjects: &[Subject]) -> Option<String> {
    subjects.iter().enumerate().find_map(|(index, subject)| {
        let fault = if !["User", "Group", "ServiceAccount"].contains(&subject.kind.as_str()) {
            format!(
                "the kind {:?} is not User, Group or ServiceAccount",
                subject.kind
            )
        } else if subject.api_group.as_deref() != group_of(subject) {
            format!(
                "the apiGroup of a {} is {:?}",
                subject.kind,
                group_of(subject).unwrap_or_default()
            )
        } else if subject.name.is_empty() {
            "the name is empty".to_owned()
        } else {
            return None;
        };
        Some(format!("subjects[{index}]: {fault}"))
    })
}

/// Those of `subjects` that are also among `others`, in a binding in `namespace`.
pub fn common(subjects: &[Subject], others: &[Subject], namespace: &str) -> Vec<Subject> {
    let others: HashSet<_> = others
        .iter()
        .map(|other| identity(other, namespace))
        .collect();
    subjects
        .iter()
        .filter(|subject| others.contains(&identity(subject, namespace)))
        .cloned()
        .collect()
}

/// Only a service account has a namespace, and that is the binding's own unless it says otherwise.
fn identity<'a>(subject: &'a Subject, namespace: &'a str) -> (&'a str, &'a str, Option<&'a str>) {
    let namespace = (subject.kind == "ServiceAccount")
        .then(|| subject.namespace.as_deref().unwrap_or(namespace));
    (&subject.kind, &subject.name, namespace)
}
