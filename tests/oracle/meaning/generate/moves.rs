//! Moves the fields of a spoke's struct: out of a struct that the hub has, or into one that it lacks.
//!
//! No move needs an `or`: what is under a parent that may be `None` can be absent in both versions.

use super::generator::Generator;
use crate::meaning::expect::{absent, zero};
use crate::meaning::model::{Field, Presence, Struct, StructForm, Type, Version};

impl Generator {
    pub fn move_fields(&mut self, item: &mut Struct, in_hub: &Struct) {
        for field in std::mem::take(&mut item.fields) {
            match spreadable(&field, in_hub).filter(|_| self.chance(70)) {
                Some(inner) => spread(item, &field.rust, inner.clone()),
                None => item.fields.push(field),
            }
        }
        if self.chance(50) {
            self.gather(item, in_hub);
        }
    }

    /// Puts some fields into a new struct.
    fn gather(&mut self, item: &mut Struct, in_hub: &Struct) {
        let fields = std::mem::take(&mut item.fields).into_iter();
        let (moved, left): (Vec<_>, _) = fields.partition(|field| !field.is_key && self.chance(60));
        item.fields = left;
        if moved.is_empty() {
            return;
        }
        let can_be_none = moved.iter().all(|field| can_be_absent(field, in_hub));
        let mut holder = Struct {
            head: self.head(),
            form: StructForm::Plain,
            fields: moved,
            one_of: None,
            has_serde_default: false,
        };
        holder.head.version = Version::Spoke;
        holder.head.within = Some(item.head.name.clone());
        self.choose_default(&mut holder);
        let mut field = self.plain_field(Type::Struct(holder.into()));
        match self.rng.u8(..4) {
            0 => field.presence = Presence::Flattened,
            1 if zero(&field.ty).is_some() => field.presence = Presence::Optional,
            _ if can_be_none => field.ty = Type::Option(field.ty.into()),
            _ => {}
        }
        item.fields.push(field);
    }
}

/// Gives `item` the fields of `inner`, which the hub has under `parent`.
fn spread(item: &mut Struct, parent: &str, inner: Struct) {
    let lacking = inner.head.hub_only.iter();
    item.head
        .hub_only
        .extend(lacking.map(|name| format!("{parent}.{name}")));
    for mut field in inner.fields {
        field.hub_parent = (!field.is_spoke_only).then(|| parent.to_owned());
        item.fields.push(field);
    }
}

/// The struct in the spoke's field, if its fields can stand in that one's place.
fn spreadable<'a>(field: &'a Field, in_hub: &Struct) -> Option<&'a Struct> {
    let parent = in_hub.field(&field.rust)?;
    let inner = field.ty.as_struct()?;
    let hub = parent.ty.as_struct()?;
    let has_moves = |field: &Field| field.hub_parent.is_some() || field.holder().is_some();
    let can_be_none = !matches!(parent.presence, Presence::RequiredNullable)
        && inner.fields.iter().all(|field| can_be_absent(field, hub));
    let is_fit = inner.form == StructForm::Plain
        && !inner.has_serde_default
        && !field.ty.without_option().is_open()
        && !inner.fields.iter().any(has_moves)
        && (!parent.ty.is_option() || can_be_none);
    is_fit.then_some(inner)
}

/// Whether a spoke's field and its counterpart can both do without a value.
fn can_be_absent(field: &Field, in_hub: &Struct) -> bool {
    let owner = match &field.hub_parent {
        Some(parent) => in_hub
            .field(parent)
            .and_then(|parent| parent.ty.as_struct()),
        None => Some(in_hub),
    };
    let counterpart = owner.and_then(|owner| owner.field(&field.rust));
    absent(field).is_some() && counterpart.is_none_or(|hub| absent(hub).is_some())
}
