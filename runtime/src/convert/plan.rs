//! What differs between a spoke and its hub, in a form that serves both directions. What is alike is left out.

use std::ops::{Index, Not};

use serde_json::Value;

use super::access::Access;
use super::place::Place;
use super::with::With;
use crate::shape::{Tagging, Variant};

/// Picks one of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The version with the `convert` markers.
    Spoke,
    /// The version that they name.
    Hub,
}

pub(super) const SIDES: [Side; 2] = [Side::Spoke, Side::Hub];

impl Not for Side {
    type Output = Self;

    fn not(self) -> Self {
        SIDES[1 - self as usize]
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self.as_slice()[side as usize]
    }
}

pub(super) enum Node {
    Same,
    List(Box<List>),
    Map(Box<Node>),
    Struct(Vec<Member>),
    Enum(Box<Enum>),
    Lossy(Box<Lossy>),
}

pub(super) struct List {
    pub(super) item: Node,
    /// The wire names that identify an item; empty if none do.
    pub(super) keys: [Vec<&'static str>; 2],
    /// Something in an item may be kept.
    pub(super) keeps: bool,
}

pub(super) enum Member {
    Shared(Shared),
    Only(Only),
}

/// A field that both sides have.
pub(super) struct Shared {
    pub(super) access: [Access; 2],
    /// What to convert when the field is absent, if the other side would read absence otherwise.
    pub(super) absent: [Option<Value>; 2],
    /// A result that is written by leaving the field out.
    pub(super) omitted: [Option<Value>; 2],
    pub(super) node: Node,
}

/// A field that one side lacks.
pub(super) struct Only {
    pub(super) access: Access,
    /// Needs no keeping, since it is filled in on the way back.
    pub(super) default: Option<Value>,
    pub(super) place: Place,
}

pub(super) struct Enum {
    pub(super) tagging: [Tagging; 2],
    pub(super) variants: [&'static [Variant]; 2],
    /// One for each variant.
    pub(super) routes: [Vec<Route>; 2],
    /// How the payload of each of the spoke's variants converts.
    pub(super) payloads: Vec<Node>,
}

/// Where a variant goes.
pub(super) struct Route {
    /// Its position on the other side.
    pub(super) to: usize,
    /// What that variant then holds, if it is only a stand-in.
    pub(super) stand_in: Option<Value>,
    /// The way back leads to another variant.
    pub(super) lossy: bool,
}

/// A value that the other side may show only in part. It is then kept whole, and restored while it shows the same.
pub(super) struct Lossy {
    pub(super) loss: Loss,
    /// `None` for a side that loses nothing.
    pub(super) places: [Option<Place>; 2],
}

pub(super) enum Loss {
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
    pub(super) fn is_same(&self) -> bool {
        matches!(self, Self::Same)
    }

    /// Every place whose value may be kept, outermost first.
    pub(super) fn places(&self) -> Vec<&Place> {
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
