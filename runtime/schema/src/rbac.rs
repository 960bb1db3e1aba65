//! The linked `#[rbac]` markers, and the names on which the manager and its generated roles must agree.
#![allow(
    missing_docs,
    reason = "only generated code and crdsmith's own crates see these items"
)]

/// Where the webhook keeps its certificates, unless told otherwise.
pub const WEBHOOK_SECRET: &str = "conversion-webhook-cert";

/// Where an operator keeps its Lease and that Secret, unless told otherwise.
pub fn system_namespace(operator: &str) -> String {
    format!("{operator}-system")
}

pub struct Marker {
    /// `module_path!()`.
    pub module: &'static str,
    /// `CARGO_PKG_NAME`, from which the role's and the operator's names come by default.
    pub package: &'static str,
    pub role_name: Option<&'static str>,
    pub namespace: Option<&'static str>,
    pub subject: Subject,
    pub subresource: Option<&'static str>,
    pub resource_names: &'static [&'static str],
    pub verbs: &'static [&'static str],
}

pub enum Subject {
    /// Gives the group and the plural.
    Type(fn() -> (String, String)),
    Resources {
        group: &'static str,
        resources: &'static [&'static str],
    },
    Urls(&'static [&'static str]),
    /// What the manager needs for itself, with the operator's name if that isn't the package's.
    Manager(Option<&'static str>),
}

#[linkme::distributed_slice]
pub static CRDSMITH_RBAC: [Marker];
