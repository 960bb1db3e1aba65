//! CEL's types.

use std::fmt;
use std::rc::Rc;

use crate::Schema;

/// The type of a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Known only when the rule runs, as for an int-or-string.
    Dyn,
    /// `null_type`
    Null,
    /// `bool`
    Bool,
    /// `int`
    Int,
    /// `uint`
    Uint,
    /// `double`
    Double,
    /// `string`
    String,
    /// `bytes`
    Bytes,
    /// A point in time.
    Timestamp,
    /// A length of time.
    Duration,
    /// A library's type, such as a quantity.
    Named(&'static str),
    /// An object of a schema; with none, an object that may have any field.
    Object(Option<Rc<Schema>>),
    /// A list of these items.
    List(Rc<[Type; 1]>),
    /// A map with these keys and values.
    Map(Rc<[Type; 2]>),
    /// A value that may be absent.
    Optional(Rc<[Type; 1]>),
    /// The type of this type's name.
    Meta(Rc<[Type; 1]>),
    /// A type that is still to be inferred. None is left in a checked program.
    Var(usize),
    /// The type of a part that has an error. It fits everywhere, so that one mistake gives one error.
    Broken,
}

impl Type {
    pub(crate) fn list(item: Self) -> Self {
        Self::List(Rc::new([item]))
    }

    pub(crate) fn map(key: Self, value: Self) -> Self {
        Self::Map(Rc::new([key, value]))
    }

    pub(crate) fn optional(value: Self) -> Self {
        Self::Optional(Rc::new([value]))
    }

    pub(crate) fn params(&self) -> &[Self] {
        match self {
            Self::List(one) | Self::Optional(one) | Self::Meta(one) => &one[..],
            Self::Map(two) => &two[..],
            _ => &[],
        }
    }

    /// This type with each of its parameters changed.
    pub(crate) fn with_params(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::List(item) => Self::list(change(&item[0])),
            Self::Optional(value) => Self::optional(change(&value[0])),
            Self::Meta(of) => Self::Meta(Rc::new([change(&of[0])])),
            Self::Map(entry) => Self::map(change(&entry[0]), change(&entry[1])),
            _ => self.clone(),
        }
    }

    /// Whether the two are the same, their parameters aside.
    pub(crate) fn same_head(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && (!self.params().is_empty() || self == other)
    }

    pub(crate) fn mentions_dyn(&self) -> bool {
        matches!(self, Self::Dyn) || self.params().iter().any(Self::mentions_dyn)
    }

    /// The type as a noun with its article, such as "an int".
    pub(crate) fn noun(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Bytes => "bytes".to_owned(),
            Self::Dyn => "a value whose type is not fixed".to_owned(),
            Self::Int | Self::Object(_) | Self::Optional(_) | Self::Named(crate::library::IP) => {
                format!("an {self}")
            }
            _ => format!("a {self}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dyn | Self::Var(_) | Self::Broken => "dyn",
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Timestamp => "timestamp",
            Self::Duration => "duration",
            Self::Named(name) => name.rsplit('.').next().unwrap_or(name),
            Self::Object(_) => "object",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional",
            Self::Meta(_) => "type",
        })?;
        match self.params() {
            [Self::Dyn | Self::Var(_)] | [_, Self::Dyn | Self::Var(_)] => Ok(()),
            [one] => write!(f, "({one})"),
            [key, value] => write!(f, "({key}, {value})"),
            _ => Ok(()),
        }
    }
}
