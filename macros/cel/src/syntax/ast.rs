//! A parsed expression.
//!
//! The nodes lie in one list, each after its children. Macros are already expanded, as the server
//! expands them, since that decides their cost.

use std::ops::{Index, Range};

use crate::library::Function;
use crate::scalar::Scalar;

/// A node's index in its [`Ast`].
pub type Id = usize;

/// The variable in which a [`Loop`] builds its result. No expression can spell it.
pub const ACCUMULATOR: &str = "@result";

/// The nodes of one expression.
#[derive(Debug)]
pub struct Ast {
    pub(crate) nodes: Vec<Node>,
    /// The whole expression.
    pub root: Id,
}

impl Ast {
    /// Whether `self` stands anywhere without a field being selected from it.
    pub fn reads_self_whole(&self) -> bool {
        let is_self = |node: &Node| matches!(&node.expr, Expr::Name(name) if name == "self");
        let selects_from_self = |node: &Node| match node.expr {
            Expr::Select { operand, .. } => is_self(&self[operand]),
            _ => false,
        };
        let count = |test: &dyn Fn(&Node) -> bool| self.nodes.iter().filter(|it| test(it)).count();
        count(&is_self) > count(&selects_from_self)
    }

    /// Whether `oldSelf` stands anywhere, as a name and not in a text, a comment or a field's name.
    pub fn reads_old_self(&self) -> bool {
        let is_it = |node: &Node| matches!(&node.expr, Expr::Name(name) if name == "oldSelf");
        self.nodes.iter().any(is_it)
    }
}

impl Index<Id> for Ast {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

/// A subexpression.
#[derive(Debug)]
pub struct Node {
    /// What it is.
    pub expr: Expr,
    /// Its bytes in the source.
    pub range: Range<usize>,
    /// The bytes of its own operator or name.
    pub token: Range<usize>,
}

/// The forms of a subexpression.
#[derive(Debug)]
pub enum Expr {
    /// A constant.
    Literal(Scalar),
    /// A variable or the name of a type.
    Name(String),
    /// A field of an object or a map.
    Select {
        /// The object or map.
        operand: Id,
        /// The field, as it is spelt.
        name: String,
        /// How it is selected.
        selection: Selection,
    },
    /// An operator or a function.
    Call(Call),
    /// Terms joined by `||` or by `&&`.
    Logic {
        /// The value of a term that decides the result: true for `||`, and false for `&&`.
        decisive: bool,
        /// Two or more.
        terms: Vec<Id>,
    },
    /// `[a, ?b]`
    List(Vec<Element>),
    /// `{a: b, ?c: d}`
    Map(Vec<(Id, Element)>),
    /// A macro over a list or a map.
    Loop(Box<Loop>),
    /// A variable that is given a value.
    Bind {
        /// The variable.
        name: String,
        /// Its value.
        value: Id,
        /// The expression that sees it.
        body: Id,
    },
}

/// The ways to select a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// `a.b`
    Plain,
    /// `a.?b`
    Optional,
    /// `has(a.b)`
    Presence,
}

/// A call of a function or an operator.
#[derive(Debug)]
pub struct Call {
    /// The function's full name, or the operator's symbol.
    pub name: String,
    /// Its declaration, if there is one.
    pub(crate) function: Option<&'static Function>,
    /// Whether it is written as a method of its first argument.
    pub is_method: bool,
    /// The arguments, with a method's receiver first.
    pub args: Vec<Id>,
}

impl Call {
    /// The arguments' indices, in the order in which the server checks them: a receiver comes last.
    pub(crate) fn checking_order(&self) -> impl Iterator<Item = usize> {
        let receiver = self.is_method.then_some(0);
        let others = usize::from(self.is_method)..self.args.len();
        others.chain(receiver)
    }
}

/// An item of a list literal, or a value of a map literal.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    /// The item or value.
    pub value: Id,
    /// Whether it is marked `?`: an optional that is left out when empty.
    pub optional: bool,
}

impl Element {
    /// One that is not marked `?`.
    pub(crate) fn required(value: Id) -> Self {
        Self {
            value,
            optional: false,
        }
    }
}

/// A fold over a list or a map.
#[derive(Debug)]
pub struct Loop {
    /// The macro's name.
    pub name: String,
    /// The list or map.
    pub over: Id,
    /// The item or the key; with a second variable, the index or the key.
    pub first: String,
    /// The item or the value.
    pub second: Option<String>,
    /// The first value of the [`ACCUMULATOR`].
    pub init: Id,
    /// Whether to go on.
    pub condition: Id,
    /// The accumulator's next value.
    pub step: Id,
    /// The value of the whole.
    pub result: Id,
}

impl Expr {
    /// The subexpressions, in source order.
    pub fn children(&self) -> Vec<Id> {
        match self {
            Self::Literal(_) | Self::Name(_) => Vec::new(),
            Self::Select { operand, .. } => vec![*operand],
            Self::Call(Call { args, .. }) | Self::Logic { terms: args, .. } => args.clone(),
            Self::List(items) => items.iter().map(|item| item.value).collect(),
            Self::Map(entries) => entries
                .iter()
                .flat_map(|(key, entry)| [*key, entry.value])
                .collect(),
            Self::Loop(fold) => vec![fold.over, fold.init, fold.condition, fold.step, fold.result],
            Self::Bind { value, body, .. } => vec![*value, *body],
        }
    }
}
