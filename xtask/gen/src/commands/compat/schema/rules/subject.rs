//! What a rule is asked about: a node, and a kind of write.

use crate::commands::compat::schema::side::Side;

/// The writes that must still pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Write {
    /// All that used to.
    Any,
    /// An update of a stored object that changes only its metadata.
    Unchanged,
}

impl Write {
    /// Whether the server forgives a node's constraints, as it does for a value that stays the same.
    /// The root has the metadata, which changes. And a part with no schema always counts as changed.
    pub fn is_ratcheted(self, node: Side, is_root: bool) -> bool {
        self == Self::Unchanged && !is_root && node.is_described_throughout()
    }
}

/// The node that `self` and `oldSelf` are values of, as it was and as it is.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub is_root: bool,
    pub write: Write,
}
