//! Expands macros into the very folds that the server builds.
//!
//! The server estimates and charges for the expansion, so `self.all(x, test)` must become the same
//! nodes here: `@result` starts as `true`, and is `@result && test` after each round. Every added
//! node has the span of the macro's call.

use std::ops::Range;

use super::ast::{ACCUMULATOR, Element, Expr, Id, Loop, Selection};
use super::error::{Parsed, syntax_error};
use super::tree::{Span, Tree};
use crate::scalar::Scalar;

/// The macros that are written as methods, each with an example of its arguments.
const METHODS: [(&str, &str); 11] = [
    ("all", "x, x > 0"),
    ("exists", "x, x > 0"),
    ("exists_one", "x, x > 0"),
    ("filter", "x, x > 0"),
    ("map", "x, x * 2"),
    ("optFlatMap", "x, x.?name"),
    ("optMap", "x, x * 2"),
    ("sortBy", "x, x.name"),
    ("transformList", "i, x, x * 2"),
    ("transformMap", "k, v, v * 2"),
    ("transformMapEntry", "k, v, {v: k}"),
];

/// The variable that holds the receiver of `sortBy`. No expression can spell it.
const UNSORTED: &str = "@unsorted";

/// The names of all macros.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    METHODS.into_iter().map(|(name, _)| name).chain(["has"])
}

/// How to call `name`, if it is a macro.
pub(crate) fn usage(name: &str) -> Option<String> {
    let name = match name {
        "has" => return Some("write it like `has(self.name)`".to_owned()),
        // Only its form with two variables has this second name.
        "existsOne" => "exists_one",
        _ => name,
    };
    let (_, args) = METHODS.iter().find(|(known, _)| *known == name)?;
    Some(format!("write it like `self.{name}({args})`"))
}

/// Turns the selection `field` into a test of its presence, which stands at `range`.
pub(super) fn has(tree: &mut Tree, field: Id, range: Range<usize>) -> Parsed<Id> {
    let node = &mut tree[field];
    let Expr::Select {
        selection: selection @ Selection::Plain,
        ..
    } = &mut node.expr
    else {
        let message = "`has` takes a field of an object";
        let help = "write `has(self.name)` on the parent for a field, \
                    or `'key' in self` for a map's key";
        return Err(syntax_error(node.range.clone(), message, help));
    };
    *selection = Selection::Presence;
    node.range = range;
    Ok(field)
}

/// The expansion of `receiver.name(args)`, if that is a macro.
pub(super) fn expand(
    tree: &mut Tree,
    receiver: Id,
    name: &str,
    args: &[Id],
    span: &Span,
) -> Parsed<Option<Id>> {
    let mut expansion = Expansion { tree, name, span };
    let variable_count = match (name, args.len()) {
        ("optMap" | "optFlatMap", 2) => {
            return expansion.map_optional(receiver, args[0], args[1]).map(Some);
        }
        ("sortBy", 2) => return expansion.sort_by(receiver, args[0], args[1]).map(Some),
        ("all" | "exists" | "exists_one", 2 | 3) | ("existsOne", 3) => args.len() - 1,
        ("map", 2 | 3) | ("filter", 2) => 1,
        ("transformList" | "transformMap" | "transformMapEntry", 3 | 4) => 2,
        _ => return Ok(None),
    };
    let (variables, body) = args.split_at(variable_count);
    expansion.fold(receiver, variables, body).map(Some)
}

/// The parts of a [`Loop`] in which the macros differ.
struct Parts {
    init: Id,
    condition: Id,
    step: Id,
    result: Id,
}

struct Expansion<'a> {
    tree: &'a mut Tree,
    /// The macro's name.
    name: &'a str,
    span: &'a Span,
}

impl Expansion<'_> {
    fn add(&mut self, expr: Expr) -> Parsed<Id> {
        self.tree.add(expr, self.span)
    }

    fn call(&mut self, name: &str, args: Vec<Id>) -> Parsed<Id> {
        self.tree.call(name, args, self.span)
    }

    fn accumulator(&mut self) -> Parsed<Id> {
        self.add(Expr::Name(ACCUMULATOR.to_owned()))
    }

    /// The name that the argument `id` declares.
    fn variable(&self, id: Id) -> Parsed<String> {
        let node = &self.tree[id];
        if let Expr::Name(name) = &node.expr
            && name != "__result__"
            && !name.contains('.')
        {
            return Ok(name.clone());
        }
        let message = format!("`{}` needs a name for its variable here", self.name);
        let help = usage(self.name).unwrap_or_default();
        Err(syntax_error(node.range.clone(), message, help))
    }

    /// `body` is a test, a value, or a test and then a value.
    fn fold(&mut self, over: Id, variables: &[Id], body: &[Id]) -> Parsed<Id> {
        let first = self.variable(variables[0])?;
        let second = variables.get(1).map(|id| self.variable(*id)).transpose()?;
        if second.as_ref() == Some(&first) {
            let range = self.tree[variables[1]].range.clone();
            let message = format!("both variables are named `{first}`");
            return Err(syntax_error(range, message, "rename one"));
        }
        let last = body[body.len() - 1];
        let test = (body.len() == 2).then_some(body[0]);
        let parts = match self.name {
            "all" => self.quantify(false, last),
            "exists" => self.quantify(true, last),
            "exists_one" | "existsOne" => self.count_to_one(last),
            "filter" => self.collect_list(Some(last), variables[0]),
            "transformMap" => self.collect_map(test, &[variables[0], last]),
            "transformMapEntry" => self.collect_map(test, &[last]),
            _ => self.collect_list(test, last),
        }?;
        let fold = Loop {
            name: self.name.to_owned(),
            over,
            first,
            second,
            init: parts.init,
            condition: parts.condition,
            step: parts.step,
            result: parts.result,
        };
        self.add(Expr::Loop(Box::new(fold)))
    }

    /// A fold that stops once `test` gives `decisive`.
    fn quantify(&mut self, decisive: bool, test: Id) -> Parsed<Parts> {
        let init = self.add(Expr::Literal(Scalar::Bool(!decisive)))?;
        let so_far = self.accumulator()?;
        let undecided = if decisive {
            self.call("!", vec![so_far])?
        } else {
            so_far
        };
        Ok(Parts {
            init,
            condition: self.call("@notFalse", vec![undecided])?,
            step: self.add(Expr::Logic {
                decisive,
                terms: vec![so_far, test],
            })?,
            result: so_far,
        })
    }

    fn count_to_one(&mut self, test: Id) -> Parsed<Parts> {
        let one = self.add(Expr::Literal(Scalar::Int(1)))?;
        let so_far = self.accumulator()?;
        let result = self.call("==", vec![so_far, one])?;
        let grown = self.call("+", vec![so_far, one])?;
        let zero = Expr::Literal(Scalar::Int(0));
        let parts = self.gather(zero, so_far, Some(test), grown)?;
        Ok(Parts { result, ..parts })
    }

    fn collect_list(&mut self, test: Option<Id>, item: Id) -> Parsed<Parts> {
        let so_far = self.accumulator()?;
        let addition = self.add(Expr::List(vec![Element::required(item)]))?;
        let grown = self.call("+", vec![so_far, addition])?;
        self.gather(Expr::List(Vec::new()), so_far, test, grown)
    }

    /// `addition` is a key and its value, or a map.
    fn collect_map(&mut self, test: Option<Id>, addition: &[Id]) -> Parsed<Parts> {
        let so_far = self.accumulator()?;
        let grown = self.call("@insert", [&[so_far], addition].concat())?;
        self.gather(Expr::Map(Vec::new()), so_far, test, grown)
    }

    /// A fold that never stops early, and takes `grown` for `so_far` whenever `test` holds.
    fn gather(&mut self, init: Expr, so_far: Id, test: Option<Id>, grown: Id) -> Parsed<Parts> {
        let step = match test {
            Some(test) => self.call("?:", vec![test, grown, so_far])?,
            None => grown,
        };
        Ok(Parts {
            init: self.add(init)?,
            condition: self.add(Expr::Literal(Scalar::Bool(true)))?,
            step,
            result: so_far,
        })
    }

    /// `receiver`, sorted by the list of each item's `key`.
    fn sort_by(&mut self, receiver: Id, variable: Id, key: Id) -> Parsed<Id> {
        let mapped = self.add(Expr::Name(UNSORTED.to_owned()))?;
        let keys = self.fold(mapped, &[variable], &[key])?;
        let sorted = self.add(Expr::Name(UNSORTED.to_owned()))?;
        let body = self.tree.method("@sortBy", vec![sorted, keys], self.span)?;
        self.add(Expr::Bind {
            name: UNSORTED.to_owned(),
            value: receiver,
            body,
        })
    }

    /// `receiver.hasValue() ? body : optional.none()`, where `body` sees the receiver's value.
    fn map_optional(&mut self, receiver: Id, variable: Id, body: Id) -> Parsed<Id> {
        let variable = self.variable(variable)?;
        let is_present = self.tree.method("hasValue", vec![receiver], self.span)?;
        let value = self.tree.method("value", vec![receiver], self.span)?;
        let mut mapped = self.add(Expr::Bind {
            name: variable,
            value,
            body,
        })?;
        if self.name == "optMap" {
            mapped = self.call("optional.of", vec![mapped])?;
        }
        let none = self.call("optional.none", Vec::new())?;
        self.call("?:", vec![is_present, mapped, none])
    }
}
