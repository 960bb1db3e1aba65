//! What a union is made of.

use crate::build::draft::Draft;
use crate::shape::Variant;
use crate::trace::Origin;

/// One variant of an enum, or one branch of a foreign type's schema.
pub struct Alternative {
    /// The whole value that it stands for.
    pub draft: Draft,
    /// Where the variant is, unless the type is foreign.
    pub origin: Option<Origin>,
    /// The variant itself, likewise.
    pub variant: Option<&'static Variant>,
}
