//! Makes enums in each of serde's forms.
//!
//! Each untagged variant has a key that no other requires, or is another's fields and more. So the
//! JSON always says which variant is meant, even where serde alone would take an earlier one.

use super::generator::Generator;
use crate::meaning::leaves::{self, LEAVES, Leaf, Trait};
use crate::meaning::model::{
    DefaultImpl, Enum, Field, List, ListKind, Size, StructForm, Tagging, Type, Value, Variant,
};

impl Generator {
    pub fn unit_enum(&mut self) -> Type {
        let variants = (0..3).map(|_| self.variant(None)).collect();
        let mut item = self.enum_of(Tagging::Name, variants);
        item.has_other = self.chance(12);
        if self.chance(80) {
            item.head.default_impl =
                DefaultImpl::Derived(Value::Variant(self.rng.usize(..2), None));
        }
        Type::Enum(item.into())
    }

    pub fn data_enum(&mut self, depth: usize) -> Type {
        if self.chance(95) {
            return self.object_enum(depth);
        }
        let variants =
            ["i32", "String"].map(|name| self.variant(Some(Type::Leaf(leaves::named(name)))));
        Type::Enum(self.enum_of(Tagging::Untagged, variants.into()).into())
    }

    /// An enum whose every value is an object.
    pub fn object_enum(&mut self, depth: usize) -> Type {
        let item = match self.rng.u8(..100) {
            0..20 => self.external(depth),
            20..45 => self.internal(depth),
            // Most rules in such a variant are refused, since the variants share one schema.
            45..50 => self.adjacent(depth),
            50..70 => self.without_rules(|this| this.adjacent(depth)),
            70..75 => self.untagged(depth),
            _ => self.without_rules(|this| this.untagged(depth)),
        };
        let mut ty = Type::Enum(item.into());
        if self.chance(25) {
            let default_impl = self.written_default(&ty);
            ty.head_mut().unwrap().default_impl = default_impl;
        }
        ty
    }

    fn enum_of(&mut self, tagging: Tagging, variants: Vec<Variant>) -> Enum {
        Enum {
            head: self.head(),
            tagging,
            variants,
            has_other: false,
        }
    }

    fn variant(&mut self, content: Option<Type>) -> Variant {
        Variant {
            name: self.names.of_variant(),
            content,
        }
    }

    fn variant_of(&mut self, fields: Vec<Field>) -> Variant {
        let name = self.names.of_variant();
        let mut item = self.struct_of(fields);
        item.head.name.clone_from(&name);
        item.form = StructForm::InVariant;
        Variant {
            name,
            content: Some(Type::Struct(item.into())),
        }
    }

    /// A field that several variants have.
    fn shared_field(&mut self) -> Field {
        let mut ty = self.leaf_with(Trait::Plain);
        if self.chance(50) {
            ty = Type::List(
                List {
                    item: ty,
                    kind: ListKind::Vec,
                    size: Size::default(),
                }
                .into(),
            );
        }
        self.plain_field(ty)
    }

    /// Two variants with named fields, which may have one in common.
    fn struct_variants(&mut self, depth: usize) -> Vec<Variant> {
        let mut first = vec![self.field(depth)];
        let mut second = vec![self.sibling()];
        if self.chance(35) {
            let mut shared = self.shared_field();
            first.push(shared.clone());
            if self.chance(30) {
                shared.ty = Type::Option(shared.ty.into());
            }
            second.push(shared);
        }
        vec![self.variant_of(first), self.variant_of(second)]
    }

    /// Adds a unit variant now and then, which may stand for every other tag.
    fn with_unit(&mut self, mut item: Enum) -> Enum {
        if self.chance(50) {
            item.variants.push(self.variant(None));
            item.has_other = self.chance(25);
        }
        item
    }

    fn external(&mut self, depth: usize) -> Enum {
        let content = self.element(depth);
        let fields = vec![self.field(0)];
        let variants = vec![self.variant(Some(content)), self.variant_of(fields)];
        self.enum_of(Tagging::External, variants)
    }

    fn internal(&mut self, depth: usize) -> Enum {
        let mut variants = self.struct_variants(depth);
        if self.chance(30) {
            let mut content = if self.chance(30) {
                self.leaf_where(is_granular_struct)
            } else {
                Type::Struct(self.closed_struct(depth).into())
            };
            self.perhaps_freeze(&mut content, 20);
            variants[0] = self.variant(Some(content));
        }
        let tag = self.names.word();
        let item = self.enum_of(Tagging::Internal { tag }, variants);
        self.with_unit(item)
    }

    fn adjacent(&mut self, depth: usize) -> Enum {
        let variants = if self.chance(45) {
            self.struct_variants(depth)
        } else {
            // The contents share a key, so they must share a type.
            let content = self.leaf_where(|leaf| !leaf.is(Trait::Enumerated));
            let mut first = content.clone();
            if self.chance(60) {
                first = Type::Option(first.into());
            }
            vec![self.variant(Some(first)), self.variant(Some(content))]
        };
        let tagging = Tagging::Adjacent {
            tag: self.names.word(),
            content: self.names.word(),
        };
        let item = self.enum_of(tagging, variants);
        self.with_unit(item)
    }

    fn untagged(&mut self, depth: usize) -> Enum {
        let variants = match self.rng.u8(..100) {
            0..30 => self.nested_variants(),
            30..55 => self.kubernetes_variants(),
            _ => {
                let first = vec![self.telling_field(), self.field(depth)];
                let second = vec![self.telling_field()];
                let mut variants = vec![self.variant_of(first), self.variant_of(second)];
                self.rng.shuffle(&mut variants);
                variants
            }
        };
        self.enum_of(Tagging::Untagged, variants)
    }

    /// A required field, by which its variant is known.
    fn telling_field(&mut self) -> Field {
        let ty = self.leaf_with(Trait::Key);
        self.plain_field(ty)
    }

    /// Two variants, of which one has the other's field and one more.
    fn nested_variants(&mut self) -> Vec<Variant> {
        let shared = self.shared_field();
        let is_list = matches!(shared.ty, Type::List(_));
        let longer = vec![shared.clone(), self.shared_field()];
        let mut variants = vec![self.variant_of(longer), self.variant_of(vec![shared])];
        // With a scalar in common, this order is a lint.
        if is_list && self.chance(50) {
            variants.reverse();
        }
        variants
    }

    fn kubernetes_variants(&mut self) -> Vec<Variant> {
        let mut structs = Vec::from_iter(LEAVES.iter().filter(|leaf| is_granular_struct(leaf)));
        self.rng.shuffle(&mut structs);
        let variant = |leaf: &&'static Leaf| self.variant(Some(Type::Leaf(leaf)));
        structs[..2].iter().map(variant).collect()
    }
}

/// An atomic struct can't share an object with one that is merged by field.
fn is_granular_struct(leaf: &Leaf) -> bool {
    leaf.is(Trait::Struct) && leaf.rust != "LabelSelector"
}
