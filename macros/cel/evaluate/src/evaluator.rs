//! Walks the tree of an expression.
//!
//! This has the forms that decide what is evaluated: variables, logic, loops and a few calls. Each
//! charges the meter just where the server does, so that both stop at the same budget.

use std::collections::BTreeSet;
use std::mem;
use std::rc::Rc;

use super::error::{Outcome, RuntimeError, failure, no_overload};
use super::functions::{self, formats, lists, operators, patterns};
use super::host::Host;
use super::meter::Meter;
use super::value::{Entry, Map, Value};
use crdsmith_cel::Program;
use crdsmith_cel::ast::{ACCUMULATOR, Call, Element, Expr, Id, Loop, Selection};
use crdsmith_cel::size::{NEW_LIST, NEW_MAP};
use crdsmith_cel::{library, scalar};

/// The work of compiling a pattern from the data, which may have to be done each time.
const PATTERN_WORK: usize = 1_000;

/// The value of `program` for `self` and, if there is one, `oldSelf`.
///
/// # Errors
/// Why the server finds no value, or why we can't tell which it finds.
pub fn evaluate(
    program: &Program,
    value: &Value,
    old_value: Option<Value>,
    host: Host,
    meter: &mut Meter,
) -> Result<Value, RuntimeError> {
    evaluate_blind(program, &BTreeSet::new(), value, old_value, host, meter)
}

/// Like [`evaluate`], but the values of the `blind` subexpressions are taken to be unknown. So a
/// result holds whatever they are.
///
/// # Errors
/// As for [`evaluate`]. It is [`RuntimeError::Unsupported`] if the result depends on one of them.
pub fn evaluate_blind(
    program: &Program,
    blind: &BTreeSet<Id>,
    value: &Value,
    old_value: Option<Value>,
    host: Host,
    meter: &mut Meter,
) -> Result<Value, RuntimeError> {
    let mut variables = vec![("self", value.clone().readable())];
    if let Some(old_value) = old_value {
        variables.push(("oldSelf", old_value.readable()));
    }
    meter.start_expression();
    let mut evaluator = Evaluator {
        program,
        blind,
        variables,
        host,
        meter,
    };
    evaluator.eval(program.ast().root)
}

struct Evaluator<'a> {
    program: &'a Program,
    blind: &'a BTreeSet<Id>,
    /// A loop's accumulator can hold an error, which a later round may absorb.
    variables: Vec<(&'a str, Outcome<Value>)>,
    host: Host,
    meter: &'a mut Meter,
}

impl<'a> Evaluator<'a> {
    fn expr(&self, id: Id) -> &'a Expr {
        &self.program.ast()[id].expr
    }

    fn eval(&mut self, id: Id) -> Outcome<Value> {
        self.meter.work(1)?;
        let value = self.eval_form(id)?;
        if self.blind.contains(&id) {
            return Err(RuntimeError::Unsupported("a value is unknown".to_owned()));
        }
        Ok(value)
    }

    fn eval_form(&mut self, id: Id) -> Outcome<Value> {
        match self.expr(id) {
            Expr::Literal(value) => Ok(Value::Scalar(value.clone())),
            Expr::Name(name) => self.name(name),
            Expr::Select {
                operand,
                name,
                selection,
            } => self.select(*operand, name, *selection),
            Expr::Call(call) => self.call(id, call),
            Expr::Logic { decisive, terms } => self.logic(*decisive, terms),
            Expr::List(items) => self.list(id, items),
            Expr::Map(entries) => self.map(id, entries),
            Expr::Loop(fold) => self.fold(fold),
            Expr::Bind { name, value, body } => {
                let value = self.eval(*value);
                self.variables.push((name, value));
                let result = self.eval(*body);
                self.variables.pop();
                result
            }
        }
    }

    fn condition(&mut self, id: Id) -> Outcome<bool> {
        self.eval(id)?.bool()
    }

    fn variable(&mut self, name: &str) -> Option<&mut Outcome<Value>> {
        let (_, value) = self
            .variables
            .iter_mut()
            .rfind(|(known, _)| *known == name)?;
        Some(value)
    }

    fn name(&mut self, name: &str) -> Outcome<Value> {
        if let Some(value) = self.variable(name).cloned() {
            self.meter.charge(1)?;
            return value.map(Value::resolved);
        }
        match library::named_type(name) {
            Some(_) => Ok(Value::Type(name.into())),
            None => Err(failure(format!("no such attribute: {name}"))),
        }
    }

    /// Evaluates a branch of `?:`, where the server does not charge for a variable.
    fn branch(&mut self, id: Id) -> Outcome<Value> {
        if let Expr::Name(name) = self.expr(id)
            && !self.blind.contains(&id)
            && let Some(value) = self.variable(name)
        {
            return value.clone().map(Value::resolved);
        }
        self.path_start(id)
    }

    /// Evaluates what a field, an index or a `?:` starts from. The server resolves a whole chain of
    /// those as one path.
    fn path_start(&mut self, id: Id) -> Outcome<Value> {
        let value = self.eval(id)?;
        let is_in_chain = match self.expr(id) {
            Expr::Select { .. } => true,
            Expr::Call(call) => matches!(call.name.as_str(), "[]" | "[?]" | "?:"),
            _ => false,
        };
        Ok(if is_in_chain { value } else { value.resolved() })
    }

    fn select(&mut self, operand: Id, name: &str, selection: Selection) -> Outcome<Value> {
        let owner = self.path_start(operand)?;
        self.meter.charge(1)?;
        let found = operators::index(&owner, &name.into(), selection != Selection::Plain)?;
        if selection != Selection::Presence {
            return Ok(found);
        }
        // `has` is free, once it has succeeded.
        self.meter.refund(1);
        Ok(matches!(found, Value::Optional(Some(_))).into())
    }

    /// A term that decides the result absorbs the errors of the others.
    fn logic(&mut self, decisive: bool, terms: &[Id]) -> Outcome<Value> {
        let mut pending = None;
        for term in terms {
            match self.condition(*term) {
                Ok(value) if value == decisive => return Ok(decisive.into()),
                Ok(_) => {}
                Err(error) if error.is_fatal() => return Err(error),
                // On the server this term may decide, so it outweighs an error that is certain.
                Err(unknown @ RuntimeError::Unsupported(_)) => pending = Some(unknown),
                Err(error) => pending = pending.or(Some(error)),
            }
        }
        match pending {
            Some(error) => Err(error),
            None => Ok((!decisive).into()),
        }
    }

    /// Whether the server works the value out ahead of time, and so does not charge for it.
    fn is_constant(&self, id: Id) -> bool {
        let expr = self.expr(id);
        let is_foldable = match expr {
            Expr::Literal(_) | Expr::List(_) | Expr::Map(_) => true,
            Expr::Call(call) => scalar::is_conversion(&call.name),
            _ => false,
        };
        is_foldable
            && expr
                .children()
                .into_iter()
                .all(|child| self.is_constant(child))
    }

    /// What `element` puts in its list or map, if anything.
    fn element(&mut self, element: Element) -> Outcome<Option<Value>> {
        let value = self.eval(element.value)?;
        if !element.optional {
            return Ok(Some(value));
        }
        match value {
            Value::Optional(Some(content)) => Rc::unwrap_or_clone(content).readable().map(Some),
            Value::Optional(None) => Ok(None),
            _ => Err(no_overload()),
        }
    }

    /// Accounts for `value`, which the literal `id` has built.
    fn built(&mut self, id: Id, value: Value, cost: u64) -> Outcome<Value> {
        let cost = if self.is_constant(id) { 0 } else { cost };
        self.meter.charge(cost)?;
        self.meter.weigh(&value)?;
        Ok(value)
    }

    fn list(&mut self, id: Id, elements: &[Element]) -> Outcome<Value> {
        let mut items = Vec::new();
        for element in elements {
            items.extend(self.element(*element)?);
        }
        self.built(id, items.into(), NEW_LIST)
    }

    fn map(&mut self, id: Id, entries: &[(Id, Element)]) -> Outcome<Value> {
        let mut map = Map::default();
        for (key, element) in entries {
            let key = self.eval(*key)?;
            match self.element(*element)? {
                Some(value) => map.entries.insert(key.key()?, Entry { key, value }),
                None => map.entries.remove(&key.key()?),
            };
        }
        self.built(id, Value::Map(map.into()), NEW_MAP)
    }

    fn fold(&mut self, fold: &'a Loop) -> Outcome<Value> {
        let over = self.eval(fold.over)?;
        let entries = over.entries()?;
        self.meter.work(entries.len())?;
        let outer = self.variables.len();
        let init = self.eval(fold.init);
        self.variables.push((ACCUMULATOR, init));
        let is_list = matches!(over, Value::List(_));
        let rounds = self.run_rounds(fold, entries, is_list);
        let result = rounds.and_then(|()| self.eval(fold.result));
        self.variables.truncate(outer);
        result
    }

    fn run_rounds(&mut self, fold: &'a Loop, entries: Vec<Entry>, is_list: bool) -> Outcome<()> {
        let accumulator = self.variables.len() - 1;
        for Entry { key, value } in entries {
            if !self.condition(fold.condition)? {
                break;
            }
            if let Some(second) = &fold.second {
                self.variables.push((&fold.first, key.readable()));
                self.variables.push((second, value.readable()));
            } else {
                let element = if is_list { value } else { key };
                self.variables.push((&fold.first, element.readable()));
            }
            let next = self.eval(fold.step);
            self.variables.truncate(accumulator + 1);
            match next {
                Err(error) if error.is_fatal() => return Err(error),
                _ => self.variables[accumulator].1 = next,
            }
        }
        Ok(())
    }

    /// The calls that don't simply evaluate all their arguments.
    fn call(&mut self, id: Id, call: &Call) -> Outcome<Value> {
        match (call.name.as_str(), &call.args[..]) {
            ("?:", &[test, then, otherwise]) => {
                let chosen = if self.condition(test)? {
                    then
                } else {
                    otherwise
                };
                self.branch(chosen)
            }
            ("@notFalse", &[test]) => {
                let may_go_on = self.condition(test).unwrap_or(true);
                self.meter.charge(1)?;
                Ok(may_go_on.into())
            }
            ("or" | "orValue", &[optional, fallback]) => self.or(&call.name, optional, fallback),
            ("[]", &[owner, key]) => self.index(owner, key, false),
            ("[?]", &[owner, key]) => self.index(owner, key, true),
            // The server folds this to `false`, so the left operand can't fail.
            ("in", &[_, list]) if self.is_empty_list(list) => Ok(false.into()),
            ("+" | "@insert", [first, additions @ ..]) if self.is_accumulator(*first) => {
                self.accumulate(additions)
            }
            _ => self.strict_call(id, call),
        }
    }

    fn is_empty_list(&self, id: Id) -> bool {
        matches!(self.expr(id), Expr::List(items) if items.is_empty())
    }

    fn is_accumulator(&self, id: Id) -> bool {
        matches!(self.expr(id), Expr::Name(name) if name == ACCUMULATOR)
    }

    fn or(&mut self, function: &str, optional: Id, fallback: Id) -> Outcome<Value> {
        match self.eval(optional)? {
            Value::Optional(None) => self.eval(fallback),
            Value::Optional(Some(content)) if function == "orValue" => {
                Rc::unwrap_or_clone(content).readable()
            }
            present @ Value::Optional(_) => Ok(present),
            _ => Err(no_overload()),
        }
    }

    fn index(&mut self, owner: Id, key: Id, optional: bool) -> Outcome<Value> {
        let owner = self.path_start(owner)?;
        let key = self.eval(key)?;
        self.meter.weigh(&key)?;
        self.meter.charge(1)?;
        operators::index(&owner, &key, optional)
    }

    fn arguments(&mut self, args: &[Id]) -> Outcome<Vec<Value>> {
        let mut values = Vec::with_capacity(args.len());
        for arg in args {
            values.push(self.eval(*arg)?);
        }
        Ok(values)
    }

    /// Adds to the accumulator in place, so that a loop takes linear time.
    fn accumulate(&mut self, additions: &[Id]) -> Outcome<Value> {
        // Reading it has a price, and passes on an error that it holds.
        self.name(ACCUMULATOR)?;
        let additions = self.arguments(additions)?;
        self.meter.charge(1)?;
        let slot = self.variable(ACCUMULATOR).ok_or_else(no_overload)?;
        // Taking it out leaves it unshared, so it is not copied. The loop refills the slot.
        let so_far = mem::replace(slot, Ok(false.into()))?;
        lists::accumulate(so_far, &additions)
    }

    /// A call that needs the values of all its arguments.
    fn strict_call(&mut self, id: Id, call: &Call) -> Outcome<Value> {
        let name = call.name.as_str();
        let args = self.arguments(&call.args)?;
        // The server builds a constant list into a set ahead of time, and looks into it for free.
        let is_free = self.is_constant(id) || (name == "in" && self.is_constant(call.args[1]));
        self.meter.before_call(call, &args, is_free)?;
        let result = match (name, &args[..]) {
            ("matches" | "find" | "findAll", [text, pattern, limit @ ..]) => {
                if !self.is_constant(call.args[1]) {
                    self.meter.work(PATTERN_WORK)?;
                }
                patterns::search(name, text.str()?, pattern.str()?, limit.first())?
            }
            ("validate", [Value::Format(format), text]) => {
                formats::validate(self.host, format, text.str()?)
            }
            ("sum", [list]) => lists::sum(list.items()?, self.program.type_of(id))?,
            _ => functions::call(self.program.kubernetes, name, &args)?,
        };
        self.meter.after_call(name, &result)?;
        Ok(result)
    }
}
