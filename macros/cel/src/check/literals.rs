//! What the server checks of literals once an expression is typed.
//!
//! A list or a map may not mix types, except inside a call of `format`. There the values must fit
//! the template's placeholders instead.

use crdsmith_rules::Problem;

use super::hint::mismatch;
use crate::error::Error;
use crate::library;
use crate::scalar::Scalar;
use crate::syntax::ast::{Ast, Call, Element, Expr, Id};
use crate::template::{self, Piece};
use crate::types::Type;

/// A typed expression. Each private method gives the first error in one node.
pub(super) struct Literals<'a> {
    pub ast: &'a Ast,
    pub types: &'a [Type],
    /// `dyn` may stand for any type.
    pub lenient: bool,
    pub checks_templates: bool,
}

impl Literals<'_> {
    /// The errors, in the order of their nodes.
    pub(super) fn check(&self) -> Vec<Error> {
        let Self { ast, types, .. } = *self;
        let mut errors = Vec::new();
        let mut in_format = vec![false; types.len()];
        // A node comes after its children, so going backwards reaches each after the calls around it.
        for id in (0..types.len()).rev() {
            if types[id] == Type::Broken {
                continue;
            }
            let expr = &ast[id].expr;
            let is_format = matches!(expr, Expr::Call(call) if call.name == "format");
            if is_format || in_format[id] {
                for child in expr.children() {
                    in_format[child] = true;
                }
            }
            let error = match expr {
                Expr::Call(call) if is_format && self.checks_templates => self.format(call),
                Expr::List(items) if !in_format[id] => self.list(items),
                Expr::Map(entries) if !in_format[id] => self.map(entries),
                Expr::Name(name) => self.name(id, name),
                _ => None,
            };
            errors.extend(error);
        }
        errors.reverse();
        errors
    }

    fn name(&self, id: Id, name: &str) -> Option<Error> {
        let is_type = matches!(self.types[id], Type::Meta(_));
        if !is_type || library::named_type(name).is_some() {
            return None;
        }
        Some(mismatch(
            &self.ast[id].range,
            "a variable can't hold a type",
            "",
        ))
    }

    fn list(&self, items: &[Element]) -> Option<Error> {
        self.uniform("a list's items", items.iter().copied())
    }

    fn map(&self, entries: &[(Id, Element)]) -> Option<Error> {
        let keys = entries.iter().map(|(key, _)| Element::required(*key));
        let values = entries.iter().map(|(_, value)| *value);
        self.uniform("a map's keys", keys)
            .or_else(|| self.uniform("a map's values", values))
    }

    /// The type of what `element` puts in its list or map.
    fn element_type(&self, element: Element) -> &Type {
        let found = &self.types[element.value];
        match found.params() {
            [content] if element.optional => content,
            _ => found,
        }
    }

    fn uniform(&self, what: &str, elements: impl Iterator<Item = Element>) -> Option<Error> {
        let is_known =
            |element: &Element| !(self.lenient && self.element_type(*element).mentions_dyn());
        let mut known = elements.filter(is_known);
        let first = self.element_type(known.next()?);
        let odd = known.find(|element| self.element_type(*element) != first)?;
        let message = format!(
            "{what} must have one type, but this is {} after {}",
            self.element_type(odd).noun(),
            first.noun()
        );
        let help = "convert it, or wrap each of them in `dyn(..)`";
        Some(mismatch(&self.ast[odd.value].range, message, help))
    }

    /// Only a literal template with a literal list is checked.
    fn format(&self, call: &Call) -> Option<Error> {
        let template = &self.ast[call.args[0]];
        let list = &self.ast[call.args[1]];
        let Expr::Literal(Scalar::String(text)) = &template.expr else {
            return None;
        };
        let Expr::List(values) = &list.expr else {
            return None;
        };
        let letters = match placeholder_letters(text) {
            Ok(letters) => letters,
            Err(message) => {
                let help = "write `%s` for any value, `%d` for an int, `%.2f` for a double, \
                            or `%%` for `%`";
                return Some(Error::new(
                    Problem::CelLiteral,
                    template.range.clone(),
                    message,
                    help,
                ));
            }
        };
        if letters.len() != values.len() {
            let message = format!(
                "the template has placeholders for {} of these values, but there are {}",
                letters.len(),
                values.len()
            );
            return Some(Error::new(
                Problem::CelLiteral,
                list.range.clone(),
                message,
                "",
            ));
        }
        let mut pairs = letters.into_iter().zip(values);
        pairs.find_map(|(letter, element)| self.placeholder(letter, element.value))
    }

    fn placeholder(&self, letter: char, id: Id) -> Option<Error> {
        let node = &self.ast[id];
        let found = &self.types[id];
        if !can_format(letter, found) {
            let message = format!("`%{letter}` can't format {}", found.noun());
            let help = if letter == 's' { "" } else { "write `%s`" };
            return Some(mismatch(&node.range, message, help));
        }
        if letter == 's' && matches!(node.expr, Expr::List(_) | Expr::Map(_)) {
            let mut parts = node.expr.children().into_iter();
            return parts.find_map(|part| self.placeholder(letter, part));
        }
        None
    }
}

fn placeholder_letters(text: &str) -> Result<Vec<char>, String> {
    let mut letters = Vec::new();
    for piece in template::pieces(text)? {
        if let Piece::Placeholder { letter, .. } = piece {
            letters.push(letter);
        }
    }
    Ok(letters)
}

fn can_format(letter: char, ty: &Type) -> bool {
    match (letter, ty) {
        ('s', _) => !matches!(ty, Type::Object(_) | Type::Named(_) | Type::Optional(_)),
        (_, Type::Dyn) | ('b', Type::Bool) | ('x' | 'X', Type::String | Type::Bytes) => true,
        ('f' | 'e', _) => matches!(ty, Type::Double | Type::String),
        _ => matches!(ty, Type::Int | Type::Uint),
    }
}
