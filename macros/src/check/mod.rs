//! The second stage: the mistakes that one item shows.
//!
//! Whatever needs another type waits for the `const` checks that `emit` writes. This stage also
//! records which parts of the item failed, so that those checks say nothing more about them.

mod convert;
mod enums;
mod form;
mod list;
mod members;
mod root;
mod root_markers;
mod slips;
mod type_markers;
mod wire_names;

use crate::errors::Errors;
use crate::model::{Data, Field, Fields, Item};

/// Reports the item's mistakes, and marks the parts that have one.
pub fn item(item: &mut Item, errors: &mut Errors) {
    if item.refusal.is_some() {
        item.is_shapeless = true;
        return;
    }
    let failures = errors.allowing(&item.markers, |errors| find_failures(item, errors));
    item.is_shapeless = failures.form;
    item.has_failed |= failures.type_markers;
    for (field, has_failed) in every_field(&mut item.data).into_iter().zip(failures.fields) {
        field.has_failed |= has_failed;
    }
}

/// Which parts of an item had a mistake.
struct Failures {
    form: bool,
    type_markers: bool,
    /// In the order of [`every_field`].
    fields: Vec<bool>,
}

fn find_failures(item: &Item, errors: &mut Errors) -> Failures {
    let form = errors.fails(|errors| form::check(item, errors));
    let type_markers = errors.fails(|errors| {
        type_markers::check(item, errors);
        root::check(item, errors);
    });
    convert::check(item, errors);
    slips::check(item, errors);

    let mut fields = Vec::new();
    if let Data::Struct(struct_fields) = &item.data {
        fields = field_failures(item, struct_fields, errors);
    }
    for variant in item.variants() {
        errors.allowing(&variant.markers, |errors| {
            members::check_variant(variant, errors);
            fields.extend(field_failures(item, &variant.fields, errors));
        });
    }
    Failures {
        form,
        type_markers,
        fields,
    }
}

fn field_failures(item: &Item, fields: &Fields, errors: &mut Errors) -> Vec<bool> {
    let mut failures = Vec::new();
    for field in &fields.list {
        failures.push(errors.fails(|errors| members::check_field(item, field, errors)));
    }
    failures
}

/// Even those of a skipped variant.
fn every_field(data: &mut Data) -> Vec<&mut Field> {
    match data {
        Data::Struct(fields) => fields.list.iter_mut().collect(),
        Data::Enum(variants) => variants
            .iter_mut()
            .flat_map(|variant| &mut variant.fields.list)
            .collect(),
    }
}
