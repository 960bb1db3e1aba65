//! Verdicts on the names of fields: each has one counterpart, or is marked as having none.

use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::{Text, Words};
use crdsmith_rules::message::fail;
use crdsmith_rules::presence::Absent;
use crdsmith_rules::text::{Nearest, eq};
use crdsmith_rules::{Problem, Verdict};
use crdsmith_schema::shape::{Field, Marker, Shape};

use crate::pairing::{FieldLists, HubOnly, field_named};

const HUB_LACKS_FIELD: &str = "the hub's `{0}` has no field `{1}`";

/// One of the spoke's fields has a counterpart to itself, or says that it has none.
pub(crate) const fn field_name(fields: FieldLists, field: &'static Field) -> Verdict<'static> {
    if fields.is_spoke_only(field) {
        return can_be_absent(field, "the hub");
    }
    let Some(hub_field) = fields.hub_field(field) else {
        return match fields.items.marker(field.markers, Key::Rename) {
            Some(rename) => no_such_field(fields, rename.value.text()),
            None => no_counterpart(fields, field.rust),
        };
    };
    if let Some(first) = fields.spoke_field(hub_field.rust)
        && !eq(first.rust, field.rust)
    {
        return fail(
            Problem::UnaccountedField,
            "`{0}` and `{1}` both convert to the hub's `{2}`",
            "give one of them another `rename`, or `convert(spoke_only)`",
            &[Text(first.rust), Text(field.rust), Text(hub_field.rust)],
        );
    }
    Ok(())
}

/// One name in a struct's or a variant's `hub_only` is of a field that only the hub has.
pub(crate) const fn hub_only_field(fields: FieldLists, marker: &Marker) -> Verdict<'static> {
    let name = HubOnly::of(marker).name;
    let Some(hub_field) = field_named(fields.hub, name) else {
        return no_such_field(fields, name);
    };
    if let Some(spoke_field) = fields.spoke_field(name) {
        return fail(
            Problem::UnaccountedField,
            "this version has `{0}` too",
            "take it out of `hub_only`, or mark `{1}` with `convert(spoke_only)`",
            &[Text(name), Text(spoke_field.rust)],
        );
    }
    can_be_absent(hub_field, "this version")
}

/// The spoke accounts for each of the hub's fields.
pub(crate) const fn hub_fields(fields: FieldLists) -> Verdict<'static> {
    let Some(unaccounted) = first_unaccounted(fields) else {
        return Ok(());
    };
    // Such a name was probably meant for this field, and has an error of its own.
    if names_a_missing_field(fields) {
        return Ok(());
    }
    fail(
        Problem::UnaccountedField,
        "the hub's `{0}` has a field `{1}`, which this version doesn't account for",
        "add the field, or `convert(hub_only({1}))` to keep its value in an annotation",
        &[Text(fields.items.hub.name), Text(unaccounted.rust)],
    )
}

/// A field that one version lacks needs no value in an object that is made there.
const fn can_be_absent(field: &Field, lacking_version: &'static str) -> Verdict<'static> {
    let is_opaque = field.is_flattened() && matches!(field.content(), Shape::Foreign(..));
    if is_opaque || !matches!(field.presence_of_keys().on_the_server(), Absent::Invalid) {
        return Ok(());
    }
    fail(
        Problem::RequiredInOneVersion,
        "`{0}` is required, so an object made in {1} would have no value for it",
        "make `{0}` an `Option`, or mark it `optional`, or give it a `default`",
        &[Text(field.rust), Words(lacking_version)],
    )
}

/// The failure of a spoke's field that has no marker, and whose name the hub lacks.
const fn no_counterpart(fields: FieldLists, name: &'static str) -> Verdict<'static> {
    let mut likely = nearest_field(fields, name, Among::Unaccounted);
    if likely.is_none()
        && let Some(unaccounted) = first_unaccounted(fields)
    {
        likely = Some(unaccounted.rust);
    }
    let (help, likely) = match likely {
        Some(likely) => (
            "add `convert(rename = {2})` if that is its name there, or else `convert(spoke_only)`",
            likely,
        ),
        None => ("add `convert(spoke_only)`", ""),
    };
    let args = [Text(fields.items.hub.name), Text(name), Text(likely)];
    fail(Problem::UnaccountedField, HUB_LACKS_FIELD, help, &args)
}

/// The failure of a marker that names a field which the hub lacks.
const fn no_such_field(fields: FieldLists, wrong: &'static str) -> Verdict<'static> {
    let (help, nearest) = match nearest_field(fields, wrong, Among::All) {
        Some(nearest) => ("did you mean `{2}`?", nearest),
        None => ("write the Rust name of one of its fields", ""),
    };
    let args = [Text(fields.items.hub.name), Text(wrong), Text(nearest)];
    fail(Problem::UnknownHubName, HUB_LACKS_FIELD, help, &args)
}

/// Which of the hub's fields a hint may name.
#[derive(Clone, Copy)]
enum Among {
    All,
    Unaccounted,
}

/// The Rust name of the hub's field whose wire name is `wrong`, or whose Rust name is near it.
const fn nearest_field(fields: FieldLists, wrong: &str, among: Among) -> Option<&'static str> {
    let mut search = Nearest::to(wrong);
    let mut hub_fields = fields.hub;
    while let [field, later @ ..] = hub_fields {
        if matches!(among, Among::All) || !is_accounted_for(fields, field) {
            if eq(field.wire, wrong) {
                return Some(field.rust);
            }
            search.offer(field.rust);
        }
        hub_fields = later;
    }
    search.best()
}

const fn is_accounted_for(fields: FieldLists, hub_field: &Field) -> bool {
    let name = hub_field.rust;
    fields.spoke_field(name).is_some() || fields.items.hub_only(fields.markers, name).is_some()
}

const fn first_unaccounted(fields: FieldLists) -> Option<&'static Field> {
    let mut hub_fields = fields.hub;
    while let [field, later @ ..] = hub_fields {
        if !is_accounted_for(fields, field) {
            return Some(field);
        }
        hub_fields = later;
    }
    None
}

/// Whether one of the spoke's fields, or a name in its `hub_only`, leads nowhere in the hub.
const fn names_a_missing_field(fields: FieldLists) -> bool {
    let mut spoke_fields = fields.spoke;
    while let [field, later @ ..] = spoke_fields {
        if !fields.is_spoke_only(field) && fields.hub_field(field).is_none() {
            return true;
        }
        spoke_fields = later;
    }
    let mut markers = fields.markers;
    while let [marker, later @ ..] = markers {
        if marker.key.is(Key::HubOnly)
            && field_named(fields.hub, HubOnly::of(marker).name).is_none()
        {
            return true;
        }
        markers = later;
    }
    false
}
