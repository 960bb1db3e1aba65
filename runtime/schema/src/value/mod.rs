//! Judges a JSON value against an OpenAPI schema, as the API server does.
//!
//! [`check`] walks the value and the schema together. Where the server is laxer or stricter than
//! OpenAPI says, this follows the server. CEL rules are not run here, and patterns are matched only
//! with the feature `patterns` or after [`lend_matcher`]. [`check_update`] also has the stored value, and lets through what an
//! update leaves as it was.
//!
//! [`Raw`] and [`Shallow`] read stored JSON that a plain `Value` can't hold, and
//! [`differences()`] compares two objects without decoding them.

mod checker;
mod correlation;
mod defaults;
mod differences;
mod encode;
mod formats;
mod json;
mod matching;
mod raw;
mod repeats;
mod shallow;
mod wording;

pub use self::checker::{HINTS, Violations, check, check_default, check_for, check_update};
pub use self::correlation::{OldItems, is_unchanged};
pub use self::defaults::{apply_defaults_within, is_unwanted_null};
pub use self::differences::{Change, Difference, Differences, ItemEdit, differences, item_edits};
pub use self::encode::{encode, encode_with};
pub use self::formats::has_format;
pub use self::json::{canonical, kind_of};
pub use self::matching::lend_matcher;
pub use self::raw::Raw;
pub use self::shallow::{Need, Shallow};
pub use self::wording::{quote, show};
