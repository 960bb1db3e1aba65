//! The parts of a CRD's version, most of which lie behind several `Option`s.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinitionVersion as Version,
    CustomResourceSubresourceScale as Scale, SelectableField,
};

use super::node::Schema;

/// Its schema, for a reader that must tell a missing one from an empty one.
pub fn given_schema(version: &Version) -> Option<&Schema> {
    version.schema.as_ref()?.open_api_v3_schema.as_ref()
}

/// The same, to be changed.
pub fn given_schema_mut(version: &mut Version) -> Option<&mut Schema> {
    version.schema.as_mut()?.open_api_v3_schema.as_mut()
}

/// Whether it has the status subresource.
pub fn has_status(version: &Version) -> bool {
    let subresources = version.subresources.as_ref();
    subresources.is_some_and(|subresources| subresources.status.is_some())
}

/// Its scale subresource.
pub fn scale(version: &Version) -> Option<&Scale> {
    version.subresources.as_ref()?.scale.as_ref()
}

/// The columns that it adds to `kubectl get`.
pub fn columns(version: &Version) -> &[Column] {
    let columns = version.additional_printer_columns.as_deref();
    columns.unwrap_or_default()
}

/// The fields that it adds to `--field-selector`.
pub fn selectable_fields(version: &Version) -> &[SelectableField] {
    version.selectable_fields.as_deref().unwrap_or_default()
}
