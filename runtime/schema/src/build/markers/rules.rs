//! The markers that give CEL rules: the user's own, and those that we write for them.
//!
//! The rules that we write, and their messages, are controller-gen's to the letter wherever that
//! means the same to Rust.

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Sizes;
use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::application::Application;
use crate::build::decoded::{Absence, Member, Node, Writer};
use crate::build::draft::Draft;
use crate::build::immutable::{UNCHANGED, is_kept};
use crate::openapi::{SchemaExt, SchemaMut};
use crate::pointer::rule_pointer;
use crate::reading::Frozen;
use crate::shape::view::View;
use crate::shape::{Field, allows, find};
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
    let rule = rule(UNCHANGED, "field is immutable");
    let index = application.schema.add_rule(rule);
    application.trace.freeze(rule_pointer(index), Frozen::Value);
    application.claim(rule_pointer(index));
}

/// The other half of `immutable`, if the field at `origin` has that: a rule on its `object`.
pub fn forbid_removal(object: &mut Draft, origin: Origin) {
    let is_immutable = |field: &&'static Field| View::of_field(field).has(Key::Immutable);
    let Some(field) = origin.field.filter(is_immutable) else {
        return;
    };
    let marker = find(field.markers, Key::Immutable);
    let origin = marker.map_or(origin, |marker| origin.at(marker.site));
    let wire = field.wire;
    let Some(name) = cel_name(wire, &mut object.trace, origin) else {
        return;
    };
    let message = format!("field {wire} is immutable once set");
    let index = object.schema.add_rule(rule(is_kept(&name), message));
    let pointer = rule_pointer(index);
    object.trace.source(&pointer, origin);
    if allows(field.markers, Problem::InexactRule) {
        object.trace.lift(&pointer, Problem::InexactRule);
    }
    object.trace.freeze(pointer, Frozen::Presence(wire));
}

/// `at_most_one_of`, `exactly_one_of` or `at_least_one_of`.
pub fn one_of(application: &mut Application<'_>) {
    let fields = application.origin.item.fields(0);
    let mut wire_names = Vec::new();
    let mut tests = Vec::new();
    let mut writer = Writer::default();
    for named in application.marker.value.list() {
        let Some(field) = fields.iter().find(|field| field.rust == named.text()) else {
            continue;
        };
        wire_names.push(field.wire);
        let name = cel_name(field.wire, application.trace, application.origin);
        let member = Node::at(application.schema, application.trace, "").member(field.wire);
        if let Some((member, name)) = member.zip(name) {
            tests.push(writer.is_set(&member, &name));
        }
    }
    if let Some(warning) = writer.warning(application.marker.key.name(), application.origin) {
        application.trace.fault(warning);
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

/// A rule for how many of an object's `fields` are set, as Rust decodes it. It is `None` if CEL can't
/// tell.
pub fn on_count(object: &Node<'_>, fields: &[&str], sizes: Sizes) -> Option<ValidationRule> {
    let mut writer = Writer::default();
    let mut tests = Vec::new();
    for wire in fields {
        let member = object.member(wire)?;
        tests.push(writer.is_set(&member, &member.name()?));
    }
    let count = (!tests.is_empty()).then(|| count_of(&tests))?;
    let names = fields.join(" ");
    let (expression, amount) = match (sizes.min, sizes.max) {
        (Some(min), Some(max)) => (
            format!("{count} >= {min} && {count} <= {max}"),
            format!("from {min} to {max}"),
        ),
        (Some(min), None) => (format!("{count} >= {min}"), format!("at least {min}")),
        (None, max) => (format!("{count} <= {}", max?), format!("at most {}", max?)),
    };
    let message = format!("{amount} of the fields in [{names}] must be set");
    Some(rule(expression, message))
}

/// `min_properties` counts a field that Rust leaves out again, so an object that it lets in may not
/// be written back. Where there is such a field, a rule counts as Rust does.
pub fn count_as_rust_does(draft: &mut Draft) {
    let Some(min) = draft.schema.min_properties.filter(|min| *min > 0) else {
        return;
    };
    let object = Node::at(&draft.schema, &draft.trace, "");
    let is_left_out = |member: Member<'_>| {
        let is_none_omitted = member.node.schema.is_nullable() && member.may_be_absent();
        is_none_omitted || matches!(member.absence(), Absence::Is(_))
    };
    if draft.schema.preserves_unknown() || !object.members().any(is_left_out) {
        return;
    }
    let fields: Vec<&str> = draft.schema.fields().map(|(wire, _)| wire).collect();
    let sizes = Sizes {
        min: Some(min),
        max: None,
    };
    if let Some(rule) = on_count(&object, &fields, sizes) {
        draft.schema.add_rule(rule);
    }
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
