//! Where backups are kept: at a `location`, which is a `folder` or a `bucket`.
//!
//! The Jobs write the backups, so the operator only names a prefix and, in the end, deletes what is
//! under it.

#[cfg(feature = "s3")]
mod bucket;
mod folder;
mod location;

pub use self::location::Store;
