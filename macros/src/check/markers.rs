//! Markers against their place, against each other, and against serde's keys.

use crdsmith_rules::markers::{Key, Position};
use crdsmith_rules::text::nearest_of;
use crdsmith_rules::{Problem, pattern, verdict};
use proc_macro2::Span;
use syn::ext::IdentExt;

use crate::emit::{SUPPLIED, is_cut};
use crate::errors::{Errors, alternatives};
use crate::model::{
    Field, Item, JsonKind, Marker, Markers, MemberSerde, SerdeDefault, Value, Variant,
};
use crate::parse::belongs;

pub fn on_type(item: &Item, errors: &mut Errors) {
    for marker in &item.markers {
        match marker.key.spec().position {
            Position::Root if !item.is_root() => {
                let message = format!(
                    "`{}` is for a root, and `{}` is not marked as one",
                    marker.key.name(),
                    item.name()
                );
                errors.push(
                    marker.name_span,
                    Problem::MisplacedMarker,
                    message,
                    "add `root`, or move the marker there",
                );
                // The others would all say the same.
                break;
            }
            Position::Struct if item.object_fields().is_none() || item.replaces_schema() => {
                misplaced(marker, errors)
            }
            Position::Struct => one_of(item, marker, errors),
            _ => {}
        }
    }
    for name in item.markers.names(Key::SkipDerive) {
        let known = SUPPLIED.into_iter().chain(["new"]);
        if !known.clone().any(|known| name == known) {
            let message = format!("`#[custom_resource]` supplies no `{name}`");
            errors.push(
                name.span(),
                Problem::MalformedMarker,
                message,
                format!("name {}", alternatives(known)),
            );
        }
    }
    list(&item.markers, item.failed, errors);
}

pub fn on_variant(variant: &Variant, errors: &mut Errors) {
    variant
        .markers
        .all(Key::SchemaAs)
        .for_each(|marker| misplaced(marker, errors));
    list(&variant.markers, false, errors);
    alias(&variant.serde, errors);
}

pub fn on_field(item: &Item, field: &Field, errors: &mut Errors) {
    errors.allowing(&field.markers, |errors| {
        let before = errors.len();
        for marker in field
            .markers
            .iter()
            .filter(|marker| !matches!(marker.key, Key::Allow | Key::Convert))
        {
            if let Some(why) = pointless(item, field, marker.key) {
                let message = format!("`{}` does nothing here: {why}", marker.key.name());
                errors.push(
                    marker.name_span,
                    Problem::MisplacedMarker,
                    message,
                    "remove it",
                );
            } else if marker.key.spec().position == Position::Metadata && !item.is_metadata(field) {
                misplaced(marker, errors);
            }
        }
        if errors.len() == before {
            list(&field.markers, field.failed, errors);
            against_serde(item, field, errors);
        }
    });
}

fn misplaced(marker: &Marker, errors: &mut Errors) {
    let message = format!("`{}` can't stand here", marker.key.name());
    errors.push(
        marker.name_span,
        Problem::MisplacedMarker,
        message,
        belongs(marker.key.spec()),
    );
}

/// Why a marker that may stand on fields would be dropped on this one.
fn pointless(item: &Item, field: &Field, key: Key) -> Option<&'static str> {
    let is_presence = matches!(key, Key::Optional | Key::Required);
    let is_content =
        field.wire.is_empty() && field.serde.rename.is_none() || item.serde.transparent.is_some();
    let on_the_whole = matches!(
        key,
        Key::Default
            | Key::Nullable
            | Key::Immutable
            | Key::Example
            | Key::Title
            | Key::Description
            | Key::EnumValues
    );
    if field.serde.skip.is_some() {
        Some("the field is skipped, so it is not in the schema")
    } else if item.replaces_schema() {
        Some("the type's own `schemaless` or `schema_as` replaces its fields")
    } else if item.is_metadata(field)
        && !matches!(
            key,
            Key::Name | Key::GenerateName | Key::Required | Key::Optional
        )
    {
        Some(
            "the server lets a schema constrain only `name(..)` and `generate_name(..)` of a root's metadata",
        )
    } else if field.serde.flatten.is_some() && (is_presence || on_the_whole) {
        Some("a flattened field has no property of its own")
    } else if is_content && (is_presence || (key == Key::Default && item.newtype().is_none())) {
        Some("this is the whole content of its type or variant, so it can't be absent")
    } else {
        None
    }
}

fn against_serde(item: &Item, field: &Field, errors: &mut Errors) {
    let (serde, default) = (&field.serde, field.markers.find(Key::Default));
    alias(serde, errors);
    if let (Some(key), false) = (
        &serde.opaque,
        field.failed || is_cut(&field.markers) || item.replaces_schema(),
    ) {
        let message = format!("crdsmith can't see what serde's `{key}` puts on the wire");
        let help = "say so with `#[cr(schema_as = String)]` or another type, or with `schemaless`";
        errors.push(key.span(), Problem::MissingMarker, message, help);
    }
    let (Some(default), conflict) = (default, Problem::ConflictingMarkers) else {
        return;
    };
    if let Some(SerdeDefault {
        function: Some(_),
        span,
    }) = serde.default
    {
        errors.push(
            span,
            conflict,
            "the field has a `default` marker too",
            "keep one: each serves both serde and the schema",
        );
    }
    let skip = serde
        .skip_serializing_if
        .as_ref()
        .and_then(|path| path.path.segments.last());
    if skip.is_some_and(|last| last.ident != "is_none") {
        let message = "the server would put this default in place of each value that `skip_serializing_if` leaves out";
        errors.push(
            default.name_span,
            conflict,
            message,
            "remove `skip_serializing_if`",
        );
    }
}

fn alias(serde: &MemberSerde, errors: &mut Errors) {
    if let Some(span) = serde.alias {
        let message = "the schema has only the main name, so the server refuses or drops an alias before serde sees it";
        errors.push(
            span,
            Problem::SerdeAlias,
            message,
            "remove it; to rename what is in use, add a version",
        );
    }
}

/// The markers in one place. If one there was refused, a marker that seems to be missing may be that one.
fn list(markers: &[Marker], failed: bool, errors: &mut Errors) {
    for (index, marker) in markers.iter().enumerate() {
        let rival = match marker.key {
            Key::Optional => Some(Key::Required),
            Key::Required => Some(Key::Optional),
            Key::Schemaless => Some(Key::SchemaAs),
            Key::SchemaAs => Some(Key::Schemaless),
            _ => None,
        };
        if let Some(rival) = rival.filter(|rival| markers[..index].has(*rival)) {
            let message = format!("`{}` contradicts `{}`", marker.key.name(), rival.name());
            errors.push(
                marker.name_span,
                Problem::ConflictingMarkers,
                message,
                "remove one of them",
            );
        }
        let describes = [
            Key::Type,
            Key::PreserveUnknownFields,
            Key::IntOrString,
            Key::Schema,
        ];
        match (marker.key, &marker.value) {
            (Key::Allow, _) => marker
                .names()
                .for_each(|name| lint(&name.to_string(), name.span(), errors)),
            (Key::Pattern, Value::Text(text)) => {
                if let Err(error) = pattern::check(&text.value()) {
                    errors.in_string(
                        text,
                        error.place,
                        error.problem,
                        &error.message,
                        &error.help,
                    );
                }
            }
            (Key::Default, Value::Json(json)) if matches!(json.kind, JsonKind::Null) => {
                errors.push(
                    json.span,
                    Problem::InvalidDefault,
                    "the server drops a default of null",
                    "remove it",
                );
            }
            (Key::Schemaless, _) if !failed && !describes.iter().any(|key| markers.has(*key)) => {
                let message = "`schemaless` leaves the schema empty, which the server refuses";
                errors.push(
                    marker.name_span,
                    Problem::MissingMarker,
                    message,
                    "add `preserve_unknown_fields`, or a `type`",
                );
            }
            (Key::Rule, Value::Group(parts)) => rule(parts, errors),
            (Key::Items | Key::Values | Key::Name | Key::GenerateName, Value::Group(parts)) => {
                parts
                    .all(Key::Convert)
                    .for_each(|marker| misplaced(marker, errors));
                errors.allowing(parts, |errors| list(parts, failed, errors));
            }
            _ => {}
        }
    }
}

fn lint(name: &str, span: Span, errors: &mut Errors) {
    let lints = Problem::ALL
        .iter()
        .filter(|problem| problem.level().can_be_lifted())
        .map(|problem| problem.name());
    let (message, help) = match (Problem::from_name(name), nearest_of(name, lints)) {
        (Some(problem), _) if problem.level().can_be_lifted() => return,
        (Some(problem), _) => (
            format!("`{name}` is an error, which `allow` can't lift"),
            problem.cure().to_owned(),
        ),
        (None, Some(near)) => (
            format!("there is no lint `{name}`"),
            format!("did you mean `{near}`?"),
        ),
        (None, None) => (
            format!("there is no lint `{name}`"),
            "docs/problems.md lists them all".to_owned(),
        ),
    };
    errors.push(span, Problem::MalformedMarker, message, help);
}

/// The parts of a rule that are not CEL.
fn rule(parts: &[Marker], errors: &mut Errors) {
    let message = parts
        .text(Key::Message)
        .map(syn::LitStr::value)
        .unwrap_or_default();
    for part in parts {
        let text = part.text().map(syn::LitStr::value).unwrap_or_default();
        let verdict = match part.key {
            Key::Expr => verdict::rule_expr(&text, &message),
            Key::Message => verdict::rule_message(&text),
            Key::MessageExpression => verdict::rule_message_expression(&text),
            Key::Reason => verdict::rule_reason(&text),
            _ => Ok(()),
        };
        errors.judge(part.span(), verdict);
    }
}

fn one_of(item: &Item, marker: &Marker, errors: &mut Errors) {
    let fields = || {
        item.object_fields()
            .into_iter()
            .flat_map(|fields| fields.on_wire())
            .filter(|f| f.serde.flatten.is_none())
    };
    let names: Vec<String> = fields().map(Field::name).collect();
    let mut seen = Vec::new();
    for ident in marker.names() {
        let name = ident.unraw().to_string();
        if seen.contains(&name) {
            errors.push(
                ident.span(),
                Problem::DuplicateMarker,
                format!("`{name}` is named twice"),
                "remove one",
            );
        } else if !names.contains(&name) {
            let help = match (
                fields().find(|field| field.wire == name),
                nearest_of(&name, names.iter().map(String::as_str)),
            ) {
                (Some(field), _) => format!("use the Rust name: `{}`", field.name()),
                (None, Some(near)) => format!("did you mean `{near}`?"),
                (None, None) => String::new(),
            };
            errors.push(
                ident.span(),
                Problem::MalformedMarker,
                format!("`{}` has no field `{name}` on the wire", item.name()),
                help,
            );
        }
        seen.push(name);
    }
    if let [only] = seen.as_slice() {
        let message = format!(
            "`{}` is a choice, and `{only}` is the only field that it names",
            marker.key.name()
        );
        errors.push(
            marker.name_span,
            Problem::MalformedMarker,
            message,
            "name the others too",
        );
    }
}
