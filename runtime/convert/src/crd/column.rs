//! One of a version's printer columns. Its type, if not given, is that of what its path leads to.

use crdsmith_rules::facts::{Facts, Kind};
use crdsmith_rules::markers::Key;
use crdsmith_rules::path::{self, To};
use crdsmith_rules::verdict::inferred_column_type;
use crdsmith_schema::openapi::{Schema, SchemaExt, Sight, follow};
use crdsmith_schema::shape::{Marker, find};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceColumnDefinition;

/// The column of a `print_column` marker, on a root with this schema.
pub(super) fn column(marker: &Marker, schema: &Schema) -> CustomResourceColumnDefinition {
    // The macro has made sure that only `age` leaves these two out.
    let name = marker.part(Key::ColumnName).unwrap_or("Age");
    let json_path = marker
        .part(Key::ColumnPath)
        .unwrap_or(".metadata.creationTimestamp");
    let column_type = marker
        .part(Key::ColumnType)
        .unwrap_or_else(|| inferred_column_type(facts_at(json_path, schema)));
    let priority = find(marker.parts(), Key::ColumnPriority).and_then(|part| part.value.number());
    CustomResourceColumnDefinition {
        name: name.to_owned(),
        json_path: json_path.to_owned(),
        type_: column_type.to_owned(),
        format: marker.part(Key::ColumnFormat).map(str::to_owned),
        description: marker.part(Key::ColumnDescription).map(str::to_owned),
        priority: priority.map(|priority| priority as i32),
    }
}

fn facts_at(json_path: &str, root: &Schema) -> Facts {
    let steps = path::column(json_path).unwrap_or_default();
    // A CRD's schema doesn't describe the metadata.
    if let [first, second] = steps.as_slice()
        && matches!(&first.to, To::Field(name) if name == "metadata")
        && let To::Field(field) = &second.to
    {
        return metadata_facts(field);
    }
    match follow(root, &steps, Sight::Declared) {
        Ok(Some(target)) => target.facts(),
        Ok(None) | Err(_) => Facts::UNKNOWN,
    }
}

fn metadata_facts(field: &str) -> Facts {
    match field {
        "creationTimestamp" | "deletionTimestamp" => Facts {
            date_time: true,
            ..Facts::of(Kind::String)
        },
        "generation" | "deletionGracePeriodSeconds" => Facts::of(Kind::Integer),
        _ => Facts::UNKNOWN,
    }
}
