//! Our verdicts on CEL, held to the server's.
//!
//! The server names the rule in each of its complaints, so one request can carry many cases, each in a field of its own.

pub mod compile;
mod demands;
mod diagnostics;
mod evaluate;
mod expressions;
mod fuzz;
mod schemas;

use crdsmith_gen::__private::check::{self, Finding};
use crdsmith_rules::Kubernetes;
use fastrand::Rng;
use kube::Client;
use kube::core::Status;
use serde_json::{Value, json};

use crate::{random, server};

const GROUP: &str = "cel.example.com";

/// An object with each of `cases` in a field: `c0`, `c1` and so on.
fn numbered<'a>(cases: impl IntoIterator<Item = &'a Value>) -> Value {
    cases
        .into_iter()
        .enumerate()
        .map(|(index, case)| (format!("c{index}"), case.clone()))
        .collect()
}

/// A CRD whose `spec` has these fields, [`numbered`].
fn crd<'a>(group: &str, fields: impl IntoIterator<Item = &'a Value>) -> Value {
    let spec = server::object_of(numbered(fields));
    server::crd(group, server::object_of(json!({"spec": spec})))
}

/// `schema` with one rule, given whole or as its expression.
fn with_rule(mut schema: Value, rule: Value) -> Value {
    schema["x-kubernetes-validations"] = json!([if rule.is_string() {
        json!({"rule": rule})
    } else {
        rule
    }]);
    schema
}

/// What we find in a CRD that has one field, `c0`.
fn findings(field: &Value) -> Vec<Finding> {
    findings_for(field, Kubernetes::DEFAULT)
}

fn findings_for(field: &Value, kubernetes: Kubernetes) -> Vec<Finding> {
    check::crd_for(&server::decode(&crd(GROUP, [field])), kubernetes)
}

fn errors(field: &Value, kubernetes: Kubernetes) -> Vec<Finding> {
    check::errors(&server::decode(&crd(GROUP, [field])), kubernetes)
}

/// The number of the case that a path or a pointer leads into.
fn case_at(place: &str) -> Option<usize> {
    place
        .split(['.', '/', '[', ']'])
        .find_map(|part| part.strip_prefix('c')?.parse().ok())
}

/// The messages of a verdict, for each of `count` cases. Those about their total cost are left out.
fn by_case(verdict: Result<Value, Box<Status>>, count: usize) -> Vec<Vec<String>> {
    let mut messages = vec![Vec::new(); count];
    let Err(status) = verdict else {
        return messages;
    };
    assert_eq!(status.code, 422, "{}", status.message);
    for cause in status.details.unwrap().causes {
        if !cause.message.contains("for entire OpenAPIv3 schema") {
            messages[case_at(&cause.field).unwrap_or_else(|| panic!("{}", status.message))]
                .push(cause.message);
        }
    }
    messages
}

/// The server's complaints about each of the schemas `fields`.
async fn complaints(client: &Client, fields: &[Value]) -> Vec<Vec<String>> {
    let has_hung_up = |status: &Status| status.reason == "HungUp";
    let verdict = server::dry_run_crd(client, &crd(GROUP, fields)).await;
    if !verdict.as_ref().is_err_and(|status| has_hung_up(status)) {
        return by_case(verdict, fields.len());
    }
    // One of them makes the server's handler fail.
    let mut each = Vec::new();
    for field in fields {
        each.push(
            match server::dry_run_crd(client, &crd(GROUP, [field])).await {
                Err(status) if has_hung_up(&status) => vec!["it hangs up".to_owned()],
                verdict => by_case(verdict, 1).remove(0),
            },
        );
    }
    each
}

/// The name and the generator of each random case.
fn random_cases() -> impl Iterator<Item = (String, Rng)> {
    let mut rng = random::rng();
    (0..random::cases()).map(move |number| (format!("case {number}"), rng.fork()))
}
