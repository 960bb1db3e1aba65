//! The plainest CEL for a marker.
//!
//! The rule in a schema has more: guards for the variant or the `Option` that it is in, and tests
//! for the ways in which a value can be spelt. Those say nothing of what the user asked for.

use crdsmith_rules::markers::Key;
use crdsmith_schema::build::UNCHANGED;
use crdsmith_schema::shape::{Item, Marker};

use crate::pairing::field_named;

/// `None` for a marker that gives no rule. `item` is the type that it stands in.
pub(super) fn expression(marker: &Marker, item: &Item) -> Option<String> {
    match marker.key {
        Key::Rule => marker.part(Key::Expr).map(str::to_owned),
        Key::Immutable => Some(UNCHANGED.to_owned()),
        Key::AtLeastOneOf => Some(at_least_one(&tests(marker, item))),
        Key::AtMostOneOf => Some(at_most_one(&tests(marker, item))),
        Key::ExactlyOneOf => {
            let tests = tests(marker, item);
            Some(format!(
                "{} && {}",
                at_least_one(&tests),
                at_most_one(&tests)
            ))
        }
        _ => None,
    }
}

/// Whether each field that a one-of marker names is set.
fn tests(marker: &Marker, item: &Item) -> Vec<String> {
    let mut tests = Vec::new();
    for name in marker.value.list() {
        if let Some(field) = field_named(item.fields(0), name.text())
            && let Some(escaped) = crdsmith_cel::escape(field.wire)
        {
            tests.push(format!("has(self.{escaped})"));
        }
    }
    tests
}

fn at_least_one(tests: &[String]) -> String {
    format!("({})", tests.join(" || "))
}

/// It has a clause for each two fields, so a marker that names fewer has some of the same clauses.
fn at_most_one(tests: &[String]) -> String {
    let mut clauses = Vec::new();
    for (index, first) in tests.iter().enumerate() {
        for second in &tests[index + 1..] {
            clauses.push(format!("(!{first} || !{second})"));
        }
    }
    clauses.join(" && ")
}
