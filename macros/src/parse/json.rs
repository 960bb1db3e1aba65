//! JSON, written as Rust tokens.

use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Ident, Lit, LitStr, Result, Token, token};

use crate::model::{Json, JsonKind};

/// Far deeper than any real default, and shallow enough for the `const` checks to follow.
const MAX_DEPTH: usize = 40;

pub fn parse(input: ParseStream<'_>) -> Result<Json> {
    nested(input, 0)
}

fn nested(input: ParseStream<'_>, depth: usize) -> Result<Json> {
    let span = input.span();
    if depth > MAX_DEPTH {
        return Err(Error::new(
            span,
            format!("this value nests more than {MAX_DEPTH} levels deep"),
        ));
    }
    let inner;
    if input.peek(token::Bracket) {
        syn::bracketed!(inner in input);
        return Ok(Json {
            span,
            kind: JsonKind::List(separated(&inner, |input| nested(input, depth + 1))?),
        });
    }
    if input.peek(token::Brace) {
        syn::braced!(inner in input);
        let mut entries: Vec<(String, Json)> = Vec::new();
        for (key, value) in separated(&inner, |input| entry(input, depth + 1))? {
            if entries.iter().any(|(earlier, _)| *earlier == key.value()) {
                return Err(Error::new(
                    key.span(),
                    format!("the key {:?} stands twice", key.value()),
                ));
            }
            entries.push((key.value(), value));
        }
        return Ok(Json {
            span,
            kind: JsonKind::Map(entries),
        });
    }
    if input.peek(Ident) {
        let name = input.call(Ident::parse_any)?;
        if name == "null" {
            return Ok(Json {
                span,
                kind: JsonKind::Null,
            });
        }
        return Err(Error::new(
            span,
            format!("`{name}` is not JSON; a string is written \"{name}\""),
        ));
    }
    literal(input)
}

fn literal(input: ParseStream<'_>) -> Result<Json> {
    let negative = input.parse::<Option<Token![-]>>()?.is_some();
    let span = input.span();
    let expected = || {
        Error::new(
            span,
            "expected a string, a number, `true`, `false`, `null`, `[..]` or `{..}`",
        )
    };
    let kind = match input.parse::<Lit>().map_err(|_| expected())? {
        Lit::Int(int) => {
            suffix(int.suffix(), span)?;
            let value: i128 = int.base10_parse()?;
            JsonKind::Int(if negative { -value } else { value })
        }
        Lit::Float(float) => {
            suffix(float.suffix(), span)?;
            let value: f64 = float.base10_parse()?;
            if !value.is_finite() {
                return Err(Error::new(span, "this number is too large for JSON"));
            }
            JsonKind::Float(if negative { -value } else { value })
        }
        Lit::Str(text) if !negative => JsonKind::Str(text.value()),
        Lit::Bool(value) if !negative => JsonKind::Bool(value.value),
        _ => return Err(expected()),
    };
    Ok(Json { span, kind })
}

/// rustc doesn't check the suffix of a literal in an attribute, and `10Gi` or `30s` must not pass as 10 or 30.
fn suffix(suffix: &str, span: Span) -> Result<()> {
    let is_type = suffix
        .strip_prefix(['i', 'u', 'f'])
        .is_some_and(|bits| ["8", "16", "32", "64", "size"].contains(&bits));
    if suffix.is_empty() || is_type {
        return Ok(());
    }
    Err(Error::new(
        span,
        format!("a number takes no unit such as `{suffix}`; a quantity or a duration is a string"),
    ))
}

fn entry(input: ParseStream<'_>, depth: usize) -> Result<(LitStr, Json)> {
    let span = input.span();
    let key = input
        .parse()
        .map_err(|_| Error::new(span, "a key is a string in double quotes"))?;
    input.parse::<Token![:]>()?;
    Ok((key, nested(input, depth)?))
}

/// Items with commas between them, and maybe after the last.
pub fn separated<T>(
    input: ParseStream<'_>,
    item: impl Fn(ParseStream<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(item(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}
