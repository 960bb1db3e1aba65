//! A part of a schema, with what the trace says of how Rust reads it.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::presence::{Absent, Presence};
use serde_json::{Value, json};

use crate::build::server;
use crate::build::steady::steady;
use crate::cel::types;
use crate::openapi::{Schema, SchemaExt};
use crate::pointer::{property_pointer, rule_pointer};
use crate::reading::{Choice, Frozen, Reading};
use crate::trace::{Origin, Trace};
use crate::value::apply_defaults_within;

/// One node.
#[derive(Clone)]
pub struct Node<'a> {
    pub schema: &'a Schema,
    trace: &'a Trace,
    /// From the top of the trace.
    pub pointer: String,
    /// For messages: the way from where the walk began, such as `.ports[].name`.
    pub path: String,
}

/// One of an object's fields.
pub struct Member<'a> {
    pub wire: &'a str,
    pub node: Node<'a>,
    is_required: bool,
}

/// What Rust makes of a field that `has` does not find, because it is absent or null.
#[derive(Clone, Debug, PartialEq)]
pub enum Absence {
    /// A stored object always has it.
    Never,
    /// `None`, which no other value equals.
    Unset,
    /// The same as this value.
    Is(Value),
    /// It can't be known.
    Unseen,
}

impl<'a> Node<'a> {
    /// The node of `schema`, which is at `pointer` in the trace.
    pub fn at(schema: &'a Schema, trace: &'a Trace, pointer: &str) -> Self {
        Self {
            schema,
            trace,
            pointer: pointer.to_owned(),
            path: String::new(),
        }
    }

    /// The same node, for a walk that begins there.
    pub fn afresh(&self) -> Self {
        Self::at(self.schema, self.trace, &self.pointer)
    }

    /// What its rule with this index binds, if `immutable` wrote it.
    pub fn frozen(&self, index: usize) -> Option<Frozen> {
        self.trace
            .frozen(&format!("{}{}", self.pointer, rule_pointer(index)))
    }

    /// What its rule with this index counts, if a one-of marker wrote it.
    pub fn choice(&self, index: usize) -> Option<&'a Choice> {
        self.trace
            .choice(&format!("{}{}", self.pointer, rule_pointer(index)))
    }

    fn below(&self, schema: &'a Schema, pointer_step: &str, path_step: &str) -> Self {
        Self {
            schema,
            trace: self.trace,
            pointer: format!("{}{pointer_step}", self.pointer),
            path: format!("{}{path_step}", self.path),
        }
    }

    /// A list's items.
    pub fn items(&self) -> Option<Self> {
        Some(self.below(self.schema.items()?, "/items", "[]"))
    }

    /// A map's values.
    pub fn values(&self) -> Option<Self> {
        Some(self.below(self.schema.values()?, "/additionalProperties", "[]"))
    }

    /// The field with this wire name.
    pub fn member(&self, wire: &str) -> Option<Member<'a>> {
        let (wire, schema) = self.schema.properties.as_ref()?.get_key_value(wire)?;
        Some(Member {
            wire,
            node: self.below(schema, &property_pointer(wire), &format!(".{wire}")),
            is_required: self.schema.required().contains(wire),
        })
    }

    /// Every field.
    pub fn members(&self) -> impl Iterator<Item = Member<'a>> {
        let fields = self.schema.fields();
        fields.filter_map(|(wire, _)| self.member(wire))
    }

    /// How Rust reads it.
    pub fn readings(&self) -> impl Iterator<Item = Reading> {
        self.trace.readings(&self.pointer)
    }

    /// Whether one of its readings is wanted.
    pub fn is_read(&self, is_wanted: fn(Reading) -> bool) -> bool {
        self.readings().any(is_wanted)
    }

    /// Its default as the server stores it, if that is filled in even where Rust has no such field.
    pub fn stray_default(&self) -> Option<Value> {
        let mut default = self.schema.default_value()?.clone();
        if !self.is_read(|reading| matches!(reading, Reading::Stray)) {
            return None;
        }
        apply_defaults_within(self.schema, &mut default, usize::MAX);
        Some(default)
    }

    /// Whether it is a set, to Rust or to the server.
    pub fn is_a_set(&self) -> bool {
        self.schema.list_type() == "set" || self.is_unordered()
    }

    fn is_unordered(&self) -> bool {
        self.is_read(|reading| matches!(reading, Reading::Unordered))
    }

    /// Puts the items of each Rust set in `value` in order, which those of a `HashSet` are not.
    pub fn sort_sets(&self, value: &mut Value) {
        match value {
            Value::Array(items) => {
                let Some(node) = self.items() else { return };
                for item in items.iter_mut() {
                    node.sort_sets(item);
                }
                if self.is_unordered() {
                    items.sort_by_cached_key(|item| (item.as_i64(), item.to_string()));
                }
            }
            Value::Object(entries) => {
                for (key, entry) in entries {
                    let field = self.member(key).map(|member| member.node);
                    if let Some(node) = field.or_else(|| self.values()) {
                        node.sort_sets(entry);
                    }
                }
            }
            _ => {}
        }
    }

    /// What `compute` gives for this node, with its sets in order, unless that may change from one
    /// run to the next.
    pub fn steady_value(&self, compute: impl Fn() -> Option<Value>) -> Option<Value> {
        steady(|| {
            let mut value = compute()?;
            self.sort_sets(&mut value);
            Some(value)
        })
    }
}

impl Member<'_> {
    /// What CEL calls it, if CEL can select it.
    pub fn name(&self) -> Option<String> {
        let schema = self.node.schema;
        let is_typed = schema.value_kind() == Kind::Object
            || types::convert(schema, false, server::oldest()).is_some();
        crdsmith_cel::escape(self.wire).filter(|_| is_typed)
    }

    /// The Rust fields that it stands for. A foreign type's has none, and variants may share one.
    pub fn origins(&self) -> impl Iterator<Item = Origin> {
        self.node.trace.fields(&self.node.pointer)
    }

    /// Whether a stored object may lack its key.
    pub fn may_be_absent(&self) -> bool {
        Presence::in_schema(self.is_required, self.node.schema.default_value()).may_be_unset()
    }

    /// Whether Rust may write it back as absent, though it was there.
    pub fn may_be_left_out(&self) -> bool {
        let omits_null = self.node.schema.is_nullable() && self.may_be_absent();
        omits_null || matches!(self.absence(), Absence::Is(_))
    }

    /// What it is when `has` doesn't find it.
    pub fn absence(&self) -> Absence {
        if !self.may_be_absent() && !self.node.schema.is_nullable() {
            return Absence::Never;
        }
        let absences: Vec<Absence> = self.origins().map(|origin| self.of(origin)).collect();
        match absences.as_slice() {
            [] => Absence::Unset,
            [first, others @ ..] if others.iter().all(|other| other == first) => first.clone(),
            _ => Absence::Unseen,
        }
    }

    fn of(&self, origin: Origin) -> Absence {
        let Some(field) = origin.field else {
            return Absence::Unset;
        };
        if origin.item.is_metadata(field) {
            return Absence::Is(json!({}));
        }
        let is_implied = field.declared().absent == Absent::Implied(());
        let value = match field.presence().default() {
            // A null is `None`.
            _ if self.node.schema.is_nullable() && field.is_option() => return Absence::Unset,
            // The schema lacks this default, and Rust fills it in.
            Some(default) if !field.is_option() || !is_implied => {
                self.node.steady_value(|| Some(default.lit()?.to_json()))
            }
            _ if is_implied => self.node.steady_value(|| field.implied_value()),
            _ => return Absence::Unset,
        };
        match value {
            Some(Value::Null) => Absence::Unset,
            Some(value) => Absence::Is(value),
            None => Absence::Unseen,
        }
    }
}
