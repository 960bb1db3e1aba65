//! What a group is made of.

use crdsmith_schema::shape::{Field, Item, Marker};
use crdsmith_schema::trace::{Fault, Origin};
use crdsmith_schema::with::Side;

use crate::pair::Pair;
use crate::pairing::{FieldLists, Scope, may_be_none};

/// The index of the group's own struct or variant among the parents of either side.
pub(crate) const TOP: usize = 0;

/// Grouping fails only on what `const` code could not see.
pub(crate) type GroupResult<T> = Result<T, Box<Fault>>;

pub(crate) struct Group {
    pub(crate) lists: FieldLists,
    /// Each comes after the one that holds it.
    pub(crate) parents: Pair<Vec<Parent>>,
    pub(crate) members: Vec<Member>,
}

pub(crate) struct Parent {
    /// The field that holds it. The top has none.
    pub(crate) place: Option<Place>,
    pub(crate) scope: Scope,
    /// The index of its counterpart on the other side.
    pub(crate) twin: Option<usize>,
}

/// A field of one of a side's parents.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) parent: usize,
    /// That parent's type.
    pub(crate) item: &'static Item,
    pub(crate) field: &'static Field,
}

pub(crate) enum Member {
    /// `lists` are those that the spoke's field is in.
    Shared {
        lists: FieldLists,
        places: Pair<Place>,
    },
    /// Fields that the `with` on `lead` converts together.
    Joint {
        lead: Place,
        places: Pair<Vec<Place>>,
    },
    /// A field that the other side's struct lacks, by the spoke's `marker`.
    OneSided {
        side: Side,
        place: Place,
        marker: &'static Marker,
        origin: Origin,
    },
}

impl Place {
    pub(crate) fn origin(self) -> Origin {
        Origin::of_field(self.item, self.field)
    }

    /// `map_key` is the field that a `keyed_by` around the group takes care of.
    pub(crate) fn is_map_key(self, map_key: Option<&Field>) -> bool {
        self.parent == TOP && map_key.is_some_and(|key| std::ptr::eq(key, self.field))
    }

    pub(crate) fn is(self, other: Self) -> bool {
        self.parent == other.parent && self.field.rust == other.field.rust
    }
}

impl Member {
    /// Its fields on one side.
    pub(crate) fn places(&self, on: Side) -> &[Place] {
        match self {
            Self::Shared { places, .. } => std::slice::from_ref(&places[on]),
            Self::Joint { places, .. } => &places[on],
            Self::OneSided { side, place, .. } if *side == on => std::slice::from_ref(place),
            Self::OneSided { .. } => &[],
        }
    }

    /// The spoke's field or marker that it stands for.
    pub(super) fn origin(&self) -> Origin {
        match self {
            Self::Shared { places, .. } => places.spoke.origin(),
            Self::Joint { lead, .. } => lead.origin(),
            Self::OneSided { origin, .. } => *origin,
        }
    }
}

impl Group {
    /// Whether no field moves, and each converts alone.
    pub(crate) fn is_flat(&self) -> bool {
        let is_joint = |member: &Member| matches!(member, Member::Joint { .. });
        self.parents.spoke.len() == 1
            && self.parents.hub.len() == 1
            && !self.members.iter().any(is_joint)
    }

    pub(super) fn place(&self, side: Side, parent: usize, field: &'static Field) -> Place {
        let item = self.parents[side][parent].scope.item;
        Place {
            parent,
            item,
            field,
        }
    }

    /// Each field of a parent.
    pub(crate) fn places_in(&self, side: Side, parent: usize) -> impl Iterator<Item = Place> {
        let fields = self.parents[side][parent].scope.fields.iter();
        fields.map(move |field| self.place(side, parent, field))
    }

    /// A parent and each that holds it, from the inside out.
    pub(crate) fn way_up(&self, side: Side, parent: usize) -> impl Iterator<Item = usize> {
        let holder = move |inner: &usize| Some(self.parents[side][*inner].place?.parent);
        std::iter::successors(Some(parent), holder)
    }

    /// The fields that lead from the top to `place`, which is the last.
    pub(crate) fn way_to(&self, side: Side, place: Place) -> Vec<Place> {
        let parents = self.way_up(side, place.parent);
        let mut way: Vec<Place> = parents
            .filter_map(|parent| self.parents[side][parent].place)
            .collect();
        way.reverse();
        way.push(place);
        way
    }

    /// The parent that the field at `place` is, if it is taken apart.
    pub(crate) fn parent_at(&self, side: Side, place: Place) -> Option<usize> {
        let is_there = |parent: &Parent| parent.place.is_some_and(|own| own.is(place));
        self.parents[side].iter().position(is_there)
    }

    /// The innermost parent around `place` that may be `None`.
    pub(super) fn optional_parent(&self, side: Side, place: Place) -> Option<usize> {
        let is_optional = |parent: &usize| {
            let held_by = self.parents[side][*parent].place;
            held_by.is_some_and(|held_by| may_be_none(held_by.field))
        };
        self.way_up(side, place.parent).find(is_optional)
    }
}
