//! The struct or the enum under the attribute.

use crdsmith_rules::markers::Key;
use crdsmith_rules::names::{default_plural, default_singular};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{DeriveInput, LitStr, Path, Type};

use super::marker::{Marker, Markers};
use super::member::{DocLine, Field, Fields, Style, Variant};
use super::serde::TypeSerde;
use crate::steady;
use crate::syntax::{attributes_named, ends_in, member_attributes, mentions};

/// The traits that the attribute implements.
pub const SUPPLIED: [&str; 7] = [
    "Clone",
    "Debug",
    "PartialEq",
    "Serialize",
    "Deserialize",
    "JsonSchema",
    "DeepClone",
];

/// Those of them that a type in kube-derive's dialect has only if the user derives or writes them.
const OF_STD: [&str; 3] = ["Clone", "Debug", "PartialEq"];

/// A struct or an enum, with all that its attributes say.
pub struct Item {
    /// The user's item, without `cr`, `serde` and `derive` attributes.
    pub input: DeriveInput,
    /// The path by which the user's crate knows crdsmith.
    pub krate: Path,
    pub doc: Vec<DocLine>,
    pub markers: Vec<Marker>,
    /// The user's own `#[derive(..)]` entries.
    pub derives: Vec<Path>,
    pub serde: TypeSerde,
    pub data: Data,
    /// One of the type's own markers was refused, so those that are left may not tell the whole
    /// story.
    pub has_failed: bool,
    /// The item has a form that no shape describes.
    pub is_shapeless: bool,
    /// The item has a mistake that rustc reports in its own words.
    pub refusal: Option<Refusal>,
}

/// Why rustc will refuse an item.
pub enum Refusal {
    /// Its members don't parse. The model has none of them.
    Syntax {
        /// Its braces or parentheses, and all that follows.
        body: TokenStream,
        error: syn::Error,
    },
    /// No field names this type parameter.
    UnusedParameter(Ident),
}

/// An item's members.
pub enum Data {
    Struct(Fields),
    Enum(Vec<Variant>),
}

/// A root's names, after defaults. One that comes of a const is `None`.
pub struct Names {
    pub kind: Option<String>,
    pub plural: Option<String>,
    pub singular: Option<String>,
}

/// Its name and its generics.
impl Item {
    /// Its name, as written.
    pub fn ident(&self) -> &Ident {
        &self.input.ident
    }

    /// The [`steady`] span for its impls.
    pub fn steady_span(&self) -> Span {
        steady::span(self.ident().span())
    }

    /// Its name, without any `r#`.
    pub fn name(&self) -> String {
        self.ident().unraw().to_string()
    }

    /// What `Self` stands for, in a form that suits an expression as well as a type.
    pub fn path(&self) -> TokenStream {
        let ident = self.ident();
        let (_, arguments, _) = self.input.generics.split_for_impl();
        let arguments = arguments.as_turbofish();
        quote!(#ident #arguments)
    }

    /// Whether it has generic parameters of any sort.
    pub fn is_generic(&self) -> bool {
        !self.input.generics.params.is_empty()
    }

    /// Whether `tokens` name one of the item's type or const parameters.
    pub fn is_generic_in(&self, tokens: &impl ToTokens) -> bool {
        self.is_generic() && mentions(tokens.to_token_stream(), &|name| self.has_parameter(name))
    }

    fn has_parameter(&self, name: &Ident) -> bool {
        let generics = &self.input.generics;
        let types = generics.type_params().map(|parameter| &parameter.ident);
        let consts = generics.const_params().map(|parameter| &parameter.ident);
        types.chain(consts).any(|parameter| parameter == name)
    }
}

/// What its markers say.
impl Item {
    /// Whether it is one version of a kind.
    pub fn is_root(&self) -> bool {
        self.markers.has(Key::Root)
    }

    /// Whether it is in kube-derive's dialect.
    pub fn is_in_dialect(&self) -> bool {
        self.markers.has(Key::KubeDerive)
    }

    /// A root's names, after defaults.
    pub fn names(&self) -> Names {
        let stated_or = |key, usual| match self.markers.find(key) {
            Some(marker) => marker.text().map(LitStr::value),
            None => usual,
        };
        let kind = stated_or(Key::Kind, Some(self.name()));
        let singular = stated_or(Key::Singular, kind.as_deref().map(default_singular));
        let stem = if self.is_in_dialect() {
            &singular
        } else {
            &kind
        };
        let plural = stated_or(Key::Plural, stem.as_deref().map(default_plural));
        Names {
            kind,
            plural,
            singular,
        }
    }

    /// The type that `convert(hub = ..)` or `convert(within = ..)` names.
    pub fn hub(&self) -> Option<&Type> {
        let hub = self.markers.convert().find(Key::Hub);
        hub.and_then(Marker::ty).or(self.markers.within())
    }

    /// Whether the type's own markers replace what its fields would say. A root's `schema_with` does
    /// so only once the schema is built, as conversion needs the root's fields.
    pub fn replaces_schema(&self) -> bool {
        let is_described = self.markers.has(Key::SchemaWith) && !self.is_root();
        is_described || self.markers.has(Key::Schemaless) || self.markers.has(Key::SchemaAs)
    }

    /// Whether the field's true type is out of the schema's sight.
    pub fn hides(&self, field: &Field) -> bool {
        field.is_skipped() || self.replaces_schema() || field.markers.cut().is_some()
    }

    /// The type's own default, which a field of this type has too.
    pub fn own_default(&self) -> Option<&Marker> {
        let on_the_type = self.markers.find(Key::Default);
        on_the_type.or_else(|| self.newtype()?.markers.find(Key::Default))
    }

    /// The entry of `#[derive(..)]` that is std's `Default`.
    pub fn derived_default(&self) -> Option<&Path> {
        // Another crate's derive of that name reads this attribute on fields.
        let attributes = member_attributes(&self.input);
        if !self.is_enum() && attributes_named(attributes, "default").next().is_some() {
            return None;
        }
        self.derives.iter().find(|path| {
            let first = &path.segments[0].ident;
            ends_in(path, "Default") && ["Default", "core", "std"].iter().any(|name| first == name)
        })
    }

    /// Whether the user takes over this trait, or `new`.
    pub fn skips(&self, name: &str) -> bool {
        self.markers
            .names(Key::SkipDerive)
            .any(|skipped| skipped == name)
    }

    /// Whether the attribute implements this trait.
    pub fn supplies(&self, name: &str) -> bool {
        if !SUPPLIED.contains(&name) || (self.is_in_dialect() && OF_STD.contains(&name)) {
            return false;
        }
        if !self.skips(name) {
            return true;
        }
        // serde's derives must see the attributes that we write, so one that is skipped and then
        // derived is supplied after all.
        let is_serdes = matches!(name, "Serialize" | "Deserialize");
        is_serdes && self.derives.iter().any(|path| ends_in(path, name))
    }
}

/// Its members.
impl Item {
    /// Whether it is an enum.
    pub fn is_enum(&self) -> bool {
        matches!(self.data, Data::Enum(_))
    }

    /// The content of a newtype or of a `transparent` struct.
    pub fn newtype(&self) -> Option<&Field> {
        let Data::Struct(fields) = &self.data else {
            return None;
        };
        if fields.style != Style::Tuple && self.serde.transparent.is_none() {
            return None;
        }
        fields.on_wire().next()
    }

    /// The fields of a struct that is an object on the wire.
    pub fn object_fields(&self) -> Option<&Fields> {
        let Data::Struct(fields) = &self.data else {
            return None;
        };
        let is_object = fields.style == Style::Named && self.serde.transparent.is_none();
        is_object.then_some(fields)
    }

    /// The field of such a struct that has this Rust name.
    pub fn field(&self, name: &str) -> Option<&Field> {
        let fields = &self.object_fields()?.list;
        fields.iter().find(|field| field.name() == name)
    }

    /// Whether `field` is a root's `metadata`.
    pub fn is_metadata(&self, field: &Field) -> bool {
        self.is_root() && field.name() == "metadata"
    }

    /// Every variant, skipped ones too. A struct has none.
    pub fn variants(&self) -> &[Variant] {
        match &self.data {
            Data::Struct(_) => &[],
            Data::Enum(variants) => variants,
        }
    }

    /// The variants that are not skipped.
    pub fn variants_on_wire(&self) -> impl Iterator<Item = &Variant> {
        let variants = self.variants().iter();
        variants.filter(|variant| !variant.is_skipped())
    }

    /// The struct's fields, or those of each variant that is on the wire.
    pub fn field_lists(&self) -> Vec<&Fields> {
        match &self.data {
            Data::Struct(fields) => vec![fields],
            Data::Enum(_) => self
                .variants_on_wire()
                .map(|variant| &variant.fields)
                .collect(),
        }
    }

    /// The list that has this field.
    pub fn siblings_of(&self, field: &Field) -> Option<&Fields> {
        let mut lists = self.field_lists().into_iter();
        lists.find(|fields| fields.has(field))
    }

    /// The variant that has this field.
    pub fn variant_of(&self, field: &Field) -> Option<&Variant> {
        let mut variants = self.variants().iter();
        variants.find(|variant| variant.fields.has(field))
    }

    /// Every field in those lists, skipped ones too.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        let lists = self.field_lists().into_iter();
        lists.flat_map(|fields| &fields.list)
    }
}
