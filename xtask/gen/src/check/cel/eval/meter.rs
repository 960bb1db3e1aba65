//! Counts what evaluation costs by the server's prices, and the work that it takes here.
//!
//! The prices ignore much, such as the depth of two objects that are compared. So the work has a limit of its own.

use crdsmith_cel::ast::Call;
use crdsmith_cel::scalar::Scalar;

use super::{Fault, Outcome, Value};

const EXPRESSION_BUDGET: u64 = 1_000_000;
const OBJECT_BUDGET: u64 = 10_000_000;
/// The steps allowed for one object. A step is a node, a value that is passed over, or 64 bytes of text.
const MAX_WORK: usize = 50_000_000;
/// The longest string, in bytes, and the longest list that an expression may build.
const MAX_LENGTH: usize = 1 << 22;
const MAX_NESTING: usize = 256;

/// The account of one object.
#[derive(Default)]
pub(in crate::check::cel) struct Meter {
    cost: u64,
    cost_before_expression: u64,
    work: usize,
}

/// Refuses to build a value of this length, if it is too long.
pub(super) fn allow_length(length: usize) -> Outcome<()> {
    if length > MAX_LENGTH {
        Err(Fault::Work)
    } else {
        Ok(())
    }
}

fn scale(size: usize, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

fn size(value: &Value) -> usize {
    if let Value::Optional(Some(inner)) = value {
        size(inner)
    } else {
        value.size().unwrap_or(1)
    }
}

/// The server's price for going through a value once.
fn traversal(value: &Value) -> u64 {
    match value {
        Value::Scalar(Scalar::String(text)) => text.len() as u64 / 10,
        Value::Scalar(Scalar::Bytes(bytes)) => bytes.len() as u64 / 10,
        Value::List(list) => list.items.iter().map(traversal).sum(),
        Value::Map(map) => map
            .entries
            .values()
            .map(|(key, value)| traversal(key) + traversal(value))
            .sum(),
        _ => 1,
    }
}

fn price(call: &Call, args: &[Value]) -> u64 {
    let [first, second] = [0, 1].map(|at| args.get(at).map_or(0, size));
    let is_text =
        |value: &Value| matches!(value, Value::Scalar(Scalar::String(_) | Scalar::Bytes(_)));
    let search = |text: usize, pattern| scale(text + 1, 0.1) * scale(pattern, 0.25);
    match (call.name.as_str(), args) {
        ("==" | "!=", _) => scale(first.min(second), 0.1),
        ("<" | "<=" | ">" | ">=", [text, _]) if is_text(text) => scale(first.min(second), 0.1),
        ("+", [text, _]) if is_text(text) => scale(first + second, 0.1),
        ("in", [_, Value::List(_)]) => second as u64,
        ("isSorted" | "sum" | "max" | "min" | "indexOf" | "lastIndexOf", [receiver, ..]) => {
            traversal(receiver)
        }
        ("matches" | "find" | "findAll", _) if call.method => search(first, second),
        ("validate", _) => search(second, 60),
        ("contains", _) => scale(first, 0.1) * scale(second, 0.1),
        ("replace" | "split" | "ip.isCanonical", _) => scale(first, 0.2),
        ("join", _) => 0,
        ("sets.contains" | "sets.intersects", _) => 1 + (first * second) as u64,
        ("sets.equivalent", _) => 1 + 2 * (first * second) as u64,
        ("containsIP" | "containsCIDR", _) => 2 + scale(second, 0.1),
        ("string", [Value::Scalar(Scalar::Bytes(_))])
        | ("bytes" | "ip", [Value::Scalar(Scalar::String(_))])
        | (
            "startsWith" | "endsWith" | "strings.quote" | "format" | "lowerAscii" | "upperAscii"
            | "substring",
            _,
        )
        | (
            "trim" | "url" | "cidr" | "isIP" | "isCIDR" | "quantity" | "isQuantity" | "semver"
            | "isSemver",
            _,
        ) => scale(first, 0.1),
        _ => 1,
    }
}

impl Meter {
    pub(super) fn start_expression(&mut self) {
        self.cost_before_expression = self.cost;
    }

    pub(super) fn charge(&mut self, cost: u64) -> Outcome<()> {
        self.cost = self.cost.saturating_add(cost);
        let over = self.cost > OBJECT_BUDGET
            || self.cost - self.cost_before_expression > EXPRESSION_BUDGET;
        if over { Err(Fault::Cost) } else { Ok(()) }
    }

    pub(super) fn refund(&mut self, cost: u64) {
        self.cost -= cost;
    }

    pub(super) fn work(&mut self, steps: usize) -> Outcome<()> {
        self.work = self.work.saturating_add(steps);
        if self.work > MAX_WORK {
            Err(Fault::Work)
        } else {
            Ok(())
        }
    }

    /// Counts the work of passing over all of `value`, and returns it.
    pub(super) fn weigh(&mut self, value: &Value) -> Outcome<usize> {
        let before = self.work;
        self.pass_over(value, MAX_NESTING)
            .map(|()| self.work - before)
    }

    fn pass_over(&mut self, value: &Value, depth: usize) -> Outcome<()> {
        let depth = depth.checked_sub(1).ok_or(Fault::Work)?;
        self.work(1)?;
        match value {
            Value::Scalar(Scalar::String(text)) => self.work(text.len() / 64),
            Value::Scalar(Scalar::Bytes(bytes)) => self.work(bytes.len() / 64),
            Value::List(list) => list
                .items
                .iter()
                .try_for_each(|item| self.pass_over(item, depth)),
            Value::Map(map) => map
                .entries
                .values()
                .try_for_each(|(_, value)| self.pass_over(value, depth)),
            Value::Optional(Some(inner)) => self.pass_over(inner, depth),
            _ => Ok(()),
        }
    }

    /// Accounts for a call before it is made. A `free` one has no price.
    pub(super) fn before_call(&mut self, call: &Call, args: &[Value], free: bool) -> Outcome<()> {
        let mut weight = 0;
        for (position, arg) in args.iter().enumerate() {
            let only_looked_into = match (call.name.as_str(), arg) {
                ("size" | "first" | "last", Value::List(_) | Value::Map(_)) => true,
                ("in", Value::Map(_)) => position == 1,
                (name, _) => matches!(name, "value" | "hasValue" | "dyn" | "type"),
            };
            weight += if only_looked_into {
                0
            } else {
                self.weigh(arg)?
            };
        }
        self.charge(if free { 0 } else { price(call, args) })?;
        // Each item of one list meets each of the other.
        let rounds = if call.name.starts_with("sets.") {
            args.iter().map(size).min()
        } else {
            None
        };
        self.work(weight.saturating_mul(rounds.unwrap_or(0)))
    }

    pub(super) fn after_call(&mut self, name: &str, result: &Value) -> Outcome<()> {
        if matches!(name, "join" | "replace" | "format") {
            self.weigh(result)?;
        }
        self.charge(if name == "join" {
            scale(size(result), 0.2)
        } else {
            0
        })
    }
}
