//! Compares the keywords that constrain one value: bounds, enums, formats and patterns.
//!
//! A new constraint narrows a node unless the old node implies it, by the same keyword or by
//! another: an enum of short strings implies a `maxLength`. The bounds on sizes come from the
//! marker table, and any other constraint there that nothing here can judge narrows whenever it is
//! new.

use std::collections::HashSet;

use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::{Form, Key, Merge, Spec, TABLE};
use crdsmith_rules::verdict::{format_since, string_format};
use crdsmith_schema::openapi::{Keywords, Schema, SchemaExt};
use serde_json::Value;

use crate::check::inclusion::{self, Inclusion};
use crate::spelling::written_keyword;

/// The constraints, other than those on sizes, that have a comparison of their own.
const JUDGED: [Key; 6] = [
    Key::Minimum,
    Key::ExclusiveMinimum,
    Key::Maximum,
    Key::ExclusiveMaximum,
    Key::MultipleOf,
    Key::Pattern,
];

/// One way in which a node refuses what it used to accept.
pub struct Narrowing {
    /// The marker whose keyword makes it.
    pub key: Key,
    /// A sentence that goes on from the field's path.
    pub predicate: String,
    /// It is false for patterns that were too hard to compare.
    pub is_certain: bool,
}

/// The JSON types that a node admits. [`Kind::Number`] stands for the numbers with a fraction.
pub fn admitted_kinds(schema: &Schema) -> &'static [Kind] {
    use Kind::{Array, Boolean, Integer, Number, Object, String};
    match schema.value_kind() {
        Kind::IntOrString => &[Integer, String],
        String => &[String],
        Integer => &[Integer],
        Number => &[Integer, Number],
        Boolean => &[Boolean],
        Array => &[Array],
        Object | Kind::Map => &[Object],
        Kind::Any | Kind::Unknown => &[String, Integer, Number, Boolean, Array, Object],
    }
}

/// How `new` refuses values that `old` accepts.
pub fn narrowed(old: &Schema, new: &Schema) -> Vec<Narrowing> {
    let admitted = admitted_kinds(old);
    let mut found = Vec::new();
    found.extend(members(old, new));
    for spec in TABLE.iter().filter(|spec| spec.constrains.is_some()) {
        let applies = admitted.iter().any(|kind| spec.key.applies_to(*kind));
        if applies && !JUDGED.contains(&spec.key) && is_tightened(spec, old, new) {
            found.push(tightened(spec.key, old, new));
        }
    }
    if admitted.contains(&Kind::Integer) {
        found.extend(numbers(old, new));
    }
    if admitted.contains(&Kind::String) {
        found.extend(format(old, new));
        found.extend(pattern(old, new));
    }
    found
}

/// Whether the keyword of this row, in `new`, may refuse a value that `old` accepts.
fn is_tightened(spec: &Spec, old: &Schema, new: &Schema) -> bool {
    let keyword = spec.key.keyword();
    let Some(after) = new.keyword(keyword) else {
        return false;
    };
    let before = old.keyword(keyword);
    let bounds_a_size =
        spec.form == Form::Count && matches!(spec.merge, Merge::Greater | Merge::Lesser);
    if !bounds_a_size {
        return after != false && before != Some(after);
    }

    let Some(limit) = after.as_u64() else {
        return false;
    };
    let old_limit = before.as_ref().and_then(Value::as_u64);
    let was_within = match spec.merge {
        Merge::Greater => old_limit.unwrap_or(0) >= limit,
        _ => old_limit.is_some_and(|old_limit| old_limit <= limit),
    };
    !was_within && !implies_size(old, spec.key, limit)
}

/// Whether the other keywords of `old` keep its values within this bound on their size.
fn implies_size(old: &Schema, key: Key, limit: u64) -> bool {
    let all_match = |pattern: String| old_strings_match(old, &pattern) == Inclusion::Included;
    match key {
        Key::MinLength => all_match(format!("^(?s:.){{{limit},}}$")),
        Key::MaxLength if old.enum_.is_some() || old.pattern.is_some() => {
            all_match(format!("^(?s:.){{0,{limit}}}$"))
        }
        Key::MinProperties => old.required().len() as u64 >= limit,
        _ => false,
    }
}

fn tightened(key: Key, old: &Schema, new: &Schema) -> Narrowing {
    let keyword = key.keyword();
    let after = bound_text(new, key).unwrap_or_default();
    let predicate = match bound_text(old, key) {
        Some(before) => format!("changes its `{keyword}` from {before} to {after}"),
        None => format!("gains a `{keyword}` of {after}"),
    };
    Narrowing {
        key,
        predicate,
        is_certain: true,
    }
}

fn bound_text(schema: &Schema, key: Key) -> Option<String> {
    let mut text = written_keyword(schema, key.keyword())?.to_string();
    if is_exclusive(schema, key) {
        text += " (exclusive)";
    }
    Some(text)
}

fn is_exclusive(schema: &Schema, key: Key) -> bool {
    match key {
        Key::Minimum => schema.bounds().exclusive_minimum,
        Key::Maximum => schema.bounds().exclusive_maximum,
        _ => false,
    }
}

/// The members of a node's `enum`. A boolean with none has both.
pub fn enumerated(schema: &Schema) -> Vec<&Value> {
    if schema.members().is_empty() && schema.kind() == Kind::Boolean {
        return vec![&Value::Bool(false), &Value::Bool(true)];
    }
    schema.members().iter().map(|member| &member.0).collect()
}

/// The values that an `enum` no longer accepts.
fn members(old: &Schema, new: &Schema) -> Option<Narrowing> {
    let after: Vec<_> = new.members().iter().map(|member| &member.0).collect();
    if after.is_empty() {
        return None;
    }
    let mut before = enumerated(old);
    let predicate = if before.is_empty() {
        format!("is now limited to {}", listed(&after))
    } else {
        let kept: HashSet<_> = after.into_iter().collect();
        // The server refuses a null wherever there is an `enum`, even one that lists it.
        before.retain(|value| !kept.contains(value) && !value.is_null());
        if old.members().is_empty() && old.is_nullable() && new.is_nullable() {
            before.push(&Value::Null);
        }
        if before.is_empty() {
            return None;
        }
        format!("no longer accepts {}", listed(&before))
    };
    Some(Narrowing {
        key: Key::EnumValues,
        predicate,
        is_certain: true,
    })
}

fn listed(values: &[&Value]) -> String {
    let texts: Vec<_> = values.iter().map(|value| value.to_string()).collect();
    texts.join(", ")
}

/// A lower bound, or an upper one with its sign turned. Of two, the greater is the tighter.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Floor {
    value: f64,
    is_exclusive: bool,
}

impl Floor {
    fn inclusive(value: f64) -> Self {
        Self {
            value,
            is_exclusive: false,
        }
    }
}

/// What turns the values of a bound into those of a [`Floor`].
fn sign(key: Key) -> f64 {
    if key.spec().merge == Merge::Lesser {
        -1.0
    } else {
        1.0
    }
}

/// The server has one comparison for whole numbers and another for the rest, whatever the type.
fn numbers(old: &Schema, new: &Schema) -> Vec<Narrowing> {
    let numbers = |are_whole| OldNumbers {
        schema: old,
        are_whole,
    };
    let whole = numbers(true);
    let has_fractions = admitted_kinds(old).contains(&Kind::Number);
    let mut found = Vec::new();
    for key in [Key::Minimum, Key::Maximum, Key::MultipleOf] {
        if !whole.pass(new, key) || (has_fractions && !numbers(false).pass(new, key)) {
            found.push(tightened(key, old, new));
        }
    }
    let limits: Option<(f64, f64)> = match (new.type_name(), new.format_name()) {
        ("integer", "int32") => Some((i32::MIN.into(), i32::MAX.into())),
        ("number", "float") if has_fractions => Some((f32::MIN.into(), f32::MAX.into())),
        _ => None,
    };
    // A server refuses a number beyond its format from 1.36, and a generated client can't read one.
    if let Some(limits) = limits.filter(|_| old.format != new.format)
        && (!whole.fit(limits) || (has_fractions && !numbers(false).fit(limits)))
    {
        found.push(changed_format(old.format.as_deref(), new.format_name()));
    }
    found
}

/// The whole numbers that the old node accepts, or those with a fraction.
struct OldNumbers<'a> {
    schema: &'a Schema,
    are_whole: bool,
}

impl OldNumbers<'_> {
    /// Whether they all pass the `minimum`, `maximum` or `multipleOf` of `new`.
    fn pass(&self, new: &Schema, key: Key) -> bool {
        if key == Key::MultipleOf {
            let changed = new
                .multiple_of
                .filter(|it| self.schema.multiple_of != Some(*it));
            return changed.is_none_or(|unit| self.are_multiples_of(unit));
        }
        let floor = self.floor(new, key);
        floor.is_none_or(|floor| self.are_within(key, floor))
    }

    /// A keyword's number, as the server holds these to it: for whole numbers, it casts it to one.
    fn as_applied(&self, number: f64) -> f64 {
        let overflowed = i64::MIN as f64;
        if !self.are_whole {
            number
        } else if number.abs() < -overflowed {
            number.trunc()
        } else {
            overflowed
        }
    }

    /// The `minimum` or `maximum` of `schema`, as it bears on these numbers.
    fn floor(&self, schema: &Schema, key: Key) -> Option<Floor> {
        let bound = schema.keyword(key.keyword())?.as_f64()?;
        let value = self.as_applied(bound) * sign(key);
        let is_exclusive = is_exclusive(schema, key);
        if self.are_whole && is_exclusive {
            return Some(Floor::inclusive(value + 1.0));
        }
        Some(Floor {
            value,
            is_exclusive,
        })
    }

    /// Whether their own bound or their enum keeps them within `limit`, on the side of `key`.
    fn are_within(&self, key: Key, limit: Floor) -> bool {
        let bound = self.floor(self.schema, key);
        bound.is_some_and(|bound| bound >= limit)
            || self.all_members(|member| Floor::inclusive(member * sign(key)) >= limit)
    }

    fn are_multiples_of(&self, unit: f64) -> bool {
        let unit = self.as_applied(unit);
        let is_multiple =
            |value: f64| unit > 0.0 && ((value / unit).round() - value / unit).abs() < 1e-9;
        let old_unit = self.schema.multiple_of.map(|unit| self.as_applied(unit));
        // A unit that is cast to 0 lets no whole number through.
        old_unit.is_some_and(|old_unit| old_unit <= 0.0 || is_multiple(old_unit))
            || (self.are_whole && is_multiple(1.0))
            || self.all_members(is_multiple)
    }

    fn fit(&self, (least, most): (f64, f64)) -> bool {
        self.are_within(Key::Minimum, Floor::inclusive(least))
            && self.are_within(Key::Maximum, Floor::inclusive(-most))
    }

    /// Whether there is an enum, and `holds` for each of these numbers in it.
    fn all_members(&self, holds: impl Fn(f64) -> bool) -> bool {
        let members = self.schema.members();
        let numbers = members.iter().filter_map(|member| member.0.as_f64());
        let mut numbers = numbers.filter(|number| (number.fract() == 0.0) == self.are_whole);
        !members.is_empty() && numbers.all(holds)
    }
}

fn format(old: &Schema, new: &Schema) -> Option<Narrowing> {
    let after = checked_format(new)?;
    let before = checked_format(old);
    // `uuid` takes in `uuid4`, and `isbn` takes in `isbn10`.
    let is_taken_in = |it: &str| it == after || it.trim_end_matches(char::is_numeric) == after;
    (!before.is_some_and(is_taken_in)).then(|| changed_format(before, after))
}

fn changed_format(before: Option<&str>, after: &str) -> Narrowing {
    let predicate = match before {
        Some(before) => format!("changes its format from {before} to {after}"),
        None => format!("gains the format {after}"),
    };
    Narrowing {
        key: Key::Format,
        predicate,
        is_certain: true,
    }
}

/// The string's format, if some server holds objects to it.
fn checked_format(schema: &Schema) -> Option<&str> {
    let name = schema.format_name();
    if format_since(name).is_some() {
        return Some(name);
    }
    string_format(name).filter(|format| *format != "password")
}

fn pattern(old: &Schema, new: &Schema) -> Option<Narrowing> {
    if old.pattern == new.pattern {
        return None;
    }
    let inclusion = old_strings_match(old, new.pattern.as_ref()?);
    let predicate = match &inclusion {
        Inclusion::Included => return None,
        Inclusion::Refused(example) => {
            format!(
                "has a new pattern, which refuses {}",
                Value::from(example.as_str())
            )
        }
        Inclusion::Unknown => {
            "has a new pattern, which could not be shown to accept all that was valid".to_owned()
        }
    };
    Some(Narrowing {
        key: Key::Pattern,
        predicate,
        is_certain: matches!(inclusion, Inclusion::Refused(_)),
    })
}

/// Whether `pattern` matches every string that `old` accepts.
fn old_strings_match(old: &Schema, pattern: &str) -> Inclusion {
    let members = old.members();
    if !members.is_empty() {
        let texts = members.iter().filter_map(|member| member.0.as_str());
        return inclusion::match_all(texts, pattern);
    }
    let old_pattern = old.pattern.as_deref().unwrap_or_default();
    let min_length = old.min_length.unwrap_or(0).try_into().unwrap_or(0);
    inclusion::includes(old_pattern, min_length, pattern)
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn predicates(old: Value, new: Value) -> Vec<String> {
        let found = narrowed(&from_value(old).unwrap(), &from_value(new).unwrap());
        found.into_iter().map(|found| found.predicate).collect()
    }

    #[test]
    fn an_exclusive_bound_is_the_next_integer_only_for_integers() {
        let bound = json!({"maximum": 9});
        let below_ten = |name| json!({"type": name, "maximum": 10, "exclusiveMaximum": true});
        assert!(predicates(below_ten("integer"), bound.clone()).is_empty());
        assert_eq!(
            predicates(below_ten("number"), bound),
            ["changes its `maximum` from 10 (exclusive) to 9"]
        );
    }

    #[test]
    fn a_size_narrows_unless_it_is_implied_or_for_another_type() {
        let short = json!({"type": "string", "enum": ["ab", "abc"]});
        let bounds = json!({"minLength": 2, "maxLength": 2, "maxItems": 1});
        assert_eq!(predicates(short, bounds), ["gains a `maxLength` of 2"]);
    }

    #[test]
    fn a_constraint_with_no_comparison_narrows_when_it_is_new() {
        let flag = Key::ExclusiveMinimum.spec();
        let with = |value| from_value(json!({"exclusiveMinimum": value})).unwrap();
        assert!(is_tightened(flag, &Schema::default(), &with(true)));
        assert!(!is_tightened(flag, &with(true), &with(true)));
        assert!(!is_tightened(flag, &with(true), &with(false)));
    }
}
