//! The walk over a value and its schema.
//!
//! Each value is checked in stages: its type, its `enum`, the constraints of its kind, and then the
//! combinators. A stage that fails ends the check of that value, so one mistake gives one finding.
//! In an update the stored value goes along as `old`, and what is unchanged is passed over.

use crdsmith_rules::facts::{Kind, Measure, Sizes};
use crdsmith_rules::{Finding, Kubernetes, Problem, Verdict, text, verdict};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;
use serde_json::{Map, Number, Value};

use super::correlation::{OldItems, is_unchanged};
use super::formats::has_format;
use super::json::{as_integer, is_member, kind_of};
use super::matching::is_match;
use super::repeats;
use super::wording::{quote, show};
use crate::openapi::{Schema, SchemaExt};
use crate::pointer::{InJson, Pointer};

/// How many findings get a "did you mean". Each is a search of all the candidates.
pub const HINTS: usize = 30;
/// How many members of an `enum` a finding lists.
const SHOWN_MEMBERS: usize = 12;
/// For how many branches a finding says why they failed.
const SHOWN_BRANCHES: usize = 4;

/// From this release on the formats of names are known, though at first only in defaults.
const NAMES_IN_DEFAULTS: Kubernetes = Kubernetes::v1(34);
/// From this release on a format counts only on its own type, and a number's gives it a range.
const TYPED_FORMATS: Kubernetes = Kubernetes::v1(36);

/// The ways in which a value breaks its schema.
#[derive(Clone, Debug, Default)]
pub struct Violations {
    /// Each is on the wrong part of the value. A missing field is reported on its object.
    pub findings: Vec<Finding<InJson>>,
    /// The server would run no CEL rule on the value, since types or sizes are not as rules assume.
    pub blocks_rules: bool,
}

/// Every way in which `value`, a part of an object, breaks `schema`. Unknown fields are not among
/// them.
#[must_use]
pub fn check(schema: &Schema, value: &Value) -> Violations {
    check_for(schema, value, Kubernetes::DEFAULT)
}

/// Like [`check`], on a server of this release.
#[must_use]
pub fn check_for(schema: &Schema, value: &Value, kubernetes: Kubernetes) -> Violations {
    Checker::new(Mode::Object, kubernetes).run(schema, value)
}

/// Like [`check`], but as the server judges a schema's own `default` when it takes a CRD.
#[must_use]
pub fn check_default(schema: &Schema, value: &Value, kubernetes: Kubernetes) -> Violations {
    Checker::new(Mode::Default, kubernetes).run(schema, value)
}

/// Like [`check`], for a whole object that replaces `old`. What the server ratchets is left out.
#[must_use]
pub fn check_update(
    schema: &Schema,
    object: &Value,
    old: &Value,
    kubernetes: Kubernetes,
) -> Violations {
    // A conversion rewrites these two, so the server never takes them to be unchanged.
    let mut comparable = old.clone();
    if let Value::Object(fields) = &mut comparable {
        fields.remove("apiVersion");
        fields.remove("kind");
    }
    let mut checker = Checker::new(Mode::Update, kubernetes);
    checker.value(schema, object, Some(&comparable), &Pointer::Root);
    let repeats = repeats::in_update(schema, object, old);
    checker.found.findings.extend(repeats);
    checker.found
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Object,
    /// Repeated items are looked for apart.
    Update,
    /// List keys and `x-kubernetes-int-or-string` are not looked at, and no format is dropped as
    /// unknown.
    Default,
}

struct Checker {
    mode: Mode,
    kubernetes: Kubernetes,
    found: Violations,
}

impl Checker {
    fn new(mode: Mode, kubernetes: Kubernetes) -> Self {
        let found = Violations::default();
        Self {
            mode,
            kubernetes,
            found,
        }
    }

    /// One like it that has found nothing, for a branch.
    fn afresh(&self) -> Self {
        Self::new(self.mode, self.kubernetes)
    }

    fn run(mut self, schema: &Schema, value: &Value) -> Violations {
        self.value(schema, value, None, &Pointer::Root);
        self.found
    }

    fn report(&mut self, pointer: &Pointer<'_>, message: impl Into<String>, help: &str) {
        let finding = Finding::new(Problem::InvalidValue, pointer, message, help);
        self.found.findings.push(finding);
    }

    /// Reports what keeps the server from running CEL rules.
    fn report_blocking(&mut self, pointer: &Pointer<'_>, message: String, help: &str) {
        self.report(pointer, message, help);
        self.found.blocks_rules = true;
    }

    /// Reports a verdict that failed, and gives whether it passed.
    fn judge(&mut self, pointer: &Pointer<'_>, verdict: Verdict<'_>) -> bool {
        if let Err(failure) = &verdict {
            self.report(pointer, failure.message().as_str(), failure.help().as_str());
        }
        verdict.is_ok()
    }

    fn value(
        &mut self,
        schema: &Schema,
        value: &Value,
        old: Option<&Value>,
        pointer: &Pointer<'_>,
    ) {
        if old.is_some_and(|old| is_unchanged(schema, value, old)) {
            return;
        }
        if !self.has_type(schema, value, pointer) || !self.is_listed(schema, value, pointer) {
            return;
        }
        let found_before = self.found.findings.len();
        match value {
            Value::Null => return,
            Value::Bool(_) => {}
            Value::Number(number) => self.number(schema, number, pointer),
            Value::String(text) => self.string(schema, text, pointer),
            Value::Array(items) => self.list(schema, items, old, pointer),
            Value::Object(fields) => self.object(schema, fields, old, pointer),
        }
        if self.found.findings.len() == found_before {
            self.combinators(schema, value, pointer);
        }
    }

    /// The format that the server holds a value to.
    fn format<'s>(&self, schema: &'s Schema) -> Option<&'s str> {
        let format = schema.format_name();
        let has_come = |since| since <= self.kubernetes;
        let may_be_text = matches!(schema.type_name(), "" | "string");
        match format {
            "" => None,
            _ if self.mode == Mode::Default => Some(format),
            _ if has_come(TYPED_FORMATS) && !may_be_text => None,
            _ if verdict::format_since(format).is_some_and(has_come) => Some(format),
            _ => verdict::string_format(format),
        }
    }

    fn has_type(&mut self, schema: &Schema, value: &Value, pointer: &Pointer<'_>) -> bool {
        let mut expected = match self.mode {
            Mode::Object | Mode::Update => schema.value_kind(),
            Mode::Default if schema.kind() == Kind::IntOrString => Kind::Any,
            Mode::Default => schema.kind(),
        };
        let Some(actual) = kind_of(value) else {
            let admits_null = expected.is_open() || schema.is_nullable();
            if !admits_null {
                let message = format!("expected {}, found null", expected.noun());
                self.report_blocking(pointer, message, "");
            }
            return admits_null;
        };
        // Under a format, the server lets a string or a list pass for any type but a number, and
        // takes no type for `string`.
        let is_numeric = matches!(expected, Kind::Integer | Kind::Number | Kind::IntOrString);
        if !is_numeric && self.format(schema).is_some() {
            if matches!(actual, Kind::String | Kind::Array) {
                return true;
            }
            if expected.is_open() {
                expected = Kind::String;
            }
        }
        let passed = self.judge(pointer, verdict::value_kind(actual, expected));
        self.found.blocks_rules |= !passed;
        passed
    }

    fn is_listed(&mut self, schema: &Schema, value: &Value, pointer: &Pointer<'_>) -> bool {
        let members = schema.members();
        if members.is_empty() || members.iter().any(|member| is_member(value, &member.0)) {
            return true;
        }
        let names = members.iter().filter_map(|member| member.0.as_str());
        let help = if self.found.findings.len() < HINTS
            && let Some(wrong) = value.as_str()
            && let Some(meant) = text::nearest_of(wrong, names)
        {
            format!("did you mean {}?", show(&meant.into()))
        } else {
            format!("use one of {}", show_members(members))
        };
        let message = format!("{} is not an allowed value", show(value));
        self.report_blocking(pointer, message, &help);
        false
    }

    fn has_size(
        &mut self,
        schema: &Schema,
        measure: Measure,
        size: usize,
        pointer: &Pointer<'_>,
    ) -> bool {
        let Sizes { min, max } = schema.sizes(measure);
        let passed = self.judge(pointer, verdict::size(measure, size, min, max));
        // The cost of a rule was estimated from the maximum.
        self.found.blocks_rules |= !passed && max.is_some_and(|max| size as i64 > max);
        passed
    }

    fn number(&mut self, schema: &Schema, number: &Number, pointer: &Pointer<'_>) {
        let bounds = schema.bounds();
        let verdict = match as_integer(number) {
            Some(integer) => verdict::integer(integer, &bounds),
            None => verdict::number(number.as_f64().unwrap_or_default(), &bounds),
        };
        let has_passed = self.judge(pointer, verdict);
        if has_passed && self.kubernetes >= TYPED_FORMATS && !fits_its_format(schema, number) {
            let message = format!("{number} is out of the range of `{}`", schema.format_name());
            self.report(pointer, message, "");
        }
    }

    fn string(&mut self, schema: &Schema, text: &str, pointer: &Pointer<'_>) {
        if self.has_size(schema, Measure::Length, text.chars().count(), pointer)
            && let Some(pattern) = &schema.pattern
        {
            self.pattern(pattern, text, pointer);
        }
        if let Some(format) = self.format(schema)
            && (self.kubernetes >= NAMES_IN_DEFAULTS || verdict::format_since(format).is_none())
            && !has_format(format, text)
        {
            let message = format!("{} is not a valid `{format}`", show(&text.into()));
            self.report_blocking(pointer, message, "");
        }
    }

    fn pattern(&mut self, pattern: &str, text: &str, pointer: &Pointer<'_>) {
        let message = |fault| {
            let text = show(&text.into());
            format!("{text} {fault} the pattern `{}`", quote(pattern))
        };
        match is_match(pattern, text) {
            Ok(true) => {}
            Ok(false) => self.report(pointer, message("does not match"), ""),
            Err(why) => self.report(pointer, message("can't be checked against"), &why),
        }
    }

    fn list(
        &mut self,
        schema: &Schema,
        items: &[Value],
        old: Option<&Value>,
        pointer: &Pointer<'_>,
    ) {
        self.has_size(schema, Measure::Items, items.len(), pointer);
        if let Some(item_schema) = schema.items() {
            let old_items = OldItems::new(schema, old);
            for (index, item) in items.iter().enumerate() {
                let old_item = old_items.paired_with(item);
                self.value(item_schema, item, old_item, &pointer.index(index));
            }
        }
        if self.mode == Mode::Object {
            let repeats = repeats::in_list(schema, items, pointer);
            self.found.findings.extend(repeats);
        }
    }

    fn object(
        &mut self,
        schema: &Schema,
        fields: &Map<String, Value>,
        old: Option<&Value>,
        pointer: &Pointer<'_>,
    ) {
        self.has_size(schema, Measure::Properties, fields.len(), pointer);
        for name in schema.required() {
            if !fields.contains_key(name) {
                let message = format!("the required field `{}` is missing", quote(name));
                self.report_blocking(pointer, message, "");
            }
        }
        // For a default, the server forgets `additionalProperties: false` in a branch, which is a
        // schema that declares nothing.
        let is_branch = schema.kind() == Kind::Any && !schema.preserves_unknown();
        let is_forgotten = is_branch && self.mode == Mode::Default;
        let is_closed = schema.forbids_other_fields() && !is_forgotten;
        for (name, value) in fields {
            if let Some(child) = schema.child(name) {
                let old_field = old.and_then(|old| old.get(name));
                self.value(child, value, old_field, &pointer.key(name));
            } else if is_closed {
                let message = format!("the field `{}` is not allowed", quote(name));
                self.report(&pointer.key(name), message, "");
            }
        }
    }

    /// Nothing is ratcheted inside a branch.
    fn combinators(&mut self, schema: &Schema, value: &Value, pointer: &Pointer<'_>) {
        for branch in schema.all_of.iter().flatten() {
            self.value(branch, value, None, pointer);
        }
        if let Some(branches) = &schema.any_of {
            self.count_fitting("anyOf", branches, value, pointer);
        }
        if let Some(branches) = &schema.one_of {
            let count = self.count_fitting("oneOf", branches, value, pointer);
            if count > 1 {
                let message = format!(
                    "the value fits {count} of the alternatives in `oneOf`, and must fit only one"
                );
                self.report(pointer, message, "");
            }
        }
        if let Some(branch) = &schema.not
            && self.afresh().run(branch, value).findings.is_empty()
        {
            self.report(pointer, "the value has a form that `not` rules out", "");
        }
    }

    /// How many of a combinator's branches the value fits. To fit none is reported.
    fn count_fitting(
        &mut self,
        combinator: &str,
        branches: &[Schema],
        value: &Value,
        pointer: &Pointer<'_>,
    ) -> usize {
        let failed: Vec<Violations> = branches
            .iter()
            .map(|branch| self.afresh().run(branch, value))
            .filter(|violations| !violations.findings.is_empty())
            .collect();
        let count = branches.len() - failed.len();
        if count == 0 && !branches.is_empty() {
            let shown = failed.iter().take(SHOWN_BRANCHES);
            let mut reasons: Vec<&str> = shown.map(|branch| &*branch.findings[0].message).collect();
            reasons.dedup();
            let message = format!("the value fits none of the alternatives in `{combinator}`");
            self.report(pointer, message, &reasons.join("; or "));
            self.found.blocks_rules |= failed.iter().any(|branch| branch.blocks_rules);
        }
        count
    }
}

fn fits_its_format(schema: &Schema, number: &Number) -> bool {
    match (schema.type_name(), schema.format_name()) {
        ("integer", "int32") => as_integer(number).is_some_and(|it| i32::try_from(it).is_ok()),
        ("number", "float") => number.as_f64().is_some_and(|it| (it as f32).is_finite()),
        _ => true,
    }
}

fn show_members(members: &[JSON]) -> String {
    let first_members = members.iter().take(SHOWN_MEMBERS);
    let mut shown: Vec<String> = first_members.map(|member| show(&member.0)).collect();
    if members.len() > SHOWN_MEMBERS {
        shown.push("...".to_owned());
    }
    shown.join(", ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn schema(json: Value) -> Schema {
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn list_keys_are_unique_in_an_object_but_not_in_a_default() {
        let list = schema(json!({
            "type": "array",
            "x-kubernetes-list-type": "map",
            "x-kubernetes-list-map-keys": ["port"],
        }));
        let items = json!([{"port": 1}, {}, {}, {"port": 1.0}]);
        let findings = check(&list, &items).findings;
        assert_eq!(findings.len(), 1);
        assert_eq!(findings[0].place.pointer, "/3");
        assert!(
            findings[0]
                .message
                .ends_with("is already in the list, at index 0")
        );
        assert!(
            check_default(&list, &items, Kubernetes::DEFAULT)
                .findings
                .is_empty()
        );
    }

    #[test]
    fn a_wrong_type_or_too_great_a_size_blocks_rules() {
        let text = schema(json!({"type": "string", "minLength": 2, "maxLength": 3}));
        let blocks = |value| check(&text, &value).blocks_rules;
        assert!(blocks(json!(1)));
        assert!(blocks(json!("long")));
        assert!(!blocks(json!("a")));
    }
}
