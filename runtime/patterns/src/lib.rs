//! Go's regular expressions, compiled when first used.
//!
//! Each is rewritten into the syntax of the `regex` crate, and kept in a cache that all threads
//! share. The lock is not held while one compiles.
//!
//! This crate is a part of crdsmith, which pins it exactly. Any release may change it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::{Regex, RegexBuilder};

type Compiled = Result<Arc<Regex>, String>;

/// Patterns come from CRDs, so there are few. The limit is for those that a CEL rule takes from an
/// object.
const MAX_CACHED: usize = 4096;
/// How many bytes one compiled pattern may take.
const SIZE_LIMIT: usize = 256 << 20;

/// A pattern with the meaning that it has in Go.
///
/// # Errors
///
/// Why it is not valid, or is too large or deep to compile.
pub fn regex(pattern: &str) -> Result<Arc<Regex>, String> {
    static CACHE: LazyLock<Mutex<HashMap<String, Compiled>>> = LazyLock::new(Mutex::default);
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(compiled) = cache().get(pattern) {
        return compiled.clone();
    }
    let compiled = compile(pattern);
    let mut cache = cache();
    if cache.len() == MAX_CACHED {
        cache.clear();
    }
    cache.insert(pattern.to_owned(), compiled.clone());
    compiled
}

/// Whether `text` matches a pattern in Go's syntax.
///
/// # Errors
///
/// Why the pattern can't be run.
pub fn is_match(pattern: &str, text: &str) -> Result<bool, String> {
    regex(pattern).map(|regex| regex.is_match(text))
}

fn compile(pattern: &str) -> Compiled {
    let rewritten = crdsmith_rules::pattern::to_rust(pattern).map_err(|error| error.message)?;
    let regex = RegexBuilder::new(&rewritten).size_limit(SIZE_LIMIT).build();
    regex
        .map(Arc::new)
        .map_err(|_| "the pattern is too large or too deeply nested to run here".to_owned())
}
