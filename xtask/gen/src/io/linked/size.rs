//! The warning for a CRD that plain `kubectl apply` can't hold.

use crdsmith_convert::crd::Built;
use crdsmith_schema::pointer::escape;
use crdsmith_schema::trace::Origin;
use serde_json::Value;

use super::diagnose::Sources;
use crate::io::report::Diagnostic;

/// Client-side apply copies the whole object into an annotation, and annotations may total this much.
const LIMIT: usize = crdsmith_rules::names::MAX_ANNOTATION_BYTES;
/// A CRD this near it is a few fields from failing.
const NEAR: usize = LIMIT * 3 / 4;

pub fn warning(built: &Built, json: &Value, sources: &mut Sources) -> Option<Diagnostic> {
    let Weight { bytes, heaviest } = weigh(json);
    if bytes < NEAR {
        return None;
    }
    let name = built.crd.metadata.name.as_deref().unwrap_or_default();
    let relation = if bytes > LIMIT { "over" } else { "near" };
    let message = format!(
        "`{name}` is {} KiB, {relation} the {} KiB limit of client-side apply",
        bytes >> 10,
        LIMIT >> 10
    );
    let mut warning =
        Diagnostic::warning(message).help("install it with `kubectl apply --server-side`");

    // The deepest of the user's fields on the heaviest path that is still a large part of the whole.
    let (mut pointer, mut heavy) = (String::new(), None::<(Origin, usize)>);
    for (step, own) in heaviest.iter().rev() {
        pointer = format!("{pointer}/{step}");
        let Some(origin) = built
            .trace
            .origin(&pointer)
            .filter(|origin| origin.field.is_some())
        else {
            continue;
        };
        let is_new = heavy.is_none_or(|(known, _)| known.site != origin.site);
        if is_new && (heavy.is_none() || *own >= bytes / 16) {
            heavy = Some((origin, *own));
        }
    }
    if let Some((origin, own)) = heavy {
        warning.labels.push(sources.label(
            origin,
            format!("`{}` takes {} KiB", origin.owner(), own >> 10),
        ));
        warning = warning
            .help("or drop the descriptions below that field with `#[cr(max_desc_len = 0)]`");
    }
    Some(warning)
}

struct Weight {
    /// As compact JSON, apart from escapes.
    bytes: usize,
    /// The steps to the heaviest leaf, from that leaf up, each with the weight of what it leads to.
    heaviest: Vec<(String, usize)>,
}

fn weigh(value: &Value) -> Weight {
    let mut whole = Weight {
        bytes: 1,
        heaviest: Vec::new(),
    };
    let mut add = |key: &str, index: usize, child: &Value| {
        let mut child = weigh(child);
        whole.bytes += child.bytes + key.len() + if key.is_empty() { 1 } else { 4 };
        // Small parts can't be the heavy field, and naming them all would cost more than weighing them.
        if child.bytes > LIMIT / 64
            && whole
                .heaviest
                .last()
                .is_none_or(|(_, most)| child.bytes > *most)
        {
            child.heaviest.push((
                if key.is_empty() {
                    index.to_string()
                } else {
                    escape(key).into()
                },
                child.bytes,
            ));
            whole.heaviest = child.heaviest;
        }
    };
    match value {
        Value::Object(members) => members.iter().for_each(|(key, child)| add(key, 0, child)),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, child)| add("", index, child)),
        Value::String(text) => whole.bytes = text.len() + 2,
        _ => whole.bytes = 4,
    }
    whole
}
