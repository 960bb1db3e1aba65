//! Chooses what an absent field means, and what a type's `Default` is.

use super::generator::Generator;
use crate::meaning::expect::{Standing, absent, standing, zero};
use crate::meaning::model::{DefaultImpl, Field, Presence, Struct, StructForm, Type, Value};
use crate::meaning::values::admitted;

impl Generator {
    /// Gives a plain field any presence that its type allows, perhaps as an `Option`.
    pub fn choose_presence(&mut self, field: &mut Field) {
        match self.rng.u8(..100) {
            0..22 => {}
            22..50 => self.make_option(field),
            50..75 if zero(&field.ty).is_some() => self.make_optional(field),
            50..60 => {}
            60..75 => self.make_option(field),
            _ => self.give_default(field),
        }
    }

    pub fn make_option(&mut self, field: &mut Field) {
        let is_nullable = field.ty.takes_null() && self.chance(25);
        field.ty = Type::Option(field.ty.clone().into());
        if is_nullable {
            field.presence = if self.chance(75) {
                Presence::Nullable
            } else {
                Presence::RequiredNullable
            };
        } else if self.chance(8)
            && let Some(value @ Value::Some(_)) = admitted(&mut self.rng, &field.ty)
        {
            field.presence = Presence::Marker(value);
        }
    }

    /// The type must have a `Default`.
    pub fn make_optional(&mut self, field: &mut Field) {
        field.presence = if self.chance(85) {
            Presence::Optional
        } else {
            Presence::SerdeDefault
        };
    }

    pub fn give_default(&mut self, field: &mut Field) {
        if zero(&field.ty).is_some() && self.chance(30) {
            field.presence = Presence::Bare;
            return;
        }
        let Some(value) = admitted(&mut self.rng, &field.ty) else {
            return;
        };
        let of_type = zero(&field.ty).unwrap_or(value.clone());
        // A type's own default is left to plain types, with no spoke to inherit it.
        let is_special = matches!(&field.ty, Type::Struct(item) if item.form != StructForm::Plain);
        let may_mark_type = !is_special && !self.has_versions && self.allows_rules;
        field.presence = match (self.rng.u8(..100), field.ty.head_mut()) {
            (0..20, Some(head)) if may_mark_type => {
                head.default_marker = Some(of_type.clone());
                Presence::OfType(of_type)
            }
            (20..50, _) => Presence::Function(value),
            _ => Presence::Marker(value),
        };
    }

    pub fn written_default(&mut self, ty: &Type) -> DefaultImpl {
        admitted(&mut self.rng, ty).map_or(DefaultImpl::None, DefaultImpl::Written)
    }

    /// Gives a struct a `Default`, if it can have one, and perhaps `#[serde(default)]`.
    ///
    /// A field that has a default of its own has it in the struct's `Default` too: that is what an
    /// empty struct decodes as.
    pub fn choose_default(&mut self, item: &mut Struct) {
        let is_written = self.chance(30);
        let mut values = Vec::new();
        for field in &item.fields {
            let value = match absent(field) {
                Some(own) if is_written => Some(own),
                None if is_written => admitted(&mut self.rng, &field.ty),
                own => zero(&field.ty).map(|zero| own.unwrap_or(zero)),
            };
            let Some(value) = value else { return };
            values.push(value);
        }
        let default = Value::Struct(values.clone());
        if standing(&Type::Struct(item.clone().into()), &default) != Standing::Admitted {
            return;
        }
        item.head.default_impl = if is_written {
            DefaultImpl::Written(default)
        } else {
            DefaultImpl::Derived(default)
        };

        // serde takes no default for a flattened field, and a key must be written.
        let is_unfit = |field: &Field| {
            field.is_key
                || matches!(
                    field.presence,
                    Presence::Flattened | Presence::RequiredNullable
                )
        };
        let percent = if is_written { 50 } else { 10 };
        if item.fields.iter().any(is_unfit) || !self.chance(percent) {
            return;
        }
        item.has_serde_default = true;
        for (field, value) in item.fields.iter_mut().zip(values) {
            if absent(field).is_none() || matches!(field.presence, Presence::OfType(_)) {
                field.presence = Presence::OfStruct(value);
            }
        }
    }
}
