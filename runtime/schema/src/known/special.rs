//! What the server's OpenAPI doesn't say either, written as controller-gen writes it.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSON;

use crate::openapi::{Schema, SchemaMut};

const QUANTITY: &str = concat!(
    r"^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))",
    r"(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$",
);
const CONDITION_REASON: &str = r"^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$";
const CONDITION_TYPE: &str = concat!(
    r"^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?",
    r"(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$",
);

pub fn restore(schema_name: &str, schema: &mut Schema) {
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
            schema.x_kubernetes_preserve_unknown_fields = Some(true);
        }
        "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1.JSON" => {
            schema.type_ = None;
            schema.x_kubernetes_preserve_unknown_fields = Some(true);
        }
        _ => {}
    }
}

fn int_or_string(schema: &mut Schema) {
    *schema = Schema {
        description: schema.description.take(),
        any_of: Some(vec![Schema::of_type("integer"), Schema::of_type("string")]),
        x_kubernetes_int_or_string: Some(true),
        ..Schema::default()
    };
}

fn condition(schema: &mut Schema) {
    for (name, field) in schema.fields_mut() {
        match name {
            "message" => field.max_length = Some(32768),
            "observedGeneration" => field.minimum = Some(0.0),
            "reason" => {
                field.min_length = Some(1);
                field.max_length = Some(1024);
                field.pattern = Some(CONDITION_REASON.to_owned());
            }
            "status" => {
                let members = ["True", "False", "Unknown"].map(|member| JSON(member.into()));
                field.enum_ = Some(members.into());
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
fn embedded_metadata(schema: &mut Schema) {
    const KEPT: [&str; 5] = ["annotations", "finalizers", "labels", "name", "namespace"];
    if let Some(fields) = &mut schema.properties {
        fields.retain(|name, _| KEPT.contains(&name.as_str()));
    }
    for (_, field) in schema.fields_mut() {
        field.description = None;
    }
    if let Some(finalizers) = schema.field_mut("finalizers") {
        finalizers.x_kubernetes_list_type = None;
    }
}
