//! What the server's OpenAPI doesn't say either, written as controller-gen writes it.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{JSON, JSONSchemaProps};

use super::property;

const QUANTITY: &str = r"^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$";
const CONDITION_REASON: &str = r"^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$";
const CONDITION_TYPE: &str = r"^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$";

pub(super) fn restore(schema_name: &str, schema: &mut JSONSchemaProps) {
    match schema_name {
        "io.k8s.apimachinery.pkg.api.resource.Quantity" => {
            int_or_string(schema);
            schema.pattern = Some(QUANTITY.to_owned());
        }
        "io.k8s.apimachinery.pkg.util.intstr.IntOrString" => int_or_string(schema),
        "io.k8s.apimachinery.pkg.apis.meta.v1.Condition" => condition(schema),
        "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta" => embedded_metadata(schema),
        "io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1"
        | "io.k8s.apimachinery.pkg.apis.meta.v1.Patch"
        | "io.k8s.apimachinery.pkg.runtime.RawExtension" => {
            schema.x_kubernetes_preserve_unknown_fields = Some(true)
        }
        "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSON" => {
            schema.type_ = None;
            schema.x_kubernetes_preserve_unknown_fields = Some(true);
        }
        _ => {}
    }
}

fn int_or_string(schema: &mut JSONSchemaProps) {
    let of_type = |type_: &str| JSONSchemaProps {
        type_: Some(type_.to_owned()),
        ..JSONSchemaProps::default()
    };
    *schema = JSONSchemaProps {
        description: schema.description.take(),
        any_of: Some(vec![of_type("integer"), of_type("string")]),
        x_kubernetes_int_or_string: Some(true),
        ..JSONSchemaProps::default()
    };
}

fn condition(schema: &mut JSONSchemaProps) {
    for (name, field) in schema.properties.iter_mut().flatten() {
        match name.as_str() {
            "message" => field.max_length = Some(32768),
            "observedGeneration" => field.minimum = Some(0.0),
            "reason" => {
                (field.min_length, field.max_length) = (Some(1), Some(1024));
                field.pattern = Some(CONDITION_REASON.to_owned());
            }
            "status" => {
                field.enum_ = Some(
                    ["True", "False", "Unknown"]
                        .map(|value| JSON(value.into()))
                        .into(),
                )
            }
            "type" => {
                field.max_length = Some(316);
                field.pattern = Some(CONDITION_TYPE.to_owned());
            }
            _ => {}
        }
    }
}

/// Keeps what the author of a template sets, and drops what the server fills in.
fn embedded_metadata(schema: &mut JSONSchemaProps) {
    if let Some(properties) = &mut schema.properties {
        properties.retain(|name, _| {
            ["annotations", "finalizers", "labels", "name", "namespace"].contains(&name.as_str())
        });
        properties
            .values_mut()
            .for_each(|field| field.description = None);
    }
    if let Some(finalizers) = property(schema, "finalizers") {
        finalizers.x_kubernetes_list_type = None;
    }
}
