//! What in a spoke goes with what in its hub. The compile-time checks and the plan both ask here.

use crdsmith_rules::markers::Key;
use crdsmith_rules::text::{eq, rsplit_once};

use crdsmith_schema::shape::{Body, Field, Item, Lit, Marker, Shape, Variant, find};

/// How a spoke's type relates to the hub's.
pub(crate) enum Types {
    /// The same on the wire, or beyond what `const` code can see because of another error.
    Same,
    /// Only their schemas can tell.
    Foreign,
    /// They convert as these do.
    Through(&'static Shape, &'static Shape),
    Lists(&'static Shape, &'static Shape),
    /// The keys, then the values.
    Maps([&'static Shape; 2], [&'static Shape; 2]),
    Items(Items),
    /// The spoke's type names no hub, or another.
    Unrelated(&'static Item, &'static Item),
    Different,
}

pub(crate) const fn types(spoke: &'static Shape, hub: &'static Shape) -> Types {
    match (spoke, hub) {
        _ if spoke.is_unseen() || hub.is_unseen() => Types::Same,
        (Shape::Item(own), Shape::Item(theirs)) => match hub_of(own) {
            _ if own.is(theirs) => Types::Items(Items {
                spoke: own,
                hub: theirs,
                declared: false,
            }),
            Some(named) if named.is_unseen() => Types::Same,
            Some(Shape::Item(named)) if named.is(theirs) => Types::Items(Items {
                spoke: own,
                hub: theirs,
                declared: true,
            }),
            _ => Types::Unrelated(own, theirs),
        },
        (
            Shape::Item(Item {
                body: Body::Newtype(content),
                ..
            }),
            _,
        ) => Types::Through(content.shape.get(), hub),
        (
            _,
            Shape::Item(Item {
                body: Body::Newtype(content),
                ..
            }),
        ) => Types::Through(spoke, content.shape.get()),
        (Shape::Option(own), Shape::Option(theirs)) => Types::Through(own.get(), theirs.get()),
        (
            Shape::List {
                item: own,
                unique,
                len,
            },
            Shape::List {
                item: theirs,
                unique: same,
                len: other,
            },
        ) => {
            let same_len = matches!((len, other), (None, None))
                || matches!((len, other), (Some(a), Some(b)) if *a == *b);
            if *unique == *same && same_len {
                Types::Lists(own.get(), theirs.get())
            } else {
                Types::Different
            }
        }
        (
            Shape::Map { key, value },
            Shape::Map {
                key: their_key,
                value: their_value,
            },
        ) => Types::Maps(
            [key.get(), their_key.get()],
            [value.get(), their_value.get()],
        ),
        (Shape::Foreign(_, own), Shape::Foreign(_, theirs))
            if eq(last_name(own), last_name(theirs)) =>
        {
            Types::Foreign
        }
        (
            Shape::Int { min, max, .. },
            Shape::Int {
                min: low,
                max: high,
                ..
            },
        ) if *min == *low && *max == *high => Types::Same,
        (Shape::Float { double }, Shape::Float { double: same }) if *double == *same => Types::Same,
        (Shape::Bool, Shape::Bool)
        | (Shape::Str, Shape::Str)
        | (Shape::Char, Shape::Char)
        | (Shape::Any | Shape::Schemaless, Shape::Any | Shape::Schemaless) => Types::Same,
        _ => Types::Different,
    }
}

pub(crate) const fn last_name(path: &str) -> &str {
    if let Some((_, name)) = rsplit_once(path, b':') {
        name.trim_ascii()
    } else {
        path
    }
}

/// The type that `convert(hub = ..)` names.
pub(crate) const fn hub_of(item: &Item) -> Option<&'static Shape> {
    match find(item.markers, Key::Hub) {
        Some(Marker {
            value: Lit::Shape(hub),
            ..
        }) => Some(hub.get()),
        _ => None,
    }
}

/// A spoke's type and its counterpart.
#[derive(Clone, Copy)]
pub(crate) struct Items {
    pub(crate) spoke: &'static Item,
    pub(crate) hub: &'static Item,
    /// The spoke's markers speak of this hub. They don't when both are one generic type.
    pub(crate) declared: bool,
}

impl Items {
    pub(crate) const fn marker(
        self,
        markers: &'static [Marker],
        key: Key,
    ) -> Option<&'static Marker> {
        if self.declared {
            find(markers, key)
        } else {
            None
        }
    }

    /// The Rust name in the hub of the field or variant with these markers and this name.
    pub(crate) const fn hub_name(
        self,
        markers: &'static [Marker],
        own: &'static str,
    ) -> &'static str {
        match self.marker(markers, Key::Rename) {
            Some(rename) => rename.value.text(),
            None => own,
        }
    }

    /// The position in the hub of a spoke's variant.
    pub(crate) const fn hub_variant(self, own: &Variant) -> Option<usize> {
        variant_named(variants(self.hub), self.hub_name(own.markers, own.rust))
    }

    /// The spoke's variant that a hub's converts to. Of several that name it, that is the one with no `rename`.
    pub(crate) const fn spoke_variant(self, theirs: &Variant) -> Option<usize> {
        let (all, mut found) = (variants(self.spoke), None);
        let mut i = 0;
        while i < all.len() {
            if eq(self.hub_name(all[i].markers, all[i].rust), theirs.rust)
                && (found.is_none() || eq(all[i].rust, theirs.rust))
            {
                found = Some(i);
            }
            i += 1;
        }
        found
    }

    /// The fields of the struct or newtype, or of the spoke's variant at this position, beside the hub's.
    pub(crate) const fn fields(self, variant: usize) -> Option<Fields> {
        let (markers, theirs) = match (&self.spoke.body, &self.hub.body) {
            (Body::Struct(_), Body::Struct(_)) | (Body::Newtype(_), Body::Newtype(_)) => {
                (self.spoke.markers, 0)
            }
            (Body::Enum(_, own), Body::Enum(..)) => match self.hub_variant(&own[variant]) {
                Some(theirs)
                    if is_newtype(&own[variant]) == is_newtype(&variants(self.hub)[theirs]) =>
                {
                    (own[variant].markers, theirs)
                }
                _ => return None,
            },
            _ => return None,
        };
        let newtype = match self.spoke.body {
            Body::Enum(_, own) => is_newtype(&own[variant]),
            ref body => matches!(body, Body::Newtype(_)),
        };
        let (spoke, hub) = (self.spoke.fields(variant), self.hub.fields(theirs));
        Some(Fields {
            items: self,
            markers,
            newtype,
            spoke,
            hub,
        })
    }

    /// The `hub_only` among `markers` that names `name`.
    pub(crate) const fn hub_only(
        self,
        mut markers: &'static [Marker],
        name: &str,
    ) -> Option<&'static Marker> {
        while let [marker, rest @ ..] = markers {
            if self.declared && marker.key.is(Key::HubOnly) && eq(hub_only_names(marker).0, name) {
                return Some(marker);
            }
            markers = rest;
        }
        None
    }
}

/// The hub's name in one entry of `hub_only`, and what follows its `=`.
pub(crate) const fn hub_only_names(marker: &Marker) -> (&'static str, &'static str) {
    match marker.value.list() {
        [name, shown] => (name.text(), shown.text()),
        _ => (marker.value.text(), ""),
    }
}

/// The fields of a spoke's struct or variant beside its counterpart's.
#[derive(Clone, Copy)]
pub(crate) struct Fields {
    pub(crate) items: Items,
    /// Where the spoke's `hub_only` would stand.
    pub(crate) markers: &'static [Marker],
    /// Each side has one field, whose name does not matter.
    pub(crate) newtype: bool,
    pub(crate) spoke: &'static [Field],
    pub(crate) hub: &'static [Field],
}

impl Fields {
    pub(crate) const fn is_spoke_only(self, own: &Field) -> bool {
        self.items.marker(own.markers, Key::SpokeOnly).is_some()
    }

    pub(crate) const fn hub_field(self, own: &Field) -> Option<&'static Field> {
        if self.newtype {
            return self.hub.first();
        }
        if self.is_spoke_only(own) {
            None
        } else {
            field_named(self.hub, self.items.hub_name(own.markers, own.rust))
        }
    }

    /// The first of the spoke's fields that converts to `name`.
    pub(crate) const fn spoke_field(self, name: &str) -> Option<&'static Field> {
        let mut rest = self.spoke;
        while let [own, tail @ ..] = rest {
            if self.newtype
                || !self.is_spoke_only(own) && eq(self.items.hub_name(own.markers, own.rust), name)
            {
                return Some(own);
            }
            rest = tail;
        }
        None
    }
}

pub(crate) const fn variants(item: &Item) -> &'static [Variant] {
    if let Body::Enum(_, variants) = item.body {
        variants
    } else {
        &[]
    }
}

pub(crate) const fn is_newtype(variant: &Variant) -> bool {
    matches!(variant.payload, crdsmith_schema::shape::Payload::Newtype(_))
}

pub(crate) const fn field_named(
    mut fields: &'static [Field],
    name: &str,
) -> Option<&'static Field> {
    while let [field, rest @ ..] = fields {
        if eq(field.rust, name) {
            return Some(field);
        }
        fields = rest;
    }
    None
}

pub(crate) const fn variant_named(variants: &[Variant], name: &str) -> Option<usize> {
    let mut i = 0;
    while i < variants.len() {
        if eq(variants[i].rust, name) {
            return Some(i);
        }
        i += 1;
    }
    None
}
