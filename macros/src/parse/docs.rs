//! Doc comments.

use quote::ToTokens;
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

use crate::model::{Doc, DocLine};

pub fn parse(attributes: &[Attribute]) -> Doc {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(match &pair.value {
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) => DocLine::Text(without_stars(text.value())),
            other => DocLine::Macro(other.to_token_stream()),
        }),
        _ => None,
    };
    Doc(attributes.iter().filter_map(line).collect())
}

/// Drops the column of stars that decorates a `/** */` comment.
fn without_stars(text: String) -> String {
    let Some((first, rest)) = text.trim_end().split_once('\n') else {
        return text;
    };
    let bare: Option<Vec<&str>> = rest
        .lines()
        .map(|line| line.trim_start().strip_prefix('*'))
        .collect();
    bare.map_or_else(
        || text.clone(),
        |lines| format!("{first}\n{}", lines.join("\n")),
    )
}
