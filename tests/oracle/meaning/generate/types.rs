//! Chooses a type: a leaf, a container, or a type to declare.

use super::generator::Generator;
use crate::meaning::expect::zero;
use crate::meaning::leaves::{self, Trait};
use crate::meaning::model::{DefaultImpl, Field, List, ListKind, Map, Newtype, Size, Type};

impl Generator {
    /// Any type but an `Option`, with at most `depth` levels above its leaves.
    pub fn any_type(&mut self, depth: usize) -> Type {
        let Some(below) = depth.checked_sub(1) else {
            return match self.rng.u8(..100) {
                0..10 => self.unit_enum(),
                10..14 => self.shared(),
                // Versions may differ in an enum's variants, and a kept value is held to its bounds.
                14..32 if self.has_versions => self.unit_enum(),
                32..55 if self.has_versions => self.bounded_leaf(),
                _ => self.leaf_where(|_| true),
            };
        };
        let mut ty = match self.rng.u8(..100) {
            0..22 => Type::Struct(self.structure(below).into()),
            22..46 => self.data_enum(below),
            46..68 => self.list(below),
            68..78 => self.map(below),
            78..86 => self.newtype(below),
            86..91 => self.generic(below),
            91..94 => return self.root(below),
            _ => self.pointer(below),
        };
        self.perhaps_freeze(&mut ty, 10);
        ty
    }

    pub fn perhaps_freeze(&mut self, ty: &mut Type, percent: u8) {
        if !ty.is_untyped()
            && let Some(head) = ty.head_mut()
        {
            head.is_immutable = self.allows_rules && self.chance(percent);
        }
    }

    fn pointer(&mut self, depth: usize) -> Type {
        let content = self.any_type(depth);
        // `deep_clone` is documented to see through two at most.
        let is_deep = content.arcs_around_foreign().is_some_and(|arcs| arcs >= 2);
        let name = if is_deep || self.chance(50) {
            "Box"
        } else {
            "Arc"
        };
        Type::Pointer(name, content.into())
    }

    /// An `Arc` around the one leaf that tells where it is in memory.
    fn shared(&mut self) -> Type {
        Type::Pointer("Arc", Type::Leaf(leaves::named("Foreign")).into())
    }

    /// A type for a list's items or a map's values, where `None` is null.
    pub fn element(&mut self, depth: usize) -> Type {
        let ty = if self.chance(10) {
            self.shared()
        } else {
            self.any_type(depth)
        };
        if ty.takes_null() && self.chance(15) {
            Type::Option(ty.into())
        } else {
            ty
        }
    }

    fn size(&mut self) -> Size {
        let min = self.chance(15).then_some(1);
        let max = self.chance(70).then_some(3);
        Size { min, max }
    }

    pub fn list(&mut self, depth: usize) -> Type {
        let kind = self.pick(&[
            ListKind::Vec,
            ListKind::Vec,
            ListKind::Array,
            ListKind::Set("BTreeSet"),
            ListKind::Set("BTreeSet"),
            ListKind::Set("HashSet"),
            ListKind::MarkedSet,
            ListKind::Keyed,
            ListKind::Keyed,
            ListKind::Keyed,
        ]);
        let mut size = self.size();
        let item = match kind {
            // The server can't pair the items of such a list with their old values.
            ListKind::Vec | ListKind::Array => self.without_rules(|this| this.element(depth)),
            ListKind::Set(_) => self.set_item(),
            ListKind::MarkedSet => self.leaf_with(Trait::Key),
            ListKind::Keyed => self.keyed_item(depth),
        };
        match kind {
            ListKind::Array => size = Size::default(),
            // A rule on the items is too costly in a list with no bound.
            ListKind::Keyed => size.max = Some(3),
            _ => {}
        }
        Type::List(List { item, kind, size }.into())
    }

    fn set_item(&mut self) -> Type {
        let mut item = match self.rng.u8(..10) {
            0..2 => self.unit_enum(),
            2..4 => {
                let ty = self.leaf_with(Trait::Key);
                let field = self.plain_field(ty);
                Type::Struct(self.struct_of(vec![field]).into())
            }
            _ => self.leaf_with(Trait::Key),
        };
        if let Some(head) = item.head_mut() {
            head.is_ordered = true;
        }
        item
    }

    fn keyed_item(&mut self, depth: usize) -> Type {
        let mut fields = Vec::new();
        for _ in 0..self.rng.u8(1..=2) {
            let name = self.names.of_field(&mut self.rng, 45);
            let mut key = Field::plain(name, self.leaf_with(Trait::Key));
            key.is_key = true;
            fields.push(key);
        }
        fields.push(self.field(depth));
        Type::Struct(self.struct_of(fields).into())
    }

    fn map(&mut self, depth: usize) -> Type {
        let rust = self.pick(&["BTreeMap", "HashMap"]);
        let value = self.element(depth);
        let mut size = self.size();
        if value.head().is_some() || value.holds_immutable() {
            size.max = Some(3);
        }
        Type::Map(Map { rust, value, size }.into())
    }

    fn newtype(&mut self, depth: usize) -> Type {
        let content = self.any_type(depth);
        let mut head = self.head();
        head.default_impl = zero(&content).map_or(DefaultImpl::None, DefaultImpl::Derived);
        if self.chance(25) {
            head.default_impl = self.written_default(&content);
        }
        Type::Newtype(Newtype { head, content }.into())
    }
}
