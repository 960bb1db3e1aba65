//! One entry of a CRD's `versions`.

use crdsmith_rules::facts::{Facts, Kind};
use crdsmith_rules::markers::Key;
use crdsmith_rules::path::{self, To};
use crdsmith_rules::verdict;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition, CustomResourceDefinitionVersion,
    CustomResourceSubresourceScale, CustomResourceSubresourceStatus, CustomResourceSubresources,
    CustomResourceValidation, JSONSchemaProps, SelectableField,
};

use crdsmith_schema::build::Builder;
use crdsmith_schema::openapi::{SchemaExt, Sight, follow};
use crdsmith_schema::registry::Root;
use crdsmith_schema::shape::{Marker, find};
use crdsmith_schema::trace::{Origin, Trace};

pub fn build(root: &Root, builder: &mut Builder) -> (CustomResourceDefinitionVersion, Trace) {
    let (origin, node) = (Origin::of(root.item()), builder.shape(root.shape));
    let mut version = CustomResourceDefinitionVersion {
        served: true,
        ..Default::default()
    };
    let mut trace = Trace::default();
    trace.source("", origin);
    for marker in root.item().markers {
        let mut source =
            |pointer: &str, marker: &Marker| trace.source(pointer, origin.at(marker.site));
        match marker.key {
            Key::Version => {
                version.name = root.names.version.to_owned();
                source("/name", marker);
            }
            Key::StorageVersion => version.storage = true,
            Key::UnservedVersion => version.served = false,
            Key::DeprecatedVersion => {
                version.deprecated = Some(true);
                version.deprecation_warning = marker.part(Key::Warning).map(str::to_owned);
                source(
                    "/deprecationWarning",
                    marker.parts().first().unwrap_or(marker),
                );
            }
            Key::Subresource => version.subresources = Some(subresources(marker, &mut source)),
            Key::PrintColumn => {
                let columns = version.additional_printer_columns.get_or_insert_default();
                trace_parts(
                    &format!("/additionalPrinterColumns/{}", columns.len()),
                    marker,
                    &mut source,
                );
                columns.push(column(marker, &node.schema));
            }
            Key::SelectableField => {
                let fields = version.selectable_fields.get_or_insert_default();
                source(&format!("/selectableFields/{}", fields.len()), marker);
                fields.push(SelectableField {
                    json_path: marker.value.text().to_owned(),
                });
            }
            _ => {}
        }
    }
    trace.nest("/schema/openAPIV3Schema", node.trace);
    version.schema = Some(CustomResourceValidation {
        open_api_v3_schema: Some(node.schema),
    });
    (version, trace)
}

fn trace_parts(pointer: &str, marker: &Marker, source: &mut impl FnMut(&str, &Marker)) {
    source(pointer, marker);
    for part in marker.parts() {
        let keyword = part.key.spec().keyword.unwrap_or(part.key.name());
        source(&format!("{pointer}/{keyword}"), part);
    }
}

fn subresources(
    marker: &Marker,
    source: &mut impl FnMut(&str, &Marker),
) -> CustomResourceSubresources {
    for part in marker.parts() {
        trace_parts(&format!("/subresources/{}", part.key.name()), part, source);
    }
    CustomResourceSubresources {
        status: find(marker.parts(), Key::Status)
            .map(|_| CustomResourceSubresourceStatus(serde_json::json!({}))),
        scale: find(marker.parts(), Key::Scale).map(|scale| CustomResourceSubresourceScale {
            spec_replicas_path: scale.part(Key::SpecPath).unwrap_or_default().to_owned(),
            status_replicas_path: scale.part(Key::StatusPath).unwrap_or_default().to_owned(),
            label_selector_path: scale.part(Key::SelectorPath).map(str::to_owned),
        }),
    }
}

fn column(marker: &Marker, schema: &JSONSchemaProps) -> CustomResourceColumnDefinition {
    let text = |key| marker.part(key).map(str::to_owned);
    // The macro has made sure that only `age` leaves these two out.
    let json_path =
        text(Key::ColumnPath).unwrap_or_else(|| ".metadata.creationTimestamp".to_owned());
    CustomResourceColumnDefinition {
        name: text(Key::ColumnName).unwrap_or_else(|| "Age".to_owned()),
        type_: text(Key::ColumnType)
            .unwrap_or_else(|| inferred_type(&json_path, schema).to_owned()),
        format: text(Key::ColumnFormat),
        description: text(Key::ColumnDescription),
        priority: find(marker.parts(), Key::ColumnPriority)
            .and_then(|part| part.value.number())
            .map(|n| n as i32),
        json_path,
    }
}

fn inferred_type(json_path: &str, root: &JSONSchemaProps) -> &'static str {
    let steps = path::column(json_path).unwrap_or_default();
    let targets: Vec<&To> = steps.iter().map(|step| &step.to).collect();
    let facts = match targets.as_slice() {
        // A CRD's schema doesn't describe the metadata.
        [To::Field(first), To::Field(name)] if first == "metadata" => metadata_facts(name),
        _ => match follow(root, &steps, Sight::Declared) {
            Ok(Some(target)) => target.facts(),
            _ => Facts::UNKNOWN,
        },
    };
    verdict::inferred_column_type(facts)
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
