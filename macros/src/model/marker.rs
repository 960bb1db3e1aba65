//! Markers, their values, and look-ups in a list of them.

use crdsmith_rules::markers::Key;
use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::{ExprPath, LitStr, Type};

use super::json::Json;
use crate::expression::{Expression, Text};
use crate::syntax::last_name;

/// A marker, or one of the parts in a marker's parentheses.
pub struct Marker {
    pub key: Key,
    pub name_span: Span,
    pub value: Value,
}

/// What follows a marker's name. Its row's form says which of these it can be.
pub enum Value {
    Flag,
    Text(LitStr),
    Json(Json),
    /// What stands in place of a text, a number or JSON.
    Const(Expression),
    /// A function or a module.
    Path(ExprPath),
    Type(Box<Type>),
    Names(Vec<Name>),
    Pairs(Vec<Pair>),
    Group(Vec<Marker>),
}

/// A Rust name in a marker.
pub struct Name {
    /// The `scaling` of `scaling.replicas`.
    pub parents: Vec<Ident>,
    pub ident: Ident,
    /// The `Full` of `hub_only(Snapshot = Full)`.
    pub shown_as: Option<Ident>,
}

/// `"key" = "value"`.
pub struct Pair {
    pub key: Text,
    pub value: Text,
}

/// The markers that replace the shape of a type, of which a list may have one.
pub const CUTTING: [Key; 3] = [Key::Schemaless, Key::SchemaAs, Key::SchemaWith];

/// One of [`CUTTING`], on a type or on something inside it.
pub struct Cut<'a> {
    /// The `items` and `values` around it, from the outside in.
    pub nesting: Vec<&'a Marker>,
    pub marker: &'a Marker,
}

impl Name {
    /// As a shape has it: `scaling.replicas`, with no `r#`.
    pub fn text(&self) -> String {
        let idents = self.parents.iter().chain([&self.ident]);
        let names: Vec<String> = idents.map(|ident| ident.unraw().to_string()).collect();
        names.join(".")
    }
}

impl Marker {
    /// The span of its value, or of its name if it has no single value.
    pub fn span(&self) -> Span {
        match &self.value {
            Value::Text(text) => text.span(),
            Value::Json(json) => json.span,
            Value::Const(expression) => expression.span(),
            Value::Path(path) => last_name(&path.path).map_or(self.name_span, Ident::span),
            _ => self.name_span,
        }
    }

    /// Whether it has no value. A bare `default` stands for its type's `Default`.
    pub fn is_bare(&self) -> bool {
        matches!(self.value, Value::Flag)
    }

    /// Its value, if only rustc can read that.
    pub fn expression(&self) -> Option<&Expression> {
        match &self.value {
            Value::Const(expression) => Some(expression),
            _ => None,
        }
    }

    /// Its value, if that is a string literal.
    pub fn text(&self) -> Option<&LitStr> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The markers in its parentheses, if it has any.
    pub fn parts(&self) -> &[Marker] {
        match &self.value {
            Value::Group(parts) => parts,
            _ => &[],
        }
    }

    /// The pairs in its parentheses, if it has any.
    pub fn pairs(&self) -> &[Pair] {
        match &self.value {
            Value::Pairs(pairs) => pairs,
            _ => &[],
        }
    }

    /// The Rust names in its value, if it has any, each with what stands around it.
    pub fn paths(&self) -> &[Name] {
        match &self.value {
            Value::Names(names) => names,
            _ => &[],
        }
    }

    /// The Rust names in its value, if it has any.
    pub fn names(&self) -> impl Iterator<Item = &Ident> {
        self.paths().iter().map(|name| &name.ident)
    }

    /// Its value, if that is a type.
    pub fn ty(&self) -> Option<&Type> {
        match &self.value {
            Value::Type(ty) => Some(ty),
            _ => None,
        }
    }
}

/// Look-ups in a list of markers.
pub trait Markers {
    /// Each marker with this key.
    fn each(&self, key: Key) -> impl Iterator<Item = &Marker>;

    /// The first marker that replaces a shape, here or in `items(..)` or `values(..)`.
    fn cut(&self) -> Option<Cut<'_>>;

    /// The first marker with this key.
    fn find(&self, key: Key) -> Option<&Marker> {
        self.each(key).next()
    }

    /// Whether there is a marker with this key.
    fn has(&self, key: Key) -> bool {
        self.find(key).is_some()
    }

    /// The string of the first marker with this key.
    fn text(&self, key: Key) -> Option<&LitStr> {
        self.find(key)?.text()
    }

    /// The names in every `key(..)`.
    fn names(&self, key: Key) -> impl Iterator<Item = &Ident> {
        self.each(key).flat_map(Marker::names)
    }

    /// The parts of `convert(..)`.
    fn convert(&self) -> &[Marker] {
        self.find(Key::Convert).map_or(&[], Marker::parts)
    }

    /// The path in `convert(rename = ..)` or `convert(first_of = ..)`.
    fn name_in_hub(&self) -> Option<&Name> {
        let parts = self.convert();
        let part = parts.find(Key::Rename).or(parts.find(Key::FirstOf))?;
        part.paths().first()
    }

    /// The type in `convert(within = ..)`.
    fn within(&self) -> Option<&Type> {
        self.convert().find(Key::Within)?.ty()
    }
}

impl Markers for [Marker] {
    fn each(&self, key: Key) -> impl Iterator<Item = &Marker> {
        self.iter().filter(move |marker| marker.key == key)
    }

    fn cut(&self) -> Option<Cut<'_>> {
        if let Some(marker) = CUTTING.iter().find_map(|key| self.find(*key)) {
            let nesting = Vec::new();
            return Some(Cut { nesting, marker });
        }
        for container in self {
            if matches!(container.key, Key::Items | Key::Values)
                && let Some(mut cut) = container.parts().cut()
            {
                cut.nesting.insert(0, container);
                return Some(cut);
            }
        }
        None
    }
}
