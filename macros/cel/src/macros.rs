//! Expands macros into the very folds that the server builds.

use std::ops::Range;

use crate::ast::{ACCUMULATOR, Element, Expr, Id, Loop, Selection};
use crate::error;
use crate::lex::Parsed;
use crate::parse::{Parser, Place};
use crate::scalar::Scalar;

/// The macros that are written as methods, each with an example of its arguments.
pub(crate) const METHODS: [(&str, &str); 10] = [
    ("all", "x, x > 0"),
    ("exists", "x, x > 0"),
    ("exists_one", "x, x > 0"),
    ("filter", "x, x > 0"),
    ("map", "x, x * 2"),
    ("optFlatMap", "x, x.?name"),
    ("optMap", "x, x * 2"),
    ("transformList", "i, x, x * 2"),
    ("transformMap", "k, v, v * 2"),
    ("transformMapEntry", "k, v, {v: k}"),
];

impl Parser<'_> {
    /// Turns the selection `field` into a test of its presence.
    pub(crate) fn has(&mut self, field: Id, range: Range<usize>) -> Parsed<Id> {
        let node = &mut self.nodes[field];
        let Expr::Select(_, _, selection @ Selection::Plain) = &mut node.expr else {
            let help = "write `has(self.name)` on the parent for a field, or `'key' in self` for a map's key";
            return Err(error::syntax(
                node.range.clone(),
                "`has` takes a field of an object",
                Some(help),
            ));
        };
        *selection = Selection::Presence;
        node.range = range;
        Ok(field)
    }

    /// The expansion of `receiver.name(args)`, if that is a macro.
    pub(crate) fn expand(
        &mut self,
        receiver: Id,
        name: &str,
        args: &[Id],
        place: &Place,
    ) -> Parsed<Option<Id>> {
        let variables = match (name, args.len()) {
            ("optMap" | "optFlatMap", 2) => {
                return self.map_optional(receiver, name, args, place).map(Some);
            }
            ("all" | "exists" | "exists_one", 2 | 3) | ("existsOne", 3) => args.len() - 1,
            ("map", 2 | 3) | ("filter", 2) => 1,
            ("transformList" | "transformMap" | "transformMapEntry", 3 | 4) => 2,
            _ => return Ok(None),
        };
        let first = self.variable(args[0], name)?;
        let second = (variables == 2)
            .then(|| self.variable(args[1], name))
            .transpose()?;
        if second.as_ref() == Some(&first) {
            let message = format!("both variables are named `{first}`");
            return Err(error::syntax(
                self.nodes[args[1]].range.clone(),
                message,
                Some("rename one"),
            ));
        }
        let [init, condition, step, result] = match name {
            "all" | "exists" => self.quantifier(name == "exists", args[variables], place)?,
            _ => self.gatherer(name, args[0], &args[variables..], place)?,
        };
        let fold = Loop {
            name: name.to_owned(),
            over: receiver,
            first,
            second,
            init,
            condition,
            step,
            result,
        };
        self.add(Expr::Loop(Box::new(fold)), place).map(Some)
    }

    fn variable(&self, id: Id, owner: &str) -> Parsed<String> {
        match &self.nodes[id].expr {
            Expr::Name(name) if name != "__result__" && !name.contains('.') => Ok(name.clone()),
            _ => {
                let message = format!("`{owner}` needs a name for its variable here");
                Err(error::syntax(
                    self.nodes[id].range.clone(),
                    message,
                    usage(owner).as_deref(),
                ))
            }
        }
    }

    fn accumulator(&mut self, place: &Place) -> Parsed<Id> {
        self.add(Expr::Name(ACCUMULATOR.to_owned()), place)
    }

    /// A fold that stops once `test` gives `decisive`.
    fn quantifier(&mut self, decisive: bool, test: Id, place: &Place) -> Parsed<[Id; 4]> {
        let init = self.add(Expr::Literal(Scalar::Bool(!decisive)), place)?;
        let so_far = self.accumulator(place)?;
        let undecided = if decisive {
            self.call("!", false, vec![so_far], place)?
        } else {
            so_far
        };
        let condition = self.call("@notFalse", false, vec![undecided], place)?;
        let step = self.add(Expr::Logic(decisive, vec![so_far, test]), place)?;
        Ok([init, condition, step, so_far])
    }

    /// A fold that counts or collects. `body` is a test, a value, or a test and then a value.
    fn gatherer(&mut self, name: &str, first: Id, body: &[Id], place: &Place) -> Parsed<[Id; 4]> {
        let (test, value) = match name {
            "exists_one" | "existsOne" => (
                Some(body[0]),
                self.add(Expr::Literal(Scalar::Int(1)), place)?,
            ),
            "filter" => (Some(body[0]), first),
            _ => ((body.len() == 2).then_some(body[0]), body[body.len() - 1]),
        };
        let so_far = self.accumulator(place)?;
        let mut result = so_far;
        let (init, function, args) = match name {
            "exists_one" | "existsOne" => {
                result = self.call("==", false, vec![so_far, value], place)?;
                (Expr::Literal(Scalar::Int(0)), "+", vec![so_far, value])
            }
            "transformMap" => (Expr::Map(Vec::new()), "@insert", vec![so_far, first, value]),
            "transformMapEntry" => (Expr::Map(Vec::new()), "@insert", vec![so_far, value]),
            _ => {
                let item = self.add(
                    Expr::List(vec![Element {
                        value,
                        optional: false,
                    }]),
                    place,
                )?;
                (Expr::List(Vec::new()), "+", vec![so_far, item])
            }
        };
        let mut step = self.call(function, false, args, place)?;
        if let Some(test) = test {
            step = self.call("?:", false, vec![test, step, so_far], place)?;
        }
        Ok([
            self.add(init, place)?,
            self.add(Expr::Literal(Scalar::Bool(true)), place)?,
            step,
            result,
        ])
    }

    fn map_optional(&mut self, receiver: Id, name: &str, args: &[Id], place: &Place) -> Parsed<Id> {
        let variable = self.variable(args[0], name)?;
        let present = self.call("hasValue", true, vec![receiver], place)?;
        let value = self.call("value", true, vec![receiver], place)?;
        let mut mapped = self.add(Expr::Bind(variable, value, args[1]), place)?;
        if name == "optMap" {
            mapped = self.call("optional.of", false, vec![mapped], place)?;
        }
        let none = self.call("optional.none", false, Vec::new(), place)?;
        self.call("?:", false, vec![present, mapped, none], place)
    }
}

/// How to call the macro `name`.
pub(crate) fn usage(name: &str) -> Option<String> {
    if name == "has" {
        return Some("write it like `has(self.name)`".to_owned());
    }
    // Only its form with two variables has this second name.
    let name = if name == "existsOne" {
        "exists_one"
    } else {
        name
    };
    METHODS
        .iter()
        .find(|(known, _)| *known == name)
        .map(|(_, args)| format!("write it like `self.{name}({args})`"))
}
