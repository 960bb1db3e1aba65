//! Evaluates a checked expression as the server does.

mod data;
mod lists;
mod meter;
mod net;
mod operators;
mod quantity;
mod semver;
mod strings;
mod template;
mod value;

use crdsmith_cel::ast::{ACCUMULATOR, Call, Element, Expr, Id, Loop, Selection};
use crdsmith_cel::scalar::{self, Scalar};
use crdsmith_cel::{Program, library};

pub(super) use self::meter::Meter;
pub(super) use self::value::Value;
use self::value::{Map, Value::Optional};

/// Why an expression has no value.
#[derive(Clone, Debug)]
pub(super) enum Fault {
    /// It fails on the server too.
    Error(String),
    /// It costs more than the server allows.
    Cost,
    /// It needs something that we lack, so the server's result is unknown.
    Unsupported(String),
    /// It takes more work than we allow ourselves, so the server's result is unknown.
    Work,
}

type Outcome<T = Value> = Result<T, Fault>;

fn error<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Fault::Error(message.into()))
}

fn no_overload<T>() -> Outcome<T> {
    error("no such overload")
}

/// The value of `program` for `self` and, if there is one, `oldSelf`.
pub(super) fn evaluate(
    program: &Program,
    own: &Value,
    old: Option<Value>,
    meter: &mut Meter,
) -> Outcome {
    let mut variables = vec![("self", own.clone().readable())];
    variables.extend(old.map(|old| ("oldSelf", old.readable())));
    meter.start_expression();
    Evaluator {
        program,
        variables,
        meter,
    }
    .eval(program.ast.root)
}

struct Evaluator<'a> {
    program: &'a Program,
    /// A loop's accumulator can hold an error, which a later round may absorb.
    variables: Vec<(&'a str, Outcome)>,
    meter: &'a mut Meter,
}

impl<'a> Evaluator<'a> {
    fn eval(&mut self, id: Id) -> Outcome {
        self.meter.work(1)?;
        match &self.program.ast[id].expr {
            Expr::Literal(value) => Ok(Value::Scalar(value.clone())),
            Expr::Name(name) => self.name(name),
            Expr::Select(operand, name, selection) => self.select(*operand, name, *selection),
            Expr::Call(call) => self.call(id, call),
            Expr::Logic(decisive, terms) => self.logic(*decisive, terms),
            Expr::List(items) => self.list(id, items),
            Expr::Map(entries) => self.map(id, entries),
            Expr::Loop(fold) => self.fold(fold),
            Expr::Bind(name, value, body) => {
                let value = self.eval(*value);
                self.variables.push((name, value));
                let result = self.eval(*body);
                self.variables.pop();
                result
            }
        }
    }

    fn variable(&mut self, name: &str) -> Option<&mut Outcome> {
        self.variables
            .iter_mut()
            .rfind(|(known, _)| *known == name)
            .map(|(_, value)| value)
    }

    fn name(&mut self, name: &str) -> Outcome {
        match self.variable(name).cloned() {
            Some(value) => self.meter.charge(1).and(value).map(Value::resolved),
            None if library::named_type(name).is_some() => Ok(Value::Type(name.into())),
            None => error(format!("no such attribute: {name}")),
        }
    }

    /// Evaluates a branch of `?:`, where the server does not charge for a variable.
    fn branch(&mut self, id: Id) -> Outcome {
        match &self.program.ast[id].expr {
            Expr::Name(name) if let Some(value) = self.variable(name) => {
                value.clone().map(Value::resolved)
            }
            _ => self.path_start(id),
        }
    }

    /// Evaluates what a field, an index or a `?:` starts from. The server resolves a whole chain of those as one path.
    fn path_start(&mut self, id: Id) -> Outcome {
        let value = self.eval(id)?;
        match &self.program.ast[id].expr {
            Expr::Select(..) => Ok(value),
            Expr::Call(call) if matches!(call.name.as_str(), "[]" | "[?]" | "?:") => Ok(value),
            _ => Ok(value.resolved()),
        }
    }

    fn select(&mut self, operand: Id, name: &str, selection: Selection) -> Outcome {
        let owner = self.path_start(operand)?;
        self.meter.charge(1)?;
        let found = operators::index(&owner, &name.into(), selection != Selection::Plain)?;
        if selection != Selection::Presence {
            return Ok(found);
        }
        self.meter.refund(1);
        Ok(matches!(found, Optional(Some(_))).into())
    }

    /// A term that decides the result absorbs the errors of the others.
    fn logic(&mut self, decisive: bool, terms: &[Id]) -> Outcome {
        let mut fault = None;
        for term in terms {
            match self.eval(*term).and_then(|value| value.bool()) {
                Ok(value) if value == decisive => return Ok(decisive.into()),
                Ok(_) => {}
                Err(fatal @ (Fault::Cost | Fault::Work)) => return Err(fatal),
                Err(unknown @ Fault::Unsupported(_)) => fault = Some(unknown),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        fault.map_or(Ok((!decisive).into()), Err)
    }

    /// Whether the server works the value out ahead of time, and so does not charge for it.
    fn is_constant(&self, id: Id) -> bool {
        let expr = &self.program.ast[id].expr;
        let foldable = match expr {
            Expr::Literal(_) | Expr::List(_) | Expr::Map(_) => true,
            Expr::Call(call) => scalar::convert(&call.name, &Scalar::Null).is_some(),
            _ => false,
        };
        foldable
            && expr
                .children()
                .into_iter()
                .all(|child| self.is_constant(child))
    }

    fn element(&mut self, element: Element) -> Outcome<Option<Value>> {
        match self.eval(element.value)? {
            value if !element.optional => Ok(Some(value)),
            Optional(value) => value.as_deref().cloned().map(Value::readable).transpose(),
            _ => no_overload(),
        }
    }

    fn built(&mut self, id: Id, value: Value, cost: u64) -> Outcome {
        self.meter
            .charge(if self.is_constant(id) { 0 } else { cost })?;
        self.meter.weigh(&value)?;
        Ok(value)
    }

    fn list(&mut self, id: Id, elements: &[Element]) -> Outcome {
        let mut items = Vec::new();
        for element in elements {
            items.extend(self.element(*element)?);
        }
        self.built(id, items.into(), 10)
    }

    fn map(&mut self, id: Id, entries: &[(Id, Element)]) -> Outcome {
        let mut map = Map::default();
        for (key, element) in entries {
            let key = self.eval(*key)?;
            match self.element(*element)? {
                Some(value) => map.entries.insert(key.key()?, (key, value)),
                None => map.entries.remove(&key.key()?),
            };
        }
        self.built(id, Value::Map(map.into()), 30)
    }

    fn fold(&mut self, fold: &'a Loop) -> Outcome {
        let rounds = self.eval(fold.over)?.rounds(fold.second.is_some())?;
        self.meter.work(rounds.len())?;
        let outer = self.variables.len();
        let init = self.eval(fold.init);
        self.variables.push((ACCUMULATOR, init));
        let result = self
            .run_rounds(fold, rounds)
            .and_then(|()| self.eval(fold.result));
        self.variables.truncate(outer);
        result
    }

    fn run_rounds(&mut self, fold: &'a Loop, rounds: Vec<(Value, Value)>) -> Outcome<()> {
        let accumulator = self.variables.len() - 1;
        for (first, second) in rounds {
            if !self.eval(fold.condition)?.bool()? {
                break;
            }
            self.variables.push((&fold.first, first.readable()));
            self.variables
                .extend(fold.second.as_deref().map(|name| (name, second.readable())));
            let next = self.eval(fold.step);
            self.variables.truncate(accumulator + 1);
            if let Err(fatal @ (Fault::Cost | Fault::Work)) = next {
                return Err(fatal);
            }
            self.variables[accumulator].1 = next;
        }
        Ok(())
    }

    /// The calls that don't simply evaluate all their arguments.
    fn call(&mut self, id: Id, call: &Call) -> Outcome {
        let expr = |id: &Id| &self.program.ast[*id].expr;
        match (call.name.as_str(), &call.args[..]) {
            ("?:", [test, then, otherwise]) => {
                let chosen = if self.eval(*test)?.bool()? {
                    then
                } else {
                    otherwise
                };
                self.branch(*chosen)
            }
            ("@notFalse", [test]) => {
                let value = self.eval(*test).and_then(|value| value.bool());
                self.meter.charge(1).map(|()| value.unwrap_or(true).into())
            }
            ("or" | "orValue", [first, second]) => match self.eval(*first)? {
                Optional(None) => self.eval(*second),
                Optional(Some(value)) if call.name == "orValue" => Value::clone(&value).readable(),
                present @ Optional(_) => Ok(present),
                _ => no_overload(),
            },
            ("[]" | "[?]", [owner, key]) => {
                let (owner, key) = (self.path_start(*owner)?, self.eval(*key)?);
                self.meter.weigh(&key)?;
                self.meter.charge(1)?;
                operators::index(&owner, &key, call.name == "[?]")
            }
            ("in", [_, list]) if matches!(expr(list), Expr::List(items) if items.is_empty()) => {
                Ok(false.into())
            }
            ("+" | "@insert", [first, rest @ ..]) if matches!(expr(first), Expr::Name(name) if name == ACCUMULATOR) => {
                self.accumulate(rest)
            }
            _ => self.strict(id, call),
        }
    }

    fn arguments(&mut self, args: &[Id]) -> Outcome<Vec<Value>> {
        let mut values = Vec::with_capacity(args.len());
        for arg in args {
            values.push(self.eval(*arg)?);
        }
        Ok(values)
    }

    /// Adds to the accumulator in place, so that a loop takes linear time.
    fn accumulate(&mut self, args: &[Id]) -> Outcome {
        self.name(ACCUMULATOR)?;
        let args = self.arguments(args)?;
        self.meter.charge(1)?;
        let taken = self
            .variable(ACCUMULATOR)
            .map(|slot| std::mem::replace(slot, Ok(false.into())));
        lists::accumulate(taken.unwrap_or_else(no_overload)?, &args)
    }

    fn strict(&mut self, id: Id, call: &Call) -> Outcome {
        let (name, args) = (call.name.as_str(), self.arguments(&call.args)?);
        let free = self.is_constant(id) || name == "in" && self.is_constant(call.args[1]);
        self.meter.before_call(call, &args, free)?;
        match (name, &args[..]) {
            ("matches" | "find" | "findAll", [text, pattern, limit @ ..]) => {
                // A pattern from the data may have to be compiled each time.
                self.meter.work(if self.is_constant(call.args[1]) {
                    0
                } else {
                    1_000
                })?;
                strings::search(name, text.str()?, pattern.str()?, limit.first())
            }
            ("sum", [list]) => lists::sum(list, self.program.type_of(id)),
            _ => {
                let libraries = [
                    operators::call,
                    lists::call,
                    strings::call,
                    quantity::call,
                    semver::call,
                    net::call,
                ];
                let result = libraries
                    .iter()
                    .find_map(|library| library(name, &args).transpose());
                let result = result.unwrap_or_else(no_overload)?;
                self.meter.after_call(name, &result).map(|()| result)
            }
        }
    }
}
