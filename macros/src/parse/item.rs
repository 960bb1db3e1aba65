//! The struct or the enum, with its variants and fields.
//!
//! Each part's attributes are read into the model and then stripped from the item, which is emitted
//! again. Wire names are settled here, so that no later stage needs serde's rules for renaming.

use crdsmith_rules::case::Case;
use crdsmith_rules::markers::Key;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, DataEnum, DeriveInput, LitStr, Member, Type, Visibility};

use super::host::Host;
use super::{attributes, docs, serde};
use crate::errors::Errors;
use crate::model::{Data, Field, Fields, Item, Markers, Style, TypeSerde, Variant};
use crate::syntax::{first_span, mentions, replace_self};

/// The model of a struct or an enum. `arguments` are those of the attribute.
pub fn item(arguments: TokenStream, mut input: DeriveInput, errors: &mut Errors) -> Item {
    let count_before = errors.count();
    let markers = attributes::type_markers(arguments, &input.attrs, errors);
    let serde = serde::on_type(&input.attrs, errors);
    let derives = attributes::derives(&input.attrs, errors);
    let has_failed = errors.count() > count_before;
    let doc = docs::parse(&input.attrs);

    let ident = &input.ident;
    let (_, type_arguments, _) = input.generics.split_for_impl();
    let type_arguments = type_arguments.as_turbofish();
    let mut parser = MemberParser {
        self_type: quote!(#ident #type_arguments),
        schemars_is_read: markers
            .names(Key::SkipDerive)
            .any(|name| name == "JsonSchema"),
        usual_case: (!markers.has(Key::KubeDerive)).then_some(Case::Camel),
        errors,
    };
    parser.strip(&mut input.attrs);
    let data = match &mut input.data {
        syn::Data::Struct(data) => Data::Struct(parser.fields(&mut data.fields, serde.rename_all)),
        syn::Data::Enum(data) => Data::Enum(parser.variants(data, &serde)),
        syn::Data::Union(_) => unreachable!("`input` refuses a union"),
    };
    Item {
        input,
        krate: attributes::crate_path(&markers),
        doc,
        markers,
        derives,
        serde,
        data,
        has_failed,
        is_shapeless: false,
        refusal: None,
    }
}

struct MemberParser<'a> {
    /// What `Self` stands for, in a type or in an expression.
    self_type: TokenStream,
    /// The user derives `JsonSchema`, so `#[schemars]` attributes have a reader.
    schemars_is_read: bool,
    /// That of an object's keys, unless `rename_all` states one.
    usual_case: Option<Case>,
    errors: &'a mut Errors,
}

impl MemberParser<'_> {
    fn strip(&mut self, list: &mut Vec<Attribute>) {
        attributes::strip(list, self.schemars_is_read, self.errors);
    }

    fn variants(&mut self, data: &mut DataEnum, serde: &TypeSerde) -> Vec<Variant> {
        let case = variant_case(data, serde, self.usual_case);
        data.variants
            .iter_mut()
            .map(|variant| self.variant(variant, case, serde.rename_all_fields))
            .collect()
    }

    fn variant(
        &mut self,
        variant: &mut syn::Variant,
        case: Option<Case>,
        field_case: Option<Case>,
    ) -> Variant {
        let markers = attributes::cr_markers(&variant.attrs, Host::Variant, self.errors);
        let serde = serde::on_variant(&variant.attrs, self.errors);
        let doc = docs::parse(&variant.attrs);
        attributes::warn_of_repeats(&variant.attrs, &markers, self.errors);
        self.strip(&mut variant.attrs);

        let name = variant.ident.unraw().to_string();
        let usual_wire = match case {
            Some(case) => case.of_variant(&name),
            None => name,
        };
        let rename = serde.rename.as_ref();
        Variant {
            ident: variant.ident.clone(),
            wire: rename.map_or(usual_wire, LitStr::value),
            wire_span: rename.map_or(variant.ident.span(), LitStr::span),
            fields: self.fields(&mut variant.fields, serde.rename_all.or(field_case)),
            doc,
            markers,
            serde,
        }
    }

    fn fields(&mut self, fields: &mut syn::Fields, case: Option<Case>) -> Fields {
        let style = match fields {
            syn::Fields::Named(_) => Style::Named,
            syn::Fields::Unnamed(_) => Style::Tuple,
            syn::Fields::Unit => Style::Unit,
        };
        let case = case.or(self.usual_case);
        let list = fields
            .iter_mut()
            .enumerate()
            .map(|(index, field)| self.field(field, index, case))
            .collect();
        Fields { style, list }
    }

    fn field(&mut self, field: &mut syn::Field, index: usize, case: Option<Case>) -> Field {
        let count_before = self.errors.count();
        let markers = attributes::cr_markers(&field.attrs, Host::Field, self.errors);
        let serde = serde::on_field(&field.attrs, &self.self_type, self.errors);
        let doc = docs::parse(&field.attrs);
        attributes::warn_of_repeats(&field.attrs, &markers, self.errors);
        self.strip(&mut field.attrs);

        let member = match &field.ident {
            Some(ident) => Member::Named(ident.clone()),
            None => Member::Unnamed(index.into()),
        };
        let span = match &field.ident {
            Some(ident) => ident.span(),
            None => first_span(&field.ty),
        };
        let name = field.ident.as_ref().map(|ident| ident.unraw().to_string());
        let usual_wire = match (name, case) {
            (Some(name), Some(case)) => case.of_field(&name),
            (name, _) => name.unwrap_or_default(),
        };
        let rename = serde.rename.as_ref();
        Field {
            member,
            span,
            wire: rename.map_or(usual_wire, LitStr::value),
            wire_span: rename.map_or(span, LitStr::span),
            ty: self.without_self(&field.ty),
            is_pub: matches!(field.vis, Visibility::Public(_)),
            doc,
            markers,
            serde,
            has_failed: self.errors.count() > count_before,
        }
    }

    fn without_self(&self, ty: &Type) -> Type {
        let tokens = ty.to_token_stream();
        if !mentions(tokens.clone(), &|ident| ident == "Self") {
            return ty.clone();
        }
        syn::parse2(replace_self(tokens, &self.self_type)).unwrap_or_else(|_| ty.clone())
    }
}

/// The keys of an object have the `usual` case, and names that are values stay as written.
fn variant_case(data: &DataEnum, serde: &TypeSerde, usual: Option<Case>) -> Option<Case> {
    let is_externally_tagged = serde.tag.is_none() && serde.untagged.is_none();
    let has_data = data
        .variants
        .iter()
        .any(|variant| !matches!(variant.fields, syn::Fields::Unit));
    let names_are_keys = is_externally_tagged && has_data;
    serde.rename_all.or(usual.filter(|_| names_are_keys))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(tokens: TokenStream) -> Item {
        let input = syn::parse2(tokens).unwrap();
        item(TokenStream::new(), input, &mut Errors::default())
    }

    fn first_variants_wire(tokens: TokenStream) -> String {
        parsed(tokens).variants()[0].wire.clone()
    }

    #[test]
    fn a_variants_name_is_camel_case_only_where_it_is_a_key() {
        let plain = quote! { enum E { FullCopy } };
        let external = quote! { enum E { FullCopy {} } };
        let tagged = quote! { #[serde(tag = "type")] enum E { FullCopy {} } };
        assert_eq!(first_variants_wire(plain), "FullCopy");
        assert_eq!(first_variants_wire(external), "fullCopy");
        assert_eq!(first_variants_wire(tagged), "FullCopy");
    }

    #[test]
    fn a_fields_name_is_camel_case_unless_it_is_renamed() {
        let item = parsed(quote! {
            struct S { max_size: u8, r#type: u8, #[serde(rename = "URL")] url: u8 }
        });
        let wires: Vec<&str> = item.fields().map(|field| field.wire.as_str()).collect();
        assert_eq!(wires, ["maxSize", "type", "URL"]);
    }

    #[test]
    fn self_is_spelled_out() {
        let item = parsed(quote! { struct S<T> { next: [Self; 2] } });
        let ty = item.field("next").unwrap().ty.to_token_stream();
        assert_eq!(ty.to_string(), quote!([S::<T>; 2]).to_string());
    }
}
