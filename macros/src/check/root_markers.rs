//! A root's markers, one by one: each value, and each marker against the earlier ones of its key.
//!
//! The server's rules are verdicts that `gen-crds` shares, so most of this only picks the verdict
//! for a marker and gives it a span.

use crdsmith_rules::markers::Key;
use crdsmith_rules::verdict;
use crdsmith_rules::{Finding, Problem, names};
use proc_macro2::Span;
use syn::LitStr;

use crate::errors::Errors;
use crate::model::{Json, JsonValue, Marker, Markers, Value};

/// The parts of `conversion_webhook(..)` that name a service, where the alternative is a URL.
const SERVICE_PARTS: [Key; 4] = [
    Key::WebhookService,
    Key::WebhookNamespace,
    Key::WebhookPath,
    Key::WebhookPort,
];

/// Checks the markers on a root, and their parts.
pub fn check(markers: &[Marker], errors: &mut Errors) {
    for (index, marker) in markers.iter().enumerate() {
        check_marker(marker, &markers[..index], errors);
    }
}

fn check_marker(marker: &Marker, earlier: &[Marker], errors: &mut Errors) {
    match &marker.value {
        Value::Text(text) => check_text(marker.key, text, earlier, errors),
        Value::Json(json) => check_json(marker.key, json, errors),
        Value::Pairs(_) => check_pairs(marker, earlier, errors),
        Value::Group(parts) => {
            match marker.key {
                Key::PrintColumn => check_column(marker, earlier, errors),
                Key::ConversionWebhook => check_webhook(marker, errors),
                _ => {}
            }
            check(parts, errors);
        }
        _ => {}
    }
}

fn check_text(key: Key, literal: &LitStr, earlier: &[Marker], errors: &mut Errors) {
    let text = literal.value();
    let earlier_texts: Vec<String> = earlier
        .each(key)
        .filter_map(Marker::text)
        .map(LitStr::value)
        .collect();
    match key {
        Key::ShortName | Key::Category if earlier_texts.contains(&text) => {
            errors.push(given_twice(literal));
        }
        Key::SelectableField => {
            let earlier_paths: Vec<&str> = earlier_texts.iter().map(String::as_str).collect();
            let verdict = verdict::selectable_field(&text, &earlier_paths);
            errors.judge(literal.span(), verdict);
        }
        _ => {
            errors.judge(literal.span(), names::text_of(key, &text));
        }
    }
}

fn check_json(key: Key, json: &Json, errors: &mut Errors) {
    // The parser has held both numbers to the range of an `i64`.
    match (key, &json.value) {
        (Key::WebhookPort, JsonValue::Int(port)) => {
            errors.judge(json.span, names::webhook_port(*port as i64));
        }
        (Key::ColumnPriority, JsonValue::Int(priority)) => {
            errors.judge(json.span, verdict::column_priority(*priority as i64));
        }
        (Key::ReviewVersions, JsonValue::List(items)) => {
            let literals: Option<Vec<&str>> = items.iter().map(Json::as_str).collect();
            if let Some(versions) = literals {
                errors.judge(json.span, names::review_versions(&versions));
            }
        }
        _ => {}
    }
}

/// A `label(..)` or an `annotation(..)`.
fn check_pairs(marker: &Marker, earlier: &[Marker], errors: &mut Errors) {
    let earlier_pairs = earlier.each(marker.key).flat_map(Marker::pairs);
    let earlier_keys = earlier_pairs.filter_map(|pair| pair.key.literal());
    let mut seen: Vec<String> = earlier_keys.map(LitStr::value).collect();
    let is_label = marker.key == Key::Label;
    for pair in marker.pairs() {
        if let Some(literal) = pair.key.literal() {
            let key = literal.value();
            if seen.contains(&key) {
                errors.push(given_twice(literal));
            }
            if is_label {
                errors.judge(literal.span(), names::label_key(&key));
            } else {
                errors.judge(literal.span(), names::annotation_key(&key));
            }
            seen.push(key);
        }
        if is_label && let Some(value) = pair.value.literal() {
            errors.judge(value.span(), names::label_value(&value.value()));
        }
    }
}

fn given_twice(text: &LitStr) -> Finding<Span> {
    Finding::new(
        Problem::DuplicateMarker,
        text.span(),
        format!("{:?} is given twice", text.value()),
        "remove one",
    )
}

fn check_column(column: &Marker, earlier: &[Marker], errors: &mut Errors) {
    let parts = column.parts();
    let is_age = parts.has(Key::ColumnAge);
    let has_name_and_path = parts.has(Key::ColumnName) && parts.has(Key::ColumnPath);
    if !is_age && !has_name_and_path {
        let help = "write `print_column(name = \"Size\", path = \".spec.size\")`, \
                    or `print_column(age)`";
        errors.push(Finding::new(
            Problem::MissingMarker,
            column.name_span,
            "a column needs a `name` and a `path`",
            help,
        ));
        return;
    }
    if is_age && let Some(path) = parts.find(Key::ColumnPath) {
        errors.push(Finding::new(
            Problem::ConflictingMarkers,
            path.name_span,
            "`age` has a path of its own",
            "remove one of them",
        ));
    }

    let Some(name) = column_name(column) else {
        return;
    };
    let span = parts.find(Key::ColumnName).unwrap_or(column).span();
    for other in earlier.each(Key::PrintColumn).filter_map(column_name) {
        if !errors.judge(span, verdict::distinct_columns(&name, &other)) {
            break;
        }
    }
}

/// Nothing, for a const.
fn column_name(column: &Marker) -> Option<String> {
    match column.parts().find(Key::ColumnName) {
        Some(name) => name.text().map(LitStr::value),
        None => Some("Age".to_owned()),
    }
}

fn check_webhook(webhook: &Marker, errors: &mut Errors) {
    let parts = webhook.parts();
    let names_one_target = if parts.has(Key::WebhookUrl) {
        !SERVICE_PARTS.iter().any(|key| parts.has(*key))
    } else {
        parts.has(Key::WebhookService) && parts.has(Key::WebhookNamespace)
    };
    if !names_one_target {
        let help = "write `conversion_webhook(service = \"webhook-service\", \
                    namespace = \"system\", path = \"/convert\")`";
        errors.push(Finding::new(
            Problem::InvalidWebhook,
            webhook.name_span,
            "`conversion_webhook` needs either a `service` and its `namespace`, or a `url` alone",
            help,
        ));
    }
}
