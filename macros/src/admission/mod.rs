//! `#[validator]` and `#[defaulter]`: declare a hook, and leave its `impl` as it is.
//!
//! They have the stages of `#[rbac]`. The `handler` is the `impl`, whose type gives the kind and
//! whose methods give the usual operations. A `selector` is read as kubectl reads one.

mod check;
mod emit;
mod handler;
mod model;
mod parse;
mod selector;

use proc_macro2::TokenStream;

use self::model::Phase;
pub use self::model::{DEFAULTER, VALIDATOR};
use crate::editor;
use crate::errors::Errors;

/// Expands one of the two.
pub fn expand(phase: &Phase, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let marker = parse::marker(phase, arguments, &mut errors);
    let mut output = item.clone();
    // It is declared despite a mistake in the marker, so that adding it gives no second error.
    if let Some(handler) = handler::read(phase, item, &mut errors) {
        check::marker(phase, &marker, &handler, &mut errors);
        output.extend(editor::hide_if_running(emit::declaration(
            phase, &marker, &handler,
        )));
    }
    output.extend(errors.into_tokens());
    output
}
