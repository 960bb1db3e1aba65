//! Makes the plan, by walking a spoke's shape and its hub's side by side.

use crdsmith_rules::markers::Key;
use crdsmith_rules::problem::Problem;
use serde_json::Value;

use crate::access::{Access, Keys};
use crate::pairing::{Fields, Items, Types, hub_only_names, types, variant_named, variants};
use crate::place::{Path, Place, Step};
use crate::plan::{Enum, List, Loss, Lossy, Member, Node, Only, Route, Shared};
use crate::{tagging, verdicts};
use crdsmith_rules::presence::Absent;
use crdsmith_schema::build as schema;
use crdsmith_schema::build::describe::same_but_for_docs;
use crdsmith_schema::shape::presence::AbsentValue;
use crdsmith_schema::shape::{Body, Field, Lit, Marker, Ref, Shape, Tagging, Variant, find};
use crdsmith_schema::trace::{Fault, Origin};
use crdsmith_schema::with::{SIDES, Side};

/// The markers that speak of the value at hand, on each side.
type Said = [Vec<&'static Marker>; 2];

pub(crate) type Built<T = Node> = Result<T, Box<Fault>>;

/// The plan for two roots. It fails only on what `const` code could not see.
pub(crate) fn plan(roots: Items, versions: [&'static str; 2]) -> Built {
    Builder {
        versions,
        paths: Default::default(),
        origin: Origin::of(roots.spoke),
    }
    .items(roots, Said::default())
}

#[derive(Clone)]
struct Builder {
    versions: [&'static str; 2],
    paths: [Path; 2],
    /// The spoke's field that is being planned.
    origin: Origin,
}

impl Builder {
    fn within(&self, steps: [impl IntoIterator<Item = Step>; 2]) -> Self {
        let mut inner = self.clone();
        inner
            .paths
            .iter_mut()
            .zip(steps)
            .for_each(|(path, steps)| path.steps.extend(steps));
        inner
    }

    fn place(&self, side: Side, origin: Option<Origin>) -> Place {
        Place::new(side, self.versions[side], self.paths[side].clone(), origin)
    }

    /// Goes into a field on one side. `step` is `None` where the field has no name of its own on the way.
    fn at_field(
        mut self,
        items: Items,
        side: Side,
        field: &'static Field,
        step: Option<Step>,
    ) -> Self {
        let path = &mut self.paths[side as usize];
        path.steps.extend(step);
        path.field = Some(([items.spoke, items.hub][side], field, path.steps.len()));
        if side == Side::Spoke {
            self.origin = Origin::of_field(items.spoke, field);
        }
        self
    }

    fn lossy(&self, loss: Loss, loses: [bool; 2], origin: Option<Origin>) -> Node {
        let places = SIDES.map(|side| loses[side].then(|| self.place(side, origin)));
        Node::Lossy(Box::new(Lossy { loss, places }))
    }

    fn refuse<T>(&self, fault: &str) -> Built<T> {
        let help = "use one type in both versions, or add `convert(with = module)`";
        let message = format!("`{}` {fault}", self.origin.owner());
        Err(Box::new(
            Fault::unplaced(Problem::MismatchedTypes, message, help).at(self.origin),
        ))
    }

    fn node(&self, [spoke, hub]: [&'static Shape; 2], mut said: Said) -> Built {
        if std::ptr::eq(spoke, hub) {
            return Ok(Node::Same);
        }
        let nested = |key| {
            SIDES.map(|side| {
                said[side]
                    .iter()
                    .filter(|m| m.key == key)
                    .flat_map(|m| m.parts())
                    .collect()
            })
        };
        match types(spoke, hub) {
            Types::Same => Ok(Node::Same),
            Types::Foreign
                if same_but_for_docs(&schema::of(Ref::new(spoke)), &schema::of(Ref::new(hub))) =>
            {
                Ok(Node::Same)
            }
            Types::Through(own, theirs) => {
                for (said, shape) in said.iter_mut().zip([spoke, hub]) {
                    said.extend(shape.item().into_iter().flat_map(|item| item.markers));
                    if let Some(Body::Newtype(inner)) = shape.item().map(|item| &item.body) {
                        said.extend(inner.markers);
                    }
                }
                self.node([own, theirs], said)
            }
            Types::Lists(own, theirs) => {
                let item = self
                    .within([[Step::Items], [Step::Items]])
                    .node([own, theirs], nested(Key::Items))?;
                Ok(self.list(
                    item,
                    &said,
                    matches!(spoke, Shape::List { unique: true, .. }),
                ))
            }
            Types::Maps(keys, values) => {
                if !self.node(keys, Said::default())?.is_same() {
                    return self.refuse("has other keys in the hub");
                }
                let value = self
                    .within([[Step::Values], [Step::Values]])
                    .node(values, nested(Key::Values))?;
                Ok(if value.is_same() {
                    value
                } else {
                    Node::Map(Box::new(value))
                })
            }
            Types::Items(items) => self.items(items, said),
            Types::Foreign | Types::Unrelated(..) | Types::Different => {
                self.refuse("has another type in the hub")
            }
        }
    }

    fn list(&self, item: Node, said: &Said, unique: bool) -> Node {
        if item.is_same() {
            return item;
        }
        let texts = |side: Side, key| {
            said[side]
                .iter()
                .filter(move |m| m.key == key)
                .map(|m| m.value.text())
        };
        let keys = SIDES.map(|side| match Vec::from_iter(texts(side, Key::ListMapKey)) {
            own if own.is_empty() => {
                let borrowed: Option<_> = texts(!side, Key::ListMapKey)
                    .map(|key| renamed(&item, !side, key))
                    .collect();
                borrowed.unwrap_or_default()
            }
            own => own,
        });
        let places = item.places();
        let into_set = SIDES.map(|from| {
            let is_set = unique || texts(!from, Key::ListType).any(|kind| kind == "set");
            is_set && places.iter().any(|place| place.side == from)
        });
        let keeps = !places.is_empty();
        let list = Node::List(Box::new(List { item, keys, keeps }));
        if into_set.contains(&true) {
            self.lossy(Loss::Set(list), into_set, None)
        } else {
            list
        }
    }

    fn items(&self, items: Items, mut said: Said) -> Built {
        verdicts::all(items, &mut 0)
            .map_err(|failure| Box::new(Fault::from(failure).at(self.origin)))?;
        said[0].extend(items.spoke.markers);
        said[1].extend(items.hub.markers);
        match (&items.spoke.body, &items.hub.body) {
            (Body::Enum(own, _), Body::Enum(theirs, _)) => self.variants(items, [*own, *theirs]),
            _ => items
                .fields(0)
                .map_or(Ok(Node::Same), |fields| self.fields(fields, said)),
        }
    }

    /// The node for the values of two fields.
    fn value(&self, items: Items, pair: [&'static Field; 2], mut said: Said) -> Built {
        if let Some(Marker {
            value: Lit::With(with),
            site,
            ..
        }) = items.marker(pair[0].markers, Key::With)
        {
            return Ok(self.lossy(Loss::With(*with), [true; 2], Some(self.origin.at(*site))));
        }
        said.iter_mut()
            .zip(pair)
            .for_each(|(said, field)| said.extend(field.markers));
        self.node(pair.map(Field::content), said)
    }

    fn fields(&self, fields: Fields, said: Said) -> Built {
        let items = fields.items;
        if let (true, [own], [theirs]) = (fields.newtype, fields.spoke, fields.hub) {
            let mut inner = self.clone();
            // A newtype's content is under the markers of the field that holds it, but a variant's is on its own.
            if matches!(items.spoke.body, Body::Enum(..)) {
                inner = inner.at_field(items, Side::Spoke, own, None).at_field(
                    items,
                    Side::Hub,
                    theirs,
                    None,
                );
            }
            inner.origin = Origin::of_field(items.spoke, own);
            return inner.value(items, [own, theirs], said);
        }
        let mut keys = [fields.spoke, fields.hub].map(Keys::of_fields);
        if find(items.spoke.markers, Key::Root).is_some() {
            keys.iter_mut()
                .for_each(|keys| keys.named.extend(["apiVersion", "kind"].map(str::to_owned)));
        }
        let mut members = Vec::new();
        // An unknown key that is preserved must not become a field of the other side's, unchecked.
        for side in SIDES {
            if keys[side].open
                || said[side]
                    .iter()
                    .any(|marker| marker.key == Key::PreserveUnknownFields)
            {
                for key in keys[!side].named.iter().filter(|key| !keys[side].has(key)) {
                    let key = &*key.clone().leak();
                    let mut inner = self.clone();
                    let is_rest =
                        |field: &&Field| matches!(Access::of(field, &keys[side]), Access::Rest(_));
                    let rest = [fields.spoke, fields.hub][side].iter().find(is_rest);
                    let path = &mut inner.paths[side as usize];
                    path.field =
                        rest.map(|rest| ([items.spoke, items.hub][side], rest, path.steps.len()));
                    path.steps.push(Step::Field(key));
                    let place = inner.place(side, None);
                    members.push(Member::Only(Only {
                        access: Access::Key(key),
                        default: None,
                        place,
                    }));
                }
            }
        }
        let only = |side, field: &'static Field, marker: &Marker| {
            let access = Access::of(field, &keys[side]);
            let origin = Origin::of_field(items.spoke, field).at(marker.site);
            let place = self
                .clone()
                .at_field(items, side, field, step(field, &access))
                .place(side, Some(origin));
            Member::Only(Only {
                access,
                default: default_of(field),
                place,
            })
        };
        for own in fields.spoke {
            if let Some(theirs) = fields.hub_field(own) {
                let access = [Access::of(own, &keys[0]), Access::of(theirs, &keys[1])];
                let inner = self
                    .clone()
                    .at_field(items, Side::Spoke, own, step(own, &access[0]));
                let inner = inner.at_field(items, Side::Hub, theirs, step(theirs, &access[1]));
                members.extend(inner.shared(items, [own, theirs], access)?);
            }
            members.extend(
                items
                    .marker(own.markers, Key::SpokeOnly)
                    .map(|marker| only(Side::Spoke, own, marker)),
            );
        }
        for theirs in fields.hub {
            members.extend(
                items
                    .hub_only(fields.markers, theirs.rust)
                    .map(|marker| only(Side::Hub, theirs, marker)),
            );
        }
        Ok(if members.is_empty() {
            Node::Same
        } else {
            Node::Struct(members)
        })
    }

    /// `None` if the field needs nothing done.
    fn shared(
        &self,
        items: Items,
        pair: [&'static Field; 2],
        access: [Access; 2],
    ) -> Built<Option<Member>> {
        let mut node = self.value(items, pair, Said::default())?;
        let has_with = items.marker(pair[0].markers, Key::With).is_some();
        let (presence, zero) = (
            pair.map(|field| field.presence_of_keys().on_the_server()),
            pair.map(|field| field.content().zero().map(Lit::to_json)),
        );
        let is_flat = pair.map(|field| field.is_flattened());
        let mut absent = SIDES.map(|side| match (presence[side], presence[!side]) {
            (Absent::None, _) if has_with => Some(Value::Null),
            // It may have no keys of its own, and still have values to restore.
            _ if is_flat[side] && zero[side].is_some() => zero[side].clone(),
            (Absent::Implied(_) | Absent::Unknown, Absent::Invalid | Absent::Defaulted(_)) => {
                zero[side].clone()
            }
            (Absent::Implied(_) | Absent::Unknown, _) if has_with => zero[side].clone(),
            _ => None,
        });
        let is_option =
            |side: &Side| matches!(presence[*side], Absent::None) && !is_flat[*side] && !has_with;
        for option in SIDES.into_iter().filter(is_option) {
            let (loss, fed) = match (presence[!option], &zero[!option]) {
                (_, Some(_)) if is_flat[!option] => (Loss::EmptyAsNone { option, node }, !option),
                (Absent::Defaulted(AbsentValue::Stated(default)), _) => (
                    Loss::NoneAsDefault {
                        option,
                        default: default.to_json(),
                        node,
                    },
                    option,
                ),
                (Absent::Implied(_) | Absent::Unknown, Some(zero)) => (
                    Loss::ZeroAsNone {
                        option,
                        zero: zero.clone(),
                        node,
                    },
                    !option,
                ),
                _ => continue,
            };
            absent[fed as usize] = Some(Value::Null);
            node = self.lossy(loss, SIDES.map(|side| side == option), None);
        }
        if node.is_same()
            && (is_flat == [true; 2] || access[0] == access[1] && absent == [None, None])
        {
            return Ok(None);
        }
        let omitted = SIDES.map(|side| {
            zero[side].clone().filter(|_| {
                matches!(presence[side], Absent::Implied(_) | Absent::Unknown)
                    && (has_with || is_flat[!side])
            })
        });
        Ok(Some(Member::Shared(Shared {
            access,
            absent,
            omitted,
            node,
        })))
    }

    fn variants(&self, items: Items, tagging: [Tagging; 2]) -> Built {
        let all = [variants(items.spoke), variants(items.hub)];
        let (mut up, mut payloads) = (Vec::new(), Vec::new());
        // The verdicts have passed, so each look-up here finds something.
        for (at, own) in all[0].iter().enumerate() {
            let to = items.hub_variant(own).unwrap_or_default();
            let inner = self.within([
                variant_steps(tagging[0], own),
                variant_steps(tagging[1], &all[1][to]),
            ]);
            payloads.push(items.fields(at).map_or(Ok(Node::Same), |fields| {
                inner.fields(fields, Said::default())
            })?);
            up.push(Route {
                to,
                stand_in: None,
                lossy: items.spoke_variant(&all[1][to]) != Some(at),
            });
        }
        let down = all[1].iter().map(|theirs| {
            if let Some(to) = items.spoke_variant(theirs) {
                return Route {
                    to,
                    stand_in: None,
                    lossy: false,
                };
            }
            let shown = items
                .hub_only(items.spoke.markers, theirs.rust)
                .map(|marker| hub_only_names(marker).1);
            let to = shown
                .and_then(|shown| variant_named(all[0], shown))
                .unwrap_or_default();
            let defaults = all[0][to]
                .fields()
                .iter()
                .filter_map(|field| Some((field.wire, default_of(field)?)));
            Route {
                to,
                stand_in: Some(defaults.collect()),
                lossy: true,
            }
        });
        let plan = Enum {
            tagging,
            variants: all,
            routes: [up, down.collect()],
            payloads,
        };
        if is_alike(&plan) {
            return Ok(Node::Same);
        }
        let loses = SIDES.map(|side| {
            plan.routes[side].iter().any(|route| route.lossy)
                || all[side].iter().any(|variant| variant.other)
        });
        Ok(match loses {
            [false, false] => Node::Enum(Box::new(plan)),
            _ => self.lossy(Loss::Variants(plan), loses, Some(self.origin)),
        })
    }
}

fn step(field: &'static Field, access: &Access) -> Option<Step> {
    Some(
        access
            .key()
            .map_or_else(|| Step::Flat(field.rust, access.clone()), Step::Field),
    )
}

fn variant_steps(tagging: Tagging, variant: &'static Variant) -> Vec<Step> {
    let name = (!matches!(tagging, Tagging::External)).then_some(Step::Variant(variant.wire));
    name.into_iter()
        .chain(tagging::payload_key(tagging, variant).map(Step::Field))
        .collect()
}

fn is_alike(plan: &Enum) -> bool {
    let [own, theirs] = plan.variants;
    let alike = |(own, route): (&Variant, &Route)| {
        let theirs = &theirs[route.to];
        let same_form =
            std::mem::discriminant(&own.payload) == std::mem::discriminant(&theirs.payload);
        same_form && own.wire == theirs.wire && own.other == theirs.other
    };
    plan.tagging[0] == plan.tagging[1]
        && plan.payloads.iter().all(Node::is_same)
        && plan.routes.iter().flatten().all(|route| !route.lossy)
        && own.iter().zip(&plan.routes[0]).all(alike)
}

/// The other side's name for a key of `side`'s items, if it has one.
fn renamed(item: &Node, side: Side, key: &'static str) -> Option<&'static str> {
    let Node::Struct(members) = item else {
        return None;
    };
    let found = members.iter().find_map(|member| match member {
        Member::Shared(shared) => shared.access[side]
            .covers(key)
            .then(|| shared.access[side].key().and(shared.access[!side].key())),
        Member::Only(only) => (only.place.side == side && only.access.covers(key)).then_some(None),
    });
    found.unwrap_or(Some(key))
}

/// What the server fills the field with.
fn default_of(field: &Field) -> Option<serde_json::Value> {
    field.presence().default()?.lit().map(Lit::to_json)
}
