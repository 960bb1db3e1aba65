//! Every key and verb of `#[rbac]`.

use crdsmith as renamed;
use crdsmith::rbac;
use k8s_openapi::api::batch::v1::CronJob;

use crate::versions::Policy;

#[rbac(manager)]
#[rbac(resource = Policy, verbs(get, list, watch, create, update, patch, delete, deletecollection))]
#[rbac(resource = CronJob, subresource = "status", verbs(*), crate = renamed)]
#[rbac(group = "", resources = ["secrets"], resource_names = ["store"], namespace = "backups", verbs(get))]
#[rbac(group = "core", resources = ["nodes", "pods"], verbs(proxy))]
#[rbac(group = "other.example.com", resources = ["things"], verbs(bind, escalate, impersonate))]
#[rbac(group = "other.example.com", resources = ["signers"], verbs(approve, sign, attest, use))]
fn on_a_function() {}

struct Operator;

impl Operator {
    #[rbac(manager = "named", namespace = "elsewhere", role_name = "named")]
    #[rbac(urls = ["/metrics"], role_name = "reader", verbs(get, head, post, put, patch, delete, options))]
    #[rbac(urls = ["/debug/*"], role_name = "reader", verbs(*))]
    fn on_a_method(&self) {}
}
