//! Makes a group, by going through the spoke's fields.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::{Field, Item, Marker, find};
use crdsmith_schema::trace::{Fault, Origin};
use crdsmith_schema::with::Side;

use super::model::{Group, GroupResult, Member, Parent, Place, TOP};
use crate::pair::Pair;
use crate::pairing::{
    FieldLists, HubOnly, HubPaths, Role, Scope, as_struct, field_named, hub_of, within,
};
use crate::verdicts;

impl Group {
    /// The verdicts on `lists` must have passed. Those on the structs inside are given here.
    pub(crate) fn of(lists: FieldLists) -> GroupResult<Self> {
        let top = |item, fields| Parent {
            place: None,
            scope: Scope { item, fields },
            twin: Some(TOP),
        };
        let spoke = top(lists.items.spoke, lists.spoke);
        let hub = top(lists.items.hub, lists.hub);
        let mut group = Self {
            lists,
            parents: Pair::new(vec![spoke], vec![hub]),
            members: Vec::new(),
        };
        group.gather(lists, Pair::new(TOP, TOP))?;
        while let Some((index, inner, places)) = group.next_crossed() {
            group.members.remove(index);
            group.take_apart(inner, places)?;
        }
        group.forget_what_moves_in();
        Ok(group)
    }

    /// Adds the fields of a spoke's parent. Their names are looked up in the hub's.
    fn gather(&mut self, lists: FieldLists, parents: Pair<usize>) -> GroupResult<()> {
        for field in lists.spoke {
            let place = self.place(Side::Spoke, parents.spoke, field);
            let scope = if lists.moves_out(field) {
                self.enclosing(place, field.markers)?
            } else {
                parents.hub
            };
            self.add_field(lists, place, scope)?;
        }
        let is_lacking = |marker: &&Marker| matches!(marker.key, Key::HubOnly | Key::Elsewhere);
        let markers = lists.markers.iter().filter(|_| lists.items.is_declared);
        for marker in markers.filter(is_lacking) {
            let Some(place) = self.enter(parents.hub, HubOnly::of(marker).name) else {
                continue;
            };
            self.members.push(Member::OneSided {
                side: Side::Hub,
                place,
                marker,
                origin: Origin::of_field(lists.items.spoke, place.field).at(marker.site()),
            });
        }
        Ok(())
    }

    /// `scope` is the hub's parent that the paths of the spoke's field at `place` start from.
    fn add_field(&mut self, lists: FieldLists, place: Place, scope: usize) -> GroupResult<()> {
        let field = place.field;
        match lists.role(field) {
            Role::Paired(path) => {
                let shared = self.enter(scope, path).map(|hub| Member::Shared {
                    lists,
                    places: Pair::new(place, hub),
                });
                self.members.extend(shared);
            }
            role @ Role::Joint(_) => self.add_joint(place, HubPaths::of(field, role), scope),
            Role::SpokeOnly | Role::MapKey => {
                let marker =
                    find(field.markers, Key::SpokeOnly).or(find(field.markers, Key::MapKey));
                self.members.extend(marker.map(|marker| Member::OneSided {
                    side: Side::Spoke,
                    place,
                    marker,
                    origin: place.origin().at(marker.site()),
                }));
            }
            Role::Holder(item) => {
                let hub = self.enclosing(place, item.markers)?;
                if let Some(inner) = FieldLists::of_holder(item) {
                    judge(inner, place)?;
                    let spoke = self.open(Side::Spoke, place, item);
                    self.gather(inner, Pair { spoke, hub })?;
                }
            }
            Role::TakenAlong => {}
        }
        Ok(())
    }

    fn add_joint(&mut self, lead: Place, mut hub_paths: HubPaths, scope: usize) {
        let mut places: Pair<Vec<Place>> = Pair::default();
        let siblings = self.parents.spoke[lead.parent].scope.fields;
        for marker in lead.field.markers {
            if marker.key == Key::SpokeFields {
                let named = field_named(siblings, marker.value.text());
                places
                    .spoke
                    .extend(named.map(|field| Place { field, ..lead }));
            }
        }
        if places.spoke.is_empty() {
            places.spoke.push(lead);
        }
        while let Some(path) = hub_paths.take_next() {
            places.hub.extend(self.enter(scope, path));
        }
        self.members.push(Member::Joint { lead, places });
    }

    /// The first member that holds two structs, into or out of which a field moves.
    fn next_crossed(&self) -> Option<(usize, FieldLists, Pair<Place>)> {
        self.members.iter().enumerate().find_map(|(index, member)| {
            let Member::Shared { lists, places } = *member else {
                return None;
            };
            let inner = lists.twins(places.spoke.field)?;
            let is_entered = self.parent_at(Side::Hub, places.hub).is_some();
            let is_left = inner.items.is_declared && reaches_out(inner.items.spoke, &[]);
            (is_entered || is_left).then_some((index, inner, places))
        })
    }

    fn take_apart(&mut self, inner: FieldLists, places: Pair<Place>) -> GroupResult<()> {
        judge(inner, places.spoke)?;
        let twins = Pair::from_fn(|side| self.open(side, places[side], inner.items.of(side)));
        self.parents.spoke[twins.spoke].twin = Some(twins.hub);
        self.parents.hub[twins.hub].twin = Some(twins.spoke);
        self.gather(inner, twins)
    }

    /// A struct says that it lacks a field, and can't know that another brings it.
    fn forget_what_moves_in(&mut self) {
        let is_lacking = |member: &&Member| matches!(member, Member::OneSided { .. });
        let converted = self.members.iter().filter(|member| !is_lacking(member));
        let mut brought: Vec<Place> = converted
            .flat_map(|member| member.places(Side::Hub))
            .copied()
            .collect();
        brought.extend(self.parents.hub.iter().filter_map(|parent| parent.place));
        self.members.retain(|member| match member {
            Member::OneSided {
                side: Side::Hub,
                place,
                ..
            } => !brought.iter().any(|other| other.is(*place)),
            _ => true,
        });
    }

    /// The parent that the field at `place` is from now on.
    fn open(&mut self, side: Side, place: Place, item: &'static Item) -> usize {
        self.parent_at(side, place).unwrap_or_else(|| {
            self.parents[side].push(Parent {
                place: Some(place),
                scope: Scope::of_struct(item),
                twin: None,
            });
            self.parents[side].len() - 1
        })
    }

    /// The hub's field at `path` from one of its parents. Each struct on the way becomes one.
    fn enter(&mut self, parent: usize, path: &str) -> Option<Place> {
        let (name, inside) = path.split_once('.').unwrap_or((path, ""));
        let field = field_named(self.parents.hub[parent].scope.fields, name)?;
        let place = self.place(Side::Hub, parent, field);
        if inside.is_empty() {
            return Some(place);
        }
        let inner = self.open(Side::Hub, place, as_struct(field.content())?);
        self.enter(inner, inside)
    }

    /// The hub's parent that the `within` among `markers` names, from the spoke's field at `place`.
    fn enclosing(&self, place: Place, markers: &'static [Marker]) -> GroupResult<usize> {
        let named = within(markers).and_then(as_struct);
        let is_named = |twin: &usize| {
            let item = self.parents.hub[*twin].scope.item;
            named.is_some_and(|named| named.is(item))
        };
        let around = self.way_up(Side::Spoke, place.parent);
        let mut twins = around.filter_map(|parent| self.parents.spoke[parent].twin);
        twins.find(is_named).ok_or_else(|| {
            let message = format!(
                "`{}` moves to the hub's `{}`, but no struct around it here converts to that",
                place.origin().owner(),
                named.map_or("", |named| named.name),
            );
            let help = "a field moves only among nested structs: not out of a list, a map, an \
                        enum, or a field with `or`";
            Box::new(Fault::new(
                Problem::InvalidMove,
                place.origin(),
                message,
                help,
            ))
        })
    }
}

/// `place` is the spoke's field that holds the struct.
fn judge(lists: FieldLists, place: Place) -> GroupResult<()> {
    verdicts::whole_pair(lists.items, &mut 0)
        .map_err(|failure| Box::new(Fault::from(failure).at(place.origin())))
}

/// Whether a field in the spoke's struct, however deep, moves out of it. `passed` are the hubs of
/// the structs on the way in, where a move may end.
fn reaches_out(item: &'static Item, passed: &[&'static Item]) -> bool {
    let mut passed = passed.to_vec();
    passed.extend(hub_of(item).and_then(as_struct));
    let leaves = |markers| {
        let named = within(markers).and_then(as_struct);
        named.is_some_and(|named| !passed.iter().any(|hub| hub.is(named)))
    };
    let holds_one = |field: &'static Field| {
        let is_whole = find(field.markers, Key::With).is_some()
            || !matches!(Role::of(field), Role::Paired(_) | Role::Holder(_));
        let inner = as_struct(field.content()).filter(|_| !is_whole);
        inner.is_some_and(|inner| reaches_out(inner, &passed))
    };
    let mut fields = item.fields(0).iter();
    leaves(item.markers) || fields.any(|field| leaves(field.markers) || holds_one(field))
}
