//! Where a part of an object is in another version, for moving its owners there.

use serde_json::Value;

use crate::link::Link;
use crate::place::Place;
use crate::plan::{Enum, Loss, Member, Node};
use crate::{ConversionError, kept, kinds, tagging};
use crdsmith_schema::shape::Tagging;
use crdsmith_schema::with::Side;

const ANNOTATIONS: [&str; 2] = ["metadata", "annotations"];

/// A part of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// Object keys, and list positions in decimal.
    pub path: Vec<String>,
    /// With all that is in it, not just the fact that it is there.
    pub whole: bool,
}

/// One object in an old version, in the version that it is wanted in, and at the hub between them.
pub struct Relocation {
    route: Vec<(&'static Link, Side)>,
    objects: Vec<Value>,
}

impl Relocation {
    /// Prepares to follow parts from the API version `old` to that of `object`.
    ///
    /// # Errors
    ///
    /// When this program has no conversion between the two, or it fails for this object.
    pub fn new(object: &Value, old: &str) -> Result<Self, ConversionError> {
        let (mut route, mut objects) = (Vec::new(), vec![object.clone()]);
        for (link, from) in kinds::route_of(object, old)? {
            let mut earlier = objects[0].clone();
            link.convert(&mut earlier, from, false, &|| Ok(objects[0].clone()))?;
            objects.insert(0, earlier);
            route.insert(0, (link, !from));
        }
        Ok(Self { route, objects })
    }

    /// The object in the old version.
    #[must_use]
    pub fn old(&self) -> &Value {
        &self.objects[0]
    }

    /// What a part of the old object becomes. Some of what it gives may not be in the new one.
    #[must_use]
    pub fn follow(&self, part: Part) -> Vec<Part> {
        self.route.iter().zip(self.objects.windows(2)).fold(
            vec![part],
            |parts, ((link, from), objects)| {
                let mut found = Vec::new();
                for part in parts {
                    match (part.path.as_slice(), link.plan()) {
                        ([metadata, annotations, key], _)
                            if [metadata, annotations] == ANNOTATIONS
                                && kept::name_in(key).is_some() =>
                        {
                            // An annotation stands for whatever would be different without it.
                            let mut without = objects[0].clone();
                            without[metadata][annotations]
                                .as_object_mut()
                                .map(|all| all.remove(key));
                            let original = without.clone();
                            if link
                                .convert(&mut without, *from, false, &|| Ok(original.clone()))
                                .is_ok()
                            {
                                differences(&objects[1], &without, Vec::new(), &mut found);
                            }
                        }
                        (path, Ok(plan)) => {
                            let mut search = Search {
                                from: *from,
                                whole: part.whole,
                                new: &objects[1],
                                found: &mut found,
                            };
                            search.node(plan, &objects[0], path, &[]);
                        }
                        (_, Err(_)) => {}
                    }
                }
                found
            },
        )
    }
}

fn joined<'a>(path: &[String], more: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    path.iter()
        .cloned()
        .chain(more.into_iter().map(str::to_owned))
        .collect()
}

/// Adds the parts of `value` that `other` lacks, or has otherwise.
fn differences(value: &Value, other: &Value, path: Vec<String>, found: &mut Vec<Part>) {
    match (value, other) {
        _ if value == other => {}
        (Value::Object(entries), Value::Object(_) | Value::Null) if !entries.is_empty() => {
            entries.iter().for_each(|(key, inner)| {
                differences(inner, &other[key], joined(&path, [&**key]), found)
            });
        }
        (Value::Array(items), Value::Array(others)) => {
            for (at, item) in items
                .iter()
                .enumerate()
                .filter(|(_, item)| !others.contains(item))
            {
                let other = if items.len() == others.len() {
                    &others[at]
                } else {
                    &Value::Null
                };
                differences(item, other, joined(&path, [&*at.to_string()]), found);
            }
        }
        _ => found.push(Part { path, whole: true }),
    }
}

struct Search<'a> {
    from: Side,
    whole: bool,
    /// The whole object after the conversion.
    new: &'a Value,
    found: &'a mut Vec<Part>,
}

impl Search<'_> {
    /// `path` is what is left to follow from `value`, and `at` is where `value` goes.
    fn node(&mut self, node: &Node, value: &Value, path: &[String], at: &[String]) {
        if let Node::Lossy(lossy) = node {
            if let Some(place) = lossy.places[self.from].as_ref().filter(|_| self.whole) {
                self.annotations(place);
            }
            return match &lossy.loss {
                Loss::With(_) if path.is_empty() && !self.whole => self.stay(path, at),
                Loss::Set(list) if value.as_array().map(Vec::len) == self.len_at(at) => {
                    self.node(list, value, path, at)
                }
                // Items of the set have merged, or a `with` module may have moved anything.
                Loss::With(_) | Loss::Set(_) => self.found.push(Part {
                    path: at.to_vec(),
                    whole: true,
                }),
                Loss::Variants(plan) => self.variant(plan, value, path, at),
                Loss::NoneAsDefault { node, .. }
                | Loss::ZeroAsNone { node, .. }
                | Loss::EmptyAsNone { node, .. } => self.node(node, value, path, at),
            };
        }
        let [first, rest @ ..] = path else {
            return self.stay(path, at);
        };
        let below = joined(at, [first.as_str()]);
        match node {
            Node::List(list) => self.node(&list.item, child(value, first), rest, &below),
            Node::Map(node) => self.node(node, &value[first], rest, &below),
            Node::Struct(members) => self.member(members, value, path, at),
            Node::Enum(plan) => self.variant(plan, value, path, at),
            Node::Same | Node::Lossy(_) => self.stay(path, at),
        }
    }

    fn len_at(&self, path: &[String]) -> Option<usize> {
        path.iter()
            .fold(self.new, |value, step| child(value, step))
            .as_array()
            .map(Vec::len)
    }

    fn annotations(&mut self, place: &Place) {
        let keys = self.new[ANNOTATIONS[0]][ANNOTATIONS[1]]
            .as_object()
            .into_iter()
            .flat_map(|all| all.keys());
        for key in keys.filter(|key| kept::name_in(key) == Some(&place.name)) {
            self.found.push(Part {
                path: joined(&[], ANNOTATIONS.into_iter().chain([&**key])),
                whole: true,
            });
        }
    }

    fn stay(&mut self, path: &[String], at: &[String]) {
        self.found.push(Part {
            path: [at, path].concat(),
            whole: self.whole,
        });
    }

    fn member(&mut self, members: &[Member], value: &Value, path: &[String], at: &[String]) {
        for member in members {
            match member {
                Member::Only(only)
                    if only.place.side == self.from && only.access.covers(&path[0]) =>
                {
                    return self.annotations(&only.place);
                }
                Member::Shared(shared) if shared.access[self.from].covers(&path[0]) => {
                    let (value, path) = enter(shared.access[self.from].key(), value, path);
                    return self.node(
                        &shared.node,
                        value,
                        path,
                        &joined(at, shared.access[!self.from].key()),
                    );
                }
                _ => {}
            }
        }
        self.stay(path, at);
    }

    fn variant(&mut self, plan: &Enum, value: &Value, path: &[String], at: &[String]) {
        let (from, to) = (self.from, !self.from);
        let found = tagging::find(plan.tagging[from], plan.variants[from], value)
            .filter(|_| !path.is_empty());
        let Some(found) = found else {
            return self.stay(path, at);
        };
        let route = &plan.routes[from][found.at];
        let [own_tag, their_tag] = [from, to].map(|side| match plan.tagging[side] {
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => Some(tag),
            Tagging::External | Tagging::Untagged => None,
        });
        let payload_at = joined(
            at,
            tagging::payload_key(plan.tagging[to], &plan.variants[to][route.to]),
        );
        // Whoever chose the variant owns the tag.
        if own_tag.is_none_or(|tag| tag == path[0]) && plan.tagging[to] != Tagging::Untagged {
            self.found.push(Part {
                path: their_tag.map_or(payload_at.clone(), |tag| joined(at, [tag])),
                whole: false,
            });
        }
        if own_tag != Some(&path[0]) && route.stand_in.is_none() {
            let (value, path) = enter(
                tagging::payload_key(plan.tagging[from], &plan.variants[from][found.at]),
                value,
                path,
            );
            self.node(
                &plan.payloads[[found.at, route.to][from]],
                value,
                path,
                &payload_at,
            );
        }
    }
}

fn child<'a>(value: &'a Value, step: &str) -> &'a Value {
    step.parse::<usize>()
        .ok()
        .and_then(|at| value.get(at))
        .unwrap_or(&value[step])
}

/// Steps down by `key`, which `path` starts with, if there is one.
fn enter<'a>(key: Option<&str>, value: &'a Value, path: &'a [String]) -> (&'a Value, &'a [String]) {
    key.map_or((value, path), |key| (&value[key], &path[1..]))
}
