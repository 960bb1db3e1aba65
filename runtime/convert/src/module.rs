//! A `with` module as a plan holds it: its function, its fallbacks, and its tuples.

use crdsmith_schema::shape::Shape;
use crdsmith_schema::with::{Fault, Side, Task, With};
use serde_json::{Map, Value};

use crate::canonical::same;
use crate::pair::Pair;
use crate::wire::same_meaning;

pub(crate) struct Module {
    pub(crate) with: With,
    /// What a side shows when the function towards it fails.
    pub(crate) fallbacks: Pair<Option<Value>>,
    /// The fields of each side, if it converts several together. A value is then an object of those.
    pub(crate) tuples: Option<Pair<Vec<Element>>>,
}

/// One of several fields that a function takes as a tuple.
pub(crate) struct Element {
    pub(crate) name: String,
    /// What Rust takes it for when it is absent. `None` if it is required.
    pub(crate) absent: Option<Value>,
    /// That value is a default, and so is written.
    pub(crate) is_defaulted: bool,
}

impl Module {
    /// The other side's value for one of `side`.
    pub(crate) fn convert(&self, side: Side, value: &Value) -> Result<Value, Fault> {
        self.call(side, Task::Convert, value, !side)
    }

    /// The value as the Rust type of `side` writes it.
    pub(crate) fn rewrite(&self, side: Side, value: &Value) -> Result<Value, Fault> {
        self.call(side, Task::Rewrite, value, side)
    }

    /// Whether `value`, as the Rust type of `side` reads it, is `written`. `shape` is that type's.
    pub(crate) fn means(&self, side: Side, shape: &Shape, value: &Value, written: &Value) -> bool {
        let is_written = |rewritten| same_meaning(shape, &rewritten, written);
        same(value, written) || self.rewrite(side, value).is_ok_and(is_written)
    }

    fn call(
        &self,
        side: Side,
        task: Task,
        value: &Value,
        result_side: Side,
    ) -> Result<Value, Fault> {
        let Some(tuples) = &self.tuples else {
            return (self.with)(side, task, value);
        };
        let argument = as_tuple(&tuples[side], value).ok_or(Fault::Incomplete)?;
        let result = (self.with)(side, task, &argument)?;
        Ok(from_tuple(&tuples[result_side], result))
    }
}

/// `None` if the object lacks a required field. One field alone makes no tuple.
fn as_tuple(elements: &[Element], object: &Value) -> Option<Value> {
    let value_of = |element: &Element| {
        object
            .get(&element.name)
            .or(element.absent.as_ref())
            .cloned()
    };
    match elements {
        [only] => value_of(only),
        _ => elements.iter().map(value_of).collect(),
    }
}

/// The object of a tuple, without the fields that say no more than their absence.
pub(crate) fn from_tuple(elements: &[Element], tuple: Value) -> Value {
    let values = match tuple {
        Value::Array(values) if elements.len() > 1 => values,
        only => vec![only],
    };
    let mut object = Map::new();
    for (element, value) in elements.iter().zip(values) {
        let is_implied = element
            .absent
            .as_ref()
            .is_some_and(|absent| same(absent, &value));
        if element.is_defaulted || !is_implied {
            object.insert(element.name.clone(), value);
        }
    }
    Value::Object(object)
}
