//! A part of one version whose value may have to be kept, and the name that it is kept under.

use std::sync::OnceLock;

use crdsmith_schema::openapi::Schema;
use crdsmith_schema::trace::Origin;
use crdsmith_schema::value;
use crdsmith_schema::with::Side;
use serde_json::Value;

use super::path::{Path, Step};
use crate::canonical::digest;

/// The longest name that an annotation's key can have after its slash.
const MAX_NAME: usize = 63;
/// What that leaves beside a `-` and a digest.
const MAX_SHORTENED: usize = MAX_NAME - 17;

/// Why a part may have to be kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    /// A `convert` marker says that the other side lacks it, or shows it in part.
    Marker,
    /// The other side would take it for something else: another variant, or one of its own fields.
    Mistaken,
    /// It may be a `None` that shows as a value.
    NoValue,
    /// It may be a zero or an empty value that shows as `None`.
    EmptyValue,
    /// All that tells it apart is in parts that are kept for one of the other reasons, as with the
    /// items of a set. Or it is no value that a rule could be got round by, as an empty parent is.
    Parts,
}

pub(crate) struct Keepable {
    /// The version that has it.
    pub(crate) side: Side,
    pub(crate) path: Path,
    /// What follows the slash in the annotations that hold it.
    pub(crate) name: String,
    /// The spoke's marker or field that has it kept.
    pub(crate) origin: Origin,
    pub(crate) reason: Reason,
    /// Built when a value is first kept or restored here, which for most is never.
    schema: OnceLock<Option<Box<Schema>>>,
}

impl Keepable {
    pub(crate) fn new(
        side: Side,
        version: &str,
        path: Path,
        origin: Origin,
        reason: Reason,
    ) -> Self {
        Self {
            side,
            name: annotation_name(version, &path.steps),
            path,
            origin,
            reason,
            schema: OnceLock::new(),
        }
    }

    /// The same, for a value that has this schema and not that of its path.
    pub(crate) fn with_schema(self, schema: Schema) -> Self {
        let schema = OnceLock::from(Some(Box::new(schema)));
        Self { schema, ..self }
    }

    pub(crate) fn schema(&self) -> Option<&Schema> {
        let build = || self.path.schema().map(Box::new);
        self.schema.get_or_init(build).as_deref()
    }

    /// Whether a kept value obeys the schema here. Anyone can write an annotation, and the server
    /// doesn't validate what conversion gives.
    pub(crate) fn admits(&self, kept: &Value) -> bool {
        self.schema()
            .is_none_or(|schema| value::check(schema, kept).findings.is_empty())
    }
}

/// The version and the names on the path, joined by dots. If an annotation's key can't end in that,
/// it is cut to what it can, and a digest keeps it apart from any other.
fn annotation_name(version: &str, steps: &[Step]) -> String {
    let mut parts = vec![version];
    for step in steps {
        parts.extend(step.name());
    }
    let name = parts.join(".");
    let is_valid = name.len() <= MAX_NAME
        && name.ends_with(|last: char| last.is_ascii_alphanumeric())
        && parts.iter().all(|part| part.chars().all(is_plain));
    if is_valid {
        return name;
    }
    let permitted = name.chars().filter(|c| is_plain(*c) || *c == '.');
    let shortened: String = permitted.take(MAX_SHORTENED).collect();
    format!("{shortened}-{}", digest(&parts.into()))
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn lists_and_maps_add_nothing_to_a_name() {
        let steps = [
            Step::Key("rules"),
            Step::Items,
            Step::Variant("Http"),
            Step::Values,
            Step::Key("port"),
        ];
        assert_eq!(annotation_name("v1", &steps), "v1.rules.Http.port");
    }

    #[test]
    fn a_name_that_a_key_cannot_have_ends_in_a_digest() {
        for (key, shortened) in [("$ref", "v1.ref"), ("a.b", "v1.a.b"), ("a_", "v1.a_")] {
            let expected = format!("{shortened}-{}", digest(&json!(["v1", key])));
            assert_eq!(annotation_name("v1", &[Step::Key(key)]), expected);
        }
    }

    #[test]
    fn only_a_name_past_the_limit_is_cut() {
        let name = |len| annotation_name("v1", &[Step::Key("a".repeat(len).leak())]);
        assert_eq!(name(60), format!("v1.{}", "a".repeat(60)));
        assert_eq!(name(61).len(), 63);
        assert!(name(61).starts_with(&format!("v1.{}-", "a".repeat(43))));
    }
}
