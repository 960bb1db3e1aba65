//! A struct or an enum of the user's.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Field, Item, Path, Token, Variant};

use super::conditions;
use super::entries::{Entry, ends_in, entries_of, find, mentions};

/// The derives that give a type its schema.
pub const SCHEMA_DERIVES: [&str; 2] = ["JsonSchema", "KubeSchema"];
/// The derive that makes a kind of a spec.
pub const KUBE_DERIVE: &str = "CustomResource";

/// One declaration.
pub struct Declared {
    /// An index into the tree's modules.
    pub module: usize,
    pub input: DeriveInput,
}

impl Declared {
    pub fn of(item: &Item, module: usize) -> Option<Self> {
        let mut input: DeriveInput = match item {
            Item::Struct(item) => item.clone().into(),
            Item::Enum(item) => item.clone().into(),
            _ => return None,
        };
        conditions::unwrap_those_of_the_schema(&mut input);
        Some(Self { module, input })
    }

    pub fn name(&self) -> String {
        self.input.ident.to_string()
    }

    /// Its own attributes with this name.
    pub fn attributes(&self, name: &str) -> impl Iterator<Item = &Attribute> {
        self.input
            .attrs
            .iter()
            .filter(move |it| ends_in(it.path(), name))
    }

    /// Whether one of its derives has this last name.
    pub fn derives(&self, name: &str) -> bool {
        let mut paths = self.attributes("derive").flat_map(derived_paths);
        paths.any(|path| ends_in(&path, name))
    }

    /// Whether it has that derive under a `cfg_attr`.
    pub fn may_derive(&self, name: &str) -> bool {
        let mut conditions = self.attributes("cfg_attr");
        conditions.any(|it| mentions(it.to_token_stream(), &[name]))
    }

    /// Whether it is under `#[custom_resource]`.
    pub fn is_ours(&self) -> bool {
        self.attributes("custom_resource").next().is_some()
    }

    pub fn derives_its_schema(&self) -> bool {
        SCHEMA_DERIVES.iter().any(|name| self.derives(name))
    }

    /// Its own entry with this key in `#[serde(..)]`.
    pub fn serde(&self, key: &str) -> Option<Entry> {
        find(&entries_of(&self.input.attrs, "serde"), key).cloned()
    }

    /// A struct has none.
    pub fn variants(&self) -> impl Iterator<Item = &Variant> {
        let variants = match &self.input.data {
            Data::Enum(data) => Some(&data.variants),
            _ => None,
        };
        variants.into_iter().flatten()
    }

    /// Those of a struct, or of all its variants.
    pub fn fields(&self) -> Vec<&Field> {
        match &self.input.data {
            Data::Struct(data) => data.fields.iter().collect(),
            _ => self
                .variants()
                .flat_map(|variant| &variant.fields)
                .collect(),
        }
    }

    /// Whether any of them is flattened.
    pub fn flattens(&self) -> bool {
        let mut fields = self.fields().into_iter();
        fields.any(|field| has_serde_key(&field.attrs, "flatten"))
    }

    /// The content of a newtype or of a `transparent` struct.
    pub fn content(&self) -> Option<&Field> {
        let Data::Struct(data) = &self.input.data else {
            return None;
        };
        let is_transparent = self.serde("transparent").is_some();
        let is_newtype = matches!(&data.fields, syn::Fields::Unnamed(it) if it.unnamed.len() == 1);
        let mut on_the_wire = data.fields.iter().filter(|it| !is_skipped(&it.attrs));
        on_the_wire.next().filter(|_| is_transparent || is_newtype)
    }
}

/// The entries of one `#[derive(..)]`.
pub fn derived_paths(attribute: &Attribute) -> Vec<Path> {
    let paths = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated);
    paths.map(Vec::from_iter).unwrap_or_default()
}

/// Whether a member has `#[serde(skip)]`.
pub fn is_skipped(attributes: &[Attribute]) -> bool {
    has_serde_key(attributes, "skip")
}

pub fn has_serde_key(attributes: &[Attribute], key: &str) -> bool {
    find(&entries_of(attributes, "serde"), key).is_some()
}
