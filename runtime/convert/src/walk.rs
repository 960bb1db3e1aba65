//! Converts JSON in place by a plan. A value of the wrong type, or a missing one, is left as it is.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::identity::{canonical, identities, same};
use crate::kept::{self, Entry, Kept};
use crate::place::Place;
use crate::plan::{Enum, List, Loss, Lossy, Member, Node, Only, Shared};
use crate::with;
use crate::{ConversionError, tagging};
use crdsmith_schema::shape::Tagging;
use crdsmith_schema::with::Side;
use crdsmith_schema::with::{Fault, Task};

type Result<T = ()> = std::result::Result<T, ConversionError>;

/// One conversion of one object.
pub(crate) struct Walk<'p> {
    from: Side,
    /// The result goes into a Rust type, which can't tell all JSON values apart.
    typed: bool,
    kept: Kept,
    /// The [`kept::address`] of the value at hand.
    at: String,
    pub(crate) lost: Vec<(&'p Place, Entry)>,
    /// The names of the places where something was restored.
    pub(crate) restored: Vec<&'p str>,
}

impl<'p> Walk<'p> {
    pub(crate) fn new(from: Side, typed: bool, kept: Kept) -> Self {
        Self {
            from,
            typed,
            kept,
            at: String::new(),
            lost: Vec::new(),
            restored: Vec::new(),
        }
    }

    pub(crate) fn node(&mut self, node: &'p Node, value: &mut Value) -> Result {
        match (node, value) {
            (Node::List(list), Value::Array(items)) => self.list(list, items),
            (Node::Map(node), Value::Object(entries)) => self.map(node, entries),
            (Node::Struct(members), Value::Object(object)) => self.members(members, object),
            (Node::Enum(plan), value) => self.variants(plan, value).map(drop),
            (Node::Lossy(lossy), value) => self.lossy(lossy, value),
            _ => Ok(()),
        }
    }

    /// Converts what a container holds at `step`, if that is given.
    fn inside(&mut self, step: Option<&Value>, node: &'p Node, value: &mut Value) -> Result {
        let len = self.at.len();
        step.inspect(|step| kept::address(&mut self.at, step));
        self.node(node, value)?;
        self.at.truncate(len);
        Ok(())
    }

    /// Items are identified as the version that carries the annotation has them: before restoring, after keeping.
    fn list(&mut self, list: &'p List, items: &mut [Value]) -> Result {
        let before =
            (list.keeps && self.kept.is_nested).then(|| identities(items, &list.keys[self.from]));
        let mut losses = Vec::new();
        for (index, item) in items.iter_mut().enumerate() {
            let start = self.lost.len();
            let step = before.as_ref().map(|identities| &identities[index]);
            self.inside(step, &list.item, item)
                .map_err(|error| error.within(format_args!("[{index}]")))?;
            losses.extend((start..self.lost.len()).map(|loss| (loss, index)));
        }
        if !losses.is_empty() {
            let after = identities(items, &list.keys[!self.from]);
            losses
                .into_iter()
                .for_each(|(loss, index)| self.lost[loss].1.at.insert(0, after[index].clone()));
        }
        Ok(())
    }

    fn map(&mut self, node: &'p Node, entries: &mut Map<String, Value>) -> Result {
        for (key, value) in entries {
            let start = self.lost.len();
            let step = self.kept.is_nested.then(|| key.as_str().into());
            self.inside(step.as_ref(), node, value)
                .map_err(|error| error.within(format_args!("[{key:?}]")))?;
            self.lost[start..]
                .iter_mut()
                .for_each(|(_, entry)| entry.at.insert(0, key.as_str().into()));
        }
        Ok(())
    }

    /// Everything leaves before anything arrives, since two fields may swap names.
    fn members(&mut self, members: &'p [Member], object: &mut Map<String, Value>) -> Result {
        let mut arriving = Vec::new();
        for member in members {
            arriving.extend(match member {
                Member::Shared(shared) => self
                    .shared(shared, object)?
                    .map(|value| (&shared.access[!self.from], value)),
                Member::Only(only) => self.only(only, object).map(|value| (&only.access, value)),
            });
        }
        arriving
            .into_iter()
            .for_each(|(access, value)| access.put(object, value));
        Ok(())
    }

    fn shared(
        &mut self,
        shared: &'p Shared,
        object: &mut Map<String, Value>,
    ) -> Result<Option<Value>> {
        let (from, to) = (self.from, !self.from);
        let key = shared.access[from].key();
        let located = |error: ConversionError| {
            error.within(key.map(|key| format!(".{key}")).unwrap_or_default())
        };
        let is_lossy = matches!(shared.node, Node::Lossy(_));
        if !is_lossy
            && shared.access[from] == shared.access[to]
            && let Some(value) = key.and_then(|key| object.get_mut(key))
        {
            return self
                .node(&shared.node, value)
                .map(|()| None)
                .map_err(located);
        }
        let present = shared.access[from].take(object);
        let (was_absent, was_null) = (
            present.is_none(),
            present.as_ref().is_some_and(Value::is_null),
        );
        let Some(mut value) = present.or_else(|| shared.absent[from].clone()) else {
            return Ok(None);
        };
        self.node(&shared.node, &mut value).map_err(located)?;
        let is_omitted = was_absent
            && shared.omitted[to]
                .as_ref()
                .is_some_and(|omitted| same(omitted, &value));
        Ok((!is_omitted && (was_null || !value.is_null())).then_some(value))
    }

    fn only(&mut self, only: &'p Only, object: &mut Map<String, Value>) -> Option<Value> {
        let place = &only.place;
        if place.side == self.from {
            let value = only.access.take(object)?;
            if only
                .default
                .as_ref()
                .is_none_or(|default| !same(default, &value))
            {
                Entry::whole(value)
                    .split(place.schema(), &mut |part| self.lost.push((place, part)));
            }
            return None;
        }
        let kept = self
            .kept
            .of(place)
            .and_then(|values| values.remove(&self.at));
        let kept = kept.filter(|value| place.admits(value));
        kept.inspect(|_| self.restored.push(&place.name))
            .or_else(|| only.default.clone())
    }

    fn lossy(&mut self, lossy: &'p Lossy, value: &mut Value) -> Result {
        if let Some(place) = &lossy.places[!self.from]
            && let Some(kept) = self.kept.of(place).and_then(|values| values.get(&self.at).cloned())
            // Null stands for an absent value.
            && (kept.is_null() || place.admits(&kept))
            && self.shows_as(&lossy.loss, kept.clone(), value)
        {
            self.restored.push(&place.name);
            *value = kept;
            return Ok(());
        }
        let start = self.lost.len();
        if let Some(original) = self.lose(&lossy.loss, value)?
            && let Some(place) = &lossy.places[self.from]
        {
            // The whole has all its parts.
            self.lost.truncate(start);
            self.lost.push((place, Entry::whole(original)));
        }
        Ok(())
    }

    /// Whether `kept` converts to `current`. If not, someone has edited the value since, and that wins.
    fn shows_as(&self, loss: &Loss, mut kept: Value, current: &Value) -> bool {
        if Walk::new(!self.from, self.typed, Kept::default())
            .lose(loss, &mut kept)
            .is_err()
        {
            return false;
        }
        match (loss, &kept, current) {
            (Loss::With(with), ..) => with::means(*with, self.from, current, &kept),
            (Loss::Set(_), Value::Array(shown), Value::Array(current)) => {
                shown.iter().map(canonical).collect::<HashSet<_>>()
                    == current.iter().map(canonical).collect()
            }
            (Loss::ZeroAsNone { zero, .. }, _, Value::Null) => same(&kept, zero),
            (Loss::EmptyAsNone { .. }, Value::Object(shown), Value::Null) => shown.is_empty(),
            _ => same(&kept, current),
        }
    }

    /// Converts `value`, and gives what it was if the way back would not.
    fn lose(&mut self, loss: &'p Loss, value: &mut Value) -> Result<Option<Value>> {
        match loss {
            Loss::With(with) => match with(self.from, Task::Convert, value) {
                Ok(shown) => {
                    let back = with(!self.from, Task::Convert, &shown);
                    let original = std::mem::replace(value, shown);
                    Ok(
                        (!back.is_ok_and(|back| with::means(*with, self.from, &original, &back)))
                            .then_some(original),
                    )
                }
                // Apply only wants to know which fields remain, and a part of this one means nothing over there.
                Err(Fault::Incomplete) => Ok(Some(value.take())),
                Err(Fault::Failed(cause)) => Err(ConversionError::new(cause)),
            },
            Loss::Variants(plan) => self.variants(plan, value),
            Loss::Set(list) => {
                let original = value.clone();
                self.node(list, value)?;
                let Value::Array(items) = value else {
                    return Ok(None);
                };
                let (before, mut seen) = (items.len(), HashSet::new());
                items.retain(|item| seen.insert(canonical(item)));
                Ok((items.len() < before).then_some(original))
            }
            Loss::NoneAsDefault {
                option, default, ..
            } if *option == self.from && value.is_null() => {
                Ok(Some(std::mem::replace(value, default.clone())))
            }
            Loss::ZeroAsNone { option, zero, .. }
                if *option == self.from && self.typed && same(value, zero) =>
            {
                Ok(Some(value.clone()))
            }
            Loss::EmptyAsNone { option, .. }
                if *option == self.from && value.as_object().is_some_and(Map::is_empty) =>
            {
                Ok(Some(value.clone()))
            }
            Loss::EmptyAsNone { option, node } if *option != self.from && value.is_null() => {
                let (mut empty, before) = (Value::Object(Map::new()), self.restored.len());
                self.node(node, &mut empty)?;
                if self.restored.len() > before {
                    *value = empty;
                }
                Ok(None)
            }
            Loss::NoneAsDefault { .. } | Loss::ZeroAsNone { .. } if value.is_null() => Ok(None),
            Loss::NoneAsDefault { node, .. }
            | Loss::ZeroAsNone { node, .. }
            | Loss::EmptyAsNone { node, .. } => self.node(node, value).map(|()| None),
        }
    }

    /// Like [`Self::lose`].
    fn variants(&mut self, plan: &'p Enum, value: &mut Value) -> Result<Option<Value>> {
        let object = match (plan.tagging[self.from], &mut *value) {
            (Tagging::External, Value::Object(object)) if object.len() > 1 => object,
            _ => return self.variant(plan, value),
        };
        // An apply that changes the variant holds both, until it prunes the old one.
        let original = object.clone();
        let mut is_lossy = false;
        for entry in std::mem::take(object) {
            let mut single = Value::Object(Map::from_iter([entry]));
            is_lossy |= self.variant(plan, &mut single)?.is_some();
            object.extend(
                single
                    .as_object_mut()
                    .map(std::mem::take)
                    .unwrap_or_default(),
            );
        }
        Ok(is_lossy.then_some(Value::Object(original)))
    }

    fn variant(&mut self, plan: &'p Enum, value: &mut Value) -> Result<Option<Value>> {
        let (from, to) = (self.from, !self.from);
        let Some(found) = tagging::find(plan.tagging[from], plan.variants[from], value) else {
            return Ok(None);
        };
        let route = &plan.routes[from][found.at];
        let (own, theirs) = (&plan.variants[from][found.at], &plan.variants[to][route.to]);
        // A name that neither side knows passes through.
        let unknown =
            tagging::name(plan.tagging[from], value).filter(|_| found.by_other && theirs.other);
        let unknown =
            unknown.filter(|name| plan.variants[to].iter().all(|known| known.wire != *name));
        let unknown = unknown.map(str::to_owned);
        let original = (route.lossy || found.by_other && unknown.is_none()).then(|| value.clone());
        let mut payload = route.stand_in.clone();
        if payload.is_none() {
            payload = tagging::open(plan.tagging[from], own, value.take());
            if let Some(payload) = &mut payload {
                let key = tagging::payload_key(plan.tagging[from], own);
                let located = |error: ConversionError| {
                    error.within(key.map(|key| format!(".{key}")).unwrap_or_default())
                };
                self.node(&plan.payloads[[found.at, route.to][from]], payload)
                    .map_err(located)?;
            }
        }
        let name = unknown.as_deref().unwrap_or(theirs.wire);
        *value = tagging::close(plan.tagging[to], theirs, name, !found.lacks_tag, payload);
        Ok(original)
    }
}
