//! The limits on one file, which bound the memory and the stack that reading it takes.

/// The largest file, in bytes. The API server takes no object over 3 MiB.
pub const MAX_BYTES: usize = 64 << 20;

/// The deepest nesting of lists and maps.
pub const MAX_DEPTH: usize = 200;

/// The most values that the aliases of one file may stand for. Their text may total [`MAX_BYTES`].
pub const MAX_ALIASED_VALUES: usize = 1_000_000;
