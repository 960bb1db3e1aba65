//! Takes an expression's tokens one by one.

use std::ops::Range;

use super::error::{Parsed, help_for_token, syntax_error};
use super::lex::{self, Lexeme, Token};
use crate::error::Error;
use crate::scalar::Scalar;

pub(super) struct Cursor<'a> {
    source: &'a str,
    lexemes: Vec<Lexeme<'a>>,
    /// The index of the next token. It never passes [`Token::End`].
    next: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Parsed<Self> {
        let lexemes = lex::lexemes(source)?;
        Ok(Self {
            source,
            lexemes,
            next: 0,
        })
    }

    pub fn peek(&self) -> &Token<'a> {
        &self.lexemes[self.next].token
    }

    /// The bytes of the next token.
    pub fn range(&self) -> Range<usize> {
        self.lexemes[self.next].range.clone()
    }

    /// The end of the last token taken.
    pub fn taken_end(&self) -> usize {
        self.lexemes[self.next - 1].range.end
    }

    pub fn advance(&mut self) {
        self.next += 1;
    }

    pub fn sees(&self, symbol: &str) -> bool {
        matches!(self.peek(), Token::Symbol(next) if *next == symbol)
    }

    /// Whether a `-` comes next that is part of a literal, and no operator.
    pub fn sees_negative_number(&self) -> bool {
        self.sees("-")
            && matches!(
                self.lexemes[self.next + 1].token,
                Token::Int(_) | Token::Literal(Scalar::Double(_))
            )
    }

    /// Takes `symbol` if it comes next.
    pub fn eat(&mut self, symbol: &str) -> bool {
        let seen = self.sees(symbol);
        if seen {
            self.advance();
        }
        seen
    }

    pub fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{symbol}`")))
        }
    }

    /// Takes a name, and gives its bytes too. An error calls it `wanted`.
    pub fn name(&mut self, wanted: &str) -> Parsed<(&'a str, Range<usize>)> {
        let Token::Name(name) = *self.peek() else {
            return Err(self.unexpected(wanted));
        };
        let range = self.range();
        self.advance();
        Ok((name, range))
    }

    /// The error for the next token, which is not what is `wanted`.
    pub fn unexpected(&self, wanted: &str) -> Box<Error> {
        let found = &self.source[self.range()];
        let before = match self.lexemes[..self.next].last() {
            Some(lexeme) => &self.source[lexeme.range.clone()],
            None => "",
        };
        let message = if found.is_empty() {
            format!("expected {wanted}, but the expression ends")
        } else {
            format!("expected {wanted}, but found `{found}`")
        };
        syntax_error(self.range(), message, help_for_token(before, found))
    }
}
