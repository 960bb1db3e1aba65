//! CEL's grammar, and the limits on an expression's size.

use std::ops::Range;

use crate::ast::{Ast, Call, Element, Expr, Id, Node, Selection};
use crate::error;
use crate::escape::is_reserved;
use crate::lex::{self, Parsed, Token};
use crate::scalar::Scalar;
use crate::{Error, hint, library};

/// The server's limit on an expression's characters.
const MAX_LENGTH: usize = 100_000;
/// The server's limit on nested brackets, and on chained operators, fields and methods.
const MAX_DEPTH: usize = 250;
/// Our limit on the height of the tree with its macros expanded. It bounds every later recursion.
const MAX_HEIGHT: usize = 300;
/// Our limit on the nodes of that tree. Each `optMap` in a chain doubles them.
const MAX_NODES: usize = 500_000;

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
    let parse = || {
        if let Some((at, _)) = source.char_indices().nth(MAX_LENGTH) {
            let message = format!("the expression is longer than {MAX_LENGTH} characters");
            return Err(error::syntax(
                at..source.len(),
                message,
                Some("split it into several rules"),
            ));
        }
        let tokens = lex::tokens(source)?;
        let mut parser = Parser {
            source,
            tokens,
            at: 0,
            nodes: Vec::new(),
            sizes: Vec::new(),
            open: [0; 2],
        };
        let root = parser.expr()?;
        if *parser.peek() != Token::End {
            return Err(parser.unexpected("an operator"));
        }
        Ok(Ast {
            nodes: parser.nodes,
            root,
        })
    };
    parse().map_err(|error| *error)
}

#[derive(Clone, Copy, Default)]
struct Size {
    /// The longest chain of the forms that the server counts.
    chain: usize,
    height: usize,
    nodes: usize,
}

pub(crate) struct Parser<'a> {
    source: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    at: usize,
    pub(crate) nodes: Vec<Node>,
    sizes: Vec<Size>,
    /// How deep the server's parser is in its rules for relations and for arithmetic.
    open: [usize; 2],
}

/// Where a node is: all of it, and its own operator or name.
#[derive(Clone)]
pub(crate) struct Place {
    range: Range<usize>,
    token: Range<usize>,
}

fn too_deep(range: Range<usize>) -> Box<Error> {
    let message = format!("the expression is nested too deeply: the limit is {MAX_DEPTH} levels");
    error::syntax(range, message, Some("split it into several rules"))
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at].0
    }

    fn here(&self) -> Range<usize> {
        self.tokens[self.at].1.clone()
    }

    fn sees(&self, symbol: &str) -> bool {
        matches!(self.peek(), Token::Symbol(next) if *next == symbol)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let seen = self.sees(symbol);
        self.at += usize::from(seen);
        seen
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{symbol}`")))
        }
    }

    fn unexpected(&self, wanted: &str) -> Box<Error> {
        let text = |at: usize| {
            self.tokens
                .get(at)
                .map_or("", |(_, range)| &self.source[range.clone()])
        };
        let (before, found) = (text(self.at.wrapping_sub(1)), text(self.at));
        let message = match found {
            "" => format!("expected {wanted}, but the expression ends"),
            _ => format!("expected {wanted}, but found `{found}`"),
        };
        error::syntax(self.here(), message, hint::syntax(before, found).as_deref())
    }

    /// The place from the byte `start` to the last token taken.
    fn place(&self, start: usize, token: Range<usize>) -> Place {
        Place {
            range: start..self.tokens[self.at - 1].1.end,
            token,
        }
    }

    pub(crate) fn add(&mut self, expr: Expr, place: &Place) -> Parsed<Id> {
        let mut size = Size {
            chain: 0,
            height: 1,
            nodes: 1,
        };
        for child in expr.children() {
            let child = self.sizes[child];
            size.chain = size.chain.max(child.chain);
            size.height = size.height.max(child.height + 1);
            size.nodes = size.nodes.saturating_add(child.nodes);
        }
        if size.height > MAX_HEIGHT || size.nodes > MAX_NODES {
            return Err(too_deep(place.token.clone()));
        }
        self.sizes.push(size);
        self.nodes.push(Node {
            expr,
            range: place.range.clone(),
            token: place.token.clone(),
        });
        Ok(self.nodes.len() - 1)
    }

    pub(crate) fn call(
        &mut self,
        name: &str,
        method: bool,
        args: Vec<Id>,
        place: &Place,
    ) -> Parsed<Id> {
        self.add(
            Expr::Call(Call {
                name: name.to_owned(),
                function: library::function(name),
                method,
                args,
            }),
            place,
        )
    }

    /// Counts `id` as a link of a chain.
    fn link(&mut self, id: Id) -> Parsed<Id> {
        self.sizes[id].chain += 1;
        if self.sizes[id].chain > MAX_DEPTH {
            Err(too_deep(self.nodes[id].token.clone()))
        } else {
            Ok(id)
        }
    }

    fn operator(
        &mut self,
        name: &str,
        args: Vec<Id>,
        start: usize,
        token: Range<usize>,
    ) -> Parsed<Id> {
        let id = self.call(name, false, args, &self.place(start, token))?;
        self.link(id)
    }

    fn expr(&mut self) -> Parsed<Id> {
        let outer = self.open;
        self.open = outer.map(|depth| depth + 1);
        let start = self.here().start;
        let mut id = self.binary(OR)?;
        let token = self.here();
        if self.eat("?") {
            let then = self.binary(OR)?;
            self.expect(":")?;
            let otherwise = self.expr()?;
            id = self.operator("?:", vec![id, then, otherwise], start, token)?;
        }
        self.open = outer;
        Ok(id)
    }

    fn next_operator(&self) -> Option<(&'static str, u8)> {
        let Token::Symbol(symbol) = *self.peek() else {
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
        if self.open[0].max(self.open[1]) > MAX_DEPTH {
            return Err(too_deep(self.here()));
        }
        let start = self.here().start;
        let mut left = self.unary()?;
        while let Some((symbol, precedence)) = self
            .next_operator()
            .filter(|(_, precedence)| *precedence >= weakest)
        {
            left = self.operation(left, start, symbol, precedence)?;
        }
        Ok(left)
    }

    fn operation(&mut self, left: Id, start: usize, symbol: &str, precedence: u8) -> Parsed<Id> {
        let token = self.here();
        if precedence <= AND {
            let mut terms = vec![left];
            while self.eat(symbol) {
                terms.push(self.binary(precedence + 1)?);
            }
            return self.add(
                Expr::Logic(precedence == OR, terms),
                &self.place(start, token),
            );
        }
        self.at += 1;
        let rule = usize::from(precedence > RELATION);
        self.open[rule] += 1;
        let right = self.binary(precedence + 1)?;
        self.open[rule] -= 1;
        self.operator(symbol, vec![left, right], start, token)
    }

    fn sees_negative_number(&self) -> bool {
        self.sees("-")
            && matches!(
                self.tokens[self.at + 1].0,
                Token::Int(_) | Token::Literal(Scalar::Double(_))
            )
    }

    fn unary(&mut self) -> Parsed<Id> {
        let (token, symbol) = (self.here(), if self.sees("!") { "!" } else { "-" });
        let mut odd = false;
        if !self.sees_negative_number() {
            while self.eat(symbol) {
                odd = !odd;
            }
        }
        let start = self.here().start;
        let mut id = self.primary()?;
        while self.sees(".") || self.sees("[") {
            id = if self.sees(".") {
                self.member(id, start)
            } else {
                self.index(id, start)
            }?;
        }
        if odd {
            self.call(symbol, false, vec![id], &self.place(token.start, token))
        } else {
            Ok(id)
        }
    }

    fn index(&mut self, operand: Id, start: usize) -> Parsed<Id> {
        let open = self.here().start;
        self.at += 1;
        let name = if self.eat("?") { "[?]" } else { "[]" };
        let index = self.expr()?;
        self.expect("]")?;
        self.operator(
            name,
            vec![operand, index],
            start,
            open..self.tokens[self.at - 1].1.end,
        )
    }

    fn name(&mut self, wanted: &str) -> Parsed<(&'a str, Range<usize>)> {
        let (Token::Name(name), token) = self.tokens[self.at].clone() else {
            return Err(self.unexpected(wanted));
        };
        self.at += 1;
        Ok((name, token))
    }

    fn member(&mut self, operand: Id, start: usize) -> Parsed<Id> {
        self.at += 1;
        let selection = if self.eat("?") {
            Selection::Optional
        } else {
            Selection::Plain
        };
        let (name, token) = self.name("a field's name")?;
        let id = if selection == Selection::Plain && self.eat("(") {
            let args = self.arguments()?;
            self.method(operand, name, args, self.place(start, token))?
        } else {
            self.select(operand, name, selection, &self.place(start, token))?
        };
        self.link(id)
    }

    fn select(
        &mut self,
        operand: Id,
        name: &str,
        selection: Selection,
        place: &Place,
    ) -> Parsed<Id> {
        let full = self
            .qualified(operand, name)
            .filter(|full| library::named_type(full).is_some());
        match full {
            Some(full) if selection == Selection::Plain => self.add(Expr::Name(full), place),
            _ => self.add(Expr::Select(operand, name.to_owned(), selection), place),
        }
    }

    fn method(
        &mut self,
        receiver: Id,
        name: &str,
        mut args: Vec<Id>,
        mut place: Place,
    ) -> Parsed<Id> {
        if let Some(id) = self.expand(receiver, name, &args, &place)? {
            return Ok(id);
        }
        // A function such as `sets.contains` wins over a method, even of a variable named `sets`.
        if let Some(full) = self
            .qualified(receiver, name)
            .filter(|full| library::function(full).is_some())
        {
            place.token.start = place.range.start;
            return self.call(&full, false, args, &place);
        }
        args.insert(0, receiver);
        self.call(name, true, args, &place)
    }

    /// `operand.name` as one dotted name. None that is declared has more than three parts.
    fn qualified(&self, operand: Id, name: &str) -> Option<String> {
        match &self.nodes[operand].expr {
            Expr::Name(first) if first != "self" => Some(format!("{first}.{name}")),
            Expr::Select(inner, second, Selection::Plain) => match &self.nodes[*inner].expr {
                Expr::Name(first) => Some(format!("{first}.{second}.{name}")),
                _ => None,
            },
            _ => None,
        }
    }

    fn arguments(&mut self) -> Parsed<Vec<Id>> {
        let mut args = Vec::new();
        while !self.eat(")") {
            if !args.is_empty() && !self.eat(",") {
                return Err(self.unexpected("`,` or `)`"));
            }
            args.push(self.expr()?);
        }
        Ok(args)
    }

    fn primary(&mut self) -> Parsed<Id> {
        if self.eat("(") {
            let inner = self.expr()?;
            self.expect(")").map(|()| inner)
        } else if self.sees("[") || self.sees("{") {
            self.collection()
        } else if self.sees(".") || matches!(self.peek(), Token::Name(_)) {
            self.global()
        } else {
            self.literal()
        }
    }

    fn literal(&mut self) -> Parsed<Id> {
        let start = self.here().start;
        let negative = self.sees_negative_number() && self.eat("-");
        let range = start..self.here().end;
        let value = match self.peek().clone() {
            Token::Int(size) => {
                let value = if negative {
                    -i128::from(size)
                } else {
                    i128::from(size)
                };
                Scalar::Int(
                    value
                        .try_into()
                        .map_err(|_| lex::too_large(range.clone()))?,
                )
            }
            Token::Literal(Scalar::Double(size)) if negative => Scalar::Double(-size),
            Token::Literal(value) => value,
            _ => return Err(self.unexpected("a value")),
        };
        self.at += 1;
        self.add(Expr::Literal(value), &self.place(start, range))
    }

    fn global(&mut self) -> Parsed<Id> {
        let start = self.here().start;
        let rooted = self.eat(".");
        let (name, token) = self.name("a name")?;
        if is_reserved(name) {
            return Err(hint::reserved(name, token));
        }
        if !self.eat("(") {
            return self.add(Expr::Name(name.to_owned()), &self.place(start, token));
        }
        let args = self.arguments()?;
        let place = self.place(start, token);
        match args[..] {
            [field] if name == "has" && !rooted => self.has(field, place.range),
            _ => self.call(name, false, args, &place),
        }
    }

    fn collection(&mut self) -> Parsed<Id> {
        let (token, is_map) = (self.here(), self.sees("{"));
        let close = if is_map { "}" } else { "]" };
        self.at += 1;
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        // The grammar allows a comma with nothing before it.
        let mut more = !self.eat(",");
        while more && !self.sees(close) {
            let optional = self.eat("?");
            if is_map {
                keys.push(self.expr()?);
                self.expect(":")?;
            }
            values.push(Element {
                value: self.expr()?,
                optional,
            });
            more = self.eat(",");
        }
        self.expect(close)?;
        let expr = if is_map {
            Expr::Map(keys.into_iter().zip(values).collect())
        } else {
            Expr::List(values)
        };
        self.add(expr, &self.place(token.start, token))
    }
}
