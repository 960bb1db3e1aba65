//! The annotations that hold what a version can't show. `docs/conversion.md` defines them.
//!
//! Stored objects carry them, so this format must be read for ever. Another takes another prefix.
//!
//! The plan has a [`Keepable`] for each part of a version that may be lost, named after its
//! [`Path`]. What a walk loses there becomes [`Entry`]s, which [`store`] writes, one to an
//! annotation. A keepable inside a list or a map has a value for each item, so an entry also says
//! which, by the map's key or one of the items' [`identities`]. On the way back [`Kept`] takes the
//! annotations off the object and joins the entries, and the walk asks it by [`Address`].

mod entry;
mod identity;
mod keepable;
mod path;
mod read;
mod write;

pub(crate) use self::entry::{Entry, keepable_name_in, merges_by_item};
pub(crate) use self::identity::{KeyPath, identities, list_keys};
pub(crate) use self::keepable::{Keepable, Reason};
pub(crate) use self::path::{Path, Step};
pub(crate) use self::read::{Address, Kept};
pub(crate) use self::write::{Lost, is_crowded, store};
