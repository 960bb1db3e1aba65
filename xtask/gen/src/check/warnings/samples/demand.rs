//! The parts of a value that some rules read, as a tree.

use std::collections::BTreeMap;

use crdsmith_cel::{Access, Step};

/// What is read of one value, whether through `self` or `oldSelf`.
#[derive(Debug, Default)]
pub(crate) struct Demand {
    /// An object's fields, or those entries of a map that are read as fields.
    pub fields: BTreeMap<String, Demand>,
    /// A list's items, or a map's values.
    pub element: Option<Box<Demand>>,
    /// Whether its size is taken.
    pub is_measured: bool,
}

impl Demand {
    /// The demand on the part that `steps` lead to, which is now read.
    pub fn reach(&mut self, steps: &[Step]) -> &mut Self {
        let mut demand = self;
        for step in steps {
            demand = match &step.access {
                Access::Field(name) => demand.fields.entry(name.clone()).or_default(),
                Access::Index | Access::Each => demand.element.get_or_insert_default(),
            };
        }
        demand
    }
}
