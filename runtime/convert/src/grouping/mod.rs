//! The fields of a struct or a variant, with those of each struct inside it that a move crosses.
//!
//! Two structs that hold the same fields convert as one value. Where a field moves into or out of
//! one, that struct is a *parent*: it is taken apart, and each of its fields is a *member* that
//! converts by itself. A parent that both versions have is the other's *twin*. Most groups have no
//! parent but their own struct.
//!
//! `gather` makes a [`Group`] from what `pairing` says of one struct at a time. `checks` judges what
//! no single struct can see.

mod checks;
mod gather;
mod model;

pub(crate) use self::model::{Group, Member, Parent, Place, TOP};
