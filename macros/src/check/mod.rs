//! What one item can decide. Whatever needs another type waits for `emit::asserts`.

mod convert;
mod form;
mod markers;
mod root;

use crate::errors::Errors;
use crate::model::{Data, Item};

/// Also records which parts failed, so that nothing more is said about them.
pub fn item(item: &mut Item, errors: &mut Errors) {
    let own = &*item;
    let (shapeless, failed, fields) =
        errors.allowing(&own.markers, |errors| {
            let shapeless = fails(errors, |errors| form::check(own, errors));
            let failed = fails(errors, |errors| {
                markers::on_type(own, errors);
                root::check(own, errors);
            });
            convert::check(own, errors);
            let mut fields = Vec::new();
            if let Data::Struct(own_fields) = &own.data {
                fields.extend(
                    own_fields
                        .list
                        .iter()
                        .map(|field| fails(errors, |errors| markers::on_field(own, field, errors))),
                );
            }
            for variant in own.variants() {
                errors.allowing(&variant.markers, |errors| {
                    markers::on_variant(variant, errors);
                    fields.extend(variant.fields.list.iter().map(|field| {
                        fails(errors, |errors| markers::on_field(own, field, errors))
                    }));
                });
            }
            (shapeless, failed, fields)
        });
    (item.shapeless, item.failed) = (shapeless, item.failed || failed);
    let lists = match &mut item.data {
        Data::Struct(fields) => vec![fields],
        Data::Enum(variants) => variants
            .iter_mut()
            .map(|variant| &mut variant.fields)
            .collect(),
    };
    lists
        .into_iter()
        .flat_map(|fields| &mut fields.list)
        .zip(fields)
        .for_each(|(field, failed)| field.failed |= failed);
}

fn fails(errors: &mut Errors, check: impl FnOnce(&mut Errors)) -> bool {
    let before = errors.len();
    check(errors);
    errors.len() > before
}
