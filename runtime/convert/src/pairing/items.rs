//! Pairs the variants and the fields of a spoke's type with those of its counterpart.

use crdsmith_rules::markers::Key;
use crdsmith_rules::text::eq;
use crdsmith_schema::shape::{Body, Field, Item, Marker, Shape, Variant, find};
use crdsmith_schema::with::Side;

use super::lookup::{HubOnly, as_struct, is_newtype, variant_named, variants, within};
use super::path::{Scope, Target};
use super::role::Role;

/// A spoke's type and its counterpart, or the struct that it is `within`.
#[derive(Clone, Copy)]
pub(crate) struct ItemPair {
    pub(crate) spoke: &'static Item,
    pub(crate) hub: &'static Item,
    /// The spoke's markers speak of this hub. They don't when both are one generic type.
    pub(crate) is_declared: bool,
}

impl ItemPair {
    /// The type of one side.
    pub(crate) const fn of(self, side: Side) -> &'static Item {
        match side {
            Side::Spoke => self.spoke,
            Side::Hub => self.hub,
        }
    }

    /// One of the spoke's `convert` markers, if they count for this pair.
    pub(crate) const fn marker(
        self,
        markers: &'static [Marker],
        key: Key,
    ) -> Option<&'static Marker> {
        if self.is_declared {
            find(markers, key)
        } else {
            None
        }
    }

    /// The `hub_only` or `elsewhere` among `markers` that names `name`.
    pub(crate) const fn hub_only(
        self,
        mut markers: &'static [Marker],
        name: &str,
    ) -> Option<&'static Marker> {
        if !self.is_declared {
            return None;
        }
        while let [marker, later @ ..] = markers {
            if matches!(marker.key, Key::HubOnly | Key::Elsewhere)
                && eq(HubOnly::of(marker).name, name)
            {
                return Some(marker);
            }
            markers = later;
        }
        None
    }

    /// The Rust name in the hub of the variant with these markers and this name.
    const fn hub_name(self, markers: &'static [Marker], spoke_name: &'static str) -> &'static str {
        match self.marker(markers, Key::Rename) {
            Some(rename) => rename.value.text(),
            None => spoke_name,
        }
    }

    /// The index of the hub's variant that a spoke's converts to.
    pub(crate) const fn hub_variant(self, spoke_variant: &Variant) -> Option<usize> {
        let name = self.hub_name(spoke_variant.markers, spoke_variant.rust);
        variant_named(variants(self.hub), name)
    }

    /// The index of the spoke's variant that a hub's converts to. Of several that name it, that is
    /// the one with no `rename`, or else the first.
    pub(crate) const fn spoke_variant(self, hub_variant: &Variant) -> Option<usize> {
        let candidates = variants(self.spoke);
        let mut found = None;
        let mut index = 0;
        while index < candidates.len() {
            let candidate = &candidates[index];
            let hub_name = self.hub_name(candidate.markers, candidate.rust);
            if eq(hub_name, hub_variant.rust)
                && (found.is_none() || eq(candidate.rust, hub_variant.rust))
            {
                found = Some(index);
            }
            index += 1;
        }
        found
    }

    /// The fields of the struct or newtype, or of the spoke's variant at this index, beside the
    /// hub's. `None` if the hub has nothing of the same form.
    pub(crate) const fn fields(self, variant: usize) -> Option<FieldLists> {
        match (&self.spoke.body, &self.hub.body) {
            (Body::Struct(_), Body::Struct(_)) | (Body::Newtype(_), Body::Newtype(_)) => {
                Some(FieldLists {
                    items: self,
                    markers: self.spoke.markers,
                    is_newtype: matches!(self.spoke.body, Body::Newtype(_)),
                    spoke: self.spoke.fields(0),
                    hub: self.hub.fields(0),
                })
            }
            (Body::Enum(_, spoke_variants), Body::Enum(_, hub_variants)) => {
                let spoke_variant = &spoke_variants[variant];
                let Some(hub_index) = self.hub_variant(spoke_variant) else {
                    return None;
                };
                let hub_variant = &hub_variants[hub_index];
                if is_newtype(spoke_variant) != is_newtype(hub_variant) {
                    return None;
                }
                Some(FieldLists {
                    items: self,
                    markers: spoke_variant.markers,
                    is_newtype: is_newtype(spoke_variant),
                    spoke: spoke_variant.fields(),
                    hub: hub_variant.fields(),
                })
            }
            _ => None,
        }
    }
}

/// The fields of a spoke's struct or variant beside its counterpart's.
#[derive(Clone, Copy)]
pub(crate) struct FieldLists {
    pub(crate) items: ItemPair,
    /// Those of the spoke's struct or variant, where its `hub_only` would stand.
    pub(crate) markers: &'static [Marker],
    /// Each side has one field, whose name does not matter.
    pub(crate) is_newtype: bool,
    pub(crate) spoke: &'static [Field],
    pub(crate) hub: &'static [Field],
}

impl FieldLists {
    /// A struct that the hub lacks, beside the one that it is `within`.
    pub(crate) const fn of_holder(spoke: &'static Item) -> Option<Self> {
        let Some(Shape::Item(hub)) = within(spoke.markers) else {
            return None;
        };
        let is_declared = true;
        ItemPair {
            spoke,
            hub,
            is_declared,
        }
        .fields(0)
    }

    /// Whether the spoke's struct has only some of the hub's fields, as it is `within` it.
    pub(crate) const fn is_partial(self) -> bool {
        self.items.marker(self.markers, Key::Within).is_some()
    }

    pub(crate) const fn role(self, field: &'static Field) -> Role {
        match self.hub {
            [only] if self.is_newtype => Role::Paired(only.rust),
            _ if self.items.is_declared => Role::of(field),
            _ => Role::Paired(field.rust),
        }
    }

    /// Whether the field's own `within` names another type than the hub of this pair.
    pub(crate) const fn moves_out(self, field: &Field) -> bool {
        match within(field.markers) {
            _ if !self.items.is_declared => false,
            Some(Shape::Item(named)) => !named.is(self.items.hub),
            other => other.is_some(),
        }
    }

    /// The hub's fields of this pair.
    pub(crate) const fn scope(self) -> Scope {
        Scope {
            item: self.items.hub,
            fields: self.hub,
        }
    }

    /// Where the names in a field's markers are looked up. `None` if its `within` is no struct.
    pub(crate) const fn scope_of(self, field: &Field) -> Option<Scope> {
        if !self.moves_out(field) {
            return Some(self.scope());
        }
        if let Some(named) = within(field.markers)
            && let Some(item) = as_struct(named)
        {
            return Some(Scope::of_struct(item));
        }
        None
    }

    /// The one field of the hub's that one of the spoke's converts to.
    pub(crate) const fn target(self, spoke_field: &'static Field) -> Option<Target> {
        match (self.role(spoke_field), self.scope_of(spoke_field)) {
            (Role::Paired(path), Some(scope)) => scope.target(path),
            _ => None,
        }
    }
}
