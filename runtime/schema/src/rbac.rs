//! What an `#[rbac]` marker says, and the names that the manager and its roles must agree on.

/// Where the webhook keeps its certificates, unless told otherwise.
pub const WEBHOOK_SECRET: &str = "conversion-webhook-cert";

/// Where an operator keeps its Lease and that Secret, unless told otherwise.
pub fn system_namespace(operator: &str) -> String {
    format!("{operator}-system")
}

/// A package's name, as Kubernetes spells names.
pub fn cluster_name(package: &str) -> String {
    let name = package.to_lowercase().replace('_', "-");
    name.trim_matches('-').into()
}

/// One `#[rbac]` marker: a permission that the operator needs.
pub struct Marker {
    /// `module_path!()`.
    pub module: &'static str,
    /// `CARGO_PKG_NAME`, from which the role's and the operator's names come by default.
    pub package: &'static str,
    /// The role that it goes into, if not the default one.
    pub role_name: Option<&'static str>,
    /// The one namespace that it holds in, if it is not for the whole cluster.
    pub namespace: Option<&'static str>,
    /// What it is a permission on.
    pub subject: Subject,
    /// Such as `status`.
    pub subresource: Option<&'static str>,
    /// The objects that it is limited to, if there are any.
    pub resource_names: &'static [&'static str],
    /// What it permits.
    pub verbs: &'static [&'static str],
}

impl Marker {
    /// The name of the role that it goes into.
    pub fn role(&self) -> String {
        self.role_name
            .map_or_else(|| cluster_name(self.package), Into::into)
    }

    /// The group and the plural of each resource that it names.
    pub fn resources(&self) -> Vec<(String, String)> {
        match self.subject {
            Subject::Type(group_and_plural) => vec![group_and_plural()],
            Subject::Resources { group, resources } => {
                let in_group = |plural: &&str| (group.to_owned(), (*plural).to_owned());
                resources.iter().map(in_group).collect()
            }
            Subject::Urls(_) | Subject::Manager(_) => Vec::new(),
        }
    }

    /// The operator's name, if this is a manager's marker.
    pub fn operator(&self) -> Option<String> {
        let Subject::Manager(name) = self.subject else {
            return None;
        };
        Some(name.map_or_else(|| cluster_name(self.package), Into::into))
    }
}

/// What a [`Marker`] is a permission on.
pub enum Subject {
    /// The resource of a Rust type. The function gives its group and its plural.
    Type(fn() -> (String, String)),
    /// Resources by name.
    Resources {
        /// Their API group.
        group: &'static str,
        /// Their plurals.
        resources: &'static [&'static str],
    },
    /// Paths that are no resource, such as `/metrics`.
    Urls(&'static [&'static str]),
    /// What the manager needs for itself, with the operator's name if that isn't the package's.
    Manager(Option<&'static str>),
}
