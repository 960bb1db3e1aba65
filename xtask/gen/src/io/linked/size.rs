//! The warning for a CRD that plain `kubectl apply` can't hold.
//!
//! One pass weighs the CRD, and notes the path that takes the heaviest child at each level. The
//! warning points at one of the user's fields on that path, as the place to cut descriptions.

use crdsmith_convert::crd::Built;
use crdsmith_rules::{Finding, Problem};
use crdsmith_schema::pointer::escape;
use crdsmith_schema::trace::Origin;
use serde_json::Value;

use crate::io::findings::in_rust::{self, Sources};
use crate::io::report::{Diagnostic, Label};

/// Client-side apply copies the whole object into an annotation, and annotations may total this
/// many bytes.
const LIMIT: usize = crdsmith_rules::names::MAX_ANNOTATION_BYTES;
/// A CRD this near it is a few fields from failing.
const NEAR: usize = LIMIT * 3 / 4;
/// A part this small can't be the heavy field, and naming all such would cost more than weighing.
const NEGLIGIBLE: usize = LIMIT / 64;

/// The warning for `built`, whose CRD is `json`, if it needs one.
pub(super) fn warning(built: &Built, json: &Value, sources: &mut Sources) -> Option<Diagnostic> {
    let load = Load::of(built, json);
    if load.bytes < NEAR || load.is_lifted(Problem::LargeCrd) {
        return None;
    }
    let name = built.crd.metadata.name.as_deref().unwrap_or_default();
    let relation = if load.bytes > LIMIT { "over" } else { "near" };
    let message = format!(
        "`{name}` is {} KiB, {relation} the {} KiB limit of client-side apply",
        load.bytes >> 10,
        LIMIT >> 10
    );
    let mut help = "install it with `kubectl apply --server-side`".to_owned();
    if load.field.is_some() {
        help += ", or drop the descriptions below that field with `#[cr(max_desc_len = 0)]`";
    }
    let finding = Finding::new(Problem::LargeCrd, load.label(sources), message, help);
    Some(in_rust::diagnostic(finding))
}

/// How heavy a CRD is, and where.
pub struct Load<'a> {
    /// As compact JSON.
    pub bytes: usize,
    built: &'a Built,
    field: Option<HeavyField>,
}

impl<'a> Load<'a> {
    /// Weighs `built`, whose CRD is `json`.
    pub fn of(built: &'a Built, json: &Value) -> Self {
        let weight = weigh(json);
        Self {
            bytes: weight.bytes,
            built,
            field: heavy_field(built, &weight),
        }
    }

    /// The whole CRD is too large, so the root may lift `problem` as well as the field.
    pub fn is_lifted(&self, problem: Problem) -> bool {
        let pointer = self.field.as_ref().map_or("", |field| &field.pointer);
        self.built.trace.allows("", problem) || self.built.trace.allows(pointer, problem)
    }

    /// On the heavy field, or else on the root.
    pub fn label(&self, sources: &mut Sources) -> Option<Label> {
        let Some(field) = &self.field else {
            let root = self.built.trace.origin("")?;
            return Some(sources.label(root, String::new()));
        };
        let text = format!("`{}` takes {} KiB", field.origin.owner(), field.bytes >> 10);
        Some(sources.label(field.origin, text))
    }
}

struct HeavyField {
    pointer: String,
    origin: Origin,
    bytes: usize,
}

/// The deepest of the user's fields on the heaviest path that is still a large part of the whole.
fn heavy_field(built: &Built, whole: &Weight) -> Option<HeavyField> {
    let mut pointer = String::new();
    let mut deepest: Option<HeavyField> = None;
    for part in whole.heaviest_path.iter().rev() {
        pointer = format!("{pointer}/{}", part.step);
        let origin = built.trace.origin(&pointer);
        let Some(origin) = origin.filter(|origin| origin.field.is_some()) else {
            continue;
        };
        let is_better = match &deepest {
            None => true,
            Some(above) => above.origin.site != origin.site && part.bytes >= whole.bytes / 16,
        };
        if is_better {
            deepest = Some(HeavyField {
                pointer: pointer.clone(),
                origin,
                bytes: part.bytes,
            });
        }
    }
    deepest
}

struct Weight {
    /// As compact JSON, apart from escapes.
    bytes: usize,
    /// From the heaviest leaf up.
    heaviest_path: Vec<Part>,
}

/// One step of a JSON pointer, with the weight of what it leads to.
struct Part {
    step: String,
    bytes: usize,
}

fn weigh(value: &Value) -> Weight {
    let mut weight = Weight {
        bytes: 1,
        heaviest_path: Vec::new(),
    };
    match value {
        Value::Object(members) => {
            for (key, child) in members {
                // The key, its quotes and its colon.
                weight.bytes += key.len() + 3;
                weight.add(weigh(child), || escape(key).into());
            }
        }
        Value::Array(items) => {
            for (index, child) in items.iter().enumerate() {
                weight.add(weigh(child), || index.to_string());
            }
        }
        Value::String(text) => weight.bytes = text.len() + 2,
        _ => weight.bytes = 4,
    }
    weight
}

impl Weight {
    /// Adds a child, and the comma or the bracket after it.
    fn add(&mut self, child: Self, step: impl FnOnce() -> String) {
        self.bytes += child.bytes + 1;
        let heaviest = self.heaviest_path.last();
        if child.bytes > heaviest.map_or(NEGLIGIBLE, |part| part.bytes) {
            self.heaviest_path = child.heaviest_path;
            self.heaviest_path.push(Part {
                step: step(),
                bytes: child.bytes,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_weight_is_that_of_compact_json_and_the_path_takes_the_heaviest_child() {
        let value = json!({
            "a": "x".repeat(NEGLIGIBLE),
            "b/c": [true, "x".repeat(2 * NEGLIGIBLE)],
        });
        let weight = weigh(&value);
        assert_eq!(weight.bytes, value.to_string().len());
        let steps: Vec<_> = weight.heaviest_path.iter().map(|part| &part.step).collect();
        assert_eq!(steps, ["1", "b~1c"]);
    }
}
