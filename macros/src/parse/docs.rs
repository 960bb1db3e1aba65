//! Doc comments, which become descriptions.

use quote::ToTokens;
use syn::{Attribute, Expr, Lit, Meta};

use crate::model::DocLine;
use crate::syntax::attributes_named;

/// The value of each `#[doc = ..]`.
pub fn parse(attributes: &[Attribute]) -> Vec<DocLine> {
    let docs = attributes_named(attributes, "doc");
    docs.filter_map(line).collect()
}

fn line(attribute: &Attribute) -> Option<DocLine> {
    let Meta::NameValue(pair) = &attribute.meta else {
        return None;
    };
    if let Expr::Lit(literal) = &pair.value
        && let Lit::Str(text) = &literal.lit
    {
        let written = text.value();
        let bare = without_stars(&written).unwrap_or(written);
        return Some(DocLine::Text(bare, text.span()));
    }
    Some(DocLine::Macro(pair.value.to_token_stream()))
}

/// A `/** */` comment without the column of stars that decorates it, if it has one.
fn without_stars(text: &str) -> Option<String> {
    let (first_line, later_lines) = text.trim_end().split_once('\n')?;
    let mut bare = first_line.to_owned();
    for line in later_lines.lines() {
        bare.push('\n');
        bare.push_str(line.trim_start().strip_prefix('*')?);
    }
    Some(bare)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_go_only_if_every_later_line_has_one() {
        assert_eq!(without_stars(" a\n * b\n * c\n ").unwrap(), " a\n b\n c");
        assert_eq!(without_stars(" a\n * b\n c"), None);
        assert_eq!(without_stars(" * a"), None);
    }
}
