//! The parts of a CRD's version that several checks ask for.

use crdsmith_schema::openapi::Schema;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinitionVersion as Version, CustomResourceSubresourceScale,
};

/// The version's schema, for a check that must tell a missing one from an empty one.
pub(super) fn given_schema(version: &Version) -> Option<&Schema> {
    version.schema.as_ref()?.open_api_v3_schema.as_ref()
}

pub(super) fn has_status(version: &Version) -> bool {
    let subresources = version.subresources.as_ref();
    subresources.is_some_and(|subresources| subresources.status.is_some())
}

pub(super) fn scale(version: &Version) -> Option<&CustomResourceSubresourceScale> {
    version.subresources.as_ref()?.scale.as_ref()
}
