//! What a `#[validator]` or a `#[defaulter]` says, and the names that follow from that.

use std::any::Any;
use std::fmt;

use super::target::Target;
use crate::registry::{Entry, entries};
use crate::shape::Site;

/// One declared hook. Its words are spelt as the server spells them.
pub struct Hook {
    /// `module_path!()`.
    pub module: &'static str,
    /// `CARGO_PKG_NAME`.
    pub package: &'static str,
    /// `file!()`.
    pub file: &'static str,
    /// Where the handler's type is named.
    pub site: Site,
    /// That type, as it is written.
    pub handler: &'static str,
    /// Whether it validates or defaults.
    pub phase: Phase,
    /// Gives the kind that it is asked about.
    pub target: fn() -> Target,
    /// Tells it from the other hooks of its phase and kind.
    pub label: Option<&'static str>,
    /// The operator that serves it, if the marker says.
    pub manager: Option<&'static str>,
    /// Whether that operator may run without it.
    pub is_optional: bool,
    /// Such as `CREATE`.
    pub operations: &'static [&'static str],
    /// Those that it is asked about, besides the object itself.
    pub subresources: &'static [&'static str],
    /// `Fail` or `Ignore`.
    pub failure_policy: &'static str,
    /// `None` or `NoneOnDryRun`.
    pub side_effects: &'static str,
    /// A defaulter's `Never` or `IfNeeded`.
    pub reinvocation_policy: Option<&'static str>,
    /// How long the server waits for it.
    pub timeout_seconds: u8,
    /// What the labels of an object's namespace must meet.
    pub namespace_selector: &'static [Requirement],
    /// What the object's own must meet.
    pub object_selector: &'static [Requirement],
    /// Whether it is asked about a foreign kind in the system's namespaces too.
    pub in_system_namespaces: bool,
    /// What else a request must meet.
    pub match_conditions: &'static [Condition],
    /// Whether the warning `unchecked_scale` is lifted.
    pub allows_unchecked_scale: bool,
}

/// When the server calls a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Before it checks the schema.
    Defaulting,
    /// After that.
    Validating,
}

/// One part of a label selector.
pub struct Requirement {
    /// The label's key.
    pub key: &'static str,
    /// `In`, `NotIn`, `Exists` or `DoesNotExist`.
    pub operator: &'static str,
    /// Empty for the last two.
    pub values: &'static [&'static str],
}

/// A match condition.
pub struct Condition {
    /// What the server's messages call it.
    pub name: &'static str,
    /// Its CEL.
    pub expression: &'static str,
    /// Where that stands.
    pub site: Site,
}

/// Every hook in the program, in no fixed order.
pub fn hooks() -> impl Iterator<Item = &'static Hook> {
    entries().iter().filter_map(|entry| match entry {
        Entry::Hook(hook) => (*hook as &dyn Any).downcast_ref(),
        _ => None,
    })
}

impl Phase {
    /// Both, in the order in which they run.
    pub const ALL: [Self; 2] = [Self::Defaulting, Self::Validating];

    /// The marker that declares such a hook.
    pub const fn marker(self) -> &'static str {
        match self {
            Self::Defaulting => "defaulter",
            Self::Validating => "validator",
        }
    }

    /// The kind that configures such hooks.
    pub const fn kind(self) -> &'static str {
        match self {
            Self::Defaulting => "MutatingWebhookConfiguration",
            Self::Validating => "ValidatingWebhookConfiguration",
        }
    }

    /// That kind's plural.
    pub fn resource(self) -> String {
        format!("{}s", self.kind().to_lowercase())
    }

    const fn verb(self) -> &'static str {
        match self {
            Self::Defaulting => "default",
            Self::Validating => "validate",
        }
    }
}

impl Hook {
    /// Its name in its configuration, such as `validate.backups.v1.example.com`.
    pub fn name(&self) -> String {
        let target = (self.target)();
        let action = match self.label {
            Some(label) => format!("{}-{label}", self.phase.verb()),
            None => self.phase.verb().to_owned(),
        };
        let name = [action, target.plural, target.version, target.group].join(".");
        name.trim_end_matches('.').to_owned()
    }

    /// Its route, such as `/validate/backups.v1.example.com`.
    pub fn path(&self) -> String {
        format!("/{}", self.name().replacen('.', "/", 1))
    }

    /// Whether requests go on when it can't be reached.
    pub fn may_be_ignored(&self) -> bool {
        self.failure_policy == "Ignore"
    }

    /// Whether it has a say in changes, which scaling is one of.
    pub fn validates_updates(&self) -> bool {
        self.phase == Phase::Validating && self.operations.contains(&"UPDATE")
    }

    /// The path of the field that `/scale` sets, if this hook is asked about that.
    ///
    /// The server would hold an object selector or a match condition to the Scale, which has
    /// neither the labels nor the fields of its object.
    pub fn checked_scale(&self) -> Option<&'static str> {
        let reads_object = !self.object_selector.is_empty() || !self.match_conditions.is_empty();
        let path = (self.target)().replicas_path()?;
        (self.validates_updates() && !reads_object).then_some(path)
    }
}

/// Such as "the validator `Schedules` at src/hooks.rs:12".
impl fmt::Display for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marker = self.phase.marker();
        let line = self.site.line();
        write!(f, "the {marker} `{}` at {}:{line}", self.handler, self.file)
    }
}
