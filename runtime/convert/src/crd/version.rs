//! One entry of a CRD's `versions`, from a root's shape and markers.

use crdsmith_rules::markers::Key;
use crdsmith_schema::build::Builder;
use crdsmith_schema::openapi::Schema;
use crdsmith_schema::registry::Root;
use crdsmith_schema::shape::{Marker, find};
use crdsmith_schema::trace::{Origin, Trace};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionVersion, CustomResourceSubresourceScale,
    CustomResourceSubresourceStatus, CustomResourceSubresources, CustomResourceValidation,
    SelectableField,
};
use serde_json::json;

use super::column::column;

/// The trace's pointers start at the entry.
pub(super) fn build(
    root: &Root,
    builder: &mut Builder,
) -> (CustomResourceDefinitionVersion, Trace) {
    let built = builder.shape(root.shape);
    let mut entry = Entry {
        root,
        version: CustomResourceDefinitionVersion {
            served: true,
            ..CustomResourceDefinitionVersion::default()
        },
        trace: Trace::default(),
    };
    entry.trace.source("", Origin::of(root.item()));
    for marker in root.item().markers {
        entry.apply(marker, &built.schema);
    }
    entry.trace.nest("/schema/openAPIV3Schema", built.trace);
    entry.version.schema = Some(CustomResourceValidation {
        open_api_v3_schema: Some(built.schema),
    });
    (entry.version, entry.trace)
}

/// The entry, while the root's markers are applied to it.
struct Entry<'a> {
    root: &'a Root,
    version: CustomResourceDefinitionVersion,
    trace: Trace,
}

impl Entry<'_> {
    fn apply(&mut self, marker: &Marker, schema: &Schema) {
        let version = &mut self.version;
        let keyword = marker.key.keyword();
        match marker.key {
            Key::Version => {
                version.name = self.root.names.version.to_owned();
                self.note("/name", marker);
            }
            Key::StorageVersion => version.storage = true,
            Key::UnservedVersion => version.served = false,
            Key::DeprecatedVersion => {
                version.deprecated = Some(true);
                version.deprecation_warning = marker.part(Key::Warning).map(str::to_owned);
                let warning = marker.parts().first().unwrap_or(marker);
                self.note(&format!("/{}", Key::Warning.keyword()), warning);
            }
            Key::Subresource => {
                version.subresources = Some(subresources(marker));
                for part in marker.parts() {
                    self.note_with_parts(&format!("/{keyword}/{}", part.key.keyword()), part);
                }
            }
            Key::PrintColumn => {
                let columns = version.additional_printer_columns.get_or_insert_default();
                let pointer = format!("/{keyword}/{}", columns.len());
                columns.push(column(marker, schema));
                self.note_with_parts(&pointer, marker);
            }
            Key::SelectableField => {
                let fields = version.selectable_fields.get_or_insert_default();
                let pointer = format!("/{keyword}/{}", fields.len());
                let json_path = marker.value.text().to_owned();
                fields.push(SelectableField { json_path });
                self.note(&pointer, marker);
            }
            _ => {}
        }
    }

    /// Notes that `marker` gave what is at `pointer`.
    fn note(&mut self, pointer: &str, marker: &Marker) {
        let origin = Origin::of(self.root.item()).at(marker.site());
        self.trace.source(pointer, origin);
    }

    fn note_with_parts(&mut self, pointer: &str, marker: &Marker) {
        self.note(pointer, marker);
        for part in marker.parts() {
            if let Some(keyword) = part.key.spec().keyword {
                self.note(&format!("{pointer}/{keyword}"), part);
            }
        }
    }
}

fn subresources(marker: &Marker) -> CustomResourceSubresources {
    let status = find(marker.parts(), Key::Status);
    CustomResourceSubresources {
        status: status.map(|_| CustomResourceSubresourceStatus(json!({}))),
        scale: find(marker.parts(), Key::Scale).map(scale),
    }
}

fn scale(marker: &Marker) -> CustomResourceSubresourceScale {
    let text = |key| marker.part(key).map(str::to_owned);
    CustomResourceSubresourceScale {
        spec_replicas_path: text(Key::SpecPath).unwrap_or_default(),
        status_replicas_path: text(Key::StatusPath).unwrap_or_default(),
        label_selector_path: text(Key::SelectorPath),
    }
}
