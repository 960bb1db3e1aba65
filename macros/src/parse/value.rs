//! The value of a marker that holds no other markers, in the form that its row asks for.

use crdsmith_rules::markers::{Form, Key, Spec};
use crdsmith_rules::text::nearest_of;
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, ExprPath, Lit, LitStr, Result, Token, token};

use super::json;
use crate::expression::{Text, is_meant_as_rust};
use crate::hints::alternatives;
use crate::model::{Json, JsonValue, Name, Pair, Value};
use crate::syntax::until_comma;

/// What follows a marker's `=`.
pub fn assigned(spec: &Spec, tokens: TokenStream) -> Result<Value> {
    let parser = |input: ParseStream<'_>| {
        let value = single(spec, input)?;
        if !input.is_empty() {
            return Err(input.error("expected `,` after the value"));
        }
        Ok(value)
    };
    parser.parse2(tokens)
}

/// What is in the parentheses of `label("key" = "value")`.
pub fn pairs(tokens: TokenStream) -> Result<Value> {
    list_of(pair, tokens).map(Value::Pairs)
}

/// What is in the parentheses of `exactly_one_of(a, b)`.
pub fn names(tokens: TokenStream) -> Result<Value> {
    list_of(name, tokens).map(Value::Names)
}

/// What is in the parentheses of `hub_fields(a, b.c)`.
pub fn field_paths(tokens: TokenStream) -> Result<Value> {
    list_of(field_path, tokens).map(Value::Names)
}

/// What is in the parentheses of `hub_only(a.b, Snapshot = Full)`.
pub fn names_or_pairs(tokens: TokenStream) -> Result<Value> {
    list_of(name_or_pair, tokens).map(Value::Names)
}

fn list_of<T>(item: fn(ParseStream<'_>) -> Result<T>, tokens: TokenStream) -> Result<Vec<T>> {
    let parser = |input: ParseStream<'_>| input.parse_terminated(item, Token![,]);
    let items = parser.parse2(tokens)?;
    Ok(items.into_iter().collect())
}

fn pair(input: ParseStream<'_>) -> Result<Pair> {
    let mut before_equals = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![=]) && !input.peek(Token![,]) {
        before_equals.extend([input.parse::<TokenTree>()?]);
    }
    input.parse::<Token![=]>()?;
    let key = syn::parse2(before_equals)?;
    let value = input.parse()?;
    Ok(Pair { key, value })
}

fn name(input: ParseStream<'_>) -> Result<Name> {
    Ok(Name {
        parents: Vec::new(),
        ident: ident(input)?,
        shown_as: None,
    })
}

fn field_path(input: ParseStream<'_>) -> Result<Name> {
    let mut path = name(input)?;
    while input.parse::<Option<Token![.]>>()?.is_some() {
        let parent = std::mem::replace(&mut path.ident, ident(input)?);
        path.parents.push(parent);
    }
    Ok(path)
}

fn name_or_pair(input: ParseStream<'_>) -> Result<Name> {
    let mut name = field_path(input)?;
    if input.parse::<Option<Token![=]>>()?.is_some() {
        name.shown_as = Some(ident(input)?);
    }
    Ok(name)
}

fn ident(input: ParseStream<'_>) -> Result<Ident> {
    let span = input.span();
    Ident::parse_any(input).map_err(|_| Error::new(span, "expected a Rust name, without quotes"))
}

fn single(spec: &Spec, input: ParseStream<'_>) -> Result<Value> {
    let span = input.span();
    let expected = |what| takes(spec, span, what);
    match spec.form {
        Form::Type => input.parse().map(Value::Type),
        Form::Name => {
            let name = name(input).map_err(|_| expected("a Rust name"))?;
            Ok(Value::Names(vec![name]))
        }
        Form::FieldPath => {
            let path = field_path(input).map_err(|_| expected("a Rust name, or a path of them"))?;
            Ok(Value::Names(vec![path]))
        }
        Form::Path => {
            let path = input.parse();
            path.map(Value::Path)
                .map_err(|_| expected("a path, without quotes"))
        }
        Form::Text | Form::Choice(_) => text(spec, input),
        _ if !json::is_next(input) && takes_an_expression(spec) => input.parse().map(Value::Const),
        _ => {
            let json = json::parse(input)?;
            check_json(spec, &json).map_err(expected)?;
            Ok(Value::Json(json))
        }
    }
}

fn takes(spec: &Spec, span: Span, what: &str) -> Error {
    Error::new(span, format!("`{}` takes {what}", spec.name))
}

fn text(spec: &Spec, input: ParseStream<'_>) -> Result<Value> {
    let span = input.span();
    // A group or a version may also be a const with a name in lower case.
    let is_any_name_a_const = matches!(spec.key, Key::Group | Key::Version);
    let is_a_path = until_comma(&input.fork())
        .is_ok_and(|tokens| syn::parse2::<ExprPath>(tokens.into_iter().collect()).is_ok());
    if is_any_name_a_const && is_a_path {
        return input.parse().map(Value::Const);
    }
    let is_a_text = input.peek(LitStr) || (is_meant_as_rust(input) && !input.peek(Lit));
    if !is_a_text || input.peek(token::Bracket) {
        return Err(takes(spec, span, "a string"));
    }
    let literal = match input.parse()? {
        Text::Literal(literal) => literal,
        Text::Const(expression) => return Ok(Value::Const(expression)),
    };
    if let Form::Choice(choices) = spec.form {
        check_choice(&literal, choices).map_err(|what| takes(spec, span, &what))?;
    }
    Ok(Value::Text(literal))
}

/// A schema that is written as JSON has no Rust type to be a const of, though its parts may.
fn takes_an_expression(spec: &Spec) -> bool {
    let is_scalar = matches!(spec.form, Form::Number | Form::Count | Form::Value);
    is_scalar || matches!(spec.key, Key::EnumValues | Key::ReviewVersions)
}

/// The error says what the marker takes.
fn check_choice(text: &LitStr, choices: &[&str]) -> std::result::Result<(), String> {
    let given = text.value();
    if choices.contains(&given.as_str()) {
        return Ok(());
    }
    let suggested = choices.iter().copied().filter(|choice| !choice.is_empty());
    Err(match nearest_of(&given, suggested.clone()) {
        Some(nearest) => format!("no {given:?}; did you mean {nearest:?}?"),
        None => format!("{}, not {given:?}", alternatives(suggested)),
    })
}

/// The error says what the marker takes.
fn check_json(spec: &Spec, json: &Json) -> std::result::Result<(), &'static str> {
    let is_text = |item: &Json| matches!(item.value, JsonValue::Str(_) | JsonValue::Const(_));
    match (spec.form, &json.value) {
        (Form::Value, _) => Ok(()),
        (Form::Number, JsonValue::Int(_) | JsonValue::Float(_)) => Ok(()),
        (Form::Number, _) => Err("a number"),
        (Form::Count, JsonValue::Int(number)) if is_count(spec.key, *number) => Ok(()),
        (Form::Count, _) => Err("a whole number that is not negative"),
        (Form::JsonObject, JsonValue::Map(_)) => Ok(()),
        (Form::JsonObject, _) => Err("a JSON object"),
        (Form::TextList, JsonValue::List(items)) if items.iter().all(is_text) => Ok(()),
        (Form::TextList, _) => Err("a list of strings"),
        (Form::JsonList, JsonValue::List(_)) => Ok(()),
        _ => Err("a JSON list"),
    }
}

fn is_count(key: Key, number: i128) -> bool {
    // A negative priority fits the CRD's field, so it is left to the column's own verdict.
    let least = match key {
        Key::ColumnPriority => i128::from(i32::MIN),
        _ => 0,
    };
    (least..=i128::from(i64::MAX)).contains(&number)
}
