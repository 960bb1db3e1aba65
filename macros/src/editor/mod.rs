//! What rust-analyzer gets, and rustc doesn't.
//!
//! An editor knows a token under the attribute by the tokens of the expansion that have its span.
//! For rustc, generated code borrows the user's spans, so that errors show there. In an editor that
//! would make a field's name lead to our own functions, so there [`hide_if_running`] takes those spans away.
//! [`hints`] gives each marker a token in their place: an import from a module of [`names`], which
//! the editor knows how to complete.
//!
//! The macro tells the two apart by the program that has loaded it, so a build pays for none of this.

mod hints;
mod menu;

use proc_macro2::{Span, TokenStream};

pub use self::hints::hints;
pub use self::menu::names;
use crate::driver;
use crate::syntax::respan;

/// Whether the macro runs in rust-analyzer's server for macros.
pub fn is_running() -> bool {
    driver::is_named("rust-analyzer")
}

/// Generated code, which an editor gets with no span of the user's.
pub fn hide_if_running(tokens: TokenStream) -> TokenStream {
    if is_running() {
        respan(tokens, Span::call_site())
    } else {
        tokens
    }
}
