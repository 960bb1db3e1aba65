//! The parsed item, with a span on every value.

pub use crdsmith_rules::case::Case;
use crdsmith_rules::markers::Key;
use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::{DeriveInput, ExprPath, LitStr, Member, Path, Type};

pub struct Item {
    /// The user's item, without `cr`, `serde` and `derive` attributes.
    pub input: DeriveInput,
    pub krate: Path,
    pub doc: Doc,
    pub markers: Vec<Marker>,
    /// The user's own `#[derive(..)]` entries.
    pub derives: Vec<Path>,
    pub serde: TypeSerde,
    pub data: Data,
    /// One of the type's own markers was refused, so those that are left may not tell the whole story.
    pub failed: bool,
    /// The item has a form that no shape describes.
    pub shapeless: bool,
}

pub struct Names {
    pub kind: String,
    pub plural: String,
    pub singular: String,
}

pub enum Data {
    Struct(Fields),
    Enum(Vec<Variant>),
}

pub struct Variant {
    pub ident: Ident,
    pub wire: String,
    /// Where the wire name comes from: a `rename`, or the identifier.
    pub wire_span: Span,
    pub doc: Doc,
    pub markers: Vec<Marker>,
    pub serde: MemberSerde,
    pub fields: Fields,
}

pub struct Fields {
    pub style: Style,
    pub list: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Named,
    Tuple,
    Unit,
}

pub struct Field {
    pub member: Member,
    /// The name's span, or the type's for a field with no name.
    pub span: Span,
    pub wire: String,
    pub wire_span: Span,
    /// With `Self` spelled out, so that it means the same outside an `impl`.
    pub ty: Type,
    pub is_pub: bool,
    pub doc: Doc,
    pub markers: Vec<Marker>,
    pub serde: MemberSerde,
    /// One of its markers was refused, so checks on the others could mislead.
    pub failed: bool,
}

/// A doc comment's lines: string literals, or macro calls such as `include_str!`.
#[derive(Default)]
pub struct Doc(pub Vec<DocLine>);

pub enum DocLine {
    Text(String),
    Macro(TokenStream),
}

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
    pub deserialize_with: Option<ExprPath>,
    /// Keys for serde's derive, as written.
    pub forwarded: Vec<TokenStream>,
}

pub struct SerdeDefault {
    pub span: Span,
    pub function: Option<ExprPath>,
}

pub struct Marker {
    pub key: Key,
    pub name_span: Span,
    pub value: Value,
}

pub enum Value {
    Flag,
    Text(LitStr),
    Json(Json),
    /// A const, a variant or a module.
    Path(ExprPath),
    Type(Box<Type>),
    /// Rust names, each with what follows its `=`.
    Names(Vec<(Ident, Option<Ident>)>),
    Pairs(Vec<(LitStr, LitStr)>),
    Group(Vec<Marker>),
}

pub struct Json {
    pub span: Span,
    pub kind: JsonKind,
}

pub enum JsonKind {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(String),
    List(Vec<Json>),
    Map(Vec<(String, Json)>),
}

/// Look-ups in a list of markers.
pub trait Markers {
    fn all(&self, key: Key) -> impl Iterator<Item = &Marker>;

    fn find(&self, key: Key) -> Option<&Marker> {
        self.all(key).next()
    }

    fn has(&self, key: Key) -> bool {
        self.find(key).is_some()
    }

    fn text(&self, key: Key) -> Option<&LitStr> {
        self.find(key)?.text()
    }

    /// The parts of `convert(..)`.
    fn convert(&self) -> &[Marker] {
        self.find(Key::Convert).map_or(&[], Marker::parts)
    }

    /// The names in every `key(..)`.
    fn names(&self, key: Key) -> impl Iterator<Item = &Ident> {
        self.all(key).flat_map(Marker::names)
    }
}

impl Markers for [Marker] {
    fn all(&self, key: Key) -> impl Iterator<Item = &Marker> {
        self.iter().filter(move |marker| marker.key == key)
    }
}

impl Marker {
    /// The span of its value, or of its name if it has no single value.
    pub fn span(&self) -> Span {
        match &self.value {
            Value::Text(text) => text.span(),
            Value::Json(json) => json.span,
            Value::Path(path) => path
                .path
                .segments
                .last()
                .map_or(self.name_span, |last| last.ident.span()),
            _ => self.name_span,
        }
    }

    pub fn text(&self) -> Option<&LitStr> {
        if let Value::Text(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    pub fn parts(&self) -> &[Marker] {
        if let Value::Group(parts) = &self.value {
            parts
        } else {
            &[]
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &Ident> {
        let names = if let Value::Names(names) = &self.value {
            names.as_slice()
        } else {
            &[]
        };
        names.iter().map(|(name, _)| name)
    }
}

impl Item {
    pub fn ident(&self) -> &Ident {
        &self.input.ident
    }

    pub fn name(&self) -> String {
        self.ident().unraw().to_string()
    }

    pub fn is_root(&self) -> bool {
        self.markers.has(Key::Root)
    }

    /// The type that `convert(hub = ..)` names.
    pub fn hub(&self) -> Option<&Type> {
        if let Value::Type(hub) = &self.markers.convert().find(Key::Hub)?.value {
            Some(hub)
        } else {
            None
        }
    }

    pub fn is_generic(&self) -> bool {
        !self.input.generics.params.is_empty()
    }

    /// Whether the user takes over this trait, or `new`.
    pub fn skips(&self, name: &str) -> bool {
        self.markers
            .names(Key::SkipDerive)
            .any(|skipped| skipped == name)
    }

    /// Whether the type's own markers replace what its fields would say.
    pub fn replaces_schema(&self) -> bool {
        self.markers.has(Key::Schemaless) || self.markers.has(Key::SchemaAs)
    }

    /// The content of a newtype or of a `transparent` struct.
    pub fn newtype(&self) -> Option<&Field> {
        let Data::Struct(fields) = &self.data else {
            return None;
        };
        (fields.style == Style::Tuple || self.serde.transparent.is_some())
            .then(|| fields.on_wire().next())?
    }

    /// The fields of a struct that is an object on the wire.
    pub fn object_fields(&self) -> Option<&Fields> {
        let Data::Struct(fields) = &self.data else {
            return None;
        };
        (fields.style == Style::Named && self.serde.transparent.is_none()).then_some(fields)
    }

    pub fn variants(&self) -> &[Variant] {
        if let Data::Enum(variants) = &self.data {
            variants
        } else {
            &[]
        }
    }

    /// The struct's fields, or those of each variant that is on the wire.
    pub fn field_lists(&self) -> Vec<&Fields> {
        match &self.data {
            Data::Struct(fields) => vec![fields],
            Data::Enum(variants) => variants
                .iter()
                .filter(|v| v.serde.skip.is_none())
                .map(|v| &v.fields)
                .collect(),
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.object_fields()?
            .list
            .iter()
            .find(|field| field.name() == name)
    }

    /// A root's names, after defaults.
    pub fn names(&self) -> Names {
        let stated = |key| self.markers.text(key).map(LitStr::value);
        let kind = stated(Key::Kind).unwrap_or_else(|| self.name());
        let plural =
            stated(Key::Plural).unwrap_or_else(|| crdsmith_rules::names::default_plural(&kind));
        Names {
            plural,
            singular: stated(Key::Singular).unwrap_or_else(|| kind.to_lowercase()),
            kind,
        }
    }

    /// Whether `tokens` name one of the item's generic parameters.
    pub fn is_generic_in(&self, tokens: &impl quote::ToTokens) -> bool {
        let generics = &self.input.generics;
        let is_parameter = |name: &Ident| {
            generics.type_params().any(|own| own.ident == *name)
                || generics.const_params().any(|own| own.ident == *name)
        };
        self.is_generic() && crate::parse::mentions(tokens.to_token_stream(), &is_parameter)
    }

    /// The type's own default, which a field of this type has too.
    pub fn default(&self) -> Option<&Marker> {
        self.markers
            .find(Key::Default)
            .or_else(|| self.newtype()?.markers.find(Key::Default))
    }

    pub fn is_metadata(&self, field: &Field) -> bool {
        self.is_root() && field.name() == "metadata"
    }
}

impl Fields {
    pub fn on_wire(&self) -> impl Iterator<Item = &Field> {
        self.list.iter().filter(|field| field.serde.skip.is_none())
    }
}

impl Field {
    /// The Rust name; a number for a field with none.
    pub fn name(&self) -> String {
        match &self.member {
            Member::Named(ident) => ident.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }
}

/// Whether a type's last name is `name`. Spelling proves nothing, so use it only where being wrong is harmless.
pub fn spelled_as(ty: &Type, name: &str) -> bool {
    match ty {
        Type::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == name),
        Type::Group(group) => spelled_as(&group.elem, name),
        _ => false,
    }
}
