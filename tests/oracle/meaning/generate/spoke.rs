//! Makes an older version of a type, which differs in the ways that `convert` markers allow.
//!
//! Fields and variants keep their Rust names. Presence, `Default`, wire names, flattening and
//! tagging are chosen anew, and either side may have a field that the other lacks. Then some move.

use super::generator::Generator;
use crate::meaning::expect::{absent, zero};
use crate::meaning::leaves::Trait;
use crate::meaning::model::{
    DefaultImpl, Enum, Field, Head, ListKind, Presence, Struct, StructForm, Tagging, Type, Value,
    Variant, Version,
};

impl Generator {
    pub fn spoke(&mut self, hub: &Type) -> Type {
        let mut ty = hub.clone();
        self.age(&mut ty);
        ty
    }

    fn age(&mut self, ty: &mut Type) {
        match ty {
            Type::Leaf(_) => {}
            Type::Option(inner) | Type::Pointer(_, inner) => self.age(inner),
            Type::List(list) if matches!(list.kind, ListKind::Set(_)) => {}
            Type::List(list) => self.age(&mut list.item),
            Type::Map(map) => self.age(&mut map.value),
            Type::Newtype(item) => {
                self.age(&mut item.content);
                redeclare(&mut item.head);
                item.head.default_impl =
                    zero(&item.content).map_or(DefaultImpl::None, DefaultImpl::Derived);
            }
            Type::Struct(item) => match item.form {
                StructForm::Root(_) => {}
                // Both versions use the one declaration, each with its own argument.
                StructForm::Generic(index) => self.age(&mut item.fields[index].ty),
                StructForm::InVariant => self.age_variant_fields(item),
                StructForm::Plain => self.age_struct(item),
            },
            Type::Enum(item) => self.age_enum(item),
        }
    }

    /// A default's value is of the hub's type, so a field that has one keeps that type.
    fn age_variant_fields(&mut self, item: &mut Struct) {
        for field in &mut item.fields {
            if matches!(field.presence, Presence::Plain | Presence::Nullable) {
                self.age(&mut field.ty);
            }
        }
    }

    fn age_struct(&mut self, item: &mut Struct) {
        let in_hub = item.clone();
        redeclare(&mut item.head);
        item.has_serde_default = false;
        let is_open = Type::Struct(item.clone().into()).is_open();
        let mut kept = Vec::new();
        let mut left = item.fields.len();
        for mut field in std::mem::take(&mut item.fields) {
            if left > 1 && absent(&field).is_some() && self.chance(35) {
                item.head.hub_only.push(field.rust);
                left -= 1;
                continue;
            }
            if !field.is_key {
                self.age_field(&mut field, is_open);
            }
            kept.push(field);
        }
        item.fields = kept;
        if self.chance(25) {
            let ty = if self.chance(50) {
                self.bounded_leaf()
            } else {
                self.leaf_where(|_| true)
            };
            let mut field = self.plain_field(ty);
            self.choose_presence(&mut field);
            field.is_spoke_only = true;
            item.fields
                .extend(absent(&field).is_some().then_some(field));
        }
        if !is_open {
            self.move_fields(item, &in_hub);
        }
        self.choose_default(item);
    }

    fn age_field(&mut self, field: &mut Field, is_in_open_struct: bool) {
        let in_hub = field.clone();
        self.age(&mut field.ty);
        let content = field.ty.without_option().clone();
        let is_closed_struct = content.has_form(&StructForm::Plain) && !content.is_open();
        let may_flatten = is_closed_struct && !is_in_open_struct;
        match in_hub.presence {
            Presence::Flattened if may_flatten && self.chance(50) => {
                field.presence = Presence::Plain
            }
            Presence::Plain if may_flatten && self.chance(50) => {
                field.presence = Presence::Flattened
            }
            Presence::Flattened | Presence::RequiredNullable => {}
            _ => self.age_presence(field, &in_hub),
        }
        if !field.is_flattened() && self.chance(15) {
            field.wire = self.names.word();
        }
    }

    fn age_presence(&mut self, field: &mut Field, in_hub: &Field) {
        let content = field.ty.without_option().clone();
        let has_zero = zero(&content).is_some();
        let is_plain = content.is_leaf_with(Trait::Plain);
        field.presence = Presence::Plain;
        let was_left_out = matches!(
            in_hub.presence,
            Presence::Optional | Presence::SerdeDefault | Presence::OfStruct(_)
        );
        if field.ty.is_option() {
            if self.chance(60) {
                return;
            }
            field.ty = content;
            if has_zero && self.chance(50) {
                self.make_optional(field);
            } else {
                self.give_default(field);
            }
        } else if is_plain {
            // Such a zero can be written out, so every presence converts to every other.
            match self.rng.u8(..3) {
                0 => {}
                1 => self.make_optional(field),
                _ => self.give_default(field),
            }
        } else if was_left_out && has_zero && self.chance(80) {
            self.make_optional(field);
        } else if was_left_out {
            field.ty = Type::Option(content.into());
        } else if absent(in_hub).is_some() {
            self.give_default(field);
        }
    }

    fn age_enum(&mut self, item: &mut Enum) {
        redeclare(&mut item.head);
        for content in item
            .variants
            .iter_mut()
            .flat_map(|variant| &mut variant.content)
        {
            // An untagged variant is known by its fields, and two tagged ones may share a type.
            if item.tagging != Tagging::Untagged {
                self.age(content);
            }
        }
        if item.tagging == Tagging::Name {
            item.head.default_impl =
                DefaultImpl::Derived(Value::Variant(self.rng.usize(..2), None));
            if !item.has_other && self.chance(30) {
                let lacked = item.variants.pop().unwrap();
                item.head
                    .hub_only
                    .push(format!("{} = {}", lacked.name, item.variants[0].name));
            }
            return;
        }
        let has_named_fields = |variant: &Variant| {
            let content = variant.content.as_ref();
            content.is_some_and(|ty| ty.has_form(&StructForm::InVariant))
        };
        if item.variants.iter().all(has_named_fields) {
            item.tagging = match self.rng.u8(..4) {
                0 => Tagging::External,
                1 => Tagging::Internal {
                    tag: self.names.word(),
                },
                2 => Tagging::Adjacent {
                    tag: self.names.word(),
                    content: self.names.word(),
                },
                _ => item.tagging.clone(),
            };
        }
        item.head.default_impl = self.written_default(&Type::Enum(item.clone().into()));
    }
}

/// Makes it a declaration of the spoke's own, with no `Default` yet.
fn redeclare(head: &mut Head) {
    head.version = Version::Spoke;
    head.default_impl = DefaultImpl::None;
}
