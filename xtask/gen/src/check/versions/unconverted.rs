//! Compares the versions of a CRD with no webhook, where each field keeps its path.
//!
//! A file often lacks the webhook that kustomize adds to it later. Versions whose fields have moved
//! are plainly meant to have one, which may convert any value, so they are not compared.

use std::collections::HashSet;

use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::pointer::InJson;

use super::looser;
use super::outline::Outline;
use super::served::Served;
use crate::check::finding::{Finding, Findings};

pub(super) fn check(served: &[Served<'_>], findings: &mut Findings) {
    for looser in served {
        // Several versions may have one constraint that this lacks.
        let mut reported = HashSet::new();
        for stricter in served.iter().filter(|other| other.root != looser.root) {
            for mut finding in compare(&outline(looser), &outline(stricter)) {
                let Some(related) = &mut finding.related else {
                    continue;
                };
                if reported.insert(related.place.pointer.clone()) {
                    place_in(stricter, &mut related.place);
                    place_in(looser, &mut finding.place);
                    findings.push(finding);
                }
            }
        }
    }
}

fn compare(looser: &Outline<'_>, stricter: &Outline<'_>) -> Vec<Finding> {
    if !has_all_of(looser, stricter) && !has_all_of(stricter, looser) {
        return Vec::new();
    }
    looser::compare(looser, stricter)
}

/// Whether `larger` has each node of `smaller`, and of the same kind.
fn has_all_of(larger: &Outline<'_>, smaller: &Outline<'_>) -> bool {
    smaller.nodes.iter().all(|(pointer, node)| {
        let counterpart = larger.nodes.get(pointer);
        counterpart.is_some_and(|other| other.value_kind() == node.value_kind())
    })
}

fn outline<'a>(served: &'a Served<'_>) -> Outline<'a> {
    Outline::new(served.name(), served.root, None)
}

/// Makes a pointer into a version's schema one into the CRD.
fn place_in(served: &Served<'_>, place: &mut InJson) {
    let root = format!("{}/schema/openAPIV3Schema", served.pointer);
    place.pointer.insert_str(0, &root);
}
