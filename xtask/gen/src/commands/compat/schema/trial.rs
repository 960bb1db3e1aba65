//! Tries values on a schema, where they are known and few: a default, or the members of an enum.
//!
//! That is exact, where a comparison of keywords has to be careful.

use crdsmith_rules::Kubernetes;
use crdsmith_rules::facts::Kind;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value;
use serde_json::Value;

use super::shift::Swap;
use crate::check::cel::{self, Moment};
use crate::check::narrowing::enumerated;

/// A longer enum is left to the comparison of keywords, as each try searches it.
const MAX_MEMBERS: usize = 256;

/// Whether the keywords of `schema` accept the value. They have no say on one that isn't there.
pub fn passes(schema: &Schema, value: Option<&Value>) -> bool {
    value.is_none_or(|value| value::check(schema, value).findings.is_empty())
}

/// Whether a swapped value's own schema may refuse it. The server checks a default when it takes
/// the CRD, but without the defaults inside it, and not against other versions.
pub fn refuses_swap(schema: &Schema, swap: &Swap) -> bool {
    // An update that was the first to set the value now changes it.
    if !swap.is_new_field && swap.stored.is_some() && has_transition_rule(schema) {
        return true;
    }
    let after = swap.after.as_ref();
    after.is_some_and(|value| !takes(schema, value))
}

/// Whether `old` admits only a few scalars, and `new` takes each in any write.
pub fn takes_every_value(old: &Schema, new: &Schema) -> bool {
    let mut values = enumerated(old);
    let is_scalar = matches!(old.value_kind(), Kind::Boolean | Kind::String);
    let are_few = (1..=MAX_MEMBERS).contains(&values.len());
    if !are_few || !is_scalar || old == new || has_transition_rule(new) {
        return false;
    }
    values.push(&Value::Null);
    values.retain(|value| passes(old, Some(value)));
    values.iter().all(|value| takes(new, value))
}

/// Whether the value can be created, and then left as it is. The newest server checks the most.
fn takes(schema: &Schema, value: &Value) -> bool {
    let passes_rules =
        |moment| cel::run(schema, value, false, moment, Kubernetes::NEWEST).is_empty();
    let violations = value::check_for(schema, value, Kubernetes::NEWEST);
    violations.findings.is_empty()
        && passes_rules(Moment::Create)
        && passes_rules(Moment::Unchanged)
}

fn has_transition_rule(schema: &Schema) -> bool {
    let mut rules = schema.rules().iter();
    let fields = schema.fields().map(|(_, field)| field);
    let mut parts = fields.chain(schema.items()).chain(schema.values());
    rules.any(|rule| crdsmith_cel::is_transition(&rule.rule)) || parts.any(has_transition_rule)
}
