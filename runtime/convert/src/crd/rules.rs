//! Whether some CEL rule in a schema can read a given part of an object.
//!
//! A rule reads the part if it stands on it or inside it and mentions `self`, or if it stands above
//! it and selects its way there. The rule's text is only scanned for chains such as `self.a.b`, and
//! one that stops short counts, since what it selects may be compared or iterated over.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::{property_pointer, rule_pointer};
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Field, Marker};
use crdsmith_schema::trace::{Origin, Trace};

use super::plain::expression;
use crate::kept::Step;
use crate::wire::FieldKeys;

/// How far down the rules count. None on a value runs when it is absent, and none inside it when it
/// is empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Above,
    On,
    Inside,
}

/// A search of one version's schema.
pub(super) struct RuleSearch<'a> {
    pub(super) trace: &'a Trace,
    pub(super) reach: Reach,
}

impl RuleSearch<'_> {
    /// The pointer of a rule within reach that can read the value at `steps`, or any part of it.
    /// `pointer` is that of `schema`.
    pub(super) fn rule_over(
        &self,
        schema: &Schema,
        pointer: &str,
        steps: &[Step],
    ) -> Option<String> {
        if steps.is_empty() && self.reach == Reach::Above {
            return None;
        }
        for (index, rule) in schema.rules().iter().enumerate() {
            let of_rule = format!("{pointer}{}", rule_pointer(index));
            if can_read(&self.as_asked(&rule.rule, &of_rule), steps) {
                return Some(of_rule);
            }
        }
        let (next, later) = match steps {
            [Step::Aspect(_)] => return self.rule_over(schema, pointer, &[]),
            // These stay in one node of the schema.
            [Step::Variant(_) | Step::Flattened(..), later @ ..] if !later.is_empty() => {
                return self.rule_over(schema, pointer, later);
            }
            [] | [Step::Flattened(..)] if self.reach != Reach::Inside => return None,
            [next, later @ ..] => (Some(next), later),
            [] => (None, steps),
        };
        let mut children = children(schema, next).into_iter();
        children.find_map(|(step, child)| self.rule_over(child, &format!("{pointer}{step}"), later))
    }

    /// The rule at `pointer` without the guards that the builder has added, which read whatever
    /// tells that a variant, an `Option` or an `optional` struct is there.
    fn as_asked(&self, rule: &str, pointer: &str) -> String {
        let Some(origin) = self.trace.origin(pointer) else {
            return rule.to_owned();
        };
        let markers = origin
            .field
            .map_or(origin.item.markers, |field| field.markers);
        let marker = markers.iter().find(|marker| marker.site() == origin.site);
        let plain = marker
            .filter(|marker| marker.key != Key::Immutable)
            .and_then(|marker| expression(marker, origin.item));
        match plain {
            Some(plain) => plain,
            // Whether a `None` is there is just what `immutable` asks of it.
            None if self.reach == Reach::Above || !is_from_immutable(origin, marker) => {
                rule.to_owned()
            }
            None => rule
                .replace("has(self.", "has(")
                .replace("has(oldSelf.", "has("),
        }
    }
}

/// The rule that keeps a field from being removed stands on the field, if its type has the marker.
fn is_from_immutable(origin: Origin, marker: Option<&Marker>) -> bool {
    let is_on_its_type = |field: &'static Field| {
        field.site() == origin.site && View::of_field(field).has(Key::Immutable)
    };
    marker.is_some_and(|marker| marker.key == Key::Immutable)
        || origin.field.is_some_and(is_on_its_type)
}

/// The nodes that `step` may lead to, with their pointers. With no step, that is every child.
fn children<'a>(schema: &'a Schema, step: Option<&Step>) -> Vec<(String, &'a Schema)> {
    let mut children = Vec::new();
    for (name, field) in schema.fields() {
        if step.is_none_or(|step| may_lead_to(step, |key| key == name)) {
            children.push((property_pointer(name), field));
        }
    }
    if matches!(step, Some(Step::Key(_))) {
        return children;
    }
    if let Some(items) = schema.items() {
        children.push((format!("/{}", Key::Items.keyword()), items));
    }
    if let Some(values) = schema.values() {
        children.push((format!("/{}", Key::Values.keyword()), values));
    }
    children
}

/// Whether a step may go to the key that `is_wanted` picks.
fn may_lead_to(step: &Step, is_wanted: impl Fn(&str) -> bool) -> bool {
    match step {
        Step::Key(key) | Step::Flattened(_, FieldKeys::One(key)) => is_wanted(key),
        Step::Flattened(_, FieldKeys::Flattened(keys)) => keys.iter().any(|key| is_wanted(key)),
        Step::Flattened(_, FieldKeys::AllBut(keys)) => !keys.iter().any(|key| is_wanted(key)),
        Step::Variant(_) | Step::Aspect(_) | Step::Items | Step::Values => true,
    }
}

/// Whether some `self.a.b` in the rule leads to `steps`, into them, or stops short of them, as in
/// `self == oldSelf`.
fn can_read(rule: &str, steps: &[Step]) -> bool {
    let is_in_chain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '?' | '(');
    let steps = visible_steps(steps);
    rule.split(|c| !is_in_chain(c))
        .flat_map(|text| text.split_inclusive('('))
        .any(|chain| chain_follows(chain, &steps))
}

/// The steps that a rule spells out. A flattened field at the end stands for any of its keys.
fn visible_steps(steps: &[Step]) -> Vec<&Step> {
    let mut visible = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let is_visible = match step {
            Step::Variant(_) | Step::Aspect(_) => false,
            Step::Flattened(..) => index + 1 == steps.len(),
            Step::Key(_) | Step::Items | Step::Values => true,
        };
        if is_visible {
            visible.push(step);
        }
    }
    visible
}

/// Whether the chain starts at `self` or `oldSelf`, and agrees with `steps` as far as both go.
fn chain_follows(chain: &str, steps: &[&Step]) -> bool {
    let mut names: Vec<&str> = chain
        .split('.')
        .map(|name| name.trim_matches('?'))
        .collect();
    // The last name of a call is a function's.
    names.pop_if(|name| name.ends_with('('));
    let ["self" | "oldSelf", selected @ ..] = names.as_slice() else {
        return false;
    };
    let mut pairs = steps.iter().zip(selected);
    pairs.all(|(step, name)| may_lead_to(step, |key| is_spelt(key, name)))
}

/// Whether `name` is how CEL spells `key`.
fn is_spelt(key: &str, name: &str) -> bool {
    crdsmith_cel::escape(key).is_some_and(|escaped| escaped == name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_chain_reads_what_it_reaches_enters_or_stops_short_of() {
        let steps = [Step::Key("spec"), Step::Variant("A"), Step::Key("max-age")];
        let cases = [
            ("self.spec.max__dash__age > 0", true),
            ("has(oldSelf.?spec.max__dash__age.unit)", true),
            ("self == oldSelf", true),
            ("self.spec.size() > 0", true),
            ("self.spec.other > 0", false),
            ("self.status.max__dash__age > 0", false),
            ("myself.spec > 0", false),
        ];
        for (rule, reads) in cases {
            assert_eq!(can_read(rule, &steps), reads, "{rule}");
        }
    }

    #[test]
    fn a_rule_inside_the_part_counts_but_one_beside_it_does_not() {
        let ruled = json!({"x-kubernetes-validations": [{"rule": "true"}, {"rule": "self > 0"}]});
        let schema = json!({"properties": {"ports": {"items": ruled}, "name": {}}});
        let schema: Schema = serde_json::from_value(schema).unwrap();
        let pointer = "/properties/ports/items/x-kubernetes-validations/1";
        let trace = &Trace::default();
        let over =
            |key, reach| RuleSearch { trace, reach }.rule_over(&schema, "", &[Step::Key(key)]);
        assert_eq!(over("ports", Reach::Inside).as_deref(), Some(pointer));
        assert_eq!(over("name", Reach::Inside), None);
        assert_eq!(over("ports", Reach::On), None);
    }
}
