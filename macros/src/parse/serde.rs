//! serde's keys. Those listed here shape the schema or can't affect it; any other is refused, so none is dropped in
//! silence.

use crdsmith_rules::problem::Problem;
use crdsmith_rules::text::nearest_of;
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Error, ExprPath, LitStr, Meta};

use super::{first_span, marker};
use crate::errors::{Errors, alternatives};
use crate::model::{Case, MemberSerde, SerdeDefault, TypeSerde};

const TYPE_KEYS: &[&str] = &[
    "rename",
    "rename_all",
    "rename_all_fields",
    "tag",
    "content",
    "untagged",
    "transparent",
    "deny_unknown_fields",
    "default",
    "from",
    "try_from",
    "into",
    "bound",
    "expecting",
    "crate",
];
const VARIANT_KEYS: &[&str] = &["rename", "rename_all", "skip", "other", "alias"];
const FIELD_KEYS: &[&str] = &[
    "rename",
    "default",
    "skip",
    "skip_serializing_if",
    "flatten",
    "alias",
    "with",
    "serialize_with",
    "deserialize_with",
    "bound",
];

pub fn on_type(attributes: &[Attribute], errors: &mut Errors) -> TypeSerde {
    let mut serde = TypeSerde::default();
    each(attributes, TYPE_KEYS, errors, |entry| {
        match entry.name.to_string().as_str() {
            "rename_all" => return entry.case().map(|case| serde.rename_all = Some(case)),
            "rename_all_fields" => {
                return entry
                    .case()
                    .map(|case| serde.rename_all_fields = Some(case));
            }
            "transparent" => return entry.flag().map(|span| serde.transparent = Some(span)),
            "deny_unknown_fields" => {
                return entry
                    .flag()
                    .map(|span| serde.deny_unknown_fields = Some(span));
            }
            // Generated code always names the serde that crdsmith re-exports.
            "crate" => return Ok(()),
            "tag" => serde.tag = Some(entry.text()?),
            "content" => serde.content = Some(entry.text()?),
            "untagged" => serde.untagged = Some(entry.flag()?),
            "default" => serde.default = Some(entry.default()?),
            "from" | "try_from" | "into" => serde.opaque = Some(entry.name.clone()),
            "bound" => serde.has_bound = true,
            _ => {}
        }
        serde.forwarded.push(entry.tokens());
        Ok(())
    });
    serde
}

pub fn on_variant(attributes: &[Attribute], errors: &mut Errors) -> MemberSerde {
    on_member(attributes, VARIANT_KEYS, errors)
}

pub fn on_field(attributes: &[Attribute], errors: &mut Errors) -> MemberSerde {
    on_member(attributes, FIELD_KEYS, errors)
}

fn on_member(attributes: &[Attribute], keys: &[&str], errors: &mut Errors) -> MemberSerde {
    let mut serde = MemberSerde::default();
    each(attributes, keys, errors, |entry| {
        match entry.name.to_string().as_str() {
            "rename" => return entry.text().map(|text| serde.rename = Some(text)),
            "rename_all" => return entry.case().map(|case| serde.rename_all = Some(case)),
            "default" => return entry.default().map(|default| serde.default = Some(default)),
            "skip" => return entry.flag().map(|span| serde.skip = Some(span)),
            "skip_serializing_if" => {
                return entry
                    .path()
                    .map(|path| serde.skip_serializing_if = Some(path));
            }
            "flatten" => serde.flatten = Some(entry.flag()?),
            "other" => serde.other = Some(entry.flag()?),
            "alias" => serde.alias = Some(entry.name.span()),
            name @ ("with" | "serialize_with" | "deserialize_with") => {
                let path = entry.path()?;
                match name {
                    "with" => {
                        serde.deserialize_with = Some(syn::parse2(quote!(#path::deserialize))?)
                    }
                    "deserialize_with" => serde.deserialize_with = Some(path),
                    _ => {}
                }
                serde.opaque = Some(entry.name.clone());
            }
            _ => {}
        }
        serde.forwarded.push(entry.tokens());
        Ok(())
    });
    serde
}

fn each(
    attributes: &[Attribute],
    keys: &[&str],
    errors: &mut Errors,
    mut take: impl FnMut(&Entry<'_>) -> syn::Result<()>,
) {
    let mut seen: Vec<Ident> = Vec::new();
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("serde"))
    {
        let Meta::List(list) = &attribute.meta else {
            errors.push(
                first_span(attribute.path()),
                Problem::SerdeKey,
                "`serde` takes keys in parentheses",
                "",
            );
            continue;
        };
        for tokens in marker::split(list.tokens.clone()) {
            let [TokenTree::Ident(name), rest @ ..] = tokens.as_slice() else {
                errors.push(
                    tokens[0].span(),
                    Problem::SerdeKey,
                    "expected one of serde's keys",
                    "",
                );
                continue;
            };
            if !keys.iter().any(|key| name == key) {
                refuse(name, keys, errors);
            } else if name != "alias" && seen.contains(name) {
                let message = format!("serde's `{name}` stands twice here");
                errors.push(
                    name.span(),
                    Problem::DuplicateMarker,
                    message,
                    "remove one of them",
                );
            } else if let Err(error) = take(&Entry { name, rest }) {
                errors.push(error.span(), Problem::SerdeKey, error.to_string(), "");
            }
            seen.push(name.clone());
        }
    }
}

fn refuse(ident: &Ident, keys: &[&str], errors: &mut Errors) {
    let name = ident.to_string();
    let help = match (name.as_str(), nearest_of(&name, keys.iter().copied())) {
        ("skip_serializing" | "skip_deserializing", _) => {
            "one schema describes both directions: write `skip`, or keep it on the wire".to_owned()
        }
        (_, Some(near)) => format!("did you mean `{near}`?"),
        _ => format!("here it follows {}", alternatives(keys.iter().copied())),
    };
    errors.push(
        ident.span(),
        Problem::SerdeKey,
        format!("crdsmith can't follow serde's `{name}` here"),
        help,
    );
}

struct Entry<'a> {
    name: &'a Ident,
    rest: &'a [TokenTree],
}

impl Entry<'_> {
    fn tokens(&self) -> TokenStream {
        let Self { name, rest } = self;
        quote!(#name #(#rest)*)
    }

    fn flag(&self) -> syn::Result<proc_macro2::Span> {
        match self.rest.first() {
            None => Ok(self.name.span()),
            Some(token) => Err(Error::new(
                token.span(),
                format!("serde's `{}` takes no value", self.name),
            )),
        }
    }

    fn text(&self) -> syn::Result<LitStr> {
        let name = self.name;
        match self.rest {
            [TokenTree::Punct(equals), value] if equals.as_char() == '=' => {
                syn::parse2(value.clone().into())
            }
            [TokenTree::Group(_)] => Err(Error::new(
                name.span(),
                format!("one schema describes both directions: write `{name} = \"..\"`"),
            )),
            _ => Err(Error::new(name.span(), format!("write `{name} = \"..\"`"))),
        }
    }

    fn path(&self) -> syn::Result<ExprPath> {
        self.text()?.parse()
    }

    fn default(&self) -> syn::Result<SerdeDefault> {
        let function = (!self.rest.is_empty()).then(|| self.path()).transpose()?;
        Ok(SerdeDefault {
            span: self.name.span(),
            function,
        })
    }

    fn case(&self) -> syn::Result<Case> {
        let text = self.text()?;
        let known = Case::NAMES
            .iter()
            .find(|(name, _)| *name == text.value())
            .map(|(_, case)| *case);
        known.ok_or_else(|| {
            Error::new(
                text.span(),
                format!(
                    "expected {}",
                    alternatives(Case::NAMES.map(|(name, _)| name))
                ),
            )
        })
    }
}
