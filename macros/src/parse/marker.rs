//! The grammar of markers, driven by the marker table.

use crdsmith_rules::markers::{Form, Key, Position, Spec, TABLE};
use crdsmith_rules::problem::Problem;
use crdsmith_rules::text::nearest_of;
use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Token};

use super::{hints, json};
use crate::errors::{Errors, alternatives};
use crate::model::{Json, JsonKind, Marker, Markers, Value};

/// What a list of markers stands on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Site {
    Type,
    Field,
    Variant,
    /// In `items(..)`, `values(..)` or `name(..)`.
    Nested,
    In(Key),
}

impl Site {
    /// What takes more than the site to know, such as whether a type is a root, is left to `check`.
    pub fn admits(self, place: Position) -> bool {
        match (self, place) {
            (Self::In(own), Position::In(parent)) => own == parent,
            (Self::In(_), _) | (_, Position::In(_)) => false,
            (_, Position::Anywhere) => true,
            (site, Position::Root | Position::Type | Position::Struct) => site == Self::Type,
            (site, Position::Field | Position::Metadata) => site == Self::Field,
            (site, Position::Slot) => matches!(site, Self::Field | Self::Nested),
            (site, Position::Schema) => site != Self::Variant,
        }
    }
}

/// Adds the markers in `tokens` to those that the same site already has.
pub fn parse_into(markers: &mut Vec<Marker>, tokens: TokenStream, site: Site, errors: &mut Errors) {
    for tokens in split(tokens) {
        if let Some(marker) = parse(&tokens, site, errors) {
            add(markers, marker, errors);
        }
    }
}

fn add(markers: &mut Vec<Marker>, marker: Marker, errors: &mut Errors) {
    let spec = marker.key.spec();
    let earlier = markers.iter_mut().find(|earlier| earlier.key == marker.key);
    match (earlier, marker) {
        (Some(_), marker) if !spec.repeatable => {
            let message = format!("`{}` stands twice here", spec.name);
            errors.push(
                marker.name_span,
                Problem::DuplicateMarker,
                message,
                "remove one of them",
            );
        }
        // Two `items(..)` are one, and so are two `subresource(..)` or `convert(..)`.
        (
            Some(Marker {
                value: Value::Group(parts),
                ..
            }),
            Marker {
                value: Value::Group(more),
                ..
            },
        ) if spec.form == Form::Nested || matches!(spec.key, Key::Subresource | Key::Convert) => {
            more.into_iter().for_each(|part| add(parts, part, errors));
        }
        (_, marker) => markers.push(marker),
    }
}

/// Cuts at commas, so that a mistake in one marker doesn't hide the next. Those in a type's `<..>` don't count.
pub fn split(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut parts, mut part) = (Vec::new(), Vec::new());
    let mut depth = 0_usize;
    for token in tokens {
        if let TokenTree::Punct(punct) = &token {
            match punct.as_char() {
                '<' => depth += 1,
                '>' => depth = depth.saturating_sub(1),
                ',' if depth == 0 => {
                    parts.push(std::mem::take(&mut part));
                    continue;
                }
                _ => {}
            }
        }
        part.push(token);
    }
    parts.push(part);
    parts.retain(|part| !part.is_empty());
    parts
}

fn parse(tokens: &[TokenTree], site: Site, errors: &mut Errors) -> Option<Marker> {
    let (name, rest) = match tokens {
        [TokenTree::Ident(name), rest @ ..] if !is_prefix(rest) => (name, rest),
        // A marker that a `macro_rules!` passed on as a `meta`.
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            return parse(&Vec::from_iter(group.stream()), site, errors);
        }
        _ => {
            hints::not_a_marker(tokens, site, errors);
            return None;
        }
    };
    let text = name.unraw().to_string();
    let Some(spec) = TABLE
        .iter()
        .find(|spec| spec.name == text && site.admits(spec.position))
    else {
        hints::unknown(name, rest, site, errors);
        return None;
    };
    let before = errors.len();
    let value = match value(spec, name.span(), rest, errors) {
        Ok(value) => value,
        Err(error) => {
            errors.push(
                error.span(),
                Problem::MalformedMarker,
                error.to_string(),
                hints::usage(spec),
            );
            return None;
        }
    };
    let marker = Marker {
        key: spec.key,
        name_span: name.span(),
        value,
    };
    // A part that was refused would be missed a second time.
    let parts_failed = errors.len() > before && spec.form != Form::Nested;
    if !parts_failed
        && let Some(part) = spec
            .key
            .required_parts()
            .iter()
            .find(|part| !marker.parts().has(**part))
    {
        let message = format!("`{text}` needs `{}`", part.name());
        errors.push(
            name.span(),
            Problem::MissingMarker,
            message,
            hints::usage(part.spec()),
        );
        return None;
    }
    (!parts_failed).then_some(marker)
}

/// Whether a name is followed by the colon of kubebuilder's `validation:MaxLength`.
fn is_prefix(rest: &[TokenTree]) -> bool {
    matches!(rest, [TokenTree::Punct(colon), TokenTree::Ident(_), ..]
        if colon.as_char() == ':' && colon.spacing() == Spacing::Alone)
}

fn value(
    spec: &Spec,
    name_span: Span,
    rest: &[TokenTree],
    errors: &mut Errors,
) -> syn::Result<Value> {
    let name = spec.name;
    let span = rest.first().map_or(name_span, TokenTree::span);
    match (spec.form, rest) {
        (Form::Flag, []) => Ok(Value::Flag),
        (Form::FlagOrGroup, []) => Ok(Value::Group(Vec::new())),
        (Form::Flag, [TokenTree::Ident(_), ..]) => {
            Err(Error::new(span, "expected `,` between markers"))
        }
        (Form::Flag, _) => Err(Error::new(span, format!("`{name}` takes no value"))),
        (
            Form::Group
            | Form::FlagOrGroup
            | Form::Nested
            | Form::Names
            | Form::NamesOrPairs
            | Form::Pairs,
            _,
        ) => match rest {
            [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => {
                if group.stream().is_empty() && spec.key != Key::ConversionWebhook {
                    return Err(Error::new(span, format!("`{name}()` is empty")));
                }
                parenthesized(spec, group.stream(), errors)
            }
            [TokenTree::Group(_), next, ..] => {
                Err(Error::new(next.span(), "expected `,` between markers"))
            }
            _ => Err(Error::new(span, format!("`{name}` takes parentheses"))),
        },
        (_, [TokenTree::Punct(equals), tokens @ ..])
            if equals.as_char() == '=' && !tokens.is_empty() =>
        {
            let whole = |input: ParseStream<'_>| {
                let value = assigned(spec, input)?;
                if input.is_empty() {
                    Ok(value)
                } else {
                    Err(input.error("expected `,` after the value"))
                }
            };
            whole.parse2(tokens.iter().cloned().collect())
        }
        _ => Err(Error::new(span, format!("`{name}` needs `=` and a value"))),
    }
}

fn parenthesized(spec: &Spec, tokens: TokenStream, errors: &mut Errors) -> syn::Result<Value> {
    let name = |input: ParseStream<'_>| {
        let span = input.span();
        input
            .call(Ident::parse_any)
            .map_err(|_| Error::new(span, "expected a Rust name, without quotes"))
    };
    let names = |input: ParseStream<'_>| {
        let first = name(input)?;
        let is_pair =
            spec.form == Form::NamesOrPairs && input.parse::<Option<Token![=]>>()?.is_some();
        Ok((first, is_pair.then(|| name(input)).transpose()?))
    };
    let pair = |input: ParseStream<'_>| {
        let key: LitStr = input.parse()?;
        input.parse::<Token![=]>()?;
        Ok((key, input.parse()?))
    };
    match spec.form {
        Form::Pairs => (|input: ParseStream<'_>| json::separated(input, pair))
            .parse2(tokens)
            .map(Value::Pairs),
        Form::Names | Form::NamesOrPairs => {
            (|input: ParseStream<'_>| json::separated(input, names))
                .parse2(tokens)
                .map(Value::Names)
        }
        form => {
            let mut parts = Vec::new();
            parse_into(
                &mut parts,
                tokens,
                if form == Form::Nested {
                    Site::Nested
                } else {
                    Site::In(spec.key)
                },
                errors,
            );
            Ok(Value::Group(parts))
        }
    }
}

/// What follows the `=`.
fn assigned(spec: &Spec, input: ParseStream<'_>) -> syn::Result<Value> {
    let (name, span) = (spec.name, input.span());
    let expected = |what: &str| Error::new(span, format!("`{name}` takes {what}"));
    let starts_path = input.peek(Token![::])
        || input
            .cursor()
            .ident()
            .is_some_and(|(ident, _)| !["true", "false", "null"].iter().any(|word| ident == word));
    match spec.form {
        Form::Type => input.parse().map(Value::Type),
        Form::Name => Ok(Value::Names(vec![(
            input
                .call(Ident::parse_any)
                .map_err(|_| expected("a Rust name"))?,
            None,
        )])),
        Form::Path => input
            .parse()
            .map(Value::Path)
            .map_err(|_| expected("a path, without quotes")),
        Form::TextOrConst | Form::Number | Form::Count | Form::Value if starts_path => {
            input.parse().map(Value::Path)
        }
        Form::Text | Form::TextOrConst => input
            .parse()
            .map(Value::Text)
            .map_err(|_| expected("a string")),
        Form::Choice(choices) => {
            let text: LitStr = input.parse().map_err(|_| expected("a string"))?;
            if choices.contains(&text.value().as_str()) {
                return Ok(Value::Text(text));
            }
            let named = choices.iter().copied().filter(|choice| !choice.is_empty());
            Err(match nearest_of(&text.value(), named.clone()) {
                Some(near) => expected(&format!("no {:?}; did you mean {near:?}?", text.value())),
                None => expected(&format!("{}, not {:?}", alternatives(named), text.value())),
            })
        }
        form => {
            let json = json::parse(input)?;
            let is_text = |item: &Json| matches!(item.kind, JsonKind::Str(_));
            match (form, &json.kind) {
                (Form::Number, JsonKind::Int(_) | JsonKind::Float(_))
                | (Form::Count, JsonKind::Int(0..=0x7fff_ffff_ffff_ffff))
                | (Form::JsonList, JsonKind::List(_))
                | (Form::JsonObject, JsonKind::Map(_))
                | (Form::Value, _) => Ok(Value::Json(json)),
                (Form::TextList, JsonKind::List(items)) if items.iter().all(is_text) => {
                    Ok(Value::Json(json))
                }
                (Form::Count, JsonKind::Int(-0x8000_0000..0))
                    if spec.key == Key::ColumnPriority =>
                {
                    Ok(Value::Json(json))
                }
                (Form::Number, _) => Err(expected("a number")),
                (Form::Count, _) => Err(expected("a whole number that is not negative")),
                (Form::JsonObject, _) => Err(expected("a JSON object")),
                (Form::TextList, _) => Err(expected("a list of strings")),
                _ => Err(expected("a JSON list")),
            }
        }
    }
}
