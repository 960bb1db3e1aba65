//! One `const` check, on the span of what it checks.
//!
//! Its tokens have that span wherever they can, for the reason that `steady` gives.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

use crate::syntax::respan;

/// Where the function of a check is.
#[derive(Clone, Copy)]
pub enum Library {
    Schema,
    Convert,
}

impl Library {
    /// A call with `arguments` that we made.
    pub fn check(self, span: Span, function: &str, arguments: TokenStream) -> TokenStream {
        self.check_types(span, function, &respan(arguments, span))
    }

    /// A call with `arguments` that name the user's types, which keep their own spans.
    pub fn check_types(self, span: Span, function: &str, arguments: &TokenStream) -> TokenStream {
        let function = Ident::new(function, span);
        match self {
            Self::Schema => {
                quote_spanned!(span=> const _: () = __cr::asserts::#function(#arguments);)
            }
            Self::Convert => {
                quote_spanned!(span=> const _: () = __cr::convert::asserts::#function(#arguments);)
            }
        }
    }
}
