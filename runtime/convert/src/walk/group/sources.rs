//! The parents of the side that a walk starts from, each taken out of the one that holds it.

use serde_json::{Map, Value};

use crate::plan::{GroupPlan, Meaning, ParentPlan};
use crate::walk::walker::{Destination, Walker};

/// Why a parent has the fields that it has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Written,
    /// It is absent, and Rust fills it in.
    Implied,
    /// It is `None`, or inside one that is.
    None,
    /// It is absent from an incomplete object, which says nothing of its fields.
    Incomplete,
}

pub(super) struct Source {
    pub(super) state: State,
    /// What has not been taken out of it yet.
    pub(super) entries: Map<String, Value>,
    /// The way back would make it.
    pub(super) comes_back: bool,
    /// Something in it is kept, and returns only to a parent that is known to be there.
    pub(super) holds_kept: bool,
}

impl Source {
    fn new(state: State, entries: Map<String, Value>) -> Self {
        Self {
            state,
            entries,
            comes_back: false,
            holds_kept: false,
        }
    }
}

impl Walker<'_> {
    /// One for each parent, by its index.
    pub(super) fn open_sources(&self, plan: &GroupPlan, top: Map<String, Value>) -> Vec<Source> {
        let mut sources = Vec::with_capacity(plan.parents[self.from].len() + 1);
        sources.push(Source::new(State::Written, top));
        for parent in &plan.parents[self.from] {
            let source = self.open_source(parent, &mut sources[parent.slot.parent]);
            sources.push(source);
        }
        sources
    }

    fn open_source(&self, parent: &ParentPlan, holder: &mut Source) -> Source {
        let taken = parent.slot.keys.take(&mut holder.entries);
        match taken.filter(|value| !parent.absence.takes(value)) {
            Some(Value::Object(entries)) => Source::new(holder.state, entries),
            Some(of_another_type) => {
                parent.slot.keys.put(&mut holder.entries, of_another_type);
                Source::new(State::Incomplete, Map::new())
            }
            None if matches!(holder.state, State::None | State::Incomplete) => {
                Source::new(holder.state, Map::new())
            }
            None => self.absent_source(parent),
        }
    }

    fn absent_source(&self, parent: &ParentPlan) -> Source {
        let is_from_rust = self.destination == Destination::RustType;
        let omitted = parent
            .absence
            .omitted_default
            .as_ref()
            .filter(|_| is_from_rust);
        let (state, value) = match &parent.meaning {
            Meaning::None => (State::None, None),
            Meaning::Implied(value) => (State::Implied, Some(value)),
            Meaning::Keyless | Meaning::Unknown => (State::Implied, None),
            Meaning::Default(_) if omitted.is_some() => (State::Implied, omitted),
            Meaning::Default(_) | Meaning::Incomplete => (State::Incomplete, None),
        };
        let entries = value.and_then(Value::as_object).cloned();
        Source::new(state, entries.unwrap_or_default())
    }
}
