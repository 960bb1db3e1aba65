//! The parts of one `convert(..)`, against each other.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Finding, Problem};
use proc_macro2::Span;

use crate::errors::Errors;
use crate::model::{Field, Item, Marker, Markers};

/// A part, those that can't stand beside it, and why. `{}` is the other's name.
const RIVALS: &[(Key, &[Key], &str)] = &[
    (
        Key::FirstOf,
        &[Key::Rename, Key::KeyedBy],
        "`{}` can't stand beside `first_of`, which names the hub's field and says how it differs",
    ),
    (
        Key::With,
        &[Key::Widen, Key::FirstOf, Key::KeyedBy],
        "`{}` would do nothing, as the `with` module converts the whole field",
    ),
    (
        Key::HubFields,
        &[Key::Rename, Key::Or],
        "`{}` is for one field, and `hub_fields` names several",
    ),
    (
        Key::SpokeFields,
        &[Key::Or],
        "`{}` is for one field, and `spoke_fields` names several",
    ),
];

pub(super) fn check(item: &Item, errors: &mut Errors) {
    let on_type = item.markers.convert();
    if on_type.has(Key::Within)
        && let Some(other) = first_among(on_type, &[Key::Hub, Key::HubOnly, Key::Elsewhere])
    {
        let why = "`{}` is for a struct that the hub has, and `within` says it lacks it";
        errors.push(conflict(other, why));
    }
    for field in item.fields() {
        if let Some(finding) = clash_in(field).or_else(|| lacks_with(field)) {
            errors.push(finding);
        }
    }
}

fn clash_in(field: &Field) -> Option<Finding<Span>> {
    let parts = field.markers.convert();
    if let Some(lone) = first_among(parts, &[Key::SpokeOnly, Key::MapKey])
        && let Some(other) = parts.iter().find(|part| part.key != lone.key)
    {
        let name = lone.key.name();
        let why = format!("`{{}}` is for a field that the hub has, and `{name}` says it lacks it");
        return Some(conflict(other, &why));
    }
    for (key, rivals, why) in RIVALS {
        if parts.has(*key)
            && let Some(other) = first_among(parts, rivals)
        {
            return Some(conflict(other, why));
        }
    }
    let with = parts.find(Key::With)?;
    let key = field.serde.opaque.as_ref()?;
    Some(Finding::new(
        Problem::ConflictingMarkers,
        with.name_span,
        format!(
            "`with` reads and writes the field by its type, so it would bypass serde's `{key}`"
        ),
        "move serde's key into a newtype",
    ))
}

fn lacks_with(field: &Field) -> Option<Finding<Span>> {
    let parts = field.markers.convert();
    let needy = first_among(parts, &[Key::SpokeFields, Key::HubFields, Key::Fallback])?;
    let finding = Finding::new(
        Problem::MissingMarker,
        needy.name_span,
        format!("`{}` needs `with`", needy.key.name()),
        "add `with = module`, with `to_hub` and `from_hub` in it",
    );
    (!parts.has(Key::With)).then_some(finding)
}

fn first_among<'a>(parts: &'a [Marker], keys: &[Key]) -> Option<&'a Marker> {
    parts.iter().find(|part| keys.contains(&part.key))
}

fn conflict(part: &Marker, why: &str) -> Finding<Span> {
    Finding::new(
        Problem::ConflictingMarkers,
        part.name_span,
        why.replace("{}", part.key.name()),
        "remove one of them",
    )
}
