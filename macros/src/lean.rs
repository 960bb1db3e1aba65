//! Decides which items get the lean serde impls, which `emit` writes without serde's derives.

use syn::Path;

use crate::model::{Field, Fields, Item};
use crate::presence;
use crate::syntax::ends_in;

/// The item's fields, if it is a struct that asks for nothing which only serde's derives can do.
pub fn plain_fields(item: &Item) -> Option<&Fields> {
    if item.is_generic() || !item.serde.forwarded.is_empty() {
        return None;
    }
    // Another derive may have read serde's attributes, which only that other way leaves on the item.
    if item.is_in_dialect() && !item.derives.iter().all(is_stds_derive) {
        return None;
    }
    let is_plain = |field: &Field| {
        field.serde.forwarded.is_empty() && !presence::of(item, field).null_is_absent
    };
    let fields = item.object_fields()?;
    fields.list.iter().all(is_plain).then_some(fields)
}

/// Whether it names one of the derives that are built into rustc.
pub fn is_stds_derive(path: &Path) -> bool {
    let names = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";
    names.split(' ').any(|name| ends_in(path, name))
}
