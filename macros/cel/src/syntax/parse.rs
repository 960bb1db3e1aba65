//! CEL's grammar.
//!
//! The parser descends recursively, and climbs by precedence for the binary operators. It counts
//! nesting as the server's parser does, so that both refuse the same expressions as too deep.

use std::ops::Range;

use super::ast::{Ast, Element, Expr, Id, Selection};
use super::cursor::Cursor;
use super::error::{Parsed, SPLIT_IT, reserved, syntax_error, too_large};
use super::lex::Token;
use super::macros;
use super::tree::{MAX_DEPTH, Span, Tree, too_deep};
use crate::error::Error;
use crate::escape::is_reserved;
use crate::library;
use crate::scalar::Scalar;

/// The server's limit on an expression's characters.
const MAX_LENGTH: usize = 100_000;

// How tightly the binary operators bind.
const OR: u8 = 1;
const AND: u8 = 2;
const RELATION: u8 = 3;
const SUM: u8 = 4;
const PRODUCT: u8 = 5;

/// Parses an expression.
///
/// # Errors
/// The first syntax error, or that the expression is too long or too deep.
pub fn parse(source: &str) -> Result<Ast, Error> {
    parse_whole(source).map_err(|error| *error)
}

/// Whether `source` is an expression that reads `oldSelf`.
pub fn is_transition(source: &str) -> bool {
    parse(source).is_ok_and(|ast| ast.reads_old_self())
}

fn parse_whole(source: &str) -> Parsed<Ast> {
    if let Some((excess, _)) = source.char_indices().nth(MAX_LENGTH) {
        let message = format!("the expression is longer than {MAX_LENGTH} characters");
        return Err(syntax_error(excess..source.len(), message, SPLIT_IT));
    }
    let mut parser = Parser {
        cursor: Cursor::new(source)?,
        tree: Tree::default(),
        nesting: Nesting::default(),
    };
    let root = parser.expr()?;
    if *parser.cursor.peek() != Token::End {
        return Err(parser.cursor.unexpected("an operator"));
    }
    Ok(parser.tree.finish(root))
}

/// How deep the server's parser is in two of its rules. It limits each by itself.
#[derive(Clone, Copy, Default)]
struct Nesting {
    relation: usize,
    arithmetic: usize,
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    tree: Tree,
    nesting: Nesting,
}

impl Parser<'_> {
    /// The span from the byte `start` to the last token taken.
    fn span(&self, start: usize, token: Range<usize>) -> Span {
        Span {
            range: start..self.cursor.taken_end(),
            token,
        }
    }

    fn operator(&mut self, symbol: &str, args: Vec<Id>, span: &Span) -> Parsed<Id> {
        let id = self.tree.call(symbol, args, span)?;
        self.tree.link(id)
    }

    /// A whole expression, which may be a conditional.
    fn expr(&mut self) -> Parsed<Id> {
        let outer = self.nesting;
        self.nesting.relation += 1;
        self.nesting.arithmetic += 1;
        let start = self.cursor.range().start;
        let mut id = self.binary(OR)?;
        let token = self.cursor.range();
        if self.cursor.eat("?") {
            let then = self.binary(OR)?;
            self.cursor.expect(":")?;
            let otherwise = self.expr()?;
            id = self.operator("?:", vec![id, then, otherwise], &self.span(start, token))?;
        }
        self.nesting = outer;
        Ok(id)
    }

    /// The binary operator that comes next, if one does, and its precedence.
    fn next_operator(&self) -> Option<(&'static str, u8)> {
        let Token::Symbol(symbol) = *self.cursor.peek() else {
            return None;
        };
        let precedence = match symbol {
            "||" => OR,
            "&&" => AND,
            "<" | "<=" | ">" | ">=" | "==" | "!=" | "in" => RELATION,
            "+" | "-" => SUM,
            "*" | "/" | "%" => PRODUCT,
            _ => return None,
        };
        Some((symbol, precedence))
    }

    /// Operands joined by operators that bind at least as tightly as `weakest`.
    fn binary(&mut self, weakest: u8) -> Parsed<Id> {
        if self.nesting.relation.max(self.nesting.arithmetic) > MAX_DEPTH {
            return Err(too_deep(self.cursor.range()));
        }
        let start = self.cursor.range().start;
        let mut left = self.unary()?;
        while let Some((symbol, precedence)) = self.next_operator()
            && precedence >= weakest
        {
            left = if precedence <= AND {
                self.logic(left, start, symbol, precedence)?
            } else {
                self.operation(left, start, symbol, precedence)?
            };
        }
        Ok(left)
    }

    /// A run of `&&` or `||`. It is one node, so it may be of any length.
    fn logic(&mut self, first: Id, start: usize, symbol: &str, precedence: u8) -> Parsed<Id> {
        let token = self.cursor.range();
        let mut terms = vec![first];
        while self.cursor.eat(symbol) {
            terms.push(self.binary(precedence + 1)?);
        }
        let span = self.span(start, token);
        self.tree.add(
            Expr::Logic {
                decisive: precedence == OR,
                terms,
            },
            &span,
        )
    }

    fn operation(&mut self, left: Id, start: usize, symbol: &str, precedence: u8) -> Parsed<Id> {
        let token = self.cursor.range();
        self.cursor.advance();
        let outer = self.nesting;
        if precedence == RELATION {
            self.nesting.relation += 1;
        } else {
            self.nesting.arithmetic += 1;
        }
        let right = self.binary(precedence + 1)?;
        self.nesting = outer;
        self.operator(symbol, vec![left, right], &self.span(start, token))
    }

    /// An operand with any `!` or `-` before it. Two of a kind cancel out.
    fn unary(&mut self) -> Parsed<Id> {
        let token = self.cursor.range();
        let symbol = if self.cursor.sees("!") { "!" } else { "-" };
        let mut is_negated = false;
        if !self.cursor.sees_negative_number() {
            while self.cursor.eat(symbol) {
                is_negated = !is_negated;
            }
        }
        let operand = self.postfix()?;
        if !is_negated {
            return Ok(operand);
        }
        let span = self.span(token.start, token);
        self.tree.call(symbol, vec![operand], &span)
    }

    /// A value with any fields, methods and indices after it.
    fn postfix(&mut self) -> Parsed<Id> {
        let start = self.cursor.range().start;
        let mut id = self.primary()?;
        loop {
            if self.cursor.eat(".") {
                id = self.member(id, start)?;
            } else if self.cursor.sees("[") {
                id = self.index(id, start)?;
            } else {
                return Ok(id);
            }
        }
    }

    fn index(&mut self, operand: Id, start: usize) -> Parsed<Id> {
        let bracket = self.cursor.range().start;
        self.cursor.advance();
        let symbol = if self.cursor.eat("?") { "[?]" } else { "[]" };
        let index = self.expr()?;
        self.cursor.expect("]")?;
        let span = self.span(start, bracket..self.cursor.taken_end());
        self.operator(symbol, vec![operand, index], &span)
    }

    /// The field or the method after a dot.
    fn member(&mut self, operand: Id, start: usize) -> Parsed<Id> {
        let selection = if self.cursor.eat("?") {
            Selection::Optional
        } else {
            Selection::Plain
        };
        let (name, token) = self.cursor.name("a field's name")?;
        let id = if selection == Selection::Plain && self.cursor.eat("(") {
            let args = self.arguments()?;
            self.method(operand, name, args, self.span(start, token))?
        } else {
            self.select(operand, name, selection, &self.span(start, token))?
        };
        self.tree.link(id)
    }

    /// A field, or the end of a type's name such as `net.IP`.
    fn select(&mut self, operand: Id, name: &str, selection: Selection, span: &Span) -> Parsed<Id> {
        if selection == Selection::Plain
            && let Some(full_name) = self.qualified(operand, name)
            && library::named_type(&full_name).is_some()
        {
            return self.tree.add(Expr::Name(full_name), span);
        }
        let field = Expr::Select {
            operand,
            name: name.to_owned(),
            selection,
        };
        self.tree.add(field, span)
    }

    fn method(
        &mut self,
        receiver: Id,
        name: &str,
        mut args: Vec<Id>,
        mut span: Span,
    ) -> Parsed<Id> {
        if let Some(id) = macros::expand(&mut self.tree, receiver, name, &args, &span)? {
            return Ok(id);
        }
        // A function such as `sets.contains` wins over a method, even of a variable named `sets`.
        if let Some(full_name) = self.qualified(receiver, name)
            && library::function(&full_name).is_some()
        {
            span.token.start = span.range.start;
            return self.tree.call(&full_name, args, &span);
        }
        args.insert(0, receiver);
        self.tree.method(name, args, &span)
    }

    /// `operand.name` as one dotted name. None that is declared has more than three parts.
    fn qualified(&self, operand: Id, name: &str) -> Option<String> {
        match &self.tree[operand].expr {
            Expr::Name(first) if first != "self" => Some(format!("{first}.{name}")),
            Expr::Select {
                operand: inner,
                name: second,
                selection: Selection::Plain,
            } => match &self.tree[*inner].expr {
                Expr::Name(first) => Some(format!("{first}.{second}.{name}")),
                _ => None,
            },
            _ => None,
        }
    }

    /// What follows a call's `(`.
    fn arguments(&mut self) -> Parsed<Vec<Id>> {
        let mut args = Vec::new();
        while !self.cursor.eat(")") {
            if !args.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.unexpected("`,` or `)`"));
            }
            args.push(self.expr()?);
        }
        Ok(args)
    }

    fn primary(&mut self) -> Parsed<Id> {
        match self.cursor.peek() {
            Token::Symbol("(") => self.parenthesised(),
            Token::Symbol("[" | "{") => self.collection(),
            Token::Symbol(".") | Token::Name(_) => self.global(),
            _ => self.literal(),
        }
    }

    fn parenthesised(&mut self) -> Parsed<Id> {
        self.cursor.advance();
        let inner = self.expr()?;
        self.cursor.expect(")")?;
        Ok(inner)
    }

    fn literal(&mut self) -> Parsed<Id> {
        let start = self.cursor.range().start;
        let is_negative = self.cursor.sees_negative_number();
        if is_negative {
            self.cursor.advance();
        }
        let range = start..self.cursor.range().end;
        let value = match self.cursor.peek().clone() {
            Token::Int(magnitude) => {
                let sign = if is_negative { -1 } else { 1 };
                let signed = i64::try_from(sign * i128::from(magnitude));
                Scalar::Int(signed.map_err(|_| too_large(range.clone()))?)
            }
            Token::Literal(Scalar::Double(magnitude)) if is_negative => Scalar::Double(-magnitude),
            Token::Literal(value) => value,
            _ => return Err(self.cursor.unexpected("a value")),
        };
        self.cursor.advance();
        let span = self.span(start, range);
        self.tree.add(Expr::Literal(value), &span)
    }

    /// A variable, or a call that has no receiver.
    fn global(&mut self) -> Parsed<Id> {
        let start = self.cursor.range().start;
        let is_rooted = self.cursor.eat(".");
        let (name, token) = self.cursor.name("a name")?;
        if is_reserved(name) {
            return Err(reserved(name, token));
        }
        if !self.cursor.eat("(") {
            let span = self.span(start, token);
            return self.tree.add(Expr::Name(name.to_owned()), &span);
        }
        let args = self.arguments()?;
        let span = self.span(start, token);
        match args[..] {
            [field] if name == "has" && !is_rooted => {
                macros::has(&mut self.tree, field, span.range)
            }
            _ => self.tree.call(name, args, &span),
        }
    }

    /// A list or a map.
    fn collection(&mut self) -> Parsed<Id> {
        let token = self.cursor.range();
        let is_map = self.cursor.sees("{");
        let close = if is_map { "}" } else { "]" };
        self.cursor.advance();
        let mut keys = Vec::new();
        let mut elements = Vec::new();
        // The grammar allows a comma with nothing before it.
        let mut may_go_on = !self.cursor.eat(",");
        while may_go_on && !self.cursor.sees(close) {
            let optional = self.cursor.eat("?");
            if is_map {
                keys.push(self.expr()?);
                self.cursor.expect(":")?;
            }
            let value = self.expr()?;
            elements.push(Element { value, optional });
            may_go_on = self.cursor.eat(",");
        }
        self.cursor.expect(close)?;
        let expr = if is_map {
            Expr::Map(keys.into_iter().zip(elements).collect())
        } else {
            Expr::List(elements)
        };
        let span = self.span(token.start, token);
        self.tree.add(expr, &span)
    }
}
