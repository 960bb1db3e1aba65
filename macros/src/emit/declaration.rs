//! The item itself, as the user wrote it but for its attributes.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::DeriveInput;

use super::standard;
use crate::lean::is_stds_derive;
use crate::model::{Item, Refusal};
use crate::syntax::{ends_in, last_name};

/// `annotated` is the item, with any attributes for serde's derives.
pub fn emit(item: &Item, annotated: &DeriveInput, replaces_default: bool) -> TokenStream {
    let mut derives = derives(item, replaces_default);
    let mut tokens = Vec::from_iter(annotated.to_token_stream());
    if let Some(Refusal::Syntax { body, .. }) = &item.refusal {
        // rustc parses the body again and recovers as it did before. It shows an error only once
        // if it is the same, so the members' attributes must stay. These two derives declare them,
        // and give nothing for such a body.
        tokens.pop();
        tokens.extend(body.clone());
        let krate = &item.krate;
        derives.push(quote!(#krate::DeepClone));
        derives.push(quote!(#krate::__private::KeepSerdeAttributes));
    }
    add_empty_parameters(item, &mut tokens);

    // kube-derive's roots had no source to document.
    let undocumented = (item.is_root() && item.is_in_dialect()).then(|| quote!(missing_docs));
    // Doc comments are descriptions too, and `kubectl explain` shows a URL best without angle
    // brackets.
    quote! {
        #[derive(#(#derives),*)]
        #[allow(rustdoc::bare_urls, #undocumented)]
        #(#tokens)*
    }
}

/// For an item that rustc is expected to refuse. Should it not, its stubs must not be run, so this
/// fails once code is generated, which is only ever after a check with no error.
pub fn backstop(refusal: &Refusal) -> TokenStream {
    let (span, reason) = match refusal {
        Refusal::Syntax { error, .. } => (error.span(), error.to_string()),
        Refusal::UnusedParameter(name) => (name.span(), format!("no field names `{name}`")),
    };
    let message = format!("`#[custom_resource]` can't read this item: {reason}");
    let failure = quote_spanned!(span=> ::core::panic!("{}", #message));
    quote! {
        fn __refuse<T>() { const { #failure } }
        #[used]
        static __REFUSED: fn() = __refuse::<()>;
    }
}

/// std's three, and whatever else the user derives.
fn derives(item: &Item, replaces_default: bool) -> Vec<TokenStream> {
    let mut derives = standard::derives(item);
    for path in &item.derives {
        let is_supplied = last_name(path).is_some_and(|name| item.supplies(&name.to_string()));
        let is_replaced = replaces_default && ends_in(path, "Default");
        if !is_supplied && !is_replaced {
            derives.push(path.to_token_stream());
        }
    }
    derives
}

/// Writes `Name<>`. For an unknown type in `Vec<..>`, rustc suggests a new parameter where the user
/// could write one. That would set this error apart from those where the impls name the type, and
/// rustc would show both.
fn add_empty_parameters(item: &Item, tokens: &mut Vec<TokenTree>) {
    // Another crate's macro may not expect them.
    let is_ours_alone = |path| {
        let name = last_name(path).map(ToString::to_string).unwrap_or_default();
        is_stds_derive(path) || item.supplies(&name)
    };
    let mut attributes = item.input.attrs.iter();
    let has_only_docs = attributes.all(|attribute| attribute.path().is_ident("doc"));
    if item.is_generic() || !has_only_docs || !item.derives.iter().all(is_ours_alone) {
        return;
    }
    let is_name =
        |token: &TokenTree| matches!(token, TokenTree::Ident(name) if name == item.ident());
    if let Some(index) = tokens.iter().position(is_name) {
        tokens.splice(index + 1..index + 1, quote!(<>));
    }
}
