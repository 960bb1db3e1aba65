//! What the server checks once an expression is typed: its literals and its constants.

use crdsmith_rules::{Problem, pattern};

use crate::ast::{Ast, Call, Element, Expr, Id};
use crate::check::Typing;
use crate::error;
use crate::format::{Piece, pieces};
use crate::scalar::{self, Scalar};
use crate::{Error, Type, library};

/// Finds the list and map literals that mix types, and the arguments that don't fit a `format` template.
pub(crate) fn check_types(ast: &Ast, types: &[Type], lenient: bool) -> Vec<Error> {
    let literals = Literals {
        ast,
        types,
        lenient,
    };
    let mut errors = Vec::new();
    // A node comes after its children, so going backwards reaches each after the calls that enclose it.
    let mut in_format = vec![false; types.len()];
    for id in (0..types.len())
        .rev()
        .filter(|id| types[*id] != Type::Broken)
    {
        let expr = &ast[id].expr;
        let template = matches!(expr, Expr::Call(call) if call.name == "format");
        if template || in_format[id] {
            expr.children()
                .into_iter()
                .for_each(|child| in_format[child] = true);
        }
        errors.extend(match expr {
            Expr::Call(call) if template => literals.template(call),
            Expr::List(items) if !in_format[id] => {
                literals.uniform("a list's items", items.iter().copied())
            }
            Expr::Map(entries) if !in_format[id] => {
                let keys = entries.iter().map(|(key, _)| Element {
                    value: *key,
                    optional: false,
                });
                let values = entries.iter().map(|(_, value)| *value);
                literals
                    .uniform("a map's keys", keys)
                    .or_else(|| literals.uniform("a map's values", values))
            }
            Expr::Name(name)
                if matches!(types[id], Type::Meta(_)) && library::named_type(name).is_none() =>
            {
                Some(error::new(
                    Problem::CelType,
                    ast[id].range.clone(),
                    "a variable can't hold a type",
                ))
            }
            _ => None,
        });
    }
    errors.reverse();
    errors
}

struct Literals<'a> {
    ast: &'a Ast,
    types: &'a [Type],
    lenient: bool,
}

impl Literals<'_> {
    fn uniform(&self, what: &str, elements: impl Iterator<Item = Element>) -> Option<Error> {
        let mut typed = elements
            .map(
                |Element { value, optional }| match self.types[value].params() {
                    [inner] if optional => (value, inner),
                    _ => (value, &self.types[value]),
                },
            )
            .filter(|(_, found)| !(self.lenient && found.mentions_dyn()));
        let (_, first) = typed.next()?;
        let (id, other) = typed.find(|(_, other)| *other != first)?;
        let message = format!(
            "{what} must have one type, but this is {} after {}",
            other.noun(),
            first.noun()
        );
        let help = "convert it, or wrap each of them in `dyn(..)`";
        Some(
            error::new(Problem::CelType, self.ast[id].range.clone(), message).with_help(Some(help)),
        )
    }

    fn template(&self, call: &Call) -> Option<Error> {
        let (template, list) = (&self.ast[call.args[0]], &self.ast[call.args[1]]);
        let (Expr::Literal(Scalar::String(text)), Expr::List(args)) = (&template.expr, &list.expr)
        else {
            return None;
        };
        let letters: Vec<char> = match pieces(text) {
            Ok(pieces) => pieces
                .iter()
                .filter_map(|p| {
                    if let Piece::Clause(c, _) = p {
                        Some(*c)
                    } else {
                        None
                    }
                })
                .collect(),
            Err(message) => {
                let help = "write `%s` for any value, `%d` for an int, `%.2f` for a double, or `%%` for `%`";
                return Some(
                    error::new(Problem::CelLiteral, template.range.clone(), message)
                        .with_help(Some(help)),
                );
            }
        };
        if letters.len() != args.len() {
            let (wanted, given) = (letters.len(), args.len());
            let message = format!(
                "the template has placeholders for {wanted} of these values, but there are {given}"
            );
            return Some(error::new(Problem::CelLiteral, list.range.clone(), message));
        }
        letters
            .into_iter()
            .zip(args)
            .find_map(|(letter, arg)| self.clause(letter, arg.value))
    }

    fn clause(&self, letter: char, id: Id) -> Option<Error> {
        let found = &self.types[id];
        let fits = match (letter, found) {
            ('s', Type::Object(_) | Type::Named(_) | Type::Optional(_)) => false,
            ('s', _) if matches!(self.ast[id].expr, Expr::List(_) | Expr::Map(_)) => {
                return self.ast[id]
                    .expr
                    .children()
                    .into_iter()
                    .find_map(|part| self.clause(letter, part));
            }
            ('s', _)
            | (_, Type::Dyn)
            | ('b', Type::Bool)
            | ('x' | 'X', Type::String | Type::Bytes) => true,
            ('f' | 'e', _) => matches!(found, Type::Double | Type::String),
            _ => matches!(found, Type::Int | Type::Uint),
        };
        (!fits).then(|| {
            let message = format!("`%{letter}` can't format {}", found.noun());
            let help = (letter != 's').then_some("write `%s`");
            error::new(Problem::CelType, self.ast[id].range.clone(), message).with_help(help)
        })
    }
}

/// Works out the conversions of constants and compiles constant patterns, as the server does ahead of time.
pub(crate) fn check_constants(ast: &Ast, typing: &Typing) -> Result<(), Vec<Error>> {
    let mut errors = Vec::new();
    let mut constants: Vec<Option<Scalar>> = vec![None; ast.nodes.len()];
    for (id, node) in ast
        .nodes
        .iter()
        .enumerate()
        .filter(|(id, _)| typing.types[*id] != Type::Broken)
    {
        let mut refuse = |arg: Id, message, help: Option<&str>| {
            errors.push(
                error::new(Problem::CelLiteral, ast[arg].range.clone(), message).with_help(help),
            );
        };
        let Expr::Call(Call {
            name, args, method, ..
        }) = &node.expr
        else {
            constants[id] = if let Expr::Literal(value) = &node.expr {
                Some(value.clone())
            } else {
                None
            };
            continue;
        };
        if matches!(name.as_str(), "matches" | "find" | "findAll") {
            // The server also takes a literal text in `matches(text, pattern)` for a pattern.
            let text =
                (!method && matches!(ast[args[0]].expr, Expr::Literal(_))).then_some(args[0]);
            for arg in text.into_iter().chain([args[1]]) {
                if let Some(Scalar::String(text)) = &constants[arg]
                    && let Err(error) = pattern::check(text)
                {
                    refuse(
                        arg,
                        format!("this pattern is invalid: {}", error.message),
                        Some(&error.help),
                    );
                }
            }
        } else if let [arg] = args[..]
            && let Some(converted) = constants[arg]
                .as_ref()
                .and_then(|value| scalar::convert(name, value))
        {
            let help = match name.as_str() {
                "duration" => Some("write it like '1h30m'; the units are h, m, s, ms, us and ns"),
                "timestamp" => Some("write it like '2030-01-31T12:00:00Z'"),
                _ => None,
            };
            constants[id] = converted.map_err(|message| refuse(arg, message, help)).ok();
        }
    }
    if errors.is_empty() {
        Ok(())
    } else {
        Err(errors)
    }
}
