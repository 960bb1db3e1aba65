//! Checks a JSON value against an OpenAPI schema, as the API server does. CEL rules are not run here.

mod formats;
#[cfg(feature = "patterns")]
mod pattern;

use std::collections::HashMap;

use crdsmith_rules::facts::{Bounds, Kind, Measure};
use crdsmith_rules::{Arg, Finding, Message, Problem, Verdict, text, verdict};
use serde_json::{Map, Number, Value};

pub use self::formats::has_format;
#[cfg(feature = "patterns")]
pub use self::pattern::regex;
use crate::openapi::{Schema, SchemaExt};
use crate::pointer::{InJson, Pointer};

/// How many findings get a "did you mean". Each is a search of all the candidates.
pub const HINTS: usize = 30;

/// The ways in which a value breaks its schema.
#[derive(Clone, Debug, Default)]
pub struct Violations {
    /// Each is on the wrong part of the value. A missing field is reported on its object.
    pub findings: Vec<Finding<InJson>>,
    /// The server would run no CEL rule on the value, since types or sizes are not as rules assume.
    pub block_rules: bool,
}

/// Every way in which `value`, a part of an object, breaks `schema`. Unknown fields are not among them.
#[must_use]
pub fn check(schema: &Schema, value: &Value) -> Violations {
    Checker::run(Mode::Object, schema, value)
}

/// Like [`check`], but as the server judges a schema's own `default` when it takes a CRD.
#[must_use]
pub fn check_default(schema: &Schema, value: &Value) -> Violations {
    Checker::run(Mode::Default, schema, value)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Object,
    /// List keys and `x-kubernetes-int-or-string` are not looked at, and no format is dropped as unknown.
    Default,
}

struct Checker {
    mode: Mode,
    found: Violations,
}

impl Checker {
    fn run(mode: Mode, schema: &Schema, value: &Value) -> Violations {
        let mut checker = Self {
            mode,
            found: Violations::default(),
        };
        checker.value(schema, value, &Pointer::Root);
        checker.found
    }

    fn report(&mut self, at: &Pointer<'_>, blocks_rules: bool, message: String, help: String) {
        self.found
            .findings
            .push(Finding::new(Problem::InvalidValue, at, message, help));
        self.found.block_rules |= blocks_rules;
    }

    fn judge(&mut self, at: &Pointer<'_>, blocks_rules: bool, verdict: Verdict<'_>) -> bool {
        if let Err(failure) = &verdict {
            self.report(
                at,
                blocks_rules,
                failure.message().to_string(),
                failure.help().to_string(),
            );
        }
        verdict.is_ok()
    }

    fn value(&mut self, schema: &Schema, value: &Value, at: &Pointer<'_>) {
        if !self.type_of(schema, value, at) || !self.member(schema, value, at) {
            return;
        }
        let before = self.found.findings.len();
        match value {
            Value::Null => return,
            Value::Bool(_) => {}
            Value::Number(number) => {
                _ = self.judge(at, false, number_within(number, schema.bounds()))
            }
            Value::String(text) => self.string(schema, text, at),
            Value::Array(items) => self.list(schema, items, at),
            Value::Object(fields) => self.object(schema, fields, at),
        }
        if self.found.findings.len() == before {
            self.branches(schema, value, at);
        }
    }

    fn format<'s>(&self, schema: &'s Schema) -> Option<&'s str> {
        let format = schema
            .format
            .as_deref()
            .filter(|format| !format.is_empty())?;
        if self.mode == Mode::Default {
            Some(format)
        } else {
            verdict::string_format(format)
        }
    }

    fn type_of(&mut self, schema: &Schema, value: &Value, at: &Pointer<'_>) -> bool {
        let mut kind = match (self.mode, schema.kind()) {
            (Mode::Object, _) => schema.value_kind(),
            (Mode::Default, Kind::IntOrString) => Kind::Any,
            (Mode::Default, kind) => kind,
        };
        let Some(found) = kind_of(value) else {
            let allowed = kind.is_open() || schema.nullable == Some(true);
            if !allowed {
                self.report(
                    at,
                    true,
                    format!("expected {}, found null", kind.noun()),
                    String::new(),
                );
            }
            return allowed;
        };
        // Under a format, the server lets a string or a list pass for any type but a number, and takes no type for
        // `string`.
        if !matches!(kind, Kind::Integer | Kind::Number | Kind::IntOrString)
            && self.format(schema).is_some()
        {
            if matches!(found, Kind::String | Kind::Array) {
                return true;
            }
            kind = if kind.is_open() { Kind::String } else { kind };
        }
        self.judge(at, true, verdict::value_kind(found, kind))
    }

    fn member(&mut self, schema: &Schema, value: &Value, at: &Pointer<'_>) -> bool {
        let members = schema.enum_.as_deref().unwrap_or_default();
        if members.is_empty() || members.iter().any(|member| is_member(value, &member.0)) {
            return true;
        }
        let names = members.iter().filter_map(|member| member.0.as_str());
        let help = match value
            .as_str()
            .filter(|_| self.found.findings.len() < HINTS)
            .and_then(|wrong| text::nearest_of(wrong, names))
        {
            Some(meant) => format!("did you mean {}?", show(&meant.into())),
            None => {
                let shown: Vec<_> = members
                    .iter()
                    .take(12)
                    .map(|member| show(&member.0))
                    .collect();
                format!(
                    "use one of {}{}",
                    shown.join(", "),
                    if members.len() > shown.len() {
                        ", ..."
                    } else {
                        ""
                    }
                )
            }
        };
        self.report(
            at,
            true,
            format!("{} is not an allowed value", show(value)),
            help,
        );
        false
    }

    fn size(&mut self, schema: &Schema, measure: Measure, size: usize, at: &Pointer<'_>) -> bool {
        let (min, max) = schema.size_bounds(measure);
        self.judge(
            at,
            max.is_some_and(|max| size as i64 > max),
            verdict::size(measure, size, min, max),
        )
    }

    fn string(&mut self, schema: &Schema, text: &str, at: &Pointer<'_>) {
        if self.size(schema, Measure::Length, text.chars().count(), at)
            && let Some(pattern) = &schema.pattern
        {
            let fault = match is_match(pattern, text) {
                Ok(true) => None,
                Ok(false) => Some(("does not match the pattern", String::new())),
                Err(why) => Some(("can't be checked against the pattern", why)),
            };
            if let Some((fault, help)) = fault {
                self.report(
                    at,
                    false,
                    format!("{} {fault} `{}`", show(&text.into()), quote(pattern)),
                    help,
                );
            }
        }
        if let Some(format) = self
            .format(schema)
            .filter(|format| !has_format(format, text))
        {
            self.report(
                at,
                true,
                format!("{} is not a valid `{format}`", show(&text.into())),
                String::new(),
            );
        }
    }

    fn list(&mut self, schema: &Schema, items: &[Value], at: &Pointer<'_>) {
        self.size(schema, Measure::Items, items.len(), at);
        if let Some(item_schema) = schema.items() {
            items
                .iter()
                .enumerate()
                .for_each(|(i, item)| self.value(item_schema, item, &at.index(i)));
        }
        let keys = match schema
            .x_kubernetes_list_type
            .as_deref()
            .filter(|_| self.mode == Mode::Object)
        {
            Some("set") => None,
            Some("map") => Some(schema.list_map_keys()),
            _ => return,
        };
        let mut seen = HashMap::with_capacity(items.len());
        for (i, item) in items.iter().enumerate() {
            let identity = match keys {
                None => canonical(item),
                Some(keys) => keys
                    .iter()
                    .filter_map(|key| Some((key, canonical(item.get(key)?))))
                    .collect(),
            };
            // An item with no key at all has been reported already.
            if keys.is_some() && identity.as_object().is_some_and(Map::is_empty) {
                continue;
            }
            let first = *seen.entry(identity.to_string()).or_insert(i);
            if first != i {
                let what = if keys.is_some() { "the key " } else { "" };
                let message = format!(
                    "{what}{} is already in the list, at index {first}",
                    show(&identity)
                );
                self.report(&at.index(i), false, message, String::new());
            }
        }
    }

    fn object(&mut self, schema: &Schema, fields: &Map<String, Value>, at: &Pointer<'_>) {
        self.size(schema, Measure::Properties, fields.len(), at);
        for name in schema
            .required()
            .iter()
            .filter(|name| !fields.contains_key(*name))
        {
            self.report(
                at,
                true,
                format!("the required field `{}` is missing", quote(name)),
                String::new(),
            );
        }
        // For a default, the server forgets this keyword in a branch, which is a schema that declares nothing.
        let is_branch = schema.kind() == Kind::Any && !schema.preserves_unknown();
        let closed = schema.forbids_other_fields() && !(is_branch && self.mode == Mode::Default);
        for (name, value) in fields {
            match schema.child(name) {
                Some(child) => self.value(child, value, &at.key(name)),
                None if closed => {
                    self.report(
                        &at.key(name),
                        false,
                        format!("the field `{}` is not allowed", quote(name)),
                        String::new(),
                    );
                }
                None => {}
            }
        }
    }

    fn branches(&mut self, schema: &Schema, value: &Value, at: &Pointer<'_>) {
        schema
            .all_of
            .iter()
            .flatten()
            .for_each(|branch| self.value(branch, value, at));
        let mode = self.mode;
        for (keyword, branches) in [("anyOf", &schema.any_of), ("oneOf", &schema.one_of)] {
            let faults: Vec<_> = branches
                .iter()
                .flatten()
                .map(|branch| Self::run(mode, branch, value))
                .collect();
            let passed = faults
                .iter()
                .filter(|faults| faults.findings.is_empty())
                .count();
            if passed == 0 && !faults.is_empty() {
                let mut reasons: Vec<_> = faults
                    .iter()
                    .take(4)
                    .map(|faults| faults.findings[0].message.as_str())
                    .collect();
                reasons.dedup();
                let message = format!("the value fits none of the alternatives in `{keyword}`");
                self.report(
                    at,
                    faults.iter().any(|faults| faults.block_rules),
                    message,
                    reasons.join("; or "),
                );
            } else if passed > 1 && keyword == "oneOf" {
                let message = format!(
                    "the value fits {passed} of the alternatives in `oneOf`, and must fit only one"
                );
                self.report(at, false, message, String::new());
            }
        }
        if schema
            .not
            .as_ref()
            .is_some_and(|branch| Self::run(mode, branch, value).findings.is_empty())
        {
            self.report(
                at,
                false,
                "the value has a form that `not` rules out".into(),
                String::new(),
            );
        }
    }
}

#[cfg(feature = "patterns")]
fn is_match(pattern: &str, text: &str) -> Result<bool, String> {
    regex(pattern).map(|regex| regex.is_match(text))
}

/// The default build has no regex engine. There only `TryFrom` checks values, and it does without patterns.
#[cfg(not(feature = "patterns"))]
fn is_match(_: &str, _: &str) -> Result<bool, String> {
    Ok(true)
}

/// A value's kind, unless it is null.
#[must_use]
pub fn kind_of(value: &Value) -> Option<Kind> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(_) => Kind::Boolean,
        Value::Number(number)
            if number.is_i64() || number.as_f64().is_some_and(verdict::is_whole) =>
        {
            Kind::Integer
        }
        Value::Number(_) => Kind::Number,
        Value::String(_) => Kind::String,
        Value::Array(_) => Kind::Array,
        Value::Object(_) => Kind::Object,
    })
}

/// The number, if the server decodes it as an integer. kubectl sends `2.0` as `2`.
fn as_integer(number: &Number) -> Option<i64> {
    let whole = || {
        number
            .as_f64()
            .filter(|float| float.fract() == 0.0 && float.abs() < verdict::INTEGER_LIMIT)
    };
    number
        .as_i64()
        .or_else(|| whole().map(|float| float as i64))
}

fn number_within(number: &Number, bounds: Bounds) -> Verdict<'static> {
    match as_integer(number) {
        Some(integer) => verdict::integer(integer, &bounds),
        None => verdict::number(number.as_f64().unwrap_or_default(), &bounds),
    }
}

/// The server casts a number to the member's type before it compares them, and finds null in no list.
fn is_member(value: &Value, member: &Value) -> bool {
    match (value, member) {
        (Value::Null, _) => false,
        (Value::Number(value), Value::Number(member)) => match as_integer(member) {
            Some(member) => {
                value.as_i64().or(value.as_f64().map(|float| float as i64)) == Some(member)
            }
            None => value.as_f64() == member.as_f64(),
        },
        (Value::Array(_) | Value::Object(_), _) => canonical(value) == canonical(member),
        _ => value == member,
    }
}

/// A copy in which equal values are written alike: whole numbers as integers, and fields in order.
#[must_use]
pub fn canonical(value: &Value) -> Value {
    match value {
        Value::Number(number) => as_integer(number).map_or_else(|| value.clone(), Value::from),
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(fields) => {
            let mut fields: Map<_, _> = fields
                .iter()
                .map(|(name, value)| (name.clone(), canonical(value)))
                .collect();
            fields.sort_keys();
            fields.into()
        }
        _ => value.clone(),
    }
}

/// The user's text for a message: control characters are escaped, and a long text is cut short.
#[must_use]
pub fn quote(text: &str) -> String {
    Message::new().arg(Arg::Text(text)).to_string()
}

/// A value for a message, as JSON.
#[must_use]
pub fn show(value: &Value) -> String {
    quote(&value.to_string())
}
