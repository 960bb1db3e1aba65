//! The verdict on an object that is being created or updated.
//!
//! It takes the server's steps in the server's order, on a copy: prune, fill in defaults, drop a
//! `status` that has a subresource, give the object a name, and only then judge it. An update
//! keeps the stored `status`, and is judged beside the stored object.

use crdsmith_rules::path::{self, To};
use crdsmith_rules::{Kubernetes, Problem, names};
use crdsmith_schema::openapi::Schema;
use crdsmith_schema::openapi::version::{given_schema, has_status, scale};
use crdsmith_schema::pointer::{Pointer, escape};
use crdsmith_schema::value::{self, quote};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionVersion, CustomResourceSubresourceScale,
};
use serde_json::{Map, Value};

use super::cel::{self, Moment};
use super::defaults::apply_defaults;
use super::finding::{Finding, Findings};
use super::prune::prune;
use super::{embedded, object_meta, stored};

/// [`written`] for a create, on a server of the default release.
#[must_use]
pub fn object(crd: &CustomResourceDefinition, object: &Value) -> Vec<Finding> {
    written(crd, object, None, Kubernetes::DEFAULT)
}

/// Every reason why a server that has `crd` would refuse `object`, with strict field validation: as
/// a new one, or as one that replaces the stored object `old`.
///
/// The object is of the CRD's group and kind, and the CRD has no errors. `old` need not be valid,
/// and is taken to be convertible without a webhook: see [`stored::needs_webhook`].
#[must_use]
pub fn written(
    crd: &CustomResourceDefinition,
    object: &Value,
    old: Option<&Value>,
    kubernetes: Kubernetes,
) -> Vec<Finding> {
    let name = stored::version_name(object);
    if let Some(version) = served(crd).find(|version| version.name == name)
        && let Some(schema) = given_schema(version)
    {
        let mut findings = Findings::on(kubernetes);
        let is_namespaced = crd.spec.scope != "Cluster";
        let old = old.map(|old| stored::as_read(crd, old, schema, &object["apiVersion"]));
        let object = object.clone();
        write(
            version,
            schema,
            is_namespaced,
            object,
            old.as_ref(),
            &mut findings,
        );
        return findings.into_vec();
    }
    vec![unserved(crd, name)]
}

fn served(
    crd: &CustomResourceDefinition,
) -> impl Iterator<Item = &CustomResourceDefinitionVersion> {
    crd.spec.versions.iter().filter(|version| version.served)
}

fn unserved(crd: &CustomResourceDefinition, version_name: &str) -> Finding {
    let kind = &crd.spec.names.kind;
    let version_name = quote(version_name);
    let message = format!("`{kind}` is not served in version `{version_name}`");
    let choices: Vec<_> = served(crd)
        .map(|version| format!("`{}/{}`", crd.spec.group, version.name))
        .collect();
    let help = if choices.is_empty() {
        String::new()
    } else {
        format!("use {}", choices.join(" or "))
    };
    Finding::new(Problem::UnservedVersion, "/apiVersion", message, help)
}

fn write(
    version: &CustomResourceDefinitionVersion,
    schema: &Schema,
    is_namespaced: bool,
    mut object: Value,
    old: Option<&Value>,
    findings: &mut Findings,
) {
    findings.extend(prune(schema, &mut object, true));
    if !apply_defaults(schema, &mut object) {
        let message = "with its defaults, the object is too large to store";
        findings.add(Problem::InvalidValue, &Pointer::Root, message, "");
        return;
    }
    let Some(fields) = object.as_object_mut() else {
        return;
    };
    if has_status(version) {
        fields.remove("status");
        if let Some(status) = old.and_then(|old| old.get("status")) {
            fields.insert("status".to_owned(), status.clone());
        }
    }
    if !admit_metadata(fields, is_namespaced, findings) {
        return;
    }

    let kubernetes = findings.kubernetes;
    let violations = match old {
        Some(old) => {
            object_meta::check_update(&object["metadata"], &old["metadata"], findings);
            value::check_update(schema, &object, old, kubernetes)
        }
        None => value::check_for(schema, &object, kubernetes),
    };
    findings.extend(violations.findings);
    if let Some(scale) = scale(version) {
        check_scale(scale, &object, findings);
    }
    embedded::check_all(schema, &object, &Pointer::Root, findings);
    if !violations.blocks_rules {
        findings.extend(match old {
            Some(old) => cel::run_update(schema, &object, old, kubernetes),
            None => cel::run(schema, &object, true, Moment::Create, kubernetes),
        });
    }
}

/// Checks the object's own metadata, and names the object if it has only a `generateName`. It
/// returns false if the metadata can't be decoded.
fn admit_metadata(
    object: &mut Map<String, Value>,
    is_namespaced: bool,
    findings: &mut Findings,
) -> bool {
    let Some(metadata) = object_meta::decode(object, &Pointer::Root, findings) else {
        return false;
    };
    let pointer = Pointer::Root.key("metadata");
    let name = metadata.name.as_deref().unwrap_or_default();
    let prefix = metadata.generate_name.as_deref().unwrap_or_default();
    if !prefix.is_empty() && !is_valid_prefix(prefix) {
        findings.push(invalid_name("generateName", prefix));
    }
    if !name.is_empty() && !names::is_dns_subdomain(name) {
        findings.push(invalid_name("name", name));
    }
    if name.is_empty() && prefix.is_empty() {
        let message = "the object has no name";
        let help = "set `metadata.name` or `metadata.generateName`";
        findings.add(Problem::InvalidMetadata, &pointer, message, help);
    } else if name.is_empty() {
        object["metadata"]["name"] = generated_name(prefix).into();
    }
    if is_namespaced {
        object_meta::check_namespace(&metadata, &pointer, findings);
    }
    object_meta::check_common(&metadata, &pointer, findings);
    true
}

/// The server adds five random characters before it looks at the schema.
fn generated_name(prefix: &str) -> String {
    const LONGEST_PREFIX: usize = 58;
    let prefix = &prefix[..prefix.floor_char_boundary(LONGEST_PREFIX)];
    format!("{prefix}xxxxx")
}

fn is_valid_prefix(prefix: &str) -> bool {
    names::is_dns_subdomain(prefix.trim_end_matches('-'))
        && names::is_dns_subdomain(&generated_name(prefix))
}

fn invalid_name(key: &str, name: &str) -> Finding {
    let pointer = format!("/metadata/{key}");
    let message = format!("`{}` is not a valid `{key}`", quote(name));
    let help = "use up to 253 lower-case letters, digits, `-` and `.`, with a letter or a digit \
                at each end";
    Finding::new(Problem::InvalidMetadata, pointer, message, help)
}

/// Checks the values that the scale subresource reads, where the object has them.
fn check_scale(scale: &CustomResourceSubresourceScale, object: &Value, findings: &mut Findings) {
    for path in [&scale.spec_replicas_path, &scale.status_replicas_path] {
        if let Some((pointer, count)) = scale_value(object, path)
            && !is_replica_count(count)
        {
            let message = "the scale subresource needs a count from 0 to 2147483647 here";
            findings.add(Problem::InvalidValue, &pointer, message, "");
        }
    }
    if let Some(path) = &scale.label_selector_path
        && let Some((pointer, selector)) = scale_value(object, path)
        && !selector.is_string()
    {
        let message = "the scale subresource needs a string here";
        findings.add(Problem::InvalidValue, &pointer, message, "");
    }
}

pub(crate) fn is_replica_count(value: &Value) -> bool {
    let range = 0..=i64::from(i32::MAX);
    value.as_i64().is_some_and(|count| range.contains(&count))
}

/// The value at a scale path, with its pointer. If something on the way is neither an object nor
/// null, it is that value.
fn scale_value<'v>(object: &'v Value, path: &str) -> Option<(String, &'v Value)> {
    let mut pointer = String::new();
    let mut value = object;
    for step in path::scale(path) {
        if value.is_null() {
            return None;
        }
        if let To::Field(name) = step.to
            && let Value::Object(fields) = value
        {
            pointer = format!("{pointer}/{}", escape(&name));
            value = fields.get(&name)?;
        }
    }
    Some((pointer, value))
}
