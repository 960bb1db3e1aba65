//! The installed CRDs: watching them, where they send reviews, the patches that put them right,
//! and when to hold those back.

mod address;
mod patch;
mod rivalry;
mod watch;

pub(crate) use self::address::{host, url_host};
pub(crate) use self::patch::next_patch;
pub(crate) use self::rivalry::{Rivalry, Settings};
pub(crate) use self::watch::{Sighting, watch};
