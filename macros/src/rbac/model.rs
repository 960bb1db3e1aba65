//! The keys of `#[rbac(..)]`, and one marker as it was parsed.

use crdsmith_rules::Problem;
use crdsmith_rules::names::Noun;
use syn::{LitStr, Path, Type};

use crate::expression::Text;
use crate::keyed::{Given, Grammar};
use crate::named::Named;

pub const GRAMMAR: Grammar = Grammar {
    name: "rbac",
    keys: &KEYS,
    instead_of_repeating: |key| match key {
        "verbs" => Some("list them all in one"),
        _ => Some("write another `#[rbac(..)]` for the second"),
    },
};

/// Each key, and how it is written.
const KEYS: [(&str, &str); 12] = [
    ("resource", "resource = CronJob"),
    ("subresource", "subresource = \"status\""),
    ("group", "group = \"batch\""),
    ("resources", "resources = [\"cronjobs\"]"),
    ("resource_names", "resource_names = [\"name\"]"),
    ("urls", "urls = [\"/metrics\"]"),
    ("verbs", "verbs(get, list, watch)"),
    ("namespace", "namespace = \"name\""),
    ("role_name", "role_name = \"name\""),
    ("manager", "manager = \"my-operator\""),
    ("allow", "allow(unknown_verb)"),
    ("crate", "crate = some::path"),
];

/// One `#[rbac(..)]`, with the value of each key that has a good one.
#[derive(Default)]
pub struct Marker {
    pub given: Given,
    pub resource: Option<Type>,
    pub subresource: Option<Text>,
    pub group: Option<Text>,
    pub resources: Vec<Text>,
    pub resource_names: Vec<Text>,
    pub urls: Vec<Text>,
    pub verbs: Vec<LitStr>,
    pub namespace: Option<Text>,
    pub role_name: Option<Text>,
    pub manager: Option<Text>,
    pub allows_unknown_verb: bool,
    pub krate: Option<Path>,
}

impl Marker {
    /// Its texts.
    pub fn named(&self) -> Named<'_> {
        Named::new(Problem::InvalidRbac)
            .with(Noun::Group, &self.group)
            .with(Noun::Resource, &self.resources)
            .with(Noun::Subresource, &self.subresource)
            .with(Noun::Object, &self.resource_names)
            .with(Noun::Url, &self.urls)
            .with(Noun::Namespace, &self.namespace)
            .with(Noun::Operator, &self.manager)
            .with(Noun::Role, &self.role_name)
    }
}
