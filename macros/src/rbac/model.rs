//! The keys of `#[rbac(..)]`, and one marker as it was parsed.

use syn::{LitStr, Path, Type};

use crate::keyed::{Given, Grammar};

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
    pub subresource: Option<LitStr>,
    pub group: Option<LitStr>,
    pub resources: Vec<LitStr>,
    pub resource_names: Vec<LitStr>,
    pub urls: Vec<LitStr>,
    pub verbs: Vec<LitStr>,
    pub namespace: Option<LitStr>,
    pub role_name: Option<LitStr>,
    pub manager: Option<LitStr>,
    pub allows_unknown_verb: bool,
    pub krate: Option<Path>,
}
