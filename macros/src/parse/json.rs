//! JSON, written as Rust tokens.
//!
//! rustc has split it into literals and groups already, so this is a recursive descent over those.
//! A comma may follow the last item of a list or an object, as in Rust. An item or a member that is
//! no JSON is a Rust expression.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, Ident, Lit, LitStr, Result, Token, token};

use crate::expression::{is_lone_literal, is_meant_as_rust};
use crate::model::{Json, JsonValue};
use crate::syntax::is_punct;

/// Far deeper than any real default, and shallow enough for the `const` checks to follow.
const MAX_DEPTH: usize = 40;

/// One JSON value.
pub fn parse(input: ParseStream<'_>) -> Result<Json> {
    nested(input, 0)
}

/// Whether the value that comes next is JSON as a whole. `[0; 3]` and `2 * KIB` only begin as that.
pub fn is_next(input: ParseStream<'_>) -> bool {
    let cursor = input.cursor();
    if let Some((content, _, rest)) = cursor.group(Delimiter::Bracket) {
        let mut tokens = content.token_stream().into_iter();
        let repeats = tokens.any(|token| is_punct(&token, ';'));
        let goes_on = rest.punct().is_some_and(|(next, _)| next.as_char() == '.');
        return !repeats && !goes_on;
    }
    if let Some((content, ..)) = cursor.group(Delimiter::Brace) {
        return !is_block(content.token_stream());
    }
    let is_null = cursor.ident().is_some_and(|(word, _)| word == "null");
    is_null || is_lone_literal(input)
}

/// Whether what stands in braces is Rust, and no object, even one with a mistake in its first key.
fn is_block(content: TokenStream) -> bool {
    match Vec::from_iter(content).as_slice() {
        [] => false,
        [TokenTree::Literal(key), ..] if key.to_string().ends_with(['"', '#']) => false,
        [TokenTree::Group(key), ..] if key.delimiter() == Delimiter::None => false,
        [_, colon, next, ..] if is_punct(colon, ':') => is_punct(next, ':'),
        _ => true,
    }
}

/// Items with commas between them, and maybe after the last. syn's `parse_terminated` takes no
/// closure, and one must carry the depth.
fn separated<T>(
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

fn nested(input: ParseStream<'_>, depth: usize) -> Result<Json> {
    let span = input.span();
    if depth > MAX_DEPTH {
        let message = format!("this value nests more than {MAX_DEPTH} levels deep");
        return Err(Error::new(span, message));
    }
    let value = if !is_next(input) && is_rust(input) {
        JsonValue::Const(input.parse()?)
    } else if input.peek(token::Bracket) {
        list(input, depth)?
    } else if input.peek(token::Brace) {
        object(input, depth)?
    } else if input.peek(Ident) {
        null(input)?
    } else {
        return literal(input);
    };
    Ok(Json { span, value })
}

/// A word with a capital may be an imported variant.
fn is_rust(input: ParseStream<'_>) -> bool {
    let word = input.cursor().ident().map(|(word, _)| word.to_string());
    word.is_some_and(|word| word.starts_with(char::is_uppercase)) || is_meant_as_rust(input)
}

fn list(input: ParseStream<'_>, depth: usize) -> Result<JsonValue> {
    let content;
    syn::bracketed!(content in input);
    separated(&content, |input| nested(input, depth + 1)).map(JsonValue::List)
}

fn object(input: ParseStream<'_>, depth: usize) -> Result<JsonValue> {
    let content;
    syn::braced!(content in input);
    let mut entries: Vec<(String, Json)> = Vec::new();
    for (key, value) in separated(&content, |input| entry(input, depth + 1))? {
        let name = key.value();
        if entries.iter().any(|(earlier, _)| *earlier == name) {
            let message = format!("the key {name:?} stands twice");
            return Err(Error::new(key.span(), message));
        }
        entries.push((name, value));
    }
    Ok(JsonValue::Map(entries))
}

fn entry(input: ParseStream<'_>, depth: usize) -> Result<(LitStr, Json)> {
    let span = input.span();
    let Ok(key) = input.parse() else {
        return Err(Error::new(span, "a key is a string in double quotes"));
    };
    input.parse::<Token![:]>()?;
    Ok((key, nested(input, depth)?))
}

/// The one bare word that JSON has, since `true` and `false` are Rust's literals.
fn null(input: ParseStream<'_>) -> Result<JsonValue> {
    let span = input.span();
    let word = Ident::parse_any(input)?;
    if word == "null" {
        return Ok(JsonValue::Null);
    }
    let message = format!("`{word}` is not JSON; a string is written \"{word}\"");
    Err(Error::new(span, message))
}

/// A string, a boolean or a number. A negative number's span is that of its digits.
fn literal(input: ParseStream<'_>) -> Result<Json> {
    let is_negative = input.parse::<Option<Token![-]>>()?.is_some();
    let span = input.span();
    let value = match input.parse() {
        Ok(Lit::Int(int)) => {
            refuse_unit(int.suffix(), span)?;
            let magnitude: i128 = int.base10_parse()?;
            JsonValue::Int(if is_negative { -magnitude } else { magnitude })
        }
        Ok(Lit::Float(float)) => {
            refuse_unit(float.suffix(), span)?;
            let magnitude: f64 = float.base10_parse()?;
            if !magnitude.is_finite() {
                return Err(Error::new(span, "this number is too large for JSON"));
            }
            JsonValue::Float(if is_negative { -magnitude } else { magnitude })
        }
        Ok(Lit::Str(text)) if !is_negative => JsonValue::Str(text.value()),
        Ok(Lit::Bool(boolean)) if !is_negative => JsonValue::Bool(boolean.value),
        _ => {
            let message = "expected a string, a number, `true`, `false`, `null`, `[..]` or `{..}`";
            return Err(Error::new(span, message));
        }
    };
    Ok(Json { span, value })
}

/// rustc doesn't check the suffix of a literal in an attribute, and `10Gi` or `30s` must not pass
/// as 10 or 30.
fn refuse_unit(suffix: &str, span: Span) -> Result<()> {
    let bits = suffix.strip_prefix(['i', 'u', 'f']);
    let is_type = matches!(bits, Some("8" | "16" | "32" | "64" | "size"));
    if suffix.is_empty() || is_type {
        return Ok(());
    }
    let message =
        format!("a number takes no unit such as `{suffix}`; a quantity or a duration is a string");
    Err(Error::new(span, message))
}

#[cfg(test)]
mod tests {
    use syn::parse::Parser;

    use super::*;

    fn value(source: &str) -> JsonValue {
        parse.parse_str(source).unwrap().value
    }

    fn error(source: &str) -> String {
        parse.parse_str(source).err().unwrap().to_string()
    }

    #[test]
    fn numbers_keep_their_sign_and_may_have_a_rust_suffix() {
        assert!(matches!(value("-7"), JsonValue::Int(-7)));
        assert!(matches!(value("1_000u32"), JsonValue::Int(1000)));
        assert!(matches!(value("-1.5"), JsonValue::Float(-1.5)));
    }

    #[test]
    fn an_object_keeps_the_order_of_its_keys() {
        let JsonValue::Map(entries) = value(r#"{"b": null, "a": [true,],}"#) else {
            panic!("not an object");
        };
        let keys: Vec<&str> = entries.iter().map(|(key, _)| key.as_str()).collect();
        assert_eq!(keys, ["b", "a"]);
    }

    #[test]
    fn what_is_not_json_is_refused() {
        assert!(error("10Gi").starts_with("a number takes no unit such as `Gi`"));
        assert_eq!(error("1e999"), "this number is too large for JSON");
        assert_eq!(error("a"), "`a` is not JSON; a string is written \"a\"");
        assert_eq!(error("{a: 1}"), "a key is a string in double quotes");
        assert_eq!(error(r#"{"a": 1, "a": 2}"#), "the key \"a\" stands twice");
    }

    #[test]
    fn an_item_that_is_no_json_is_rust() {
        for source in ["Mode::Fast", "2 * KIB", "[0; 3]", "{ KIB + 1 }", "{ a::B }"] {
            assert!(matches!(value(source), JsonValue::Const(_)), "{source}");
        }
    }

    #[test]
    fn nesting_has_a_limit() {
        let lists = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
        assert!(matches!(value(&lists(40)), JsonValue::List(_)));
        assert_eq!(
            error(&lists(41)),
            "this value nests more than 40 levels deep"
        );
    }
}
