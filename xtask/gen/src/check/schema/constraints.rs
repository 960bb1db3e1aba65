//! A node's constraints, against its type and each other.
//!
//! First, each constraint must apply to the type. The checks that weigh constraints against each
//! other run only while the node has no error or lint, since they would restate that mistake.

use std::collections::HashSet;

use crdsmith_rules::facts::{Kind, Measure, Sizes};
use crdsmith_rules::markers::{Key, TABLE};
use crdsmith_rules::{Arg, Problem, Verdict, pattern, verdict};
use crdsmith_schema::openapi::implicit::is_implicit;
use crdsmith_schema::openapi::{Keywords, Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;

use crate::check::finding::Findings;
use crate::check::releases;

/// Checks the constraints in `schema`, on values that `subject` describes. The two differ in a
/// branch of a combinator.
pub(super) fn check(
    schema: &Schema,
    subject: &Schema,
    is_root: bool,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let kind = subject.value_kind();
    let pattern = schema.pattern.as_deref().unwrap_or_default();
    let pattern_error = match pattern {
        "" => None,
        pattern => pattern::check(pattern).err(),
    };
    let mut constraints = Constraints {
        schema,
        kind,
        pointer,
        mistakes_before: findings.errors_and_lints(),
        findings,
    };

    let has_valid_pattern = !pattern.is_empty() && pattern_error.is_none();
    constraints.check_each_applies(has_valid_pattern);
    if constraints.are_sound() {
        constraints.check_number_bounds();
        constraints.check_size_bounds();
    }
    if let Some(error) = pattern_error {
        constraints.findings.syntax(&pointer.key("pattern"), error);
    }
    releases::check_pattern(pattern, &pointer.key("pattern"), constraints.findings);
    if !pattern.is_empty() && constraints.are_sound() {
        constraints.check_delimiters(pattern);
    }
    if let Some(format) = &schema.format {
        constraints.judge(Key::Format, verdict::format(format, kind));
        if constraints.are_sound() {
            releases::check_format(format, &pointer.key("format"), constraints.findings);
        }
    }
    if !kind.is_open() {
        constraints.check_parts_exist();
    }
    if kind == Kind::Object && !subject.preserves_unknown() {
        let is_resource = is_root || subject.is_embedded();
        constraints.check_required_are_declared(subject, is_resource);
        if !is_resource && constraints.are_sound() {
            constraints.check_min_properties(subject);
        }
    }
    if constraints.are_sound() {
        constraints.check_max_properties();
    }
}

/// The constraints of one node, while they are being checked.
struct Constraints<'a> {
    schema: &'a Schema,
    /// The kind of the values that they constrain.
    kind: Kind,
    pointer: &'a Pointer<'a>,
    /// How many errors and lints there were before this node.
    mistakes_before: usize,
    findings: &'a mut Findings,
}

impl Constraints<'_> {
    /// Whether none has had an error or a lint so far.
    fn are_sound(&self) -> bool {
        self.findings.errors_and_lints() == self.mistakes_before
    }

    fn judge(&mut self, key: Key, verdict: Verdict<'_>) -> bool {
        let pointer = self.pointer.key(key.keyword());
        self.findings.judge(&pointer, verdict)
    }

    fn unsatisfiable(&mut self, key: Key, message: &str, help: &str) {
        let problem = Problem::UnsatisfiableConstraint;
        let pointer = self.pointer.key(key.keyword());
        self.findings.add(problem, &pointer, message, help);
    }

    fn check_each_applies(&mut self, has_valid_pattern: bool) {
        let bounds = self.schema.bounds();
        for spec in TABLE.iter().filter(|spec| spec.constrains.is_some()) {
            let is_judged = match spec.key {
                // Beside its bound, a flag would only repeat what is said of that.
                Key::ExclusiveMinimum => bounds.exclusive_minimum && bounds.minimum.is_none(),
                Key::ExclusiveMaximum => bounds.exclusive_maximum && bounds.maximum.is_none(),
                Key::Pattern => has_valid_pattern,
                key => self.schema.has_keyword(key.keyword()),
            };
            if is_judged {
                self.judge(spec.key, verdict::constraint_fits(spec.key, self.kind));
            }
        }
    }

    fn check_number_bounds(&mut self) {
        let bounds = self.schema.bounds();
        if bounds.exclusive_minimum {
            let flag = Key::ExclusiveMinimum;
            let has_bound = bounds.minimum.is_some();
            self.judge(flag, verdict::exclusive_flag(flag, has_bound));
        }
        if bounds.exclusive_maximum {
            let flag = Key::ExclusiveMaximum;
            let has_bound = bounds.maximum.is_some();
            self.judge(flag, verdict::exclusive_flag(flag, has_bound));
        }
        if let Some(factor) = bounds.multiple_of {
            self.judge(Key::MultipleOf, verdict::multiple_of(factor, self.kind));
        }
        if let Some(maximum) = bounds.maximum
            && self.judge(Key::Maximum, verdict::maximum(maximum))
        {
            let upper = self.pointer.key(Key::Maximum.keyword());
            let lower = self.pointer.key(Key::Minimum.keyword());
            let verdict = verdict::bounds(&bounds, self.kind);
            self.findings.judge_pair(&upper, &lower, verdict);
        }
    }

    fn check_size_bounds(&mut self) {
        for measure in Measure::ALL {
            let Sizes { min, max } = self.schema.sizes(measure);
            let Err(failure) = verdict::size_bounds(measure, min, max) else {
                continue;
            };
            let [min_keyword, max_keyword] = measure.markers().map(Key::keyword);
            let upper = self.pointer.key(max_keyword);
            let finding = self.findings.failure(&upper, &failure);
            if min.is_some() {
                finding.relate(&self.pointer.key(min_keyword));
            }
        }
    }

    fn check_delimiters(&mut self, pattern: &str) {
        if let Some(bare) = without_delimiters(pattern) {
            let message = "the marks around this pattern are a part of it, so it matches nothing";
            let help = format!("leave them out: `{}`", quote(bare));
            self.unsatisfiable(Key::Pattern, message, &help);
        }
    }

    /// Reports schemas for parts that a value of this kind does not have.
    fn check_parts_exist(&mut self) {
        if self.kind != Kind::Array && self.schema.items.is_some() {
            self.inapplicable("items");
        }
        if self.kind.is_object() {
            return;
        }
        if self.schema.fields().next().is_some() {
            self.inapplicable("properties");
        }
        if self.schema.additional_properties.is_some() {
            self.inapplicable("additionalProperties");
        }
        if !self.schema.required().is_empty() {
            self.inapplicable("required");
        }
    }

    fn inapplicable(&mut self, keyword: &str) {
        let problem = Problem::InapplicableConstraint;
        let pointer = self.pointer.key(keyword);
        let noun = self.kind.noun();
        let message = format!("`{keyword}` does nothing here, since this is {noun}");
        let help = "remove it, or correct the type";
        self.findings.add(problem, &pointer, message, help);
    }

    /// A required field that is not declared is pruned before it is looked for.
    fn check_required_are_declared(&mut self, subject: &Schema, is_resource: bool) {
        let problem = Problem::UnsatisfiableConstraint;
        let required = self.pointer.key("required");
        for (index, name) in self.schema.required().iter().enumerate() {
            if subject.field(name).is_some() || (is_resource && is_implicit(name)) {
                continue;
            }
            let message = format!(
                "`required` names `{}`, but there is no such field, so it is never present",
                quote(name)
            );
            let nearest = self.findings.nearest_field(name, subject);
            let help = verdict::no_such_field(problem, Arg::Words(""), name, nearest).help();
            let pointer = required.index(index);
            self.findings.add(problem, &pointer, message, help.as_str());
        }
    }

    fn check_min_properties(&mut self, subject: &Schema) {
        let Some(min) = self.schema.min_properties else {
            return;
        };
        let declared = subject.fields().count();
        if min > declared as i64 {
            let message =
                format!("`min_properties` is {min}, but the number of fields is {declared}");
            self.unsatisfiable(Key::MinProperties, &message, "lower it");
        }
    }

    fn check_max_properties(&mut self) {
        let Some(max) = self.schema.max_properties else {
            return;
        };
        let required = self.schema.required().iter().collect::<HashSet<_>>().len();
        if required as i64 > max {
            let message = format!(
                "`max_properties` is {max}, but the number of required fields is {required}"
            );
            let help = "raise it, or make some optional";
            self.unsatisfiable(Key::MaxProperties, &message, help);
        }
    }
}

/// What is inside a pattern like `/^a$/`, which was copied with JavaScript's slashes or
/// kubebuilder's quotes.
fn without_delimiters(pattern: &str) -> Option<&str> {
    let inside = |mark| pattern.strip_prefix(mark)?.strip_suffix(mark);
    let bare = ['/', '`', '"', '\''].into_iter().find_map(inside)?;
    // An alternative may match where the anchored part can't.
    (bare.starts_with('^') && !bare.contains('|')).then_some(bare)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delimiters_count_only_where_the_pattern_could_match_nothing() {
        assert_eq!(without_delimiters("/^a$/"), Some("^a$"));
        assert_eq!(without_delimiters("`^a`"), Some("^a"));
        for pattern in ["/a/", "/^a|b/", "/^a$", "/"] {
            assert_eq!(without_delimiters(pattern), None, "{pattern}");
        }
    }
}
