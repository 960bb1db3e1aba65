//! Which parts of a rule the samples decide.
//!
//! A sample stands for all the values of its class, so what holds on every sample holds on every
//! value, if the rule can't tell the values of a class apart. A comparison with a constant can't,
//! and `matches` can. Each operand that is used in such a way is *blind*: it evaluates to
//! "unknown", which `&&` and `||` can still outweigh.

use std::collections::BTreeSet;

use crdsmith_cel::ast::{Expr, Id};
use crdsmith_cel::scalar::Scalar;
use crdsmith_cel::{Access, Read};
use crdsmith_rules::facts::Kind;
use crdsmith_schema::openapi::implicit::is_implicit;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::property_pointer;
use serde_json::Value;

use super::expression::{Expression, Operand};
use crate::check::warnings::node::Node;
use crate::check::warnings::samples::{is_finite, is_plain_text};

/// Beyond this, a landmark has no exact neighbours.
const MAX_EXACT: f64 = (1_u64 << 52) as f64;

/// What a trial holds fixed, and so knows exactly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Premise {
    /// Nothing.
    Any,
    /// Each field that has a default takes it.
    Defaults,
    /// The old value is the new one.
    Unchanged,
    /// The object is new, so the status subresource has dropped its status.
    Created,
}

/// The blind subexpressions of `test`. `company` is every expression in the trial.
pub(super) fn blind_spots(
    node: Node<'_, '_>,
    test: &Expression<'_>,
    company: &[&Expression<'_>],
    premise: Premise,
) -> BTreeSet<Id> {
    let sight = Sight {
        node,
        test,
        company,
        premise,
    };
    let mut blind = BTreeSet::new();
    for user in test.ids() {
        if let Some(presence) = test.presence(user)
            && is_implicit(&presence.name)
        {
            blind.insert(user);
        }
        for id in test.expr(user).children() {
            if let Some(operand) = test.operand(id)
                && !sight.decides(user, id, operand)
            {
                blind.insert(id);
            }
        }
    }
    blind
}

/// A field that has a default.
#[derive(Default, PartialEq)]
pub(super) struct Defaulted {
    /// The names that lead to it from `self`, with dots between them.
    pub path: String,
    /// That of its default, from the node of `self`.
    pub pointer: String,
    pub is_in_a_list: bool,
    pub is_empty_text: bool,
}

impl Defaulted {
    /// The first one on the way of `read`, which starts at `start`.
    pub fn on_the_way(start: &Schema, read: &Read) -> Option<Self> {
        let mut schema = start;
        let mut found = Self::default();
        for step in &read.steps {
            let Access::Field(name) = &step.access else {
                schema = schema.items()?;
                found.pointer += "/items";
                found.is_in_a_list = true;
                continue;
            };
            schema = schema.field(name)?;
            found.pointer += &property_pointer(name);
            if !found.path.is_empty() {
                found.path.push('.');
            }
            found.path += name;
            if let Some(default) = schema.default_value() {
                found.is_empty_text = default == "";
                found.pointer += "/default";
                return Some(found);
            }
        }
        None
    }
}

struct Sight<'a> {
    node: Node<'a, 'a>,
    test: &'a Expression<'a>,
    company: &'a [&'a Expression<'a>],
    premise: Premise,
}

impl Sight<'_> {
    /// Whether the samples decide what `user` makes of its part `id`, which is `operand`.
    fn decides(&self, user: Id, id: Id, operand: Operand<'_>) -> bool {
        let Some(schema) = operand.schema else {
            return false;
        };
        if is_finite(schema) || self.is_fixed(operand) {
            return true;
        }
        let test = self.test;
        if let Some(comparison) = test.comparison(user) {
            let other = if id == comparison.left {
                comparison.right
            } else {
                comparison.left
            };
            return self.decides_comparison(operand, other, comparison.is_equality);
        }
        match test.expr(user) {
            Expr::Select { .. } => schema.value_kind() == Kind::Object,
            // The items of a sample are all alike, which is enough for one quantifier.
            Expr::Loop(fold) => {
                let is_quantifier = matches!(fold.name.as_str(), "all" | "exists");
                let is_plain = is_quantifier && fold.second.is_none();
                is_plain && schema.value_kind() == Kind::Array && self.loops_over(schema) == 1
            }
            Expr::Call(call) => match (call.name.as_str(), call.args.as_slice()) {
                ("hasValue" | "value", _) => true,
                // These make an operand again, whose own use is judged.
                ("orValue", _) => test.operand(user).is_some(),
                ("size", _) => {
                    is_plain_text(schema) || schema.items().or(schema.values()).is_some()
                }
                ("in", &[_, list]) => test.items(list).is_some_and(|items| {
                    let is_decided = |item| {
                        test.literal(item).is_some() && self.decides_comparison(operand, item, true)
                    };
                    items.into_iter().all(is_decided)
                }),
                _ => false,
            },
            _ => false,
        }
    }

    fn is_fixed(&self, operand: Operand<'_>) -> bool {
        self.premise == Premise::Defaults
            && Defaulted::on_the_way(self.node.schema, operand.read).is_some()
    }

    fn decides_comparison(&self, operand: Operand<'_>, other: Id, is_equality: bool) -> bool {
        let class = Class::of(operand);
        if let Some(constant) = self.test.literal(other) {
            return match constant {
                Scalar::Null => true,
                Scalar::String(_) => class == Class::Text && is_equality,
                _ => {
                    let number = self.test.json(other).and_then(|json| json.as_f64());
                    class.is_number() && number.is_some_and(|number| number.abs() < MAX_EXACT)
                }
            };
        }
        let Some(other) = self.test.operand(other) else {
            return false;
        };
        let is_same_node =
            matches!((operand.schema, other.schema), (Some(a), Some(b)) if std::ptr::eq(a, b));
        let is_one_value = !operand
            .read
            .steps
            .iter()
            .any(|step| !matches!(step.access, Access::Field(_)));
        if self.premise == Premise::Unchanged
            && is_same_node
            && is_one_value
            && operand.is_size == other.is_size
        {
            return true;
        }
        // The samples are near a number's own default, but not near any other fixed value, nor near
        // the length of a member.
        let own_default = other.schema.and_then(Schema::default_value);
        let has_own_number =
            own_default.is_some_and(Value::is_number) && other.read.steps.len() == 1;
        let is_member_length = other.is_size && other.schema.is_some_and(is_finite);
        let is_far = is_member_length || (self.is_fixed(other) && !has_own_number);
        if is_far || class != Class::of(other) {
            return false;
        }
        class.is_number() || (class == Class::Text && is_equality && is_same_node)
    }

    fn loops_over(&self, list: &Schema) -> usize {
        let mut count = 0;
        for test in self.company {
            for id in test.ids() {
                if let Expr::Loop(fold) = test.expr(id)
                    && test
                        .schema(fold.over)
                        .is_some_and(|over| std::ptr::eq(over, list))
                {
                    count += 1;
                }
            }
        }
        count
    }
}

/// Which samples an operand has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Whole,
    Real,
    Text,
    Other,
}

impl Class {
    fn of(operand: Operand<'_>) -> Self {
        match operand.schema {
            Some(_) if operand.is_size => Self::Whole,
            Some(schema) if is_plain_text(schema) => Self::Text,
            Some(schema) if schema.value_kind() == Kind::Integer => Self::Whole,
            Some(schema) if schema.value_kind() == Kind::Number => Self::Real,
            _ => Self::Other,
        }
    }

    fn is_number(self) -> bool {
        matches!(self, Self::Whole | Self::Real)
    }
}
