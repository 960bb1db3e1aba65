//! What every kind of path is reduced to.

use std::ops::Range;

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// Where it goes.
    pub to: To,
    /// Its bytes in the path; for a field, those of the name.
    pub range: Range<usize>,
}

/// Where a step goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum To {
    /// To a field of an object, or to an entry of a map.
    Field(String),
    /// To the items of a list, by an index or a slice.
    Items,
    /// To the items of a list that pass a test. These are the paths that the test reads, from an item.
    Filter(Vec<Vec<Step>>),
    /// Somewhere that a schema can't tell, as with `*` or `..`. Nothing after it can be checked.
    Anywhere,
}
