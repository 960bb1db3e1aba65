//! What differs between a spoke and its hub, in a form that serves both directions. What is alike is left out.

use serde_json::Value;

use crate::access::Access;
use crate::place::Place;
use crdsmith_schema::shape::{Tagging, Variant};
use crdsmith_schema::with::{Side, With};

pub(crate) enum Node {
    Same,
    List(Box<List>),
    Map(Box<Node>),
    Struct(Vec<Member>),
    Enum(Box<Enum>),
    Lossy(Box<Lossy>),
}

pub(crate) struct List {
    pub(crate) item: Node,
    /// The wire names that identify an item; empty if none do.
    pub(crate) keys: [Vec<&'static str>; 2],
    /// Something in an item may be kept.
    pub(crate) keeps: bool,
}

pub(crate) enum Member {
    Shared(Shared),
    Only(Only),
}

/// A field that both sides have.
pub(crate) struct Shared {
    pub(crate) access: [Access; 2],
    /// What to convert when the field is absent, if the other side would read absence otherwise.
    pub(crate) absent: [Option<Value>; 2],
    /// A result that is written by leaving the field out.
    pub(crate) omitted: [Option<Value>; 2],
    pub(crate) node: Node,
}

/// A field that one side lacks.
pub(crate) struct Only {
    pub(crate) access: Access,
    /// Needs no keeping, since it is filled in on the way back.
    pub(crate) default: Option<Value>,
    pub(crate) place: Place,
}

pub(crate) struct Enum {
    pub(crate) tagging: [Tagging; 2],
    pub(crate) variants: [&'static [Variant]; 2],
    /// One for each variant.
    pub(crate) routes: [Vec<Route>; 2],
    /// How the payload of each of the spoke's variants converts.
    pub(crate) payloads: Vec<Node>,
}

/// Where a variant goes.
pub(crate) struct Route {
    /// Its position on the other side.
    pub(crate) to: usize,
    /// What that variant then holds, if it is only a stand-in.
    pub(crate) stand_in: Option<Value>,
    /// The way back leads to another variant.
    pub(crate) lossy: bool,
}

/// A value that the other side may show only in part. It is then kept whole, and restored while it shows the same.
pub(crate) struct Lossy {
    pub(crate) loss: Loss,
    /// `None` for a side that loses nothing.
    pub(crate) places: [Option<Place>; 2],
}

pub(crate) enum Loss {
    With(With),
    /// Some variants have no counterpart of their own.
    Variants(Enum),
    /// Items of a set may become equal.
    Set(Node),
    /// One side has `None`, which the other shows as its default.
    NoneAsDefault {
        option: Side,
        default: Value,
        node: Node,
    },
    /// One side has `Some(zero)`, which the other's Rust type can't tell from `None`.
    ZeroAsNone {
        option: Side,
        zero: Value,
        node: Node,
    },
    /// One side has `Some({})`, which is no keys at all where the other flattens it.
    EmptyAsNone {
        option: Side,
        node: Node,
    },
}

impl Node {
    pub(crate) fn is_same(&self) -> bool {
        matches!(self, Self::Same)
    }

    /// Every place whose value may be kept, outermost first.
    pub(crate) fn places(&self) -> Vec<&Place> {
        match self {
            Self::Same => Vec::new(),
            Self::List(list) => list.item.places(),
            Self::Map(value) => value.places(),
            Self::Struct(members) => {
                Vec::from_iter(members.iter().flat_map(|member| match member {
                    Member::Shared(shared) => shared.node.places(),
                    Member::Only(only) => vec![&only.place],
                }))
            }
            Self::Enum(plan) => plan.payloads.iter().flat_map(Self::places).collect(),
            Self::Lossy(lossy) => lossy
                .places
                .iter()
                .flatten()
                .chain(lossy.loss.inner().iter().flat_map(Self::places))
                .collect(),
        }
    }
}

impl Loss {
    fn inner(&self) -> &[Node] {
        match self {
            Self::With(_) => &[],
            Self::Variants(plan) => &plan.payloads,
            Self::Set(node)
            | Self::NoneAsDefault { node, .. }
            | Self::ZeroAsNone { node, .. }
            | Self::EmptyAsNone { node, .. } => std::slice::from_ref(node),
        }
    }
}
