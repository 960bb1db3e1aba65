//! serde's keys.
//!
//! Those in `serde_keys` shape the schema or can't affect it. Any other is refused, so that none is
//! dropped in silence. A key is either forwarded to serde's derive as it was written, or only
//! recorded, because `emit` writes its effect itself.

use crdsmith_rules::case::Case;
use crdsmith_rules::serde_keys::{FIELD_KEYS, TYPE_KEYS, VARIANT_KEYS};
use crdsmith_rules::text::{did_you_mean, nearest_of};
use crdsmith_rules::{Finding, Problem};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Error, ExprPath, LitStr, Meta};

use crate::errors::{Errors, from_syn};
use crate::hints::alternatives;
use crate::model::{MemberSerde, SerdeDefault, TypeSerde};
use crate::syntax::{attributes_named, first_span, is_punct, split_at_commas};

/// The keys on a type.
pub fn on_type(attributes: &[Attribute], errors: &mut Errors) -> TypeSerde {
    let mut serde = TypeSerde::default();
    read_entries(attributes, TYPE_KEYS, errors, |entry| {
        record_on_type(&mut serde, entry)
    });
    serde
}

/// The keys on a variant.
pub fn on_variant(attributes: &[Attribute], errors: &mut Errors) -> MemberSerde {
    on_member(attributes, VARIANT_KEYS, errors)
}

/// The keys on a field of the type at `self_path`. Its functions are also named from outside that
/// type's impls, so `Self` is spelled out in their paths.
pub fn on_field(
    attributes: &[Attribute],
    self_path: &TokenStream,
    errors: &mut Errors,
) -> MemberSerde {
    let mut attributes: Vec<Attribute> = attributes_named(attributes, "serde").cloned().collect();
    for attribute in &mut attributes {
        if let Meta::List(list) = &mut attribute.meta {
            let tokens = list.tokens.clone().into_iter();
            list.tokens = tokens.map(|token| without_self(token, self_path)).collect();
        }
    }
    on_member(&attributes, FIELD_KEYS, errors)
}

fn without_self(token: TokenTree, self_path: &TokenStream) -> TokenTree {
    let text = syn::parse2::<LitStr>(token.clone().into()).map(|text| text.value());
    match text
        .as_ref()
        .ok()
        .and_then(|text| text.strip_prefix("Self::"))
    {
        Some(name) => LitStr::new(&format!("{self_path}::{name}"), token.span())
            .token()
            .into(),
        None => token,
    }
}

fn on_member(attributes: &[Attribute], keys: &[&str], errors: &mut Errors) -> MemberSerde {
    let mut serde = MemberSerde::default();
    read_entries(attributes, keys, errors, |entry| {
        record_on_member(&mut serde, entry)
    });
    serde
}

fn record_on_type(serde: &mut TypeSerde, entry: &Entry<'_>) -> syn::Result<()> {
    match entry.key.to_string().as_str() {
        "rename_all" => serde.rename_all = Some(entry.case()?),
        "rename_all_fields" => serde.rename_all_fields = Some(entry.case()?),
        "transparent" => serde.transparent = Some(entry.flag()?),
        "deny_unknown_fields" => serde.deny_unknown_fields = Some(entry.flag()?),
        // Generated code always names the serde that crdsmith re-exports.
        "crate" => {}
        key => forward_on_type(serde, key, entry)?,
    }
    Ok(())
}

fn forward_on_type(serde: &mut TypeSerde, key: &str, entry: &Entry<'_>) -> syn::Result<()> {
    match key {
        "tag" => serde.tag = Some(entry.text()?),
        "content" => serde.content = Some(entry.text()?),
        "untagged" => serde.untagged = Some(entry.flag()?),
        "default" => serde.default = Some(entry.default()?),
        "from" | "try_from" | "into" => serde.opaque = Some(entry.key.clone()),
        "bound" => serde.has_bound = true,
        _ => {}
    }
    serde.forwarded.push(entry.tokens());
    Ok(())
}

fn record_on_member(serde: &mut MemberSerde, entry: &Entry<'_>) -> syn::Result<()> {
    match entry.key.to_string().as_str() {
        "rename" => serde.rename = Some(entry.text()?),
        "rename_all" => serde.rename_all = Some(entry.case()?),
        "default" => serde.default = Some(entry.default()?),
        "skip" => serde.skip = Some(entry.flag()?),
        "skip_serializing_if" => serde.skip_serializing_if = Some(entry.path()?),
        key => forward_on_member(serde, key, entry)?,
    }
    Ok(())
}

fn forward_on_member(serde: &mut MemberSerde, key: &str, entry: &Entry<'_>) -> syn::Result<()> {
    match key {
        "flatten" => serde.flatten = Some(entry.flag()?),
        "other" => serde.other = Some(entry.flag()?),
        "alias" => serde.alias = Some(entry.key.span()),
        "with" => {
            let module = entry.path()?;
            serde.deserialize_with = Some(syn::parse2(quote!(#module::deserialize))?);
            serde.serialize_with = Some(syn::parse2(quote!(#module::serialize))?);
            serde.opaque = Some(entry.key.clone());
        }
        "deserialize_with" => {
            serde.deserialize_with = Some(entry.path()?);
            serde.opaque = Some(entry.key.clone());
        }
        "serialize_with" => {
            serde.serialize_with = Some(entry.path()?);
            serde.opaque = Some(entry.key.clone());
        }
        _ => {}
    }
    serde.forwarded.push(entry.tokens());
    Ok(())
}

/// Hands `record` each entry of each `#[serde(..)]` that has one of `keys`, and refuses the others.
fn read_entries(
    attributes: &[Attribute],
    keys: &[&str],
    errors: &mut Errors,
    mut record: impl FnMut(&Entry<'_>) -> syn::Result<()>,
) {
    let mut seen: Vec<Ident> = Vec::new();
    for attribute in attributes_named(attributes, "serde") {
        let Meta::List(list) = &attribute.meta else {
            let span = first_span(attribute.path());
            let message = "`serde` takes keys in parentheses";
            errors.push(Finding::new(Problem::SerdeKey, span, message, ""));
            continue;
        };
        for tokens in split_at_commas(list.tokens.clone()) {
            let [TokenTree::Ident(key), after_key @ ..] = tokens.as_slice() else {
                let span = tokens[0].span();
                let message = "expected one of serde's keys";
                errors.push(Finding::new(Problem::SerdeKey, span, message, ""));
                continue;
            };
            if !keys.iter().any(|known| key == known) {
                errors.push(unfollowed(key, keys));
            } else if key != "alias" && seen.contains(key) {
                errors.push(repeated(key));
            } else if let Err(error) = record(&Entry { key, after_key }) {
                errors.push(from_syn(Problem::SerdeKey, &error));
            }
            seen.push(key.clone());
        }
    }
}

fn unfollowed(key: &Ident, keys: &[&str]) -> Finding<Span> {
    let name = key.to_string();
    let help = if name == "skip_serializing" || name == "skip_deserializing" {
        "one schema describes both directions: write `skip`, or keep it on the wire".to_owned()
    } else if let Some(nearest) = nearest_of(&name, keys.iter().copied()) {
        did_you_mean(nearest)
    } else {
        format!("here it follows {}", alternatives(keys.iter().copied()))
    };
    let message = format!("crdsmith can't follow serde's `{name}` here");
    Finding::new(Problem::SerdeKey, key.span(), message, help)
}

fn repeated(key: &Ident) -> Finding<Span> {
    Finding::new(
        Problem::DuplicateMarker,
        key.span(),
        format!("serde's `{key}` stands twice here"),
        "remove one of them",
    )
}

/// One key, and whatever follows it. Its methods read that as one sort of value.
struct Entry<'a> {
    key: &'a Ident,
    after_key: &'a [TokenTree],
}

impl Entry<'_> {
    fn tokens(&self) -> TokenStream {
        let Self { key, after_key } = self;
        quote!(#key #(#after_key)*)
    }

    fn flag(&self) -> syn::Result<Span> {
        let Some(token) = self.after_key.first() else {
            return Ok(self.key.span());
        };
        let message = format!("serde's `{}` takes no value", self.key);
        Err(Error::new(token.span(), message))
    }

    fn text(&self) -> syn::Result<LitStr> {
        let key = self.key;
        let message = match self.after_key {
            [equals, value] if is_punct(equals, '=') => return syn::parse2(value.clone().into()),
            // As in `rename(serialize = "..")`.
            [TokenTree::Group(_)] => {
                format!("one schema describes both directions: write `{key} = \"..\"`")
            }
            _ => format!("write `{key} = \"..\"`"),
        };
        Err(Error::new(key.span(), message))
    }

    fn path(&self) -> syn::Result<ExprPath> {
        self.text()?.parse()
    }

    fn default(&self) -> syn::Result<SerdeDefault> {
        let function = match self.after_key {
            [] => None,
            _ => Some(self.path()?),
        };
        let span = self.key.span();
        Ok(SerdeDefault { span, function })
    }

    fn case(&self) -> syn::Result<Case> {
        let text = self.text()?;
        let given = text.value();
        if let Some((_, case)) = Case::NAMES.iter().find(|(name, _)| *name == given) {
            return Ok(*case);
        }
        let names = alternatives(Case::NAMES.map(|(name, _)| name));
        Err(Error::new(text.span(), format!("expected {names}")))
    }
}
