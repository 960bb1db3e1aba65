//! A root as a whole: its form, its fields and its names.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Finding, Problem, names};
use proc_macro2::Span;
use syn::LitStr;

use super::root_markers;
use crate::errors::Errors;
use crate::model::{Fields, Item, Marker, Markers, Names};
use crate::syntax::{first_span, spelled_as};

/// Does nothing for an item that is no root.
pub fn check(item: &Item, errors: &mut Errors) {
    let Some(root) = item.markers.find(Key::Root) else {
        return;
    };
    let fields = match item.object_fields() {
        Some(fields) if !item.is_generic() && !item.replaces_schema() => fields,
        _ => {
            errors.push(Finding::new(
                Problem::InvalidRoot,
                root.name_span,
                "a root is a struct with named fields, no generics and a schema of its own",
                "move this type into the root's `spec`",
            ));
            return;
        }
    };
    require_group_and_version(item, root, errors);
    check_metadata(item, errors);
    refuse_type_meta_fields(fields, errors);
    refuse_default(item, errors);
    check_names(item, errors);
    root_markers::check(&item.markers, errors);
    refuse_skipped_storage_version(item, errors);
}

fn require_group_and_version(item: &Item, root: &Marker, errors: &mut Errors) {
    if item.has_failed {
        return;
    }
    for (key, example) in [(Key::Group, "example.com"), (Key::Version, "v1")] {
        if !item.markers.has(key) {
            errors.push(Finding::new(
                Problem::MissingMarker,
                root.name_span,
                format!("a root needs a `{}`", key.name()),
                format!("add `{} = \"{example}\"`", key.name()),
            ));
        }
    }
}

fn check_metadata(item: &Item, errors: &mut Errors) {
    const DECLARE_IT: &str = "write `pub metadata: ObjectMeta`";
    let Some(field) = item.field("metadata") else {
        errors.push(Finding::new(
            Problem::InvalidRoot,
            item.ident().span(),
            "a root needs a `metadata` field",
            DECLARE_IT,
        ));
        return;
    };
    if spelled_as(&field.ty, "Option") {
        errors.push(Finding::new(
            Problem::InvalidRoot,
            first_span(&field.ty),
            "a root's metadata is a plain `ObjectMeta`, and is optional on the wire anyway",
            DECLARE_IT,
        ));
    } else if field.wire != "metadata" || field.is_skipped() || field.is_flattened() {
        errors.push(Finding::new(
            Problem::InvalidRoot,
            field.wire_span,
            "a root's metadata must be `metadata` on the wire",
            "",
        ));
    }
}

fn refuse_type_meta_fields(fields: &Fields, errors: &mut Errors) {
    for field in fields.properties() {
        let wire = &field.wire;
        if wire == "apiVersion" || wire == "kind" {
            errors.push(Finding::new(
                Problem::WireNameClash,
                field.wire_span,
                format!("a root's `{wire}` is supplied, so no field can have that name"),
                "remove the field, or rename it",
            ));
        }
    }
}

fn refuse_default(item: &Item, errors: &mut Errors) {
    if let Some(marker) = item.markers.find(Key::Default) {
        errors.push(Finding::new(
            Problem::InvalidRoot,
            marker.name_span,
            "`default` does nothing on a root",
            "move it to a field",
        ));
    }
}

fn check_names(item: &Item, errors: &mut Errors) {
    let root_names = item.names();
    let names_are_valid = judge_kind_and_its_names(item, &root_names, errors);

    // A group that is a const is left to the `const` checks.
    let Some(literal) = item.markers.text(Key::Group) else {
        return;
    };
    let group = literal.value();
    if !errors.judge(literal.span(), names::group(&group)) {
        return;
    }
    if names_are_valid && let Some(plural) = &root_names.plural {
        errors.judge(literal.span(), names::crd_name(plural, &group));
    }
    check_approval(item, &group, errors);
}

/// The kind, and the names that come from it unless they are stated. Tells whether all passed.
fn judge_kind_and_its_names(item: &Item, root_names: &Names, errors: &mut Errors) -> bool {
    let Names {
        kind,
        plural,
        singular,
    } = root_names;
    let span = |key| source_of_name(item, key);
    let mut are_valid = true;
    if let Some(kind) = kind {
        if !errors.judge(span(Key::Kind), names::kind(kind)) {
            return false;
        }
        let stated = item.markers.find(Key::ListKind);
        if stated.and_then(Marker::expression).is_none() {
            let list_kind = stated.and_then(Marker::text).map(LitStr::value);
            let verdict = names::list_kind(kind, list_kind.as_deref());
            are_valid &= errors.judge(span(Key::ListKind), verdict);
        }
    }
    if let Some(singular) = singular {
        are_valid &= errors.judge(span(Key::Singular), names::singular(singular));
    }
    if let Some(plural) = plural {
        are_valid &= errors.judge(span(Key::Plural), names::plural(plural));
    }
    are_valid
}

/// Where a name comes from: its own marker, or else `kind`, or else the type's name.
fn source_of_name(item: &Item, key: Key) -> Span {
    let marker = item.markers.find(key).or(item.markers.find(Key::Kind));
    marker.map_or(item.ident().span(), Marker::span)
}

/// Another version may state the annotation for all, so only `gen-crds` can tell that it is
/// missing.
fn check_approval(item: &Item, group: &str, errors: &mut Errors) {
    let mut annotations = item.markers.each(Key::Annotation).flat_map(Marker::pairs);
    let is_its_key = |key: &LitStr| key.value() == names::APPROVAL_ANNOTATION;
    let approval = annotations.find(|pair| pair.key.literal().is_some_and(is_its_key));
    if let Some(literal) = approval.and_then(|pair| pair.value.literal()) {
        let text = literal.value();
        errors.judge(literal.span(), names::approval(group, Some(&text)));
    }
}

fn refuse_skipped_storage_version(item: &Item, errors: &mut Errors) {
    if item.markers.has(Key::SkipVersion)
        && let Some(storage) = item.markers.find(Key::StorageVersion)
    {
        errors.push(Finding::new(
            Problem::ConflictingMarkers,
            storage.name_span,
            "a version that `skip_version` leaves out of the CRD can't be the storage version",
            "remove one of them",
        ));
    }
}
