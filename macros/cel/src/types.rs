//! CEL's types, and what rules can see of a schema.
//!
//! The two define each other: an object's type is its node in the schema, and a node without parts
//! holds a type.

use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use crate::escape::unescape;

/// The name of the type of `url(..)`.
pub const URL: &str = "kubernetes.URL";
/// The name of the type of `quantity(..)`.
pub const QUANTITY: &str = "kubernetes.Quantity";
/// The name of the type of `semver(..)`.
pub const SEMVER: &str = "kubernetes.Semver";
/// The name of the type of `format.named(..)`'s value.
pub const FORMAT: &str = "kubernetes.NamedFormat";
/// The name of the type of `ip(..)`.
pub const IP: &str = "net.IP";
/// The name of the type of `cidr(..)`.
pub const CIDR: &str = "net.CIDR";
/// The name of the type of a match condition's `authorizer`.
pub(crate) const AUTHORIZER: &str = "kubernetes.authorization.Authorizer";
/// The name of the type of its `requestResource`.
pub(crate) const RESOURCE_CHECK: &str = "kubernetes.authorization.ResourceCheck";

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
    /// The type of a part that has an error. It fits everywhere, so one mistake gives one error.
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

    pub(crate) fn meta(of: Self) -> Self {
        Self::Meta(Rc::new([of]))
    }

    /// The types that this one is made of.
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
            Self::Meta(of) => Self::meta(change(&of[0])),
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
            Self::Int | Self::Object(_) | Self::Optional(_) | Self::Named(IP) => {
                format!("an {self}")
            }
            _ => format!("a {self}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = match self {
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
        };
        f.write_str(head)?;
        match self.params() {
            [Self::Dyn | Self::Var(_)] | [_, Self::Dyn | Self::Var(_)] => Ok(()),
            [one] => write!(f, "({one})"),
            [key, value] => write!(f, "({key}, {value})"),
            _ => Ok(()),
        }
    }
}

/// A schema node, as far as it decides the types and the cost of rules.
#[derive(Debug)]
pub struct Schema {
    /// What it holds.
    pub form: Form,
    /// The most items, entries or bytes that the server reckons with. It is 0 for objects, numbers
    /// and bools.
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
    /// A node with no sizes, for an expression that is typed and never costed.
    pub fn outline(form: Form) -> Rc<Self> {
        Rc::new(Self {
            form,
            max_size: 0,
            min_bytes: 0,
            id: 0,
        })
    }

    /// The [`outline`](Self::outline) of an object with these fields.
    pub fn object_outline<'a>(fields: impl IntoIterator<Item = (&'a str, Rc<Self>)>) -> Rc<Self> {
        let optional = true;
        let fields = fields
            .into_iter()
            .map(|(name, schema)| (name.to_owned(), Field::Visible { schema, optional }));
        Self::outline(Form::Object(fields.collect()))
    }

    /// The type of this node's values.
    pub fn value_type(self: &Rc<Self>) -> Type {
        match &self.form {
            Form::Scalar(scalar) => scalar.clone(),
            Form::List(item) => Type::list(item.value_type()),
            Form::Map(value) => Type::map(Type::String, value.value_type()),
            Form::Object(_) => Type::Object(Some(Rc::clone(self))),
        }
    }

    /// The property that a rule spells as `name`.
    pub fn field(&self, name: &str) -> Option<&Field> {
        match &self.form {
            Form::Object(fields) => fields.get(&unescape(name)?),
            _ => None,
        }
    }
}
