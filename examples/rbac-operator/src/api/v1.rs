//! The stored version of both kinds.

use crdsmith::custom_resource;
use k8s_openapi::api::rbac::v1::Subject;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector, ObjectMeta, Time};

use super::GROUP;

/// Binds a ClusterRole to subjects in the namespaces that it selects.
#[custom_resource(root, group = GROUP, version = "v1", storage_version, short_name = "rbt", subresource(status))]
#[cr(print_column(name = "Role", path = ".spec.clusterRoleName"))]
#[cr(
    print_column(name = "Ready", path = ".status.conditions[?(@.type=='Ready')].status"),
    print_column(age)
)]
#[cr(print_column(
    name = "Reason",
    path = ".status.conditions[?(@.type=='Ready')].reason",
    priority = 1
))]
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
#[derive(Default)]
pub struct RoleBindingTemplateSpec {
    /// Namespaces to bind in. Absent means the template's own namespace, and `{}` means all.
    pub target_namespaces: Option<LabelSelector>,
    /// The ClusterRole to bind.
    #[cr(min_length = 1, max_length = 253)]
    pub cluster_role_name: String,
    /// Who gets the role.
    pub subjects: Vec<Subject>,
    /// Whether a binding is removed when its namespace is no longer selected.
    #[cr(optional)]
    pub auto_cleanup: bool,
}

/// What the operator last did and saw.
#[custom_resource]
#[derive(Default)]
pub struct RoleBindingTemplateStatus {
    /// The namespaces in which a binding exists, sorted.
    #[cr(optional)]
    pub bound_namespaces: Vec<String>,
    /// When a binding was last changed.
    pub last_sync_time: Option<Time>,
    /// `Ready` tells whether the bindings are as the spec asks.
    #[cr(optional, list_type = "map", list_map_key = "type")]
    pub conditions: Vec<Condition>,
}

/// Binds a ClusterRole to subjects in the whole cluster.
#[custom_resource(root, group = GROUP, version = "v1", scope = "Cluster", short_name = "crbt", subresource(status))]
#[cr(print_column(name = "Role", path = ".spec.clusterRoleName"))]
#[cr(
    print_column(name = "Ready", path = ".status.conditions[?(@.type=='Ready')].status"),
    print_column(age)
)]
#[cr(print_column(
    name = "Reason",
    path = ".status.conditions[?(@.type=='Ready')].reason",
    priority = 1
))]
pub struct ClusterRoleBindingTemplate {
    /// The standard object metadata.
    pub metadata: ObjectMeta,
    /// What to grant, and to whom.
    pub spec: ClusterRoleBindingTemplateSpec,
    /// What the operator last did and saw.
    pub status: Option<ClusterRoleBindingTemplateStatus>,
}

/// What to grant, and to whom.
#[custom_resource]
#[derive(Default)]
pub struct ClusterRoleBindingTemplateSpec {
    /// The ClusterRole to bind.
    #[cr(min_length = 1, max_length = 253)]
    pub cluster_role_name: String,
    /// Who gets the role.
    #[cr(items(rule(
        expr = "self.kind != 'ServiceAccount' || (has(self.__namespace__) && self.__namespace__ != '')",
        message = "a ServiceAccount needs a namespace",
    )))]
    pub subjects: Vec<Subject>,
}

/// What the operator last did and saw.
#[custom_resource]
#[derive(Default)]
pub struct ClusterRoleBindingTemplateStatus {
    /// When the binding was last changed.
    pub last_sync_time: Option<Time>,
    /// `Ready` tells whether the binding is as the spec asks.
    #[cr(optional, list_type = "map", list_map_key = "type")]
    pub conditions: Vec<Condition>,
}
