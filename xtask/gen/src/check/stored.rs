//! A stored object, as the server reads it when an update comes.
//!
//! Reading prunes and fills in defaults by today's CRD, and judges nothing. With no webhook, an
//! object passes from one version to another with only its `apiVersion` changed.

use crdsmith_schema::openapi::version::given_schema;
use crdsmith_schema::openapi::{Schema, has_webhook};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::Value;

use super::defaults::apply_defaults;
use super::prune::prune;

/// The version in an object's `apiVersion`.
pub(super) fn version_name(object: &Value) -> &str {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    api_version.rsplit('/').next().unwrap_or_default()
}

/// Whether only the CRD's conversion webhook could tell what `old` is in the version of `object`.
#[must_use]
pub fn needs_webhook(crd: &CustomResourceDefinition, object: &Value, old: &Value) -> bool {
    has_webhook(&crd.spec) && version_name(object) != version_name(old)
}

/// `old` as a request in `api_version` sees it. `schema` is that version's.
pub(super) fn as_read(
    crd: &CustomResourceDefinition,
    old: &Value,
    schema: &Schema,
    api_version: &Value,
) -> Value {
    let versions = || crd.spec.versions.iter();
    let written_in = versions().find(|version| version.name == version_name(old));
    // A webhook is trusted to give back what it was given.
    let stored_in = versions().find(|version| version.storage && !has_webhook(&crd.spec));

    let mut object = old.clone();
    for passed in written_in
        .into_iter()
        .chain(stored_in)
        .filter_map(given_schema)
    {
        prune(passed, &mut object, true);
        apply_defaults(passed, &mut object);
    }
    prune(schema, &mut object, true);
    if let Value::Object(fields) = &mut object {
        fields.insert("apiVersion".to_owned(), api_version.clone());
    }
    object
}
