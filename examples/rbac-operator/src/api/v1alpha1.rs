//! The first version of `RoleBindingTemplate`, which is deprecated.
//!
//! It converts to and from [`v1`]. The `convert` markers say how the two differ, and the conversion
//! follows from them.

use crdsmith::custom_resource;
use k8s_openapi::api::rbac::v1::Subject;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector, ObjectMeta};

use super::{GROUP, v1};

/// Binds a ClusterRole to subjects in the namespaces that it selects.
#[custom_resource(root, group = GROUP, version = "v1alpha1", subresource(status))]
#[cr(convert(hub = v1::RoleBindingTemplate))]
#[cr(conversion_webhook(
    service = "rbac-operator-webhook",
    namespace = "rbac-operator-system",
    path = "/convert"
))]
#[cr(deprecated_version(
    warning = "rbac.crdsmith.io/v1alpha1 RoleBindingTemplate is deprecated; \
    use rbac.crdsmith.io/v1, where roleName is clusterRoleName and namespaceSelector is targetNamespaces"
))]
#[cr(print_column(name = "Role", path = ".spec.roleName"))]
#[cr(
    print_column(name = "Ready", path = ".status.conditions[?(@.type=='Ready')].status"),
    print_column(age)
)]
pub struct RoleBindingTemplate {
    /// The standard object metadata.
    pub metadata: ObjectMeta,
    /// What to grant, to whom, and where.
    pub spec: RoleBindingTemplateSpec,
    /// What the operator last did and saw.
    pub status: Option<RoleBindingTemplateStatus>,
}

/// What to grant, to whom, and where.
#[custom_resource]
#[cr(convert(hub = v1::RoleBindingTemplateSpec, hub_only(auto_cleanup)))]
#[derive(Default)]
pub struct RoleBindingTemplateSpec {
    /// Namespaces to bind in. Absent means the template's own namespace, and `{}` means all.
    #[cr(convert(rename = target_namespaces))]
    pub namespace_selector: Option<LabelSelector>,
    /// The ClusterRole to bind.
    #[cr(min_length = 1, max_length = 253, convert(rename = cluster_role_name))]
    pub role_name: String,
    /// Who gets the role.
    pub subjects: Vec<Subject>,
}

/// What the operator last did and saw.
#[custom_resource]
#[cr(convert(hub = v1::RoleBindingTemplateStatus, hub_only(last_sync_time)))]
#[derive(Default)]
pub struct RoleBindingTemplateStatus {
    /// The namespaces in which a binding exists, sorted.
    #[cr(optional)]
    pub bound_namespaces: Vec<String>,
    /// `Ready` tells whether the bindings are as the spec asks.
    #[cr(optional, list_type = "map", list_map_key = "type")]
    pub conditions: Vec<Condition>,
}
