//! Counts what evaluation costs by the server's prices, and the work that it takes here.
//!
//! The prices ignore much, such as the depth of two objects that are compared. So the work has a
//! limit of its own.

use super::error::{Outcome, RuntimeError};
use super::price;
use super::value::Value;
use crdsmith_cel::ast::Call;
use crdsmith_cel::scalar::Scalar;

const EXPRESSION_BUDGET: u64 = 1_000_000;
const OBJECT_BUDGET: u64 = 10_000_000;
/// The work allowed for one object. A unit is a node, a value that is passed over, or some text.
const MAX_WORK: usize = 50_000_000;
/// The bytes of text that make a unit of work.
const BYTES_PER_UNIT: usize = 64;
/// The longest string, in bytes, and the longest list that an expression may build.
const MAX_LENGTH: usize = 1 << 22;
const MAX_NESTING: usize = 256;

/// The account of one object. All its rules share it, as they share the server's budget.
#[derive(Default)]
pub struct Meter {
    cost: u64,
    cost_before_expression: u64,
    work: usize,
}

/// Refuses to build a value of this length, if it is too long.
pub(super) fn allow_length(length: usize) -> Outcome<()> {
    if length > MAX_LENGTH {
        return Err(RuntimeError::TooMuchWork);
    }
    Ok(())
}

impl Meter {
    pub(super) fn start_expression(&mut self) {
        self.cost_before_expression = self.cost;
    }

    pub(super) fn charge(&mut self, cost: u64) -> Outcome<()> {
        self.cost = self.cost.saturating_add(cost);
        let expression_cost = self.cost - self.cost_before_expression;
        if self.cost > OBJECT_BUDGET || expression_cost > EXPRESSION_BUDGET {
            return Err(RuntimeError::OverBudget);
        }
        Ok(())
    }

    pub(super) fn refund(&mut self, cost: u64) {
        self.cost -= cost;
    }

    pub(super) fn work(&mut self, units: usize) -> Outcome<()> {
        self.work = self.work.saturating_add(units);
        if self.work > MAX_WORK {
            return Err(RuntimeError::TooMuchWork);
        }
        Ok(())
    }

    /// Counts the work of passing over all of `value`, and returns it.
    pub(super) fn weigh(&mut self, value: &Value) -> Outcome<usize> {
        let before = self.work;
        self.pass_over(value, MAX_NESTING)?;
        Ok(self.work - before)
    }

    fn pass_over(&mut self, value: &Value, levels_left: usize) -> Outcome<()> {
        let levels_left = levels_left
            .checked_sub(1)
            .ok_or(RuntimeError::TooMuchWork)?;
        self.work(1)?;
        match value {
            Value::Scalar(Scalar::String(text)) => self.work(text.len() / BYTES_PER_UNIT)?,
            Value::Scalar(Scalar::Bytes(bytes)) => self.work(bytes.len() / BYTES_PER_UNIT)?,
            Value::List(list) => {
                for item in &list.items {
                    self.pass_over(item, levels_left)?;
                }
            }
            Value::Map(map) => {
                for entry in map.entries.values() {
                    self.pass_over(&entry.value, levels_left)?;
                }
            }
            Value::Optional(Some(content)) => self.pass_over(content, levels_left)?,
            _ => {}
        }
        Ok(())
    }

    /// Accounts for a call before it is made. One that `is_free` takes work, but has no price.
    pub(super) fn before_call(
        &mut self,
        call: &Call,
        args: &[Value],
        is_free: bool,
    ) -> Outcome<()> {
        let mut weight = 0;
        for (index, arg) in args.iter().enumerate() {
            if !only_looks_into(&call.name, index, arg) {
                weight += self.weigh(arg)?;
            }
        }
        self.charge(if is_free {
            0
        } else {
            price::of_call(call, args)
        })?;
        if call.name.starts_with("sets.") {
            // Each item of one list meets each of the other.
            let shorter = args.iter().map(price::size).min().unwrap_or(0);
            self.work(weight.saturating_mul(shorter as usize))?;
        }
        Ok(())
    }

    pub(super) fn after_call(&mut self, function: &str, result: &Value) -> Outcome<()> {
        let may_outgrow_its_arguments = matches!(function, "join" | "replace" | "format");
        if may_outgrow_its_arguments {
            self.weigh(result)?;
        }
        self.charge(price::of_result(function, result))
    }
}

/// Whether `function` takes no longer if `arg`, its argument with this index, is larger.
fn only_looks_into(function: &str, index: usize, arg: &Value) -> bool {
    match function {
        "size" | "first" | "last" => matches!(arg, Value::List(_) | Value::Map(_)),
        "in" => index == 1 && matches!(arg, Value::Map(_)),
        "value" | "hasValue" | "dyn" | "type" => true,
        _ => false,
    }
}
