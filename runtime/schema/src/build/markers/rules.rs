//! The markers that give CEL rules: the user's own, and those that we write for them.
//!
//! The rules that we write, and their messages, are controller-gen's to the letter.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::application::Application;
use crate::build::draft::Draft;
use crate::openapi::SchemaMut;
use crate::pointer::rule_pointer;
use crate::trace::{Fault, Origin, Trace};

/// `rule(..)`.
pub fn written(application: &mut Application<'_>) {
    let marker = application.marker;
    let text = |key| marker.part(key).map(str::to_owned);
    let index = application.schema.add_rule(ValidationRule {
        rule: text(Key::Expr).unwrap_or_default(),
        message: text(Key::Message),
        message_expression: text(Key::MessageExpression),
        reason: text(Key::Reason),
        field_path: text(Key::FieldPath),
        optional_old_self: marker.part(Key::OptionalOldSelf).map(|_| true),
    });
    let pointer = rule_pointer(index);
    for part in marker.parts() {
        let part_pointer = format!("{pointer}/{}", part.key.keyword());
        let origin = application.origin.at(part.site);
        application.trace.source(part_pointer, origin);
    }
    application.claim(pointer);
}

/// `immutable`.
pub fn immutable(application: &mut Application<'_>) {
    let rule = rule("self == oldSelf", "field is immutable");
    let index = application.schema.add_rule(rule);
    application.claim(rule_pointer(index));
}

/// The other half of `immutable`, for an optional field: a rule on its `object`.
pub fn forbid_removal(object: &mut Draft, wire: &str, origin: Origin) {
    let Some(name) = cel_name(wire, &mut object.trace, origin) else {
        return;
    };
    let expression = format!("!has(oldSelf.{name}) || has(self.{name})");
    let message = format!("field {wire} is immutable once set");
    let index = object.schema.add_rule(rule(expression, message));
    object.trace.source(rule_pointer(index), origin);
}

/// `at_most_one_of`, `exactly_one_of` or `at_least_one_of`.
pub fn one_of(application: &mut Application<'_>) {
    let fields = application.origin.item.fields(0);
    let mut wire_names = Vec::new();
    let mut tests = Vec::new();
    for named in application.marker.value.list() {
        let Some(field) = fields.iter().find(|field| field.rust == named.text()) else {
            continue;
        };
        wire_names.push(field.wire);
        if let Some(name) = cel_name(field.wire, application.trace, application.origin) {
            tests.push(format!("has(self.{name})"));
        }
    }
    let names = wire_names.join(" ");
    let rule = match application.marker.key {
        Key::AtMostOneOf => rule(
            format!("{} <= 1", count_of(&tests)),
            format!("at most one of the fields in [{names}] may be set"),
        ),
        Key::ExactlyOneOf => rule(
            format!("{} == 1", count_of(&tests)),
            format!("exactly one of the fields in [{names}] must be set"),
        ),
        _ => rule(
            tests.join("||"),
            format!("at least one of the fields in [{names}] must be set"),
        ),
    };
    let index = application.schema.add_rule(rule);
    application.claim(rule_pointer(index));
}

/// The expression for how many of the tests hold.
fn count_of(tests: &[String]) -> String {
    let terms: Vec<String> = tests.iter().map(|test| format!("({test}?1:0)")).collect();
    terms.join("+")
}

fn rule(expression: impl Into<String>, message: impl Into<String>) -> ValidationRule {
    ValidationRule {
        rule: expression.into(),
        message: Some(message.into()),
        ..ValidationRule::default()
    }
}

/// A wire name as CEL spells it. If CEL can't, that is a fault at `origin`.
fn cel_name(wire: &str, trace: &mut Trace, origin: Origin) -> Option<String> {
    let name = crdsmith_cel::escape(wire);
    if name.is_none() {
        let message = format!("this marker writes a CEL rule, and CEL can't name a field `{wire}`");
        let help = "rename the field";
        trace.fault(Fault::new(Problem::InvalidRule, origin, message, help));
    }
    name
}
