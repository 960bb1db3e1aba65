//! The schema of a foreign type, which is all that tells what it looks like on the wire.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crdsmith_schema::openapi::Schema;
use crdsmith_schema::shape::{Ref, Shape};

/// Building one can take milliseconds, and a conversion may ask for each item of a list.
pub(super) fn schema_of(shape: &'static Shape) -> Arc<Schema> {
    static BY_ADDRESS: Mutex<BTreeMap<usize, Arc<Schema>>> = Mutex::new(BTreeMap::new());
    let mut schemas = BY_ADDRESS.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = schemas.entry(std::ptr::from_ref(shape).addr());
    let build = || Arc::new(crdsmith_schema::build::of(Ref::new(shape)));
    Arc::clone(entry.or_insert_with(build))
}
