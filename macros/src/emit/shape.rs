//! The item's shape, and the `JsonSchema` impl that reads it.
//!
//! A shape is the item as static data: its fields, their markers, and a reference to the shape of
//! each field's type. It is the one source of the item's schema, its checks and its conversion.
//!
//! The common parts of one have the spans of what they describe, for the reason in `steady`.

use crdsmith_rules::Finding;
use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::{IS_FLATTENED, Presence};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{LitBool, Type};

use super::generics::{Scope, bounded_except, impl_head};
use super::{convert_markers, defaults, literal, parameters, plain, probe};
use crate::model::{Data, Field, Fields, Item, Marker, Markers, Style, TypeSerde, Value, Variant};
use crate::presence;
use crate::syntax;

/// Declares `__SHAPE`, which the const checks read, and implements the two traits.
///
/// A recursive type needs its shape in a `static`, which a generic type can't have. There `__SHAPE`
/// is a copy that knows nothing of the parameters, and each impl has the shape inline.
pub fn emit(item: &Item, warnings: &[Finding<Span>], is_sound: bool) -> TokenStream {
    let span = item.steady_span();
    let outside = Scope::outside_impl(item);
    let for_checks = if item.is_shapeless {
        broken_shape(item)
    } else {
        shape(outside, warnings)
    };
    // After an error, other items see a broken shape, and so have nothing to say about this one.
    let for_impls = if !is_sound {
        broken_shape(item)
    } else if item.is_generic() {
        shape(Scope::inside_impl(item), warnings)
    } else {
        quote_spanned!(span=> __SHAPE)
    };

    let predicates = encodable_defaults(item);
    let has_shape = head(item, &quote!(__cr::HasShape), &predicates);
    let json_schema = item
        .supplies("JsonSchema")
        .then(|| json_schema(item, &for_impls, &predicates));
    let default = probe::default(&quote_spanned!(span=> Self));
    let constants = quote_spanned! {span=>
        const SHAPE: __cr::Ref = __cr::Ref::new(&#for_impls);
        const DEFAULT: __cr::Option<__cr::Fill> = #default;
    };
    let for_checks =
        quote_spanned!(item.ident().span()=> static __SHAPE: __cr::Shape = #for_checks;);
    quote! {
        const __MODULE: &::core::primitive::str = ::core::module_path!();
        #for_checks
        #has_shape { #constants }
        #json_schema
    }
}

/// Its functions are `inline`, so they are compiled only where they are used.
fn json_schema(item: &Item, shape: &TokenStream, predicates: &[TokenStream]) -> TokenStream {
    let head = head(item, &quote!(__cr::JsonSchema), predicates);
    let name = item.name();
    // Here a parameter has only `JsonSchema`, so a generic item has no `HasShape`.
    let link = if item.is_generic() {
        quote!(const { __cr::Ref::new(&#shape) })
    } else {
        quote!(<Self as __cr::HasShape>::SHAPE)
    };
    quote! {
        #head {
            #[inline]
            fn inline_schema() -> ::core::primitive::bool { true }
            #[inline]
            fn schema_name() -> __cr::Text<'static> { __cr::Text::Borrowed(#name) }
            #[inline]
            fn json_schema(_: &mut __cr::SchemaGenerator) -> __cr::Schema {
                __cr::schema::json_schema(#link)
            }
        }
    }
}

/// The head of an impl that asks the same trait of each type parameter that is on the wire.
fn head(item: &Item, trait_path: &TokenStream, predicates: &[TokenStream]) -> TokenStream {
    let exempt = parameters::off_the_wire(item);
    let generics = bounded_except(&item.input.generics, &exempt, trait_path, predicates);
    impl_head(item.ident(), &generics, trait_path)
}

/// The bounds for each generic field whose default is computed, and so must be encoded.
fn encodable_defaults(item: &Item) -> Vec<TokenStream> {
    let mut predicates = Vec::from_iter(defaults::needed_by_own(item));
    for field in item.fields().filter(|field| item.is_generic_in(&field.ty)) {
        let ty = &field.ty;
        if field.has_bare_default() {
            predicates.push(quote!(#ty: ::core::default::Default + __cr::serde::Serialize));
        } else if !field.is_skipped() {
            predicates.extend(defaults::needed_by_serdes(item, field));
        }
    }
    predicates
}

fn shape(scope: Scope<'_>, warnings: &[Finding<Span>]) -> TokenStream {
    let item = scope.item;
    let mut markers = markers(scope, &item.markers, None);
    if let Some(content) = item.newtype()
        && item.serde.opaque.is_none()
    {
        markers.extend(hidden_type(scope, &item.markers, content));
    }
    let span = item.ident().span();
    let markers = literal::slice(&markers, "__NO_MARKERS", span);
    let rust_default = defaults::rust_default(item);
    let warnings: Vec<TokenStream> = warnings.iter().map(warning).collect();
    let warnings = literal::slice(&warnings, "__NO_WARNINGS", span);
    let body = body(scope);
    let contents = quote_spanned! {span=>
        markers: #markers,
        rust_default: #rust_default,
        warnings: #warnings,
        body: __cr::Body::#body,
    };
    shape_with(item, &contents)
}

fn broken_shape(item: &Item) -> TokenStream {
    let contents = quote! {
        markers: __NO_MARKERS,
        rust_default: __NO_FILL,
        warnings: __NO_WARNINGS,
        body: __cr::Body::Broken,
    };
    shape_with(item, &contents)
}

fn warning(finding: &Finding<Span>) -> TokenStream {
    let Finding { message, help, .. } = finding;
    let problem = format_ident!("{}", format!("{:?}", finding.problem));
    let site = syntax::site(finding.place);
    let related = finding.related.as_ref().map(|field| field.place);
    let field = optional_site(related, finding.place);
    quote! {
        __cr::Warning {
            problem: __cr::Problem::#problem,
            site: #site,
            field: #field,
            message: #message,
            help: #help,
        }
    }
}

fn optional_site(place: Option<Span>, span: Span) -> TokenStream {
    match place.map(syntax::site) {
        Some(site) => quote_spanned!(span=> __Some(#site)),
        None => quote_spanned!(span=> __None),
    }
}

/// A `Shape`. `contents` are the fields of `Item` that a broken one leaves empty.
fn shape_with(item: &Item, contents: &TokenStream) -> TokenStream {
    let span = item.ident().span();
    let name = literal::text(&item.name(), span);
    let file = literal::text(&span.unwrap().file(), span);
    let site = syntax::site(span);
    let doc = literal::doc(&item.doc, span);
    let generic = LitBool::new(item.is_generic(), span);
    let deny_unknown_fields = LitBool::new(item.serde.deny_unknown_fields.is_some(), span);
    let untagged = optional_site(item.serde.untagged, span);
    quote_spanned! {span=>
        __cr::Shape::Item(__cr::Item {
            name: #name,
            module: __MODULE,
            file: #file,
            site: #site,
            doc: #doc,
            generic: #generic,
            deny_unknown_fields: #deny_unknown_fields,
            untagged: #untagged,
            #contents
        })
    }
}

/// Those of `convert(..)` come last, so that they don't count in an address.
fn markers(scope: Scope<'_>, markers: &[Marker], field: Option<&Field>) -> Vec<TokenStream> {
    let mut literals = Vec::new();
    for marker in literal::in_shape(markers) {
        let value = match marker.key {
            Key::Default => defaults::lit(scope, field, marker),
            Key::SchemaDefault if let Some(field) = field => {
                defaults::for_the_schema_alone(scope, field, marker)
            }
            _ => literal::value(marker, scope),
        };
        literals.push(literal::marker(marker.key, &value, marker.span()));
    }
    literals.extend(convert_markers::emit(scope, markers, field));
    literals
}

/// A `schema_as` marker that holds the shape of the field's true type, unless some code of the
/// user's may make that type fit. `gen-crds` compares the two.
fn hidden_type(scope: Scope<'_>, markers: &[Marker], field: &Field) -> Option<TokenStream> {
    let item = scope.item;
    let cut = markers
        .cut()
        .filter(|cut| cut.marker.key == Key::SchemaAs)?;
    let is_ours = item.supplies("Serialize") && item.supplies("Deserialize");
    // A generic type's shape can't name itself, and `schema_as` may be what cuts that cycle.
    if !is_ours || field.is_opaque() || item.is_generic() {
        return None;
    }
    let shape = probe::shape_if_any(&field.ty);
    let value = quote!(__Lit::Shape(#shape));
    Some(literal::marker(Key::SchemaAs, &value, cut.marker.span()))
}

/// A variant of `Body`.
fn body(scope: Scope<'_>) -> TokenStream {
    let item = scope.item;
    let replacement = replacement(scope, &item.markers);
    if item.replaces_schema() {
        // The members don't show, so it is a newtype of what stands in for them.
        let at = syntax::packed_site(item.ident().span());
        let required = Presence::<()>::REQUIRED.pack();
        return quote! {
            Newtype(&__Field {
                rust: "0",
                wire: "",
                doc: "",
                at: #at,
                shape: #replacement,
                markers: __NO_MARKERS,
                packed: #required,
                fill: __NO_FILL
            })
        };
    }
    if let Some(content) = item.newtype() {
        let content = field(scope, content, replacement);
        return quote!(Newtype(&#content));
    }
    match &item.data {
        Data::Struct(fields) => named_fields(scope, fields),
        Data::Enum(_) => {
            let tagging = tagging(&item.serde);
            let variants = item.variants_on_wire().map(|each| variant(scope, each));
            quote!(Enum(__cr::Tagging::#tagging, &[#(#variants),*]))
        }
    }
}

/// A variant of `Tagging`.
fn tagging(serde: &TypeSerde) -> TokenStream {
    match (&serde.tag, &serde.content) {
        (Some(tag), Some(content)) => quote!(Adjacent { tag: #tag, content: #content }),
        (Some(tag), None) => quote!(Internal { tag: #tag }),
        (None, _) if serde.untagged.is_some() => quote!(Untagged),
        (None, _) => quote!(External),
    }
}

fn variant(scope: Scope<'_>, variant: &Variant) -> TokenStream {
    let rust = variant.ident.unraw().to_string();
    let wire = &variant.wire;
    let doc = literal::doc(&variant.doc, variant.ident.span());
    let site = syntax::site(variant.ident.span());
    let markers = markers(scope, &variant.markers, None);
    let markers = literal::slice(&markers, "__NO_MARKERS", variant.ident.span());
    let other = variant.serde.other.is_some();
    let payload = payload(scope, &variant.fields);
    quote! {
        __cr::Variant {
            rust: #rust,
            wire: #wire,
            doc: #doc,
            site: #site,
            markers: #markers,
            other: #other,
            payload: __cr::Payload::#payload,
        }
    }
}

/// A variant of `Payload`.
fn payload(scope: Scope<'_>, fields: &Fields) -> TokenStream {
    if fields.style == Style::Named {
        return named_fields(scope, fields);
    }
    let Some(content) = fields.list.first() else {
        return quote!(Unit);
    };
    let content = field(scope, content, None);
    quote!(Newtype(&#content))
}

/// The variant `Struct`, which both `Body` and `Payload` have.
fn named_fields(scope: Scope<'_>, fields: &Fields) -> TokenStream {
    let fields = fields.on_wire().map(|each| field(scope, each, None));
    quote_spanned!(scope.item.ident().span()=> Struct(&[#(#fields),*]))
}

/// `from_newtype` is the shape that a newtype's own markers put in place of its content's.
fn field(scope: Scope<'_>, field: &Field, from_newtype: Option<TokenStream>) -> TokenStream {
    let span = field.span;
    let rust = literal::text(&field.name(), span);
    let wire = literal::text(&field.wire, span);
    let doc = literal::doc(&field.doc, span);
    let at = syntax::packed_site(span);

    let replacement = replacement(scope, &field.markers).or(from_newtype);
    let packed = packed(scope, field, replacement.is_some());
    let shape = replacement.unwrap_or_else(|| shape_of_type(scope, &field.ty));

    let mut markers = markers(scope, &field.markers, Some(field));
    markers.extend(defaults::serdes_marker(scope, field));
    markers.extend(hidden_type(scope, &field.markers, field));
    let markers = literal::slice(&markers, "__NO_MARKERS", span);
    let fill = defaults::fill(scope, field);
    quote_spanned! {span=>
        __Field {
            rust: #rust,
            wire: #wire,
            doc: #doc,
            at: #at,
            shape: #shape,
            markers: #markers,
            packed: #packed,
            fill: #fill,
        }
    }
}

/// A field's presence and its two flags, as an expression for one byte.
fn packed(scope: Scope<'_>, field: &Field, is_replaced: bool) -> TokenStream {
    let ty = &field.ty;
    let is_plain = !is_replaced && plain::kind(ty).is_some();
    let mut declared = presence::of(scope.item, field).pack();
    if field.is_flattened() {
        declared |= IS_FLATTENED;
    }
    let declared = syntax::spanned(Literal::u8_unsuffixed(declared), field.span);

    // A plain type's own shape shows an `Option`, so rustc needn't be asked.
    let is_opaque = field.is_opaque() && !scope.item.is_in_dialect();
    if is_plain || is_opaque || scope.hides(ty) {
        return quote!(#declared);
    }
    let option_bit = probe::option_bit(ty);
    quote_spanned!(field.span=> #declared | #option_bit)
}

fn shape_of_type(scope: Scope<'_>, ty: &Type) -> TokenStream {
    if scope.hides(ty) {
        quote!(__cr::Ref::UNKNOWN)
    } else {
        probe::shape(scope.item, ty)
    }
}

/// The shape that the markers put in place of the type's, if they cut it.
fn replacement(scope: Scope<'_>, markers: &[Marker]) -> Option<TokenStream> {
    let cut = markers.cut()?;
    let mut shape = match &cut.marker.value {
        Value::Type(ty) => shape_of_type(scope, ty),
        Value::Path(function) => literal::described_by(function, scope),
        _ => quote!(__cr::Ref::SCHEMALESS),
    };
    for container in cut.nesting.iter().rev() {
        shape = match container.key {
            Key::Items => quote!(__cr::Ref::new(&const { __cr::Shape::list(#shape) })),
            _ => quote!(__cr::Ref::new(&const { __cr::Shape::map(#shape) })),
        };
    }
    Some(shape)
}
