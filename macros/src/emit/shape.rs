//! The item's shape, and the `JsonSchema` impl that reads it.

use crdsmith_rules::markers::Key;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;
use syn::ext::IdentExt;

use super::{bounded, convert, head, literal, plain};
use crate::model::{Data, Field, Fields, Item, Marker, Markers, Style, Value, Variant};
use crate::parse::first_span;
use crate::presence::{self, Source};
use crdsmith_rules::presence::{Absent, IS_FLATTENED, Presence};

/// Declares `__SHAPE`, which the const checks read, and implements the two traits.
///
/// A recursive type needs its shape in a `static`, which a generic type can't have. There `__SHAPE` is a copy that
/// knows nothing of the parameters, and each impl has the shape inline.
pub fn emit(item: &Item, is_sound: bool) -> TokenStream {
    let emitter = Emitter {
        item,
        hides_generics: true,
    };
    let checked = emitter.shape(item.shapeless);
    let shape = match (is_sound, item.is_generic()) {
        (true, false) => quote!(__SHAPE),
        _ => Emitter {
            item,
            hides_generics: !is_sound,
        }
        .shape(!is_sound),
    };
    let encodable = item.field_lists().into_iter().flat_map(Fields::on_wire);
    let encodable = encodable
        .filter(|field| computed_default(item, field).is_some() && item.is_generic_in(&field.ty));
    let encodable: Vec<_> = encodable
        .map(|Field { ty, .. }| quote!(#ty: __cr::serde::Serialize))
        .collect();
    let implement = |name: TokenStream| {
        head(
            &item.input,
            &bounded(&item.input.generics, &name, encodable.clone()),
            None,
            &name,
        )
    };

    let (has_shape, json_schema, name) = (
        implement(quote!(__cr::HasShape)),
        implement(quote!(__cr::JsonSchema)),
        item.name(),
    );
    let json_schema = item.supplies("JsonSchema").then(|| {
        quote! {
            #json_schema {
                fn inline_schema() -> ::core::primitive::bool { true }
                fn schema_name() -> __cr::Text<'static> { __cr::Text::Borrowed(#name) }
                fn json_schema(_: &mut __cr::SchemaGenerator) -> __cr::Schema {
                    __cr::schema::json_schema(const { __cr::Ref::new(&#shape) })
                }
            }
        }
    });
    quote! {
        static __SHAPE: __cr::Shape = #checked;
        #has_shape { const SHAPE: __cr::Ref = __cr::Ref::new(&#shape); }
        #json_schema
    }
}

/// Whether the markers replace the type's shape, or that of something inside it.
pub fn is_cut(markers: &[Marker]) -> bool {
    cut_nesting(markers).is_some()
}

/// The `items` and `values` around the marker that does so, and that marker.
pub fn cut_nesting(markers: &[Marker]) -> Option<(Vec<&Marker>, &Marker)> {
    if let Some(cut) = markers
        .find(Key::Schemaless)
        .or(markers.find(Key::SchemaAs))
    {
        return Some((Vec::new(), cut));
    }
    markers
        .iter()
        .filter(|marker| matches!(marker.key, Key::Items | Key::Values))
        .find_map(|marker| {
            let (inner, cut) = cut_nesting(marker.parts())?;
            Some(([marker].into_iter().chain(inner).collect(), cut))
        })
}

/// One of `Probe`'s constants for a type, on that type's span.
pub fn probe(ty: &impl ToTokens, name: &str) -> TokenStream {
    let span = first_span(ty);
    let name = proc_macro2::Ident::new(name, span);
    quote_spanned!(span=> __cr::Probe::<#ty>::#name)
}

/// The function of `#[serde(default = "..")]`, where its value can go in the schema.
fn computed_default<'a>(item: &'a Item, field: &'a Field) -> Option<&'a syn::ExprPath> {
    match presence::of(item, field).absent {
        Absent::Defaulted(Source::Function(function)) => Some(function),
        _ => None,
    }
}

struct Emitter<'a> {
    item: &'a Item,
    hides_generics: bool,
}

impl Emitter<'_> {
    /// Those of `convert(..)` come last, so that they don't count in an address.
    fn markers(&self, markers: &[Marker], field: Option<&Field>) -> Vec<TokenStream> {
        let mut all = literal::markers(markers, self.hides_generics.then_some(self.item));
        all.extend(convert::markers(
            self.item,
            markers,
            field,
            self.hides_generics,
        ));
        all
    }

    fn hides(&self, tokens: &impl ToTokens) -> bool {
        self.hides_generics && self.item.is_generic_in(tokens)
    }

    fn shape(&self, is_broken: bool) -> TokenStream {
        let item = self.item;
        let (name, span) = (item.name(), item.ident().span());
        let (file, site, doc) = (
            span.unwrap().file(),
            literal::site(span),
            literal::doc(&item.doc),
        );
        let (generic, deny_unknown_fields) =
            (item.is_generic(), item.serde.deny_unknown_fields.is_some());
        let (markers, body) = match is_broken {
            true => (Vec::new(), quote!(Broken)),
            false => (self.markers(&item.markers, None), self.body()),
        };
        quote! {
            __cr::Shape::Item(__cr::Item {
                name: #name, module: ::core::module_path!(), file: #file, site: #site, doc: #doc,
                markers: &[#(#markers),*], generic: #generic, deny_unknown_fields: #deny_unknown_fields,
                body: __cr::Body::#body,
            })
        }
    }

    fn body(&self) -> TokenStream {
        let item = self.item;
        if let (true, Some(shape)) = (item.replaces_schema(), self.cut(&item.markers)) {
            let site = literal::site(item.ident().span());
            let required = Presence::<()>::REQUIRED.pack();
            return quote! {
                Newtype(&__cr::Field { rust: "0", wire: "", doc: "", site: #site, shape: #shape, markers: &[], packed: #required })
            };
        }
        match (&item.data, item.newtype()) {
            (_, Some(field)) => {
                let field = self.field(field, self.cut(&item.markers));
                quote!(Newtype(&#field))
            }
            (Data::Struct(fields), _) => {
                let fields = self.fields(fields);
                quote!(Struct(#fields))
            }
            (Data::Enum(variants), _) => {
                let tagging = match (&item.serde.tag, &item.serde.content, item.serde.untagged) {
                    (Some(tag), Some(content), _) => {
                        quote!(Adjacent { tag: #tag, content: #content })
                    }
                    (Some(tag), None, _) => quote!(Internal { tag: #tag }),
                    (None, _, Some(_)) => quote!(Untagged),
                    (None, _, None) => quote!(External),
                };
                let variants = variants
                    .iter()
                    .filter(|variant| variant.serde.skip.is_none())
                    .map(|v| self.variant(v));
                quote!(Enum(__cr::Tagging::#tagging, &[#(#variants),*]))
            }
        }
    }

    fn variant(&self, variant: &Variant) -> TokenStream {
        let payload = match (variant.fields.style, variant.fields.list.first()) {
            (Style::Named, _) => {
                let fields = self.fields(&variant.fields);
                quote!(Struct(#fields))
            }
            (Style::Tuple, Some(field)) => {
                let field = self.field(field, None);
                quote!(Newtype(&#field))
            }
            _ => quote!(Unit),
        };
        let (rust, wire, other) = (
            variant.ident.unraw().to_string(),
            &variant.wire,
            variant.serde.other.is_some(),
        );
        let (doc, site) = (
            literal::doc(&variant.doc),
            literal::site(variant.ident.span()),
        );
        let markers = self.markers(&variant.markers, None);
        quote! {
            __cr::Variant {
                rust: #rust, wire: #wire, doc: #doc, site: #site, markers: &[#(#markers),*], other: #other,
                payload: __cr::Payload::#payload,
            }
        }
    }

    fn fields(&self, fields: &Fields) -> TokenStream {
        let fields = fields.on_wire().map(|field| self.field(field, None));
        quote!(&[#(#fields),*])
    }

    /// `outer` is the shape that a newtype's own markers put in place of its content's.
    fn field(&self, field: &Field, outer: Option<TokenStream>) -> TokenStream {
        let (ty, cut) = (&field.ty, self.cut(&field.markers).or(outer));
        let mut markers = self.markers(&field.markers, Some(field));
        if let Some(function) = computed_default(self.item, field) {
            let value = match self.hides(ty) || self.hides(function) {
                true => quote!(__cr::Lit::Null),
                false => quote!(__cr::Lit::Computed(|| __cr::absent::encoded::<#ty>(&#function()))),
            };
            markers.push(literal::marker(Key::Default, &value, first_span(function)));
        }
        let flattened = if field.serde.flatten.is_some() {
            IS_FLATTENED
        } else {
            0
        };
        let packed = Literal::u8_unsuffixed(presence::of(self.item, field).pack() | flattened);
        let may_hide_option = (cut.is_some() || plain::kind(ty).is_none())
            && field.serde.opaque.is_none()
            && !self.hides(ty);
        let option = may_hide_option
            .then(|| probe(ty, "IS_OPTION"))
            .map(|is| quote!(| #is as ::core::primitive::u8));
        let shape = cut.unwrap_or_else(|| self.of_type(ty));
        let (rust, wire, doc, site) = (
            field.name(),
            &field.wire,
            literal::doc(&field.doc),
            literal::site(field.span),
        );
        quote! {
            __cr::Field {
                rust: #rust, wire: #wire, doc: #doc, site: #site, shape: #shape, markers: &[#(#markers),*],
                packed: #packed #option,
            }
        }
    }

    fn of_type(&self, ty: &Type) -> TokenStream {
        if self.hides(ty) {
            quote!(__cr::Ref::UNKNOWN)
        } else {
            probe(ty, "SHAPE")
        }
    }

    /// The shape that the markers put in place of the type's.
    fn cut(&self, markers: &[Marker]) -> Option<TokenStream> {
        let (nesting, cut) = cut_nesting(markers)?;
        let innermost = if let Value::Type(ty) = &cut.value {
            self.of_type(ty)
        } else {
            quote!(__cr::Ref::SCHEMALESS)
        };
        Some(
            nesting
                .iter()
                .rev()
                .fold(innermost, |inner, marker| match marker.key {
                    Key::Items => quote!(__cr::Ref::new(&const { __cr::Shape::list(#inner) })),
                    _ => quote!(__cr::Ref::new(&const { __cr::Shape::map(#inner) })),
                }),
        )
    }
}
