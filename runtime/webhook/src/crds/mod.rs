//! The installed CRDs: watching them, where they send reviews, and the patches that put them right.

mod address;
mod patch;
mod watch;

pub(crate) use self::address::{host, url_host};
pub(crate) use self::patch::next_patch;
pub(crate) use self::watch::{Sighting, watch};
