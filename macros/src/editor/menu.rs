//! The markers that are offered in each position, from the marker table.

use crdsmith_rules::markers::{Form, Key, Position, Spec, TABLE};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use crate::hints::usage;
use crate::parse::Host;

/// A position, as exactly as the item's own tokens tell it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Menu {
    Root,
    /// A struct with named fields that is no root.
    Struct,
    /// An enum or a newtype.
    OtherType,
    /// A root's `metadata`.
    Metadata,
    /// Any other field, a variant, or the parentheses of a marker.
    Member(Host),
}

impl Menu {
    /// That of a marker's parentheses, if they hold markers.
    pub fn inside(spec: &Spec) -> Option<Self> {
        match spec.form {
            Form::Group | Form::FlagOrGroup => Some(Self::Member(Host::In(spec.key))),
            Form::Nested => Some(Self::Member(Host::Nested)),
            _ => None,
        }
    }

    /// The markers that fit.
    pub fn specs(self) -> impl Iterator<Item = &'static Spec> {
        let host = match self {
            Self::Root | Self::Struct | Self::OtherType => Host::Type,
            Self::Metadata => Host::Field,
            Self::Member(host) => host,
        };
        host.specs().filter(move |spec| self.fits(spec))
    }

    /// What `check` would refuse of that which the host admits doesn't fit.
    fn fits(self, spec: &Spec) -> bool {
        match (self, spec.position, spec.key) {
            (_, Position::Root, _) => self == Self::Root,
            (_, Position::Metadata, _) => self == Self::Metadata,
            (Self::Metadata, _, key) => matches!(key, Key::Required | Key::Allow),
            (Self::OtherType, Position::Struct, _) | (Self::OtherType, _, Key::Root) => false,
            (Self::Root, _, Key::Default | Key::Schemaless | Key::SchemaAs) => false,
            (Self::Member(Host::Variant), _, Key::SchemaAs) => false,
            (Self::Member(Host::Nested), _, Key::Convert) => false,
            _ => true,
        }
    }

    /// The name of its module.
    pub fn module(self) -> Ident {
        match self {
            Self::Root => format_ident!("Root"),
            Self::Struct => format_ident!("Struct"),
            Self::OtherType | Self::Member(Host::Type) => format_ident!("Type"),
            Self::Metadata => format_ident!("Metadata"),
            Self::Member(Host::Field) => format_ident!("Field"),
            Self::Member(Host::Variant) => format_ident!("Variant"),
            Self::Member(Host::Nested) => format_ident!("Nested"),
            Self::Member(Host::In(parent)) => format_ident!("In{}", format!("{parent:?}")),
        }
    }

    fn all() -> Vec<Self> {
        let mut menus = vec![Self::Root, Self::Struct, Self::OtherType, Self::Metadata];
        menus.extend([Host::Field, Host::Variant].map(Self::Member));
        for menu in TABLE.iter().filter_map(Self::inside) {
            if !menus.contains(&menu) {
                menus.push(menu);
            }
        }
        menus
    }
}

/// A module for each menu, with a documented item for each of its markers.
pub fn names() -> TokenStream {
    let modules = Menu::all().into_iter().map(|menu| {
        let module = menu.module();
        let items = menu.specs().filter_map(|spec| {
            let name = importable(spec.name, Span::call_site())?;
            let doc = format!("A marker: {}.", usage(spec));
            Some(quote!(#[doc = #doc] pub struct #name;))
        });
        quote!(#[allow(nonstandard_style)] pub mod #module { #(#items)* })
    });
    modules.collect()
}

/// A marker's name as an item may have it. None may be called `crate`.
pub fn importable(name: &str, span: Span) -> Option<Ident> {
    match name {
        "type" => Some(Ident::new_raw(name, span)),
        _ if syn::parse_str::<Ident>(name).is_ok() => Some(Ident::new(name, span)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offered(menu: Menu) -> Vec<&'static str> {
        menu.specs().map(|spec| spec.name).collect()
    }

    #[test]
    fn a_position_offers_what_fits_it() {
        assert!(offered(Menu::Root).contains(&"group"));
        assert!(!offered(Menu::Struct).contains(&"group"));
        assert!(offered(Menu::Struct).contains(&"exactly_one_of"));
        assert!(!offered(Menu::OtherType).contains(&"exactly_one_of"));
        assert!(!offered(Menu::Member(Host::Field)).contains(&"name"));
        assert_eq!(offered(Menu::Member(Host::Variant)), ["allow", "convert"]);
        let of_metadata = ["allow", "name", "generate_name", "required"];
        assert_eq!(offered(Menu::Metadata), of_metadata);
    }

    #[test]
    fn every_marker_is_offered_somewhere() {
        let offered: Vec<&Spec> = Menu::all().into_iter().flat_map(Menu::specs).collect();
        for spec in TABLE {
            assert!(
                offered.iter().any(|other| other.key == spec.key),
                "{}",
                spec.name
            );
        }
    }

    #[test]
    fn a_module_has_an_item_for_each_marker() {
        let names = names().to_string();
        let status = "# [doc = \"A marker: write `status`.\"] pub struct status ;";
        assert!(names.contains(&format!("pub mod InSubresource {{ {status}")));
        assert!(names.contains("pub struct r#type ;"));
    }
}
