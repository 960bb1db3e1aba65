//! The keys of `#[rbac(..)]`, and one marker as it was parsed.

use proc_macro2::Span;
use syn::{LitStr, Path, Type};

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

/// The name of every key.
pub fn key_names() -> impl Iterator<Item = &'static str> {
    KEYS.iter().map(|(name, _)| *name)
}

/// The help line that says how to write a key.
pub fn usage(key: &str) -> String {
    match KEYS.iter().find(|(name, _)| *name == key) {
        Some((_, example)) => format!("write `{example}`"),
        None => String::new(),
    }
}

/// One `#[rbac(..)]`, with the value of each key that has a good one.
#[derive(Default)]
pub struct Marker {
    /// The keys that were given, even with a bad value.
    pub keys: Vec<GivenKey>,
    /// Something was unreadable, and may have been meant for any key.
    pub is_garbled: bool,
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

/// A key, and where it was written.
#[derive(Clone, Copy)]
pub struct GivenKey {
    pub name: &'static str,
    pub span: Span,
}

impl Marker {
    /// Where this key was written, if it was.
    pub fn span_of(&self, name: &str) -> Option<Span> {
        let key = self.keys.iter().find(|key| key.name == name)?;
        Some(key.span)
    }

    /// Whether this key was written.
    pub fn has(&self, name: &str) -> bool {
        self.span_of(name).is_some()
    }
}
