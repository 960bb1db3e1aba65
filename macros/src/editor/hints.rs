//! The markers of an item, as Rust that an editor can complete and follow.
//!
//! To complete, rust-analyzer expands the item a second time with a name at the cursor, and looks
//! at the same offset of the first expansion. So the hints come first, they are made of the tokens
//! as written, and a list gets its import even while it is empty or wrong.

use crdsmith_rules::markers::{Form, Key, Spec};
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Fields, Meta};

use super::menu::{Menu, importable};
use crate::errors::Errors;
use crate::model::Markers;
use crate::parse::{self, Host};
use crate::syntax::{attributes_named, fields, is_punct, respan, split_at_commas};

/// A function of the item's, so that `Self` and its parameters mean what they do in a marker.
/// `arguments` are those of the attribute.
pub fn hints(arguments: &TokenStream, input: &DeriveInput) -> TokenStream {
    let markers = parse::type_markers(arguments.clone(), &input.attrs, &mut Errors::default());
    let is_root = markers.has(Key::Root);
    let of_type = match &input.data {
        _ if is_root => Menu::Root,
        Data::Struct(data) if matches!(data.fields, Fields::Named(_)) => Menu::Struct,
        _ => Menu::OtherType,
    };

    let krate = parse::crate_path(&markers);
    let menus = &respan(quote!(#krate::__private::markers), Span::call_site());
    let mut body = list(arguments.clone(), of_type, menus);
    body.extend(lists(&input.attrs, of_type, menus));
    if let Data::Enum(data) = &input.data {
        for variant in &data.variants {
            body.extend(lists(&variant.attrs, Menu::Member(Host::Variant), menus));
        }
    }
    for field in fields(input) {
        let is_metadata = is_root && field.ident.as_ref().is_some_and(|name| name == "metadata");
        let menu = if is_metadata {
            Menu::Metadata
        } else {
            Menu::Member(Host::Field)
        };
        body.extend(lists(&field.attrs, menu, menus));
    }

    let ident = &input.ident;
    let (parameters, type_arguments, clause) = input.generics.split_for_impl();
    let head = respan(
        quote!(#parameters __Hints for #ident #type_arguments #clause),
        Span::call_site(),
    );
    quote! {
        #[allow(warnings)]
        const _: () = {
            trait __Hints { fn __hints(); }
            impl #head { fn __hints() { #body } }
        };
    }
}

fn lists(attributes: &[Attribute], menu: Menu, menus: &TokenStream) -> TokenStream {
    let mut hints = TokenStream::new();
    for attribute in attributes_named(attributes, "cr") {
        if let Meta::List(markers) = &attribute.meta {
            hints.extend(list(markers.tokens.clone(), menu, menus));
        }
    }
    hints
}

/// An import of the markers' names, and then what each has after its name. `menus` is the path of
/// the modules to import from.
fn list(tokens: TokenStream, menu: Menu, menus: &TokenStream) -> TokenStream {
    let mut names = Vec::new();
    let mut values = TokenStream::new();
    for marker in split_at_commas(tokens) {
        let [TokenTree::Ident(ident), after_name @ ..] = marker.as_slice() else {
            continue;
        };
        let name = ident.unraw().to_string();
        names.extend(importable(&name, ident.span()));
        if let Some(spec) = menu.specs().find(|spec| spec.name == name) {
            values.extend(value(spec, after_name, menus));
        }
    }
    let module = menu.module();
    // After any other path than `self`, the editor would offer `self` too.
    quote!({ mod __list { use #menus::#module::*; use self::{#(#names as _,)*}; } } #values)
}

fn value(spec: &Spec, after_name: &[TokenTree], menus: &TokenStream) -> Option<TokenStream> {
    match after_name {
        [TokenTree::Group(parts)] => Some(list(parts.stream(), Menu::inside(spec)?, menus)),
        [equals, value @ ..] if is_punct(equals, '=') => match spec.form {
            Form::Type => Some(quote!(let _: #(#value)*;)),
            Form::Path if matches!(spec.key, Key::With | Key::Crate) => {
                Some(quote!({ use #(#value)* as _; }))
            }
            // These name fields, and no item.
            Form::Name | Form::FieldPath => None,
            _ => Some(expressions(value)),
        },
        _ => None,
    }
}

/// A statement for a value, or for each one in it if it is a list or an object of JSON.
fn expressions(value: &[TokenTree]) -> TokenStream {
    match value {
        [TokenTree::Group(json)] if is_json(json) => {
            let parts = split_at_commas(json.stream());
            parts.iter().map(|part| expressions(part)).collect()
        }
        [TokenTree::Literal(_), colon, member @ ..] if is_punct(colon, ':') => expressions(member),
        [TokenTree::Literal(_)] => TokenStream::new(),
        [TokenTree::Ident(word)] if word == "null" => TokenStream::new(),
        _ => quote!(let _ = #(#value)*;),
    }
}

fn is_json(group: &Group) -> bool {
    matches!(group.delimiter(), Delimiter::Bracket | Delimiter::Brace)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_field(tokens: TokenStream) -> String {
        list(tokens, Menu::Member(Host::Field), &quote!(menus)).to_string()
    }

    fn import(module: &str, names: &[&str]) -> String {
        let names: String = names.iter().map(|name| format!("{name} as _ , ")).collect();
        format!("{{ mod __list {{ use menus :: {module} :: * ; use self :: {{ {names}}} ; }} }}")
    }

    #[test]
    fn an_empty_or_a_wrong_list_has_its_import() {
        assert_eq!(of_field(quote!()), import("Field", &[]));
        let begun = of_field(quote!(optional, max_l));
        assert_eq!(begun, import("Field", &["optional", "max_l"]));
    }

    #[test]
    fn parts_have_a_menu_of_their_own_and_values_are_rust() {
        let hints = of_field(quote!(rule(expr = RULE), default = {"a": [1, Mode::A]}));
        let expected = [
            import("Field", &["rule", "default"]),
            import("InRule", &["expr"]),
            "let _ = RULE ; let _ = Mode :: A ;".to_owned(),
        ];
        assert_eq!(hints, expected.join(" "));
    }

    #[test]
    fn a_root_and_its_metadata_have_their_menus() {
        let input = syn::parse_quote!(
            struct A {
                #[cr()]
                metadata: B,
                #[cr()]
                spec: C,
            }
        );
        let hints = hints(&quote!(root), &input).to_string();
        let modules = hints.split("markers :: ").skip(1);
        let names: Vec<&str> = modules.filter_map(|rest| rest.split(' ').next()).collect();
        assert_eq!(names, ["Root", "Metadata", "Field"]);
    }
}
