//! The traits that a field's type must have, checked so that a type which lacks them is one error.
//!
//! Each type that the user may have written gets a `const` that asks for a schema and for serde's
//! traits, and another if a marker asks for its `Default`. They stand first in the expansion, so
//! rustc reports them first. The impls then reach such a type [`through`] probes that never fail.
//!
//! A plain type has all of these traits, so it costs no check. One that names a parameter has its
//! bounds, and `probe` asks it for its schema.

use crdsmith_rules::markers::Key;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Type;

use super::plain;
use crate::lean;
use crate::model::{Field, Item, Marker, Markers, Style};
use crate::presence::{self, Source};
use crate::syntax::{first_span, has_lifetime, spelled_as, spelling, type_arguments};

/// Those of std's containers that have a `Default`, whatever they hold.
const COLLECTIONS: [&str; 7] = [
    "Option", "Vec", "VecDeque", "BTreeSet", "HashSet", "BTreeMap", "HashMap",
];
const POINTERS: [&str; 3] = ["Box", "Arc", "Rc"];

/// The item's checks.
pub fn emit(item: &Item) -> TokenStream {
    let mut checks = TokenStream::new();
    if item.is_shapeless {
        return checks;
    }
    checks.extend(of_named_types(item, &item.markers));
    for variant in item.variants_on_wire() {
        checks.extend(of_named_types(item, &variant.markers));
    }
    let is_lean = lean::plain_fields(item).is_some();
    for field in item.fields().filter(|field| !field.is_skipped()) {
        checks.extend(of_field(item, field, is_lean));
        checks.extend(of_default(item, field));
        checks.extend(of_named_types(item, &field.markers));
    }
    checks
}

/// Whether a check asks this type for its schema, wherever a shape shows it.
fn checks_schema(item: &Item, ty: &Type) -> bool {
    plain::kind(ty).is_none() && !item.is_generic_in(ty)
}

/// Whether the field is asked for both of serde's traits: by its check, or by serde's derives.
pub fn checks_serde(item: &Item, field: &Field) -> bool {
    if !checks_schema(item, &field.ty) {
        return false;
    }
    let has_both = item.supplies("Serialize") && item.supplies("Deserialize");
    let is_compared = item.supplies("PartialEq") || item.is_in_dialect();
    let is_as_its_type = !field.is_opaque() && item.serde.opaque.is_none();
    // serde's derives let a field borrow, which the probes don't.
    has_both && is_compared && is_as_its_type && !has_lifetime(&field.ty)
}

/// Whether a check asks the field for its `Default`.
pub fn checks_default(item: &Item, field: &Field) -> bool {
    default_taker(item, field).is_some()
}

/// `value`, passed through this function of `Probe` if the field's type has been asked for what the
/// function needs.
pub fn through(item: &Item, field: &Field, function: &str, value: &TokenStream) -> TokenStream {
    if !checks_serde(item, field) {
        return value.clone();
    }
    let ty = &field.ty;
    let span = item.steady_span();
    let function = Ident::new(function, span);
    quote_spanned!(span=> __Probe::<#ty>::#function(#value))
}

fn of_field(item: &Item, field: &Field, is_lean: bool) -> Option<TokenStream> {
    let ty = &field.ty;
    let needs_schema = !item.hides(field) && checks_schema(item, ty);
    // serde's derives ask for their traits themselves, unless a function of ours decodes the field.
    let is_decoded_by_us =
        is_lean || field.is_flattened() || presence::of(item, field).null_is_absent;
    let needs_serde = is_decoded_by_us && checks_serde(item, field);
    let mut check = match (needs_schema, needs_serde) {
        (true, _) => has_schema(ty),
        (false, true) => quote!(__cr::Subject::<#ty>::ITSELF),
        (false, false) => return None,
    };
    if needs_serde {
        check.extend(quote_spanned! {first_span(ty)=>
            .has_serde(__cr::serde::Serialize::serialize, __cr::serde::Deserialize::deserialize)
        });
    }
    Some(constant(&check))
}

/// On the user's span, rustc would suggest a parameter for it if the type is unknown.
fn constant(check: &TokenStream) -> TokenStream {
    quote!(const _: () = { #check; };)
}

/// The types that `schema_as`, `hub` and `within` name.
fn of_named_types(item: &Item, markers: &[Marker]) -> TokenStream {
    let mut checks = TokenStream::new();
    for marker in markers {
        if let Some(ty) = marker.ty().filter(|ty| checks_schema(item, ty)) {
            checks.extend(constant(&has_schema(ty)));
        }
        checks.extend(of_named_types(item, marker.parts()));
    }
    checks
}

/// An expression for the type's `Subject`, which fails if it has no schema.
pub fn has_schema(ty: &Type) -> TokenStream {
    let name = spelling(content(ty));
    quote_spanned! {first_span(ty)=>
        __Probe::<#ty>::SUBJECT.has_schema(__Probe::<#ty>::OWN_SHAPE, #name)
    }
}

/// The type without std's containers around it. It is only for a message.
fn content(ty: &Type) -> &Type {
    let mut containers = COLLECTIONS.iter().chain(&POINTERS);
    let is_container = containers.any(|name| spelled_as(ty, name));
    let held = match ty {
        Type::Group(group) => Some(&*group.elem),
        Type::Array(array) => Some(&*array.elem),
        _ if is_container => {
            let mut doubtful = type_arguments(ty).filter(|ty| plain::kind(ty).is_none());
            doubtful.next().filter(|_| doubtful.next().is_none())
        }
        _ => None,
    };
    held.map_or(ty, content)
}

/// What takes a field's value from its type's `Default`.
struct Taker {
    name: &'static str,
    span: Span,
}

fn of_default(item: &Item, field: &Field) -> Option<TokenStream> {
    let Taker { name, span } = default_taker(item, field)?;
    let ty = &field.ty;
    let type_name = spelling(ty);
    Some(quote_spanned! {span=>
        const _: () = __cr::has_default(__Probe::<#ty>::HAS_DEFAULT, #name, #type_name);
    })
}

fn default_taker(item: &Item, field: &Field) -> Option<Taker> {
    let source = presence::source(item, field)?;
    let is_collection = COLLECTIONS.iter().any(|name| spelled_as(&field.ty, name));
    if is_collection || field.is_skipped() || item.is_metadata(field) || !checks_serde(item, field)
    {
        return None;
    }
    let of_marker = |marker: &Marker| Taker {
        name: marker.key.name(),
        span: marker.name_span,
    };
    let has_names = item.siblings_of(field)?.style == Style::Named && item.newtype().is_none();
    let may_be_absent = has_names && !field.is_flattened();
    match source {
        Source::Marker(marker) if marker.is_bare() => Some(of_marker(marker)),
        Source::Type if may_be_absent => match field.markers.find(Key::Optional) {
            Some(optional) => Some(of_marker(optional)),
            None => Some(Taker {
                name: "#[serde(default)]",
                span: field.serde.default.as_ref()?.span,
            }),
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;
    use crate::errors::Errors;
    use crate::parse;

    #[test]
    fn a_message_names_what_the_containers_hold() {
        let named = |ty: Type| spelling(content(&ty));
        assert_eq!(named(parse_quote!(Option<Vec<a::Port>>)), "a::Port");
        assert_eq!(named(parse_quote!(BTreeMap<String, [Port; 2]>)), "Port");
        assert_eq!(named(parse_quote!(Box<Map<Key, Port>>)), "Map<Key, Port>");
    }

    #[test]
    fn plain_and_generic_fields_cost_no_check() {
        let input = parse_quote!(
            struct Spec<T> {
                #[cr(optional)]
                a: Vec<String>,
                b: Option<T>,
            }
        );
        let item = parse::item(TokenStream::new(), input, &mut Errors::default());
        assert!(emit(&item).is_empty());
    }
}
