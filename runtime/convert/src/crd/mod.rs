//! From the linked roots to CRDs: the roots with one group and kind are the versions of one.
//!
//! `assemble` puts a CRD together from what its versions have in `common`, its `webhook`, and an
//! entry for each `version`, with its `column`s. Beside the CRD grows a trace of which marker gave
//! which part. It also takes the findings of the checks that need all the versions, or a finished
//! schema: `conflicts` between versions, and `links` that are missing or unsafe, for which `rules`
//! says what a CEL rule can read, or that are `lossy` or keep something `unbounded`. `gen-crds`
//! reports them.
//!
//! [`aligned()`] restates each spoke and its hub in one set of names, so that `gen-crds` can compare
//! what they allow. That and `rules` go by the `plain` rule of each marker.

mod aligned;
mod assemble;
mod column;
mod common;
mod conflicts;
mod links;
mod lossy;
mod origin;
mod plain;
mod rules;
mod unbounded;
mod version;
mod webhook;

pub use self::aligned::{Aligned, Names, Spelling, aligned};
pub use self::assemble::{Built, alone, build_all, crds};
