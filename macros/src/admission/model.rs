//! The keys of the two markers, and one marker as it was parsed.

use crdsmith_rules::Problem;
use crdsmith_rules::names::Noun;
use syn::{LitStr, Path};

use super::selector::Requirement;
use crate::expression::{Expression, Text};
use crate::keyed::{Given, Grammar};
use crate::named::Named;

/// What a server waits when a hook doesn't say.
pub const USUAL_TIMEOUT_SECONDS: u8 = 10;

/// Each key of either marker, and how it is written.
const KEYS: &[(&str, &str)] = &[
    ("operations", "operations(create, update)"),
    ("subresources", "subresources(status)"),
    ("failure_policy", "failure_policy = \"Ignore\""),
    ("timeout_seconds", "timeout_seconds = 5"),
    ("namespace_selector", "namespace_selector = \"env=prod\""),
    ("object_selector", "object_selector = \"tier in (web, db)\""),
    ("system_namespaces", "system_namespaces"),
    (
        "match_condition",
        "match_condition(name = \"not-a-node\", expr = \"!('system:nodes' in request.userInfo.groups)\")",
    ),
    ("side_effects", "side_effects = \"NoneOnDryRun\""),
    ("reinvocation_policy", "reinvocation_policy = \"IfNeeded\""),
    ("name", "name = \"quota\""),
    ("manager", "manager = \"my-operator\""),
    ("optional", "optional"),
    ("allow", "allow(unchecked_scale)"),
    ("crate", "crate = some::path"),
];

/// What differs between the two markers.
pub struct Phase {
    pub grammar: Grammar,
    /// The trait that the handler implements.
    pub handler_trait: &'static str,
    /// Its variant of the runtime's `Phase`.
    pub variant: &'static str,
    /// Each operation that it may have, and the method that answers for that.
    pub operations: &'static [(&'static str, &'static str)],
    /// The keys that only the other marker takes.
    pub foreign_keys: &'static [&'static str],
}

pub const VALIDATOR: Phase = Phase {
    grammar: grammar("validator"),
    handler_trait: "Validator",
    variant: "Validating",
    operations: &[
        ("create", "validate"),
        ("update", "validate"),
        ("delete", "validate_delete"),
    ],
    foreign_keys: &["reinvocation_policy"],
};

pub const DEFAULTER: Phase = Phase {
    grammar: grammar("defaulter"),
    handler_trait: "Defaulter",
    variant: "Defaulting",
    operations: &[("create", "set_defaults"), ("update", "set_defaults")],
    foreign_keys: &["allow"],
};

const fn grammar(name: &'static str) -> Grammar {
    Grammar {
        name,
        keys: KEYS,
        instead_of_repeating: |key| (key != "match_condition").then_some("keep one"),
    }
}

/// One marker, with the value of each key that has a good one.
#[derive(Default)]
pub struct Marker {
    pub given: Given,
    pub operations: Vec<LitStr>,
    pub subresources: Vec<LitStr>,
    pub failure_policy: Option<LitStr>,
    pub timeout_seconds: Option<Expression>,
    pub namespace_selector: Vec<Requirement>,
    pub object_selector: Vec<Requirement>,
    pub match_conditions: Vec<Condition>,
    pub side_effects: Option<LitStr>,
    pub reinvocation_policy: Option<LitStr>,
    pub name: Option<Text>,
    pub manager: Option<Text>,
    pub allows_unchecked_scale: bool,
    pub krate: Option<Path>,
}

impl Marker {
    /// The names that it gives.
    pub fn named(&self) -> Named<'_> {
        Named::new(Problem::InvalidHook)
            .with(Noun::Hook, &self.name)
            .with(Noun::Operator, &self.manager)
    }
}

/// A `match_condition(..)`.
pub struct Condition {
    pub name: LitStr,
    pub expr: LitStr,
}
