//! A root's fields, its names and its own markers.

use crdsmith_rules::markers::Key;
use crdsmith_rules::verdict::{self, ScalePath};
use crdsmith_rules::{Problem, Verdict, names};
use syn::LitStr;

use crate::errors::Errors;
use crate::model::{Item, JsonKind, Marker, Markers, Value, spelled_as};
use crate::parse::first_span;

pub fn check(item: &Item, errors: &mut Errors) {
    let Some(root) = item.markers.find(Key::Root) else {
        return;
    };
    if item.object_fields().is_none() || item.is_generic() || item.replaces_schema() {
        let message = "a root is a struct with named fields, no generics and a schema of its own";
        return errors.push(
            root.name_span,
            Problem::InvalidRoot,
            message,
            "move this type into the root's `spec`",
        );
    }
    for (key, example) in [(Key::Group, "example.com"), (Key::Version, "v1")] {
        if !item.markers.has(key) && !item.failed {
            let (message, help) = (
                format!("a root needs a `{}`", key.name()),
                format!("add `{} = \"{example}\"`", key.name()),
            );
            errors.push(root.name_span, Problem::MissingMarker, message, help);
        }
    }
    fields(item, errors);
    own_names(item, errors);
    for (index, marker) in item.markers.iter().enumerate() {
        one_marker(marker, &item.markers[..index], errors);
    }
    if let (Some(_), Some(stored)) = (
        item.markers.find(Key::SkipVersion),
        item.markers.find(Key::StorageVersion),
    ) {
        let message =
            "a version that `skip_version` leaves out of the CRD can't be the storage version";
        errors.push(
            stored.name_span,
            Problem::ConflictingMarkers,
            message,
            "remove one of them",
        );
    }
}

fn fields(item: &Item, errors: &mut Errors) {
    const WRITE: &str = "write `pub metadata: ObjectMeta`";
    match item.field("metadata") {
        None => errors.push(
            item.ident().span(),
            Problem::InvalidRoot,
            "a root needs a `metadata` field",
            WRITE,
        ),
        Some(field) if spelled_as(&field.ty, "Option") => {
            let message =
                "a root's metadata is a plain `ObjectMeta`, and is optional on the wire anyway";
            errors.push(first_span(&field.ty), Problem::InvalidRoot, message, WRITE);
        }
        Some(field)
            if field.wire != "metadata" || field.serde.skip.or(field.serde.flatten).is_some() =>
        {
            errors.push(
                field.wire_span,
                Problem::InvalidRoot,
                "a root's metadata must be `metadata` on the wire",
                "",
            );
        }
        Some(_) => {}
    }
    let on_wire = item
        .object_fields()
        .into_iter()
        .flat_map(|fields| fields.on_wire());
    for field in on_wire.filter(|field| {
        matches!(field.wire.as_str(), "apiVersion" | "kind") && field.serde.flatten.is_none()
    }) {
        let message = format!(
            "a root's `{}` is supplied, so no field can have that name",
            field.wire
        );
        errors.push(
            field.wire_span,
            Problem::WireNameClash,
            message,
            "remove the field, or rename it",
        );
    }
    if let Some(marker) = item.markers.find(Key::Default) {
        errors.push(
            marker.name_span,
            Problem::InvalidRoot,
            "`default` does nothing on a root",
            "move it to a field",
        );
    }
}

/// The kind, and the names that come from it unless they are stated.
fn own_names(item: &Item, errors: &mut Errors) {
    let names = item.names();
    let span = |key| {
        item.markers
            .find(key)
            .or(item.markers.find(Key::Kind))
            .map_or(item.ident().span(), Marker::span)
    };
    let list_kind = item.markers.text(Key::ListKind).map(LitStr::value);
    let is_valid = errors.judge(span(Key::Kind), names::kind(&names.kind))
        && errors.judge(
            span(Key::ListKind),
            names::list_kind(&names.kind, list_kind.as_deref()),
        ) & errors.judge(span(Key::Singular), names::singular(&names.singular))
            & errors.judge(span(Key::Plural), names::plural(&names.plural));
    let Some(group) = item.markers.text(Key::Group) else {
        return;
    };
    let (span, group) = (group.span(), group.value());
    if !errors.judge(span, names::group(&group)) {
        return;
    }
    if is_valid {
        errors.judge(span, names::crd_name(&names.plural, &group));
    }
    // Another version may state the annotation for all, so only `gen-crds` can tell that it is missing.
    if let Some((_, value)) = pairs(&item.markers, Key::Annotation)
        .find(|(key, _)| key.value() == names::APPROVAL_ANNOTATION)
    {
        errors.judge(value.span(), names::approval(&group, Some(&value.value())));
    }
}

fn pairs(markers: &[Marker], key: Key) -> impl Iterator<Item = &(LitStr, LitStr)> {
    markers.all(key).flat_map(|marker| {
        if let Value::Pairs(pairs) = &marker.value {
            pairs.as_slice()
        } else {
            &[]
        }
    })
}

fn one_marker(marker: &Marker, earlier: &[Marker], errors: &mut Errors) {
    let text = marker.text().map(LitStr::value).unwrap_or_default();
    let before: Vec<String> = earlier
        .all(marker.key)
        .filter_map(Marker::text)
        .map(LitStr::value)
        .collect();
    match (marker.key, &marker.value) {
        (Key::ShortName | Key::Category, _) if before.contains(&text) => {
            errors.push(
                marker.span(),
                Problem::DuplicateMarker,
                format!("{text:?} is given twice"),
                "remove one",
            );
        }
        (Key::SelectableField, _) => {
            let before: Vec<&str> = before.iter().map(String::as_str).collect();
            errors.judge(marker.span(), verdict::selectable_field(&text, &before));
        }
        (Key::Label | Key::Annotation, Value::Pairs(own)) => {
            for (index, (key, value)) in own.iter().enumerate() {
                let (name, is_label) = (key.value(), marker.key == Key::Label);
                if pairs(earlier, marker.key)
                    .chain(&own[..index])
                    .any(|(other, _)| other.value() == name)
                {
                    errors.push(
                        key.span(),
                        Problem::DuplicateMarker,
                        format!("{name:?} is given twice"),
                        "remove one",
                    );
                }
                errors.judge(
                    key.span(),
                    if is_label {
                        names::label_key(&name)
                    } else {
                        names::annotation_key(&name)
                    },
                );
                if is_label {
                    errors.judge(value.span(), names::label_value(&value.value()));
                }
            }
        }
        (Key::PrintColumn, Value::Group(parts)) => {
            column(marker, earlier, errors);
            parts.iter().for_each(|part| one_marker(part, &[], errors));
        }
        (Key::ConversionWebhook, Value::Group(parts)) => {
            webhook(marker, errors);
            parts.iter().for_each(|part| one_marker(part, &[], errors));
        }
        (Key::Subresource | Key::Scale | Key::DeprecatedVersion, Value::Group(parts)) => {
            parts.iter().for_each(|part| one_marker(part, &[], errors));
        }
        (Key::ReviewVersions, Value::Json(json)) => {
            let JsonKind::List(list) = &json.kind else {
                return;
            };
            let versions = list.iter().filter_map(|item| {
                if let JsonKind::Str(text) = &item.kind {
                    Some(text.as_str())
                } else {
                    None
                }
            });
            errors.judge(json.span, names::review_versions(&Vec::from_iter(versions)));
        }
        (key, Value::Json(json)) => {
            let JsonKind::Int(number) = json.kind else {
                return;
            };
            let verdict = match key {
                Key::WebhookPort => names::webhook_port(number as i64),
                Key::ColumnPriority => verdict::column_priority(number as i64),
                _ => Ok(()),
            };
            errors.judge(json.span, verdict);
        }
        (key, Value::Text(_)) => _ = errors.judge(marker.span(), of_text(key, &text)),
        _ => {}
    }
}

fn of_text(key: Key, text: &str) -> Verdict<'_> {
    match key {
        Key::Version => names::version(text),
        Key::ShortName => names::short_name(text),
        Key::Category => names::category(text),
        Key::Warning => names::deprecation_warning(text),
        Key::WebhookService => names::webhook_service(text),
        Key::WebhookNamespace => names::webhook_namespace(text),
        Key::WebhookPath => names::webhook_path(text),
        Key::WebhookUrl => names::webhook_url(text),
        Key::ColumnName => verdict::column_name(text),
        Key::ColumnType => verdict::column_type(text),
        Key::ColumnFormat => verdict::column_format(text),
        Key::ColumnPath => verdict::column_path(text),
        Key::SpecPath => verdict::scale_path(ScalePath::Spec, text),
        Key::StatusPath => verdict::scale_path(ScalePath::Status, text),
        Key::SelectorPath => verdict::scale_path(ScalePath::Selector, text),
        _ => Ok(()),
    }
}

fn column(marker: &Marker, earlier: &[Marker], errors: &mut Errors) {
    let parts = marker.parts();
    match (
        parts.has(Key::ColumnAge),
        parts.find(Key::ColumnPath),
        parts.has(Key::ColumnName),
    ) {
        (true, Some(path), _) => {
            errors.push(
                path.name_span,
                Problem::ConflictingMarkers,
                "`age` has a path of its own",
                "remove one of them",
            );
        }
        (true, None, _) | (false, Some(_), true) => {}
        _ => {
            let help = "write `print_column(name = \"Size\", path = \".spec.size\")`, or `print_column(age)`";
            return errors.push(
                marker.name_span,
                Problem::MissingMarker,
                "a column needs a `name` and a `path`",
                help,
            );
        }
    }
    let name = |column: &Marker| {
        column
            .parts()
            .text(Key::ColumnName)
            .map_or_else(|| "Age".to_owned(), LitStr::value)
    };
    let (own, span) = (
        name(marker),
        parts.find(Key::ColumnName).unwrap_or(marker).span(),
    );
    earlier
        .all(Key::PrintColumn)
        .all(|other| errors.judge(span, verdict::distinct_columns(&own, &name(other))));
}

fn webhook(marker: &Marker, errors: &mut Errors) {
    let parts = marker.parts();
    let of_service = [
        Key::WebhookService,
        Key::WebhookNamespace,
        Key::WebhookPath,
        Key::WebhookPort,
    ];
    let is_complete = match parts.has(Key::WebhookUrl) {
        true => !of_service.iter().any(|key| parts.has(*key)),
        false => parts.has(Key::WebhookService) && parts.has(Key::WebhookNamespace),
    };
    if !is_complete {
        let message =
            "`conversion_webhook` needs either a `service` and its `namespace`, or a `url` alone";
        let help = "write `conversion_webhook(service = \"webhook-service\", namespace = \"system\", path = \"/convert\")`";
        errors.push(marker.name_span, Problem::InvalidWebhook, message, help);
    }
}
