//! What rules can see of a schema.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::{Access, Type, unescape};

/// A schema node, as far as it decides the types and the cost of rules.
#[derive(Debug)]
pub struct Schema {
    /// What it holds.
    pub form: Form,
    /// The most items, entries or bytes that the server reckons with. It is 0 for objects, numbers and bools.
    pub max_size: u64,
    /// The fewest bytes that a value takes in JSON.
    pub min_bytes: u64,
    /// The caller's own number for this node.
    pub id: usize,
}

/// The forms of a [`Schema`].
#[derive(Debug)]
pub enum Form {
    /// A value with no parts.
    Scalar(Type),
    /// A list of these items.
    List(Rc<Schema>),
    /// A map from strings to these values.
    Map(Rc<Schema>),
    /// An object, with its properties by their wire names.
    Object(BTreeMap<String, Field>),
}

/// A property of an object.
#[derive(Debug)]
pub enum Field {
    /// One that rules can read, if its name can be escaped.
    Visible {
        /// Its schema.
        schema: Rc<Schema>,
        /// Whether a valid object may lack it.
        optional: bool,
    },
    /// One that the server keeps from rules, and the reason.
    Hidden(&'static str),
}

/// Each object in a schema has a type of its own, however like another it is.
impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Schema {
    /// The type of this node's values.
    pub fn value_type(self: &Rc<Self>) -> Type {
        match &self.form {
            Form::Scalar(scalar) => scalar.clone(),
            Form::List(item) => Type::list(item.value_type()),
            Form::Map(value) => Type::map(Type::String, value.value_type()),
            Form::Object(_) => Type::Object(Some(Rc::clone(self))),
        }
    }

    /// The node that `access` leads to, and whether it is an optional field.
    pub(crate) fn part(&self, access: &Access) -> Option<(&Self, bool)> {
        match (&self.form, access) {
            (Form::Object(fields), Access::Field(wire)) => match fields.get(wire)? {
                Field::Visible { schema, optional } => Some((schema, *optional)),
                Field::Hidden(_) => None,
            },
            (Form::List(element), _) | (Form::Map(element), Access::Field(_) | Access::Index) => {
                Some((element, false))
            }
            _ => None,
        }
    }

    /// The property that a rule spells as `name`.
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        match &self.form {
            Form::Object(fields) => fields.get(&unescape(name)?),
            _ => None,
        }
    }
}
