//! The values of expressions that are written out. Any other is known only to the user's program.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use serde_json::{Map, Value};
use syn::{Expr, Lit, UnOp};

/// The methods that leave a text or a list as it is.
const CONVERSIONS: [&str; 4] = ["into", "to_owned", "to_string", "to_vec"];

/// A string, or a `String` of one.
pub fn text(expression: &Expr) -> Option<String> {
    match value(expression)? {
        Value::String(text) => Some(text),
        _ => None,
    }
}

/// A string, a number, a boolean, or a list of them.
pub fn value(expression: &Expr) -> Option<Value> {
    match expression {
        Expr::Lit(literal) => of_literal(&literal.lit, ""),
        Expr::Unary(unary) => match (&unary.op, &*unary.expr) {
            (UnOp::Neg(_), Expr::Lit(literal)) => of_literal(&literal.lit, "-"),
            _ => None,
        },
        Expr::Reference(reference) => value(&reference.expr),
        Expr::Paren(inner) => value(&inner.expr),
        Expr::Array(array) => array.elems.iter().map(value).collect(),
        Expr::Macro(call) if call.mac.path.is_ident("vec") => {
            let items = &call.mac.tokens;
            value(&syn::parse2(quote::quote!([#items])).ok()?)
        }
        Expr::MethodCall(call) if CONVERSIONS.iter().any(|name| call.method == name) => {
            value(&call.receiver)
        }
        _ => match call(expression)? {
            (path, only) if path.ends_with(&["String".into(), "from".into()]) => value(only),
            _ => None,
        },
    }
}

fn of_literal(literal: &Lit, sign: &str) -> Option<Value> {
    match literal {
        Lit::Str(text) => Some(text.value().into()),
        Lit::Bool(flag) => Some(flag.value.into()),
        Lit::Int(number) => format!("{sign}{}", number.base10_digits()).parse().ok(),
        Lit::Float(number) => {
            let number: f64 = format!("{sign}{}", number.base10_digits()).parse().ok()?;
            Some(number.into())
        }
        _ => None,
    }
}

/// The names in a path.
pub fn path(expression: &Expr) -> Option<Vec<String>> {
    let Expr::Path(path) = expression else {
        return None;
    };
    let segments = path.path.segments.iter();
    Some(segments.map(|segment| segment.ident.to_string()).collect())
}

/// The path and the argument of a call that has one.
pub fn call(expression: &Expr) -> Option<(Vec<String>, &Expr)> {
    match expression {
        Expr::Call(call) if call.args.len() == 1 => Some((path(&call.func)?, &call.args[0])),
        _ => None,
    }
}

/// What `json!` would make of the tokens.
pub fn json(tokens: &[TokenTree]) -> Option<Value> {
    match tokens {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Bracket => {
            items(group.stream()).iter().map(|it| json(it)).collect()
        }
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Brace => {
            let members = items(group.stream());
            let object: Option<Map<String, Value>> = members.iter().map(|it| member(it)).collect();
            object.map(Value::Object)
        }
        [TokenTree::Ident(word)] if word == "null" => Some(Value::Null),
        _ => value(&syn::parse2(tokens.iter().cloned().collect()).ok()?),
    }
}

fn member(tokens: &[TokenTree]) -> Option<(String, Value)> {
    let [key, _colon, value @ ..] = tokens else {
        return None;
    };
    let key = text(&syn::parse2(key.clone().into()).ok()?)?;
    Some((key, json(value)?))
}

/// The parts of a list, between its commas. None is empty.
pub fn items(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = Vec::from_iter(tokens);
    let parts = tokens.split(|token| is_punct(token, ','));
    let filled = parts.filter(|part| !part.is_empty());
    filled.map(<[TokenTree]>::to_vec).collect()
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}
