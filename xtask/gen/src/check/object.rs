//! The verdict on an object that is being created.

use crdsmith_rules::path::{self, To};
use crdsmith_rules::{Problem, names};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::{self, quote};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionVersion, CustomResourceSubresourceScale,
};
use serde_json::{Map, Value};

use super::{Finding, Findings, cel, coerce, metadata, version};

/// Every reason why a server that has `crd` would refuse to create `object`, with strict field validation.
///
/// The object is of the CRD's group and kind, and the CRD has no errors.
#[must_use]
pub fn object(crd: &CustomResourceDefinition, object: &Value) -> Vec<Finding> {
    let mut out = Findings::default();
    let name = object["apiVersion"]
        .as_str()
        .unwrap_or_default()
        .rsplit('/')
        .next()
        .unwrap_or_default();
    let served = || crd.spec.versions.iter().filter(|version| version.served);
    match served()
        .find(|version| version.name == name)
        .and_then(|found| Some((found, version::schema(found)?)))
    {
        Some((version, schema)) => create(
            version,
            schema,
            crd.spec.scope != "Cluster",
            object.clone(),
            &mut out,
        ),
        None => {
            let choices: Vec<_> = served()
                .map(|version| format!("`{}/{}`", crd.spec.group, version.name))
                .collect();
            let help = if choices.is_empty() {
                String::new()
            } else {
                format!("use {}", choices.join(" or "))
            };
            let message = format!(
                "`{}` is not served in version `{}`",
                crd.spec.names.kind,
                quote(name)
            );
            out.add(Problem::UnservedVersion, &"/apiVersion", message, help);
        }
    }
    out.into_vec()
}

fn create(
    version: &CustomResourceDefinitionVersion,
    schema: &Schema,
    namespaced: bool,
    mut object: Value,
    out: &mut Findings,
) {
    for unknown in coerce::prune(schema, &mut object, true) {
        out.push(unknown);
    }
    if !coerce::apply_defaults(schema, &mut object) {
        out.add(
            Problem::InvalidValue,
            &Pointer::Root,
            "with its defaults, the object is too large to store",
            "",
        );
        return;
    }
    let Some(fields) = object.as_object_mut() else {
        return;
    };
    if version::has_status(version) {
        fields.remove("status");
    }
    if !root_metadata(fields, namespaced, out) {
        return;
    }
    let violations = value::check(schema, &object);
    let runs_rules = !violations.block_rules;
    for finding in violations.findings {
        out.push(finding);
    }
    if let Some(scale) = version
        .subresources
        .as_ref()
        .and_then(|all| all.scale.as_ref())
    {
        self::scale(scale, &object, out);
    }
    embedded(schema, &object, &Pointer::Root, out);
    if runs_rules {
        for failed in cel::run(schema, &object, true, cel::Moment::Create) {
            out.push(failed);
        }
    }
}

/// Checks the object's own metadata and names it, unless that metadata can't be decoded.
fn root_metadata(object: &mut Map<String, Value>, namespaced: bool, out: &mut Findings) -> bool {
    const HELP: &str = "use up to 253 lower-case letters, digits, `-` and `.`, with a letter or a digit at each end";
    let Some(meta) = metadata::decode(object, &Pointer::Root, out) else {
        return false;
    };
    let at = Pointer::Root.key("metadata");
    let [name, prefix] =
        [&meta.name, &meta.generate_name].map(|name| name.as_deref().unwrap_or_default());
    let mut invalid = |key, name| {
        out.add(
            Problem::InvalidMetadata,
            &at.key(key),
            format!("`{}` is not a valid `{key}`", quote(name)),
            HELP,
        );
    };
    // The server adds five random characters before it looks at the schema.
    let generated = format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(58)]);
    if !prefix.is_empty()
        && ![prefix.trim_end_matches('-'), &generated]
            .into_iter()
            .all(names::is_dns_subdomain)
    {
        invalid("generateName", prefix);
    }
    if !name.is_empty() && !names::is_dns_subdomain(name) {
        invalid("name", name);
    }
    if name.is_empty() && prefix.is_empty() {
        out.add(
            Problem::InvalidMetadata,
            &at,
            "the object has no name",
            "set `metadata.name` or `metadata.generateName`",
        );
    } else if name.is_empty() {
        object["metadata"]["name"] = generated.into();
    }
    if namespaced {
        metadata::check_namespace(&meta, &at, out);
    }
    metadata::check_parts(&meta, &at, out);
    true
}

/// Checks every embedded resource in `value`.
pub(super) fn embedded(schema: &Schema, value: &Value, at: &Pointer<'_>, out: &mut Findings) {
    match (value, schema.items()) {
        (Value::Array(items), Some(schema)) => {
            items
                .iter()
                .enumerate()
                .for_each(|(i, item)| embedded(schema, item, &at.index(i), out));
        }
        (Value::Object(fields), _) => {
            if schema.is_embedded() {
                metadata::check_embedded(fields, at, out);
            }
            for (name, value) in fields {
                if let Some(child) = schema.child(name) {
                    embedded(child, value, &at.key(name), out);
                }
            }
        }
        _ => {}
    }
}

fn scale(scale: &CustomResourceSubresourceScale, object: &Value, out: &mut Findings) {
    let counts = [&scale.spec_replicas_path, &scale.status_replicas_path].map(|path| (path, true));
    for (path, is_count) in counts
        .into_iter()
        .chain(scale.label_selector_path.iter().map(|path| (path, false)))
    {
        let (mut pointer, mut value) = (String::new(), Some(object));
        for step in path::scale(path) {
            if let (To::Field(name), Some(Value::Object(fields))) = (step.to, value) {
                pointer = crate::io::input::child_pointer(&pointer, &name);
                value = fields.get(&name);
            } else if value.is_some_and(Value::is_null) {
                value = None;
            }
        }
        let message = match value {
            Some(count)
                if is_count
                    && !count
                        .as_i64()
                        .is_some_and(|count| (0..=i32::MAX.into()).contains(&count)) =>
            {
                "the scale subresource needs a count from 0 to 2147483647 here"
            }
            Some(selector) if !is_count && !selector.is_string() => {
                "the scale subresource needs a string here"
            }
            _ => continue,
        };
        out.add(Problem::InvalidValue, &pointer, message, "");
    }
}
