//! The values and pairings of markers that `program` lacks. It can't gain them, as what the release
//! generated from it is a fixture.

use crdsmith::controller::PartialObjectMeta;
use crdsmith::{custom_resource, rbac};
use k8s_openapi::api::core::v1::Secret;

#[custom_resource]
struct Reasons {
    #[cr(rule(expr = "self != 1", reason = "FieldValueInvalid"))]
    #[cr(rule(expr = "self != 2", reason = "FieldValueForbidden"))]
    #[cr(rule(expr = "self != 3", reason = "FieldValueRequired"))]
    #[cr(rule(expr = "self != 4", reason = "FieldValueDuplicate"))]
    number: i32,
}

#[rbac(resource = Secret, resource_names = ["store"], namespace = "backups", verbs(get))]
#[rbac(resource = PartialObjectMeta<Secret>, role_name = "reader", verbs("list"))]
#[rbac(group = "batch", resources = ["cronjobs"], subresource = "status", verbs(patch))]
#[rbac(group = "batch", resources = ["jobs/status"], verbs(patch))]
fn rights() {}
