//! An item's members: its variants and its fields.

use crdsmith_rules::markers::Key;
use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::{Member, Type};

use super::marker::{Marker, Markers};
use super::serde::MemberSerde;

/// One variant of an enum.
pub struct Variant {
    pub ident: Ident,
    /// Its name on the wire.
    pub wire: String,
    /// Where that name comes from: a `rename`, or the identifier.
    pub wire_span: Span,
    pub doc: Vec<DocLine>,
    pub markers: Vec<Marker>,
    pub serde: MemberSerde,
    pub fields: Fields,
}

/// The fields of a struct or of a variant.
pub struct Fields {
    pub style: Style,
    /// Every field, skipped ones too.
    pub list: Vec<Field>,
}

/// How fields are declared: in braces, in parentheses, or not at all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Named,
    Tuple,
    Unit,
}

/// One field.
pub struct Field {
    pub member: Member,
    /// The name's span, or the type's for a field with no name.
    pub span: Span,
    /// Its name on the wire. It is empty for a field with no name.
    pub wire: String,
    /// Where that name comes from: a `rename`, or the identifier.
    pub wire_span: Span,
    /// With `Self` spelled out, so that it means the same outside an `impl`.
    pub ty: Type,
    pub is_pub: bool,
    pub doc: Vec<DocLine>,
    pub markers: Vec<Marker>,
    pub serde: MemberSerde,
    /// One of its markers was refused, so checks on the others could mislead.
    pub has_failed: bool,
}

/// One `#[doc]` attribute.
pub enum DocLine {
    Text(String, Span),
    /// A call such as `include_str!`, which only rustc can expand.
    Macro(TokenStream),
}

impl Variant {
    /// Whether serde's `skip` keeps it off the wire.
    pub fn is_skipped(&self) -> bool {
        self.serde.skip.is_some()
    }

    /// The name of the hub's variant that it converts to.
    pub fn ident_in_hub(&self) -> &Ident {
        let renamed = self.markers.name_in_hub();
        renamed.map_or(&self.ident, |name| &name.ident)
    }
}

impl Fields {
    /// Those that are not skipped.
    pub fn on_wire(&self) -> impl Iterator<Item = &Field> {
        self.list.iter().filter(|field| !field.is_skipped())
    }

    /// Those that are neither skipped nor flattened, and so have a property of their own.
    pub fn properties(&self) -> impl Iterator<Item = &Field> {
        self.on_wire().filter(|field| !field.is_flattened())
    }

    /// Whether this very field is among them.
    pub fn has(&self, field: &Field) -> bool {
        self.list.iter().any(|own| std::ptr::eq(own, field))
    }

    /// The one on the wire that has this Rust name.
    pub fn named(&self, name: &Ident) -> Option<&Field> {
        self.on_wire().find(|field| name.unraw() == field.name())
    }

    /// Another field, whose `with` converts this one too.
    pub fn lead_of(&self, field: &Field) -> Option<&Field> {
        let is_its_name = |name: &Ident| name.unraw() == field.name();
        self.on_wire().find(|lead| {
            let mut taken_along = lead.markers.convert().names(Key::SpokeFields);
            taken_along.any(is_its_name) && lead.member != field.member
        })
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

    /// Whether serde's `skip` keeps it off the wire.
    pub fn is_skipped(&self) -> bool {
        self.serde.skip.is_some()
    }

    /// Whether serde's `flatten` puts its fields among those of its parent.
    pub fn is_flattened(&self) -> bool {
        self.serde.flatten.is_some()
    }

    /// Whether it has the bare marker `default`.
    pub fn has_bare_default(&self) -> bool {
        self.markers.find(Key::Default).is_some_and(Marker::is_bare)
    }

    /// Whether a function of the user's decides its wire form, as with serde's `with`.
    pub fn is_opaque(&self) -> bool {
        self.serde.opaque.is_some()
    }
}
