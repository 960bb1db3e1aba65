//! Reaching the parts of a shape, an item, a variant and a field.

use std::slice;

use crdsmith_rules::Level;
use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::{IS_FLATTENED, IS_OPTION, Presence};
use crdsmith_rules::text::eq;

use super::{Body, Field, HasShape, Item, Payload, Ref, Shape, Site, Tagging, Variant, find};

impl Shape {
    /// A plain list of `item`.
    pub const fn list(item: Ref) -> Self {
        Self::List {
            item,
            unique: false,
            len: None,
        }
    }

    /// A map from strings to `value`.
    pub const fn map(value: Ref) -> Self {
        Self::Map {
            key: String::SHAPE,
            value,
        }
    }

    /// Whether nothing can be told of it here, or its error is reported elsewhere. Checks on it
    /// pass.
    pub const fn is_unseen(&self) -> bool {
        match self {
            Self::Unknown | Self::Unsupported(_) => true,
            Self::Item(item) => matches!(item.body, Body::Broken),
            _ => false,
        }
    }

    /// Whether it is certain that it holds every value of `narrow`. Only scalars are compared.
    pub const fn holds_every(&self, narrow: &Self) -> bool {
        if let Self::Int { min, max, .. } = self
            && let Self::Int {
                min: narrow_min,
                max: narrow_max,
                ..
            } = narrow
        {
            return *min <= *narrow_min && *max >= *narrow_max;
        }
        matches!(
            (self, narrow),
            (Self::Str, Self::Str) | (Self::Bool, Self::Bool)
        )
    }

    /// The item, if it is a type under `#[custom_resource]`.
    pub const fn item(&self) -> Option<&Item> {
        match self {
            Self::Item(item) => Some(item),
            _ => None,
        }
    }
}

impl Item {
    /// Whether both are one declaration. Two instantiations of a generic type are.
    pub const fn is(&self, other: &Self) -> bool {
        self.site.0 == other.site.0 && eq(self.name, other.name) && eq(self.module, other.module)
    }

    /// The fields of a struct, the content of a newtype, or the fields of one of an enum's
    /// variants.
    pub const fn fields(&self, variant: usize) -> &'static [Field] {
        match self.body {
            Body::Struct(fields) => fields,
            Body::Newtype(field) => slice::from_ref(field),
            Body::Enum(_, variants) => variants[variant].fields(),
            Body::Broken => &[],
        }
    }

    /// The bound on the `variant` of [`Self::fields`].
    pub const fn variant_count(&self) -> usize {
        match self.body {
            Body::Enum(_, variants) => variants.len(),
            _ => 1,
        }
    }

    /// Whether it is one version of a kind.
    pub const fn is_root(&self) -> bool {
        find(self.markers, Key::Root).is_some()
    }

    /// Whether it is in kube-derive's dialect.
    pub const fn is_in_dialect(&self) -> bool {
        find(self.markers, Key::KubeDerive).is_some()
    }

    /// What a finding of this level weighs in it.
    pub const fn weigh(&self, level: Level) -> Level {
        if self.is_in_dialect() {
            level.in_dialect()
        } else {
            level
        }
    }

    /// Whether `field` is a root's `metadata`.
    pub const fn is_metadata(&self, field: &Field) -> bool {
        eq(field.rust, "metadata") && self.is_root()
    }

    /// Whether it is an enum that is a plain string on the wire.
    pub const fn is_string_enum(&self) -> bool {
        match self.body {
            Body::Enum(Tagging::External, []) => true,
            Body::Enum(Tagging::External, [first, ..]) => matches!(first.payload, Payload::Unit),
            _ => false,
        }
    }
}

impl Tagging {
    /// The key that holds a variant's name, if one does.
    pub const fn tag(self) -> Option<&'static str> {
        match self {
            Self::Internal { tag } | Self::Adjacent { tag, .. } => Some(tag),
            Self::External | Self::Untagged => None,
        }
    }
}

impl Variant {
    /// Its named fields, or its one unnamed field.
    pub const fn fields(&self) -> &'static [Field] {
        match self.payload {
            Payload::Unit => &[],
            Payload::Newtype(field) => slice::from_ref(field),
            Payload::Struct(fields) => fields,
        }
    }
}

impl Field {
    /// Where it is declared.
    pub const fn site(&self) -> Site {
        Site(self.at)
    }

    /// What its markers and serde keys say of its presence. [`Self::presence`] adds what its type
    /// says.
    pub const fn declared(&self) -> Presence<()> {
        Presence::unpack(self.packed)
    }

    /// Whether the Rust type is an `Option`, which `shape` doesn't show if it was replaced or is
    /// foreign.
    pub const fn is_option(&self) -> bool {
        self.packed & IS_OPTION != 0 || matches!(self.shape.get(), Shape::Option(_))
    }

    /// Whether it has `#[serde(flatten)]`.
    pub const fn is_flattened(&self) -> bool {
        self.packed & IS_FLATTENED != 0
    }

    /// Its type, without an outer `Option`.
    pub const fn content(&self) -> &'static Shape {
        match self.shape.get() {
            Shape::Option(inner) => inner.get(),
            shape => shape,
        }
    }
}
