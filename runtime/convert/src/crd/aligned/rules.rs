//! The rules of an aligned node: the plain one of each marker that speaks of it.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaMut};
use crdsmith_schema::pointer::rule_pointer;
use crdsmith_schema::shape::Marker;
use crdsmith_schema::trace::Origin;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::model::Aligned;
use crate::crd::plain::expression;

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
            let of_rule = format!("{pointer}{}", rule_pointer(index));
            aligned
                .trace
                .source(&of_rule, layer.origin.at(marker.site()));
            aligned.names.rule_markers.insert(of_rule, marker.key);
        }
    }
}
