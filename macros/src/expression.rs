//! A Rust expression in a marker, which only rustc can evaluate.
//!
//! It is kept as its tokens, up to the next comma, so that rustc reports its mistakes. Only two are
//! looked for here, as rustc would misread them: a text without its quotes, and a missing comma.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, ExprPath, Lit, LitStr};

use crate::syntax::{first_span, is_punct, last_name, replace_self, until_comma};

/// The words that may stand next to an operand, or begin an expression.
const KEYWORDS: [&str; 9] = [
    "as", "const", "dyn", "else", "if", "let", "match", "mut", "unsafe",
];

/// The tokens of one expression.
#[derive(Clone)]
pub struct Expression(Vec<TokenTree>);

/// What arithmetic on bare literals gives. It has no Rust type of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untyped {
    Integer,
    Float,
}

/// A marker's text.
pub enum Text {
    Literal(LitStr),
    Const(Expression),
}

impl Parse for Expression {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let start = input.span();
        let tokens = unwrapped(until_comma(input)?);
        if !tokens.first().is_some_and(may_begin) {
            return Err(Error::new(start, "expected a value"));
        }
        if let Some(pair) = tokens
            .windows(2)
            .find(|pair| lacks_comma(&pair[0], &pair[1]))
        {
            return Err(Error::new(pair[1].span(), "expected `,` after the value"));
        }
        if let Some(TokenTree::Punct(last)) = tokens.last() {
            return Err(Error::new(last.span(), "the value is not complete"));
        }
        Ok(Self(without_parentheses(tokens)))
    }
}

impl ToTokens for Expression {
    /// As it was written. Beside an operator, use [`Expression::operand`].
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.tokens());
    }
}

impl Expression {
    /// Where it is: at a path's last name, or else where it begins.
    pub fn span(&self) -> Span {
        let name = self.path().and_then(|path| last_name(&path.path).cloned());
        name.map_or_else(|| first_span(&self.tokens()), |name| name.span())
    }

    /// The path of a const or a variant, if it is no more than that.
    pub fn path(&self) -> Option<ExprPath> {
        syn::parse2(self.tokens()).ok()
    }

    /// The literal, if it is no more than that.
    pub fn literal(&self) -> Option<Lit> {
        syn::parse2(self.tokens()).ok()
    }

    /// The same, with `self_type` in place of each `Self`.
    pub fn without_self(&self, self_type: &TokenStream) -> Self {
        Self(Vec::from_iter(replace_self(self.tokens(), self_type)))
    }

    /// What it gives, if it is arithmetic on numbers that have no suffix.
    pub fn untyped(&self) -> Option<Untyped> {
        untyped(self.tokens())
    }

    /// Whether it makes an empty value, as `Vec::new()` does, and so may not tell of which type.
    pub fn needs_a_type(&self) -> bool {
        let spelling = self.tokens().to_string().replace(' ', "");
        let endings = ["::new()", "::default()", "vec![]"];
        endings.iter().any(|ending| spelling.ends_with(ending))
    }

    /// It as one operand. Where none is called for, rustc would warn of the parentheses.
    pub fn operand(&self) -> TokenStream {
        match self.path() {
            Some(_) => self.tokens(),
            None => quote_spanned!(self.span()=> (#self)),
        }
    }

    /// It as a `&'static str`. If it is none, rustc's error names nothing of ours.
    pub fn as_text(&self) -> TokenStream {
        let text = quote_spanned!(self.span()=> &'static ::core::primitive::str);
        quote!(const { let __text: #text = #self; __text })
    }

    /// It as this primitive number type.
    pub fn cast_to(&self, ty: &str) -> TokenStream {
        let ty = Ident::new(ty, self.span());
        let operand = self.operand();
        quote_spanned!(self.span()=> #operand as ::core::primitive::#ty)
    }

    fn tokens(&self) -> TokenStream {
        self.0.iter().cloned().collect()
    }
}

impl Parse for Text {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if !is_lone_literal(input) && !input.peek(syn::token::Bracket) && is_meant_as_rust(input) {
            return input.parse().map(Self::Const);
        }
        input.parse().map(Self::Literal)
    }
}

impl ToTokens for Text {
    /// A `&'static str`.
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Literal(literal) => literal.to_tokens(tokens),
            Self::Const(expression) => expression.as_text().to_tokens(tokens),
        }
    }
}

impl Text {
    /// The string, if the macro can read it.
    pub fn literal(&self) -> Option<&LitStr> {
        match self {
            Self::Literal(literal) => Some(literal),
            Self::Const(_) => None,
        }
    }

    /// Where it is.
    pub fn span(&self) -> Span {
        match self {
            Self::Literal(literal) => literal.span(),
            Self::Const(expression) => expression.span(),
        }
    }
}

/// Whether the value that comes next is one literal, which may be negative.
pub fn is_lone_literal(input: ParseStream<'_>) -> bool {
    let ahead = input.fork();
    let _sign = ahead.parse::<Option<syn::Token![-]>>();
    ahead.parse::<Lit>().is_ok() && (ahead.is_empty() || ahead.peek(syn::Token![,]))
}

/// Whether the value that comes next looks more like Rust than like a text that lacks its quotes,
/// as `Cluster`, `date-time` and `.spec.size` do. A const's name has no lower-case letter.
pub fn is_meant_as_rust(input: ParseStream<'_>) -> bool {
    let tokens = unwrapped(until_comma(&input.fork()).unwrap_or_default());
    match tokens.as_slice() {
        [word @ TokenTree::Ident(_), after_it @ ..] => {
            let is_plain_word = word.to_string().contains(char::is_lowercase) && !is_keyword(word);
            !is_plain_word || continues_a_path(after_it)
        }
        [first, ..] => may_begin(first),
        [] => false,
    }
}

/// Whether a name goes on as a path, a call, a struct or a macro.
fn continues_a_path(after_name: &[TokenTree]) -> bool {
    match after_name {
        [TokenTree::Group(_), ..] => true,
        [bang, TokenTree::Group(_), ..] if is_punct(bang, '!') => true,
        [first, second, ..] => is_punct(first, ':') && is_punct(second, ':'),
        _ => false,
    }
}

/// Whether two neighbouring tokens can't be in one expression, or in one marker.
pub fn lacks_comma(first: &TokenTree, second: &TokenTree) -> bool {
    if is_keyword(first) || is_keyword(second) {
        return false;
    }
    match (first, second) {
        (TokenTree::Punct(_), _) | (_, TokenTree::Punct(_)) => false,
        (TokenTree::Group(first), TokenTree::Group(second)) => {
            first.delimiter() == Delimiter::Brace && second.delimiter() == Delimiter::Brace
        }
        (_, TokenTree::Group(_)) => false,
        _ => true,
    }
}

fn is_keyword(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Ident(word) if KEYWORDS.iter().any(|keyword| word == keyword))
}

fn may_begin(token: &TokenTree) -> bool {
    match token {
        TokenTree::Punct(punct) => "-!&*<:".contains(punct.as_char()),
        _ => true,
    }
}

/// Without the unseen group in which a `macro_rules!` passes an `expr` on.
fn unwrapped(tokens: Vec<TokenTree>) -> Vec<TokenTree> {
    match tokens.as_slice() {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            unwrapped(Vec::from_iter(group.stream()))
        }
        _ => tokens,
    }
}

/// Without those around the whole, but for a tuple's. In the expansion, rustc would call them needless.
fn without_parentheses(tokens: Vec<TokenTree>) -> Vec<TokenTree> {
    let [TokenTree::Group(group)] = tokens.as_slice() else {
        return tokens;
    };
    let inner = Vec::from_iter(group.stream());
    let is_tuple = inner.is_empty() || has_outer_comma(group.stream());
    if group.delimiter() != Delimiter::Parenthesis || is_tuple {
        return tokens;
    }
    without_parentheses(inner)
}

fn has_outer_comma(tokens: TokenStream) -> bool {
    // A parser that leaves tokens over fails.
    until_comma.parse2(tokens).is_err()
}

fn untyped(tokens: TokenStream) -> Option<Untyped> {
    let mut whole = Untyped::Integer;
    for token in tokens {
        let part = match token {
            TokenTree::Punct(punct) if !",;=".contains(punct.as_char()) => continue,
            TokenTree::Group(group) if group.delimiter() != Delimiter::Bracket => {
                untyped(group.stream())?
            }
            TokenTree::Literal(literal) => match Lit::new(literal) {
                Lit::Int(int) if int.suffix().is_empty() => Untyped::Integer,
                Lit::Float(float) if float.suffix().is_empty() => Untyped::Float,
                _ => return None,
            },
            _ => return None,
        };
        if part == Untyped::Float {
            whole = part;
        }
    }
    Some(whole)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expression(source: &str) -> Expression {
        syn::parse_str(source).unwrap()
    }

    #[test]
    fn a_text_without_its_quotes_is_no_expression() {
        let is_const = |source| matches!(syn::parse_str(source), Ok(Text::Const(_)));
        for source in ["NAME", "Self::name", "name()", "env!(\"A\")", "(name)"] {
            assert!(is_const(source), "{source}");
        }
        for source in ["Cluster", "date-time", ".spec.a", "self != 1", "^a", "1"] {
            assert!(syn::parse_str::<Text>(source).is_err(), "{source}");
        }
    }

    #[test]
    fn two_operands_need_a_comma_or_a_keyword_between_them() {
        let error = |source| syn::parse_str::<Expression>(source).err();
        assert!(error("if A { 1 } else { B as u8 }").is_none());
        let missing = error("2 * A max_items = 1").unwrap();
        assert_eq!(missing.to_string(), "expected `,` after the value");
        assert!(error("2 *").is_some());
    }

    #[test]
    fn only_a_tuple_keeps_its_parentheses() {
        let keeps = |source| expression(source).tokens().to_string().starts_with('(');
        assert!(["()", "(A,)", "((A, B))", "(A) + B"].into_iter().all(keeps));
        assert!(!["(A)", "((1 + 2))", "(f::<A, B>())"].into_iter().any(keeps));
    }

    #[test]
    fn only_bare_literals_are_untyped() {
        assert_eq!(
            expression("(1 << 40) - 1").untyped(),
            Some(Untyped::Integer)
        );
        assert_eq!(expression("1.0 / 3.0").untyped(), Some(Untyped::Float));
        for source in ["2 * KIB", "1_u8 + 1", "[0; 3]", "(1, 2)"] {
            assert_eq!(expression(source).untyped(), None, "{source}");
        }
    }
}
