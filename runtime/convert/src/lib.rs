//! Conversion between the versions of a kind, and the one CRD that they make.
//!
//! One version is the *hub*. Each other is a *spoke*, whose `convert` markers say how it differs
//! from the hub. Conversion works on JSON, since server-side apply sends objects that no Rust type
//! would decode. `docs/conversion.md` says what users may rely on; this is how it is done.
//!
//! # How it works
//!
//! 1. **Pairing two shapes.** `pairing` says which type, field and variant of a spoke goes with
//!    which of the hub's. `verdicts` judges whether that accounts for everything. Both are `const`,
//!    so [`asserts`] can make a mistake a compile error.
//! 2. **The plan.** On first use, `plan` goes through both shapes side by side and notes only what
//!    differs: a key, a tagging, a field that one side lacks, a value that one side shows in part.
//!    One plan serves both directions. `wire` tells it where serde puts fields and variants, and
//!    `grouping` which structs a moving field takes apart.
//! 3. **Walking an object.** `walk` follows the plan through one object and changes it in place.
//!    It calls the user's own functions through `module` and [`with`].
//! 4. **Kept values.** What the other version can't show, the walk hands to `kept`, which stores it
//!    in annotations. The way back restores it, unless someone has edited that part since.
//! 5. **Links and reviews.** A [`Link`] holds the plan of one spoke and does steps 3 and 4 for a
//!    whole object. `TryFrom` calls one link. [`review()`] answers the API server, and takes two
//!    links to get from one spoke to another.
//! 6. **Relocating managed fields.** A [`Relocation`] follows a path through the same plan, to tell
//!    `migrate-storage` what a manager's fields are called in the storage version.
//! 7. **One CRD from the versions.** [`crd`] joins the roots of a kind, and makes the checks that
//!    need all of them or a finished schema. It also aligns two versions' schemas, for `gen-crds` to
//!    compare.
//! 8. **The round-trip check.** `testing` makes random objects from each version's schema, and
//!    sees that each comes back from every other version.
//!
//! # Adding a marker
//!
//! Say in `pairing` what it pairs, and in `verdicts` what it refuses. If the plan can't yet express
//! it, add a case to `plan/model.rs`. The compiler then points at the readers of a plan, `walk` and
//! `relocate`. Whatever the marker may lose needs a `Keepable` in the plan, which gives it an
//! annotation and puts it under the lint `kept_under_rule`. `crd/aligned` and `crd/lossy.rs` read
//! `grouping` and not the plan, so a marker that pairs fields in a new way must be taught to them.

pub mod asserts;
mod canonical;
pub mod crd;
mod error;
mod grouping;
mod kept;
mod link;
mod module;
mod pair;
mod pairing;
mod plan;
mod relocate;
mod review;
#[cfg(feature = "testing")]
pub mod testing;
mod verdicts;
mod walk;
mod wire;
pub mod with;

pub use crdsmith_schema::with::Side;

pub use self::error::ConversionError;
pub use self::link::{Link, crd_names};
pub use self::relocate::{ObjectPart, Relocation};
pub use self::review::{Answer, review};
