//! What the server works out ahead of time: the conversions of constants, and constant patterns.
//!
//! A node comes after its children, so one pass finds every constant, such as `int(string(1))`.

use crdsmith_rules::{Problem, pattern};

use crate::error::Error;
use crate::scalar::{self, Scalar};
use crate::syntax::ast::{Ast, Call, Expr, Id};
use crate::types::Type;

pub(super) fn check(ast: &Ast, types: &[Type]) -> Result<(), Vec<Error>> {
    let mut constants = Constants {
        ast,
        values: Vec::with_capacity(types.len()),
        errors: Vec::new(),
    };
    for (node, ty) in ast.nodes.iter().zip(types) {
        let is_in_tree = *ty != Type::Broken;
        let value = if is_in_tree {
            constants.value(&node.expr)
        } else {
            None
        };
        constants.values.push(value);
    }
    if constants.errors.is_empty() {
        Ok(())
    } else {
        Err(constants.errors)
    }
}

struct Constants<'a> {
    ast: &'a Ast,
    /// The value of each node so far, if it is a constant.
    values: Vec<Option<Scalar>>,
    errors: Vec<Error>,
}

impl Constants<'_> {
    fn value(&mut self, expr: &Expr) -> Option<Scalar> {
        match expr {
            Expr::Literal(value) => Some(value.clone()),
            Expr::Call(call) if scalar::is_conversion(&call.name) => self.convert(call),
            Expr::Call(call) if matches!(&*call.name, "matches" | "find" | "findAll") => {
                self.check_patterns(call);
                None
            }
            _ => None,
        }
    }

    fn convert(&mut self, call: &Call) -> Option<Scalar> {
        let [arg] = call.args[..] else {
            return None;
        };
        let message = match scalar::convert(&call.name, self.values[arg].as_ref()?) {
            Ok(converted) => return Some(converted),
            Err(message) => message,
        };
        let help = match call.name.as_str() {
            "duration" => "write it like '1h30m'; the units are h, m, s, ms, us and ns",
            "timestamp" => "write it like '2030-01-31T12:00:00Z'",
            _ => "",
        };
        self.refuse(arg, message, help);
        None
    }

    fn check_patterns(&mut self, call: &Call) {
        // The server also takes a literal text in `matches(text, pattern)` for a pattern.
        let text = call.args[0];
        if !call.is_method && matches!(self.ast[text].expr, Expr::Literal(_)) {
            self.check_pattern(text);
        }
        self.check_pattern(call.args[1]);
    }

    fn check_pattern(&mut self, id: Id) {
        if let Some(Scalar::String(text)) = &self.values[id]
            && let Err(error) = pattern::check(text)
        {
            let message = format!("this pattern is invalid: {}", error.message);
            self.refuse(id, message, &error.help);
        }
    }

    fn refuse(&mut self, id: Id, message: String, help: &str) {
        let range = self.ast[id].range.clone();
        self.errors
            .push(Error::new(Problem::CelLiteral, range, message, help));
    }
}
