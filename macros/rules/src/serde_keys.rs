//! The keys of `#[serde(..)]` that the macro follows. `port` leaves a type with any other alone.

/// On a struct or an enum.
pub const TYPE_KEYS: &[&str] = &[
    "rename",
    "rename_all",
    "rename_all_fields",
    "tag",
    "content",
    "untagged",
    "transparent",
    "deny_unknown_fields",
    "default",
    "from",
    "try_from",
    "into",
    "bound",
    "expecting",
    "crate",
];
/// On a variant.
pub const VARIANT_KEYS: &[&str] = &["rename", "rename_all", "skip", "other", "alias"];
/// On a field.
pub const FIELD_KEYS: &[&str] = &[
    "rename",
    "default",
    "skip",
    "skip_serializing_if",
    "flatten",
    "alias",
    "with",
    "serialize_with",
    "deserialize_with",
    "bound",
];
