//! The value of an absent field, for all who need it: the shape, the decoder, `Default` and `new`.
//!
//! Each expression here comes of the field's one [`Source`], so they can't disagree. The shape gets
//! functions, since only the user's own code can run a `Default`.

use crdsmith_rules::markers::Key;
use crdsmith_rules::presence::Absent;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::generics::{Scope, bounded, impl_head};
use super::{literal, plain, probe};
use crate::model::{Field, Item, Marker, Markers, SerdeDefault};
use crate::presence::{self, Source};
use crate::syntax::{spelled_as, spelled_as_option};

/// The `Default` of these is empty whatever they hold. Asking for it would compile a way to write
/// all that they may hold.
const COLLECTIONS: [&str; 4] = ["Option", "Vec", "BTreeMap", "HashMap"];

/// The `Lit` of a `default` marker that stands on `field`, or else on the item.
pub fn lit(scope: Scope<'_>, field: Option<&Field>, marker: &Marker) -> TokenStream {
    if !marker.is_bare() {
        return literal::value(marker, scope);
    }
    let ty = match field {
        Some(Field { ty, .. }) => quote!(#ty),
        None => scope.item.path(),
    };
    if scope.hides(&ty) {
        return quote!(__cr::Lit::Null);
    }
    let value = quote_spanned!(marker.span()=> <#ty as ::core::default::Default>::default());
    let json = match field {
        Some(field) => encoded(scope.item, field, &value),
        None => quote!(__cr::encode(&#value)),
    };
    quote!(__cr::Lit::Computed(|| #json.unwrap_or_default()))
}

/// The item's own default, as an expression for a `serde_json::Value` in one of its impls.
pub fn own_json(item: &Item) -> Option<TokenStream> {
    let marker = item.own_default()?;
    let content = item.newtype().filter(|_| !item.markers.has(Key::Default));
    let lit = lit(Scope::inside_impl(item), content, marker);
    Some(quote!(const { &#lit }.to_json()))
}

/// What a bare `default` on a generic type, or on its content, asks of that type.
pub fn needed_by_own(item: &Item) -> Option<TokenStream> {
    if !item.is_generic() || !item.own_default()?.is_bare() {
        return None;
    }
    let ty = match item.newtype() {
        Some(Field { ty, .. }) if !item.markers.has(Key::Default) => quote!(#ty),
        _ => item.path(),
    };
    let krate = &item.krate;
    Some(quote!(#ty: ::core::default::Default + #krate::__private::serde::Serialize))
}

/// An expression for a field's `default` marker, as a value of the field's type.
pub fn of_marker(item: &Item, field: &Field, marker: &Marker) -> TokenStream {
    if marker.is_bare() {
        return quote_spanned!(marker.span()=> ::core::default::Default::default());
    }
    let owner = format!("{}::{}", item.name(), field.name());
    let lit = literal::value(marker, Scope::inside_impl(item));
    let decode = decoder(field);
    quote!(__cr::absent::decoded(#owner, #decode(const { &#lit }.to_json())))
}

/// The function that gives a field's `None` its content's own default, if the field may have one.
pub fn of_content(item: &Item, field: &Field) -> Option<TokenStream> {
    let ty = &field.ty;
    let may_have_one =
        spelled_as_option(ty) && plain::kind(ty).is_none() && !item.is_generic_in(ty);
    let is_property = !field.is_skipped() && !field.is_flattened() && item.newtype().is_none();
    let is_as_its_type = !field.is_opaque() && field.markers.cut().is_none();
    let declares_more = field.markers.has(Key::Nullable)
        || !matches!(presence::source(item, field), None | Some(Source::Type));
    (may_have_one && is_property && is_as_its_type && !declares_more)
        .then(|| quote!(__cr::Probe::<#ty>::or_default))
}

/// An expression for the value of an absent field, where that may not be its type's `Default`.
pub fn when_absent(item: &Item, field: &Field) -> Option<TokenStream> {
    stated(item, field).or_else(|| {
        let or_default = of_content(item, field)?;
        Some(quote!(#or_default(::core::default::Default::default())))
    })
}

/// An expression for the value that a field states for itself, by a marker or by a function.
fn stated(item: &Item, field: &Field) -> Option<TokenStream> {
    if let Some(marker) = field.markers.find(Key::Default) {
        return (!field.has_failed).then(|| of_marker(item, field, marker));
    }
    let function = field.serde.default_function()?;
    Some(quote!(#function()))
}

/// An expression for the value that a struct's `#[serde(default)]` takes absent fields from.
pub fn of_container(item: &Item, default: &SerdeDefault) -> TokenStream {
    let path = item.path();
    match &default.function {
        Some(function) => quote!(#function()),
        None => quote!(<#path as ::core::default::Default>::default()),
    }
}

/// The `Option<Fill>` of a field's shape.
pub fn fill(scope: Scope<'_>, field: &Field) -> TokenStream {
    let item = scope.item;
    let none = quote!(__cr::Option::None);
    if scope.hides_any() || field.is_flattened() || item.is_metadata(field) {
        return none;
    }
    let value = match presence::of(item, field).absent {
        Absent::Defaulted(Source::Marker(marker)) => {
            return decoding_trial(scope, field, marker).unwrap_or(none);
        }
        Absent::Implied(Source::Type) if !field.is_opaque() => return of_type(item, field),
        Absent::Implied(Source::Type) if spelled_as(&field.ty, "Option") => {
            return quote!(__cr::Option::Some(|| __cr::Result::Ok(__cr::Value::Null)));
        }
        Absent::Implied(Source::Container(default))
            if item.is_generic() && derives_its_own(item, default) && !field.is_opaque() =>
        {
            return of_type(item, field);
        }
        // The bounds of a generic item's shape don't let it make a value.
        Absent::Implied(_) if item.is_generic() || !item.supplies("Deserialize") => {
            return quote!(__cr::Option::Some(__cr::unseen));
        }
        Absent::Implied(Source::Container(default)) => {
            let whole = of_container(item, default);
            let member = &field.member;
            quote!(#whole.#member)
        }
        Absent::Implied(Source::Function(function)) => quote!(#function()),
        Absent::Implied(_) => {
            let ty = &field.ty;
            quote!(<#ty as ::core::default::Default>::default())
        }
        _ => return none,
    };
    let json = encoded(item, field, &value);
    quote!(__cr::Option::Some(|| #json))
}

/// Whether the struct's default has each field's own `Default`.
fn derives_its_own(item: &Item, default: &SerdeDefault) -> bool {
    default.function.is_none() && item.derived_default().is_some()
}

/// The `Default` of a field's type, unless its shape will tell.
fn of_type(item: &Item, field: &Field) -> TokenStream {
    let ty = &field.ty;
    let is_collection = COLLECTIONS.iter().any(|name| spelled_as(ty, name));
    if field.markers.cut().is_none() && (is_collection || plain::kind(ty).is_some()) {
        return quote!(__cr::Option::None);
    }
    if item.is_generic_in(ty) {
        return probe::default_by_shape(ty);
    }
    probe::default(ty)
}

/// A `Fill` that fails if the marker's value doesn't decode. The `const` checks have settled that
/// for a plain type.
fn decoding_trial(scope: Scope<'_>, field: &Field, marker: &Marker) -> Option<TokenStream> {
    let item = scope.item;
    let ty = &field.ty;
    let is_settled = plain::kind(ty).is_some() && !field.is_opaque();
    if marker.is_bare() || is_settled || item.is_generic_in(ty) || !item.supplies("Deserialize") {
        return None;
    }
    let lit = literal::value(marker, scope);
    let decode = decoder(field);
    Some(quote! {
        __cr::Option::Some(|| __cr::absent::decodable::<#ty>(const { &#lit }.to_json(), #decode))
    })
}

fn decoder(field: &Field) -> TokenStream {
    match &field.serde.deserialize_with {
        Some(function) => quote!(#function),
        None => quote!(__cr::serde::Deserialize::deserialize),
    }
}

/// An expression for the JSON that the field writes when it has this value, or an error.
fn encoded(item: &Item, field: &Field, value: &TokenStream) -> TokenStream {
    match &field.serde.serialize_with {
        Some(function) if item.supplies("Serialize") => {
            quote!(__cr::encode_with(|__serializer| #function(&#value, __serializer)))
        }
        _ => quote!(__cr::Of(&#value).json()),
    }
}

/// The `Option<Fill>` by which `gen-crds` holds a `Default` to the schema's defaults.
pub fn rust_default(item: &Item) -> TokenStream {
    let has_defaults = item.own_default().is_some() || has_stated_field(item);
    let follows_them = replaces_derive(item) && item.own_default().is_none();
    if has_defaults && !follows_them && !item.is_generic() {
        return probe::default(item.ident());
    }
    quote!(__cr::Option::None)
}

/// Whether `#[derive(Default)]` would ignore a default that the struct states, and so gives way to
/// [`default_impl`].
pub fn replaces_derive(item: &Item) -> bool {
    let states_any = stated_whole(item).is_some()
        || item
            .fields()
            .any(|field| when_absent(item, field).is_some());
    states_any
        && !item.is_enum()
        && item.derived_default().is_some()
        && item.supplies("Deserialize")
}

fn has_stated_field(item: &Item) -> bool {
    item.fields().any(|field| stated(item, field).is_some())
}

/// The `default` marker on the type, unless decoding it would call `Default` in turn.
fn stated_whole(item: &Item) -> Option<&Marker> {
    let marker = item.markers.find(Key::Default)?;
    let calls_default = marker.is_bare() || item.serde.default.is_some();
    (!calls_default && !item.is_generic()).then_some(marker)
}

/// The `Default` that gives what an absent value, or an absent field, decodes as.
pub fn default_impl(item: &Item) -> TokenStream {
    let mut predicates = Vec::new();
    let mut values = Vec::new();
    for field in item.fields() {
        let Field {
            ty, member, span, ..
        } = field;
        let marker = field.markers.find(Key::Default);
        if item.is_generic_in(ty) && marker.is_some_and(|marker| !marker.is_bare()) {
            predicates.push(quote!(#ty: __cr::serde::de::DeserializeOwned));
        }
        let of_type = || quote_spanned!(*span=> ::core::default::Default::default());
        let value = when_absent(item, field).unwrap_or_else(of_type);
        values.push(quote!(#member: #value));
    }
    let value = match stated_whole(item) {
        Some(_) => {
            let owner = item.name();
            let decode = quote!(<Self as __cr::serde::Deserialize>::deserialize);
            quote!(__cr::absent::decoded(#owner, #decode(__cr::Value::Null)))
        }
        None => quote!(Self { #(#values),* }),
    };
    let default = quote!(::core::default::Default);
    let generics = bounded(&item.input.generics, &default, &predicates);
    let head = impl_head(item.ident(), &generics, &default);
    quote!(#head { fn default() -> Self { #value } })
}
