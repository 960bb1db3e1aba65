//! The rules of an aligned node: the user's own, and the plainest CEL for each other marker.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaMut};
use crdsmith_schema::shape::{Item, Marker};
use crdsmith_schema::trace::Origin;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::model::Aligned;
use crate::pairing::field_named;

/// One list of markers that speaks of a node, and the declaration that it stands on.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub(super) markers: &'static [Marker],
    pub(super) origin: Origin,
}

/// The layers inside each `items(..)`, or each `values(..)`.
pub(super) fn nested(layers: &[Layer], key: Key) -> Vec<Layer> {
    let mut nested = Vec::new();
    for &Layer { markers, origin } in layers {
        for group in markers.iter().filter(|marker| marker.key == key) {
            let markers = group.parts();
            nested.push(Layer { markers, origin });
        }
    }
    nested
}

/// Replaces the rules of the node at `pointer` with those of its layers.
pub(super) fn rewrite(node: &mut Schema, layers: &[Layer], pointer: &str, aligned: &mut Aligned) {
    node.x_kubernetes_validations = None;
    for layer in layers {
        for marker in layer.markers {
            let Some(rule) = expression(marker, layer.origin.item) else {
                continue;
            };
            let index = node.add_rule(ValidationRule {
                rule,
                ..ValidationRule::default()
            });
            let rule_pointer = format!("{pointer}/{}/{index}", Key::Rule.keyword());
            aligned
                .trace
                .source(&rule_pointer, layer.origin.at(marker.site));
            aligned.names.rule_markers.insert(rule_pointer, marker.key);
        }
    }
}

fn expression(marker: &Marker, item: &Item) -> Option<String> {
    match marker.key {
        Key::Rule => marker.part(Key::Expr).map(str::to_owned),
        Key::Immutable => Some("self == oldSelf".to_owned()),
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
