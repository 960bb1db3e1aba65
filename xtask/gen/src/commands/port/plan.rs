//! What is to be done to one declaration, or why nothing can be.

use std::ops::Range;

use proc_macro2::Span;
use syn::spanned::Spanned;

/// The edits to a declaration, and what to tell the user about them.
#[derive(Default)]
pub struct Plan {
    pub edits: Vec<Edit>,
    pub notes: Vec<Note>,
}

/// Some lines, with no indentation of their own.
pub enum Edit {
    /// They replace these bytes. If those are none, they stand before them.
    Replace(Range<usize>, String),
    /// They follow the item that has these bytes.
    After(Range<usize>, String),
}

/// Something that was left as it is, and where.
pub struct Note {
    pub span: Span,
    pub message: String,
    pub help: &'static str,
}

/// What keeps a declaration from being ported.
pub struct Obstacle {
    pub span: Span,
    /// A clause about the declaration.
    pub why: String,
}

/// What is `T` unless there is an obstacle.
pub type Portable<T> = Result<T, Obstacle>;

impl Obstacle {
    pub fn new(place: &impl Spanned, why: impl Into<String>) -> Self {
        Self {
            span: place.span(),
            why: why.into(),
        }
    }

    /// Tells the user of it, and of the `outcome` that it has.
    pub fn note(self, outcome: &str, help: &'static str) -> Note {
        Note {
            span: self.span,
            message: format!("{outcome}: {}", self.why),
            help,
        }
    }

    /// For a value that is no literal.
    pub fn computed(place: Span) -> Self {
        Self::new(
            &place,
            "this value is computed, and a marker's is written out",
        )
    }
}
