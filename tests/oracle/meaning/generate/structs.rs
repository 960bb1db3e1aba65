//! Makes structs: plain, generic and roots, with their flattened fields and one-of markers.

use super::generator::Generator;
use crate::meaning::expect::zero;
use crate::meaning::leaves::{self, Trait};
use crate::meaning::model::{
    Field, Map, Name, OneOf, OneOfKind, Presence, Size, Struct, StructForm, Tagging, Type,
};

impl Generator {
    /// A struct with one field of this depth, and often a simple one beside it.
    pub fn structure(&mut self, depth: usize) -> Struct {
        if self.chance(96) {
            return self.closed_struct(depth);
        }
        let fields = vec![self.field(depth), self.other_keys()];
        self.struct_of(fields)
    }

    /// One that flattens no map, and so can share an object with others.
    pub fn closed_struct(&mut self, depth: usize) -> Struct {
        let mut fields = match depth.checked_sub(1) {
            Some(below) if self.chance(22) => vec![self.flattened(below)],
            _ => vec![self.field(depth)],
        };
        let mut one_of = None;
        if self.allows_rules && self.chance(10) {
            let members = [self.member(depth.min(1)), self.member(0)];
            one_of = Some(OneOf {
                kind: self.pick(&[OneOfKind::AtMost, OneOfKind::Exactly, OneOfKind::AtLeast]),
                members: members.iter().map(|field| field.rust.clone()).collect(),
            });
            fields.truncate(self.rng.usize(..2));
            fields.extend(members);
        } else if self.chance(60) {
            fields.push(self.sibling());
        }
        let mut item = self.struct_of(fields);
        item.one_of = one_of;
        self.choose_default(&mut item);
        item
    }

    pub fn struct_of(&mut self, fields: Vec<Field>) -> Struct {
        Struct {
            head: self.head(),
            form: StructForm::Plain,
            fields,
            one_of: None,
            has_serde_default: false,
        }
    }

    pub fn field(&mut self, depth: usize) -> Field {
        let ty = self.any_type(depth);
        let mut field = self.plain_field(ty);
        self.choose_presence(&mut field);
        field.is_immutable = self.allows_rules && !field.ty.is_untyped() && self.chance(33);
        field
    }

    pub fn sibling(&mut self) -> Field {
        let ty = self.leaf_where(|leaf| leaf.weight > 4);
        let mut field = self.plain_field(ty);
        if self.chance(45) {
            self.choose_presence(&mut field);
        }
        field
    }

    /// A field that a one-of marker may name.
    fn member(&mut self, depth: usize) -> Field {
        let mut ty = self.any_type(depth);
        while ty.is_untyped() {
            ty = self.any_type(depth);
        }
        let mut field = self.plain_field(ty);
        if zero(&field.ty).is_some() && self.chance(50) {
            field.presence = Presence::Optional;
            return field;
        }
        if field.ty.takes_null() && self.chance(25) {
            field.presence = Presence::Nullable;
        }
        field.ty = Type::Option(field.ty.into());
        field
    }

    fn flattened(&mut self, depth: usize) -> Field {
        let mut ty = match self.rng.u8(..10) {
            0 => self.leaf_with(Trait::Struct),
            1..4 => self.object_enum(depth),
            _ => Type::Struct(self.closed_struct(depth).into()),
        };
        self.perhaps_freeze(&mut ty, 25);
        // No variant of such an enum can be told from `None`.
        let is_untagged = matches!(&ty, Type::Enum(item) if item.tagging == Tagging::Untagged);
        if !is_untagged && self.chance(45) {
            ty = Type::Option(ty.into());
        }
        self.flat_field(ty)
    }

    fn flat_field(&mut self, ty: Type) -> Field {
        let mut field = Field::plain(self.names.of_field(&mut self.rng, 0), ty);
        field.presence = Presence::Flattened;
        field
    }

    fn other_keys(&mut self) -> Field {
        let map = Map {
            rust: "BTreeMap",
            value: Type::Leaf(leaves::named("Json")),
            size: Size::default(),
        };
        self.flat_field(Type::Map(map.into()))
    }

    pub fn generic(&mut self, depth: usize) -> Type {
        let mut argument = self.any_type(depth);
        // A generic type with a foreign argument is copied with `Clone`, as documented.
        while argument.arcs_around_foreign().is_some_and(|arcs| arcs > 0) {
            argument = self.any_type(depth);
        }
        if self.chance(30) {
            argument = Type::Option(argument.into());
        }
        let mut field = self.plain_field(argument);
        field.is_immutable = self.allows_rules && !field.ty.is_untyped() && self.chance(25);
        let fields = vec![field, self.sibling()];
        let mut item = self.struct_of(fields);
        item.form = StructForm::Generic(0);
        Type::Struct(item.into())
    }

    pub fn root(&mut self, depth: usize) -> Type {
        let named = |name: &str, ty| {
            Field::plain(
                Name {
                    rust: name.to_owned(),
                    wire: name.to_owned(),
                },
                ty,
            )
        };
        let metadata = named("metadata", Type::Leaf(leaves::named("ObjectMeta")));
        let spec = named("spec", Type::Struct(self.structure(depth).into()));
        let mut item = self.struct_of(vec![metadata, spec]);
        if self.chance(25) {
            item.fields.push(self.other_keys());
        }
        item.form = StructForm::Root(self.group.clone());
        Type::Struct(item.into())
    }
}
