//! The markers that give CEL rules: the user's own, and those that we write for them.
//!
//! The rules that we write, and their messages, are controller-gen's to the letter. Where that
//! means something else to Rust, `exact` rewrites them later.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::application::Application;
use crate::build::decoded::has;
use crate::build::draft::Draft;
use crate::build::exact::{IMMUTABLE, UNCHANGED, choice, is_kept, rule};
use crate::openapi::SchemaMut;
use crate::pointer::rule_pointer;
use crate::reading::{Choice, Frozen, Wanted};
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
        let origin = application.origin.at(part.site());
        application.trace.source(part_pointer, origin);
    }
    application.claim(pointer);
}

/// `immutable`.
pub fn immutable(application: &mut Application<'_>) {
    let rule = rule(UNCHANGED, IMMUTABLE);
    let index = application.schema.add_rule(rule);
    application.trace.freeze(rule_pointer(index), Frozen::Value);
    application.claim(rule_pointer(index));
}

/// The other half of `immutable`, if the field at `origin` has that: a rule on its `object`.
pub fn forbid_removal(object: &mut Draft, origin: Origin) {
    let Some((field, origin)) = immutable_field(origin) else {
        return;
    };
    let Some(name) = cel_name(field.wire, &mut object.trace, origin) else {
        return;
    };
    let index = object
        .schema
        .add_rule(rule(is_kept(&name), once_set(field)));
    let pointer = rule_pointer(index);
    object.trace.source(&pointer, origin);
    if allows(field.markers, Problem::InexactRule) {
        object.trace.lift(&pointer, Problem::InexactRule);
    }
    object.trace.freeze(pointer, Frozen::Presence(field.wire));
}

/// The same for a required field that can go all the same: as a null, or with a flattened `Option`.
pub fn forbid_loss(object: &mut Trace, origin: Origin) {
    if let Some((field, origin)) = immutable_field(origin)
        && let Some(name) = crdsmith_cel::escape(field.wire)
    {
        let wanted = Wanted {
            expression: is_kept(&name),
            message: once_set(field),
        };
        object.want(wanted, Some(origin));
    }
}

/// The field at `origin` if it is immutable, and the place of its marker.
fn immutable_field(origin: Origin) -> Option<(&'static Field, Origin)> {
    let field = origin
        .field
        .filter(|field| View::of_field(field).has(Key::Immutable))?;
    let marker = find(field.markers, Key::Immutable);
    Some((
        field,
        marker.map_or(origin, |marker| origin.at(marker.site())),
    ))
}

fn once_set(field: &Field) -> String {
    format!("field {} is immutable once set", field.wire)
}

/// `at_most_one_of`, `exactly_one_of` or `at_least_one_of`.
pub fn one_of(application: &mut Application<'_>) {
    let key = application.marker.key;
    let declared = application.origin.item.fields(0);
    let mut fields = Vec::new();
    let mut tests = Vec::new();
    for named in application.marker.value.list() {
        let Some(field) = declared.iter().find(|field| field.rust == named.text()) else {
            continue;
        };
        fields.push(field.wire);
        if let Some(name) = cel_name(field.wire, application.trace, application.origin) {
            tests.push(has("self", &name));
        }
    }
    let names = fields.join(" ");
    let message = match key {
        Key::AtMostOneOf => format!("at most one of the fields in [{names}] may be set"),
        Key::ExactlyOneOf => format!("exactly one of the fields in [{names}] must be set"),
        _ => format!("at least one of the fields in [{names}] must be set"),
    };
    let index = application
        .schema
        .add_rule(rule(choice(key, &tests), message));
    application
        .trace
        .choose(rule_pointer(index), Choice { key, fields });
    application.claim(rule_pointer(index));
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
