//! Whether one schema node refuses a value that another accepts.
//!
//! `check-compat` asks this of two revisions of a version, and `versions` of two versions of a CRD.
//! `values` compares the keywords, and leaves two patterns to the search in `inclusion`.

mod values;

pub use self::values::{Narrowing, admitted_kinds, enumerated, narrowed};
