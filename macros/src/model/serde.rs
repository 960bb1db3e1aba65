//! serde's keys, as far as they shape the wire form. A flag is held as its span.

use crdsmith_rules::case::Case;
use proc_macro2::{Ident, Span, TokenStream};
use syn::{ExprPath, LitStr};

/// serde's keys on a type.
#[derive(Default)]
pub struct TypeSerde {
    pub rename_all: Option<Case>,
    pub rename_all_fields: Option<Case>,
    pub tag: Option<LitStr>,
    pub content: Option<LitStr>,
    pub untagged: Option<Span>,
    pub transparent: Option<Span>,
    pub deny_unknown_fields: Option<Span>,
    pub default: Option<SerdeDefault>,
    /// `from`, `try_from` or `into`: the wire form is another type's.
    pub opaque: Option<Ident>,
    pub has_bound: bool,
    /// Keys for serde's derive, as written.
    pub forwarded: Vec<TokenStream>,
}

/// serde's keys on a field or a variant.
#[derive(Default)]
pub struct MemberSerde {
    pub rename: Option<LitStr>,
    pub rename_all: Option<Case>,
    pub default: Option<SerdeDefault>,
    pub skip: Option<Span>,
    pub skip_serializing_if: Option<ExprPath>,
    pub flatten: Option<Span>,
    pub other: Option<Span>,
    pub alias: Option<Span>,
    /// `with`, `serialize_with` or `deserialize_with`.
    pub opaque: Option<Ident>,
    /// The function that decodes it, whether `with` or `deserialize_with` names it.
    pub deserialize_with: Option<ExprPath>,
    /// The function that encodes it.
    pub serialize_with: Option<ExprPath>,
    /// Keys for serde's derive, as written.
    pub forwarded: Vec<TokenStream>,
}

/// `default`, or `default = "function"`.
pub struct SerdeDefault {
    pub span: Span,
    pub function: Option<ExprPath>,
}

impl MemberSerde {
    /// The function of `default = "function"`.
    pub fn default_function(&self) -> Option<&ExprPath> {
        self.default.as_ref()?.function.as_ref()
    }
}
