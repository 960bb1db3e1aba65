//! The search for an object that passes the old rules and fails a new one.
//!
//! Logic and counting are followed here. Any other condition is an atom, which the [`World`] decides
//! or asks to have chosen. As on the server, a condition is true, false or an error, and only true
//! passes.

use crdsmith_cel::ast::{ACCUMULATOR, Call, Expr, Id, Loop, Selection};
use crdsmith_cel::scalar::Scalar;

use super::rule::{Rule, Stop};
use super::world::World;

/// After this many choices, the rule counts as new.
const MAX_CHOICES: usize = 5_000;
/// So it does with this many unknowns at once.
const MAX_UNKNOWNS: usize = 100;

/// The value of a subexpression.
#[derive(Clone, PartialEq)]
enum Known {
    Bool(bool),
    Int(i64),
    List(Vec<Known>),
}

/// The variables of the loop around a subexpression, by name.
type Variables<'a> = [(&'a str, Known)];

pub struct Search<'a> {
    pub world: World<'a>,
    pub goal: &'a Rule<'a>,
    pub premises: &'a [Rule<'a>],
    /// The server forgives a `false` of the goal, so only an error counts.
    pub is_ratcheted: bool,
    pub choices: usize,
}

impl Search<'_> {
    /// Whether the goal passes or a premise does not, however the remaining unknowns are chosen.
    pub fn proves(&mut self) -> bool {
        let mut undecided = match self.verdict(self.goal) {
            Ok(passes) if passes || self.is_ratcheted => return true,
            Err(Stop::Undecided(unknown)) => Some(unknown),
            _ => None,
        };
        for premise in self.premises {
            match self.verdict(premise) {
                Ok(false) | Err(Stop::Error) => return true,
                Err(Stop::Undecided(unknown)) => undecided = undecided.or(Some(unknown)),
                Ok(true) | Err(Stop::Opaque) => {}
            }
        }

        self.choices += 1;
        if self.choices > MAX_CHOICES || self.world.unknowns.len() >= MAX_UNKNOWNS {
            return false;
        }
        let Some(unknown) = undecided else {
            return false;
        };
        let holds = [false, true].into_iter().all(|value| {
            self.world.unknowns.insert(unknown.clone(), value);
            self.proves()
        });
        self.world.unknowns.remove(&unknown);
        holds
    }

    fn verdict(&self, rule: &Rule) -> Result<bool, Stop> {
        let reader = Reader {
            world: &self.world,
            rule,
        };
        reader.condition(rule.ast.root, &[])
    }
}

/// Evaluates one rule, as far as the unknowns are chosen.
struct Reader<'a> {
    world: &'a World<'a>,
    rule: &'a Rule<'a>,
}

impl Reader<'_> {
    /// A subexpression that must be a boolean. Outside a loop, an opaque one is an atom.
    fn condition(&self, id: Id, variables: &Variables) -> Result<bool, Stop> {
        if let Some(branch) = self.taken_branch(id, variables)? {
            return self.condition(branch, variables);
        }
        match self.value(id, variables) {
            Ok(Known::Bool(value)) => Ok(value),
            Err(Stop::Opaque) if variables.is_empty() => self.world.atom(self.rule, id),
            Ok(_) => Err(Stop::Opaque),
            Err(stop) => Err(stop),
        }
    }

    /// The branch that a `?:` takes, if this is one.
    fn taken_branch(&self, id: Id, variables: &Variables) -> Result<Option<Id>, Stop> {
        let Expr::Call(call) = &self.rule.ast[id].expr else {
            return Ok(None);
        };
        let ("?:", &[test, then, otherwise]) = (call.name.as_str(), call.args.as_slice()) else {
            return Ok(None);
        };
        let passes = self.condition(test, variables)?;
        Ok(Some(if passes { then } else { otherwise }))
    }

    fn value(&self, id: Id, variables: &Variables) -> Result<Known, Stop> {
        if let Some(branch) = self.taken_branch(id, variables)? {
            return self.value(branch, variables);
        }
        match &self.rule.ast[id].expr {
            Expr::Literal(Scalar::Bool(value)) => Ok(Known::Bool(*value)),
            Expr::Literal(Scalar::Int(value)) => Ok(Known::Int(*value)),
            Expr::Name(name) => match variables.iter().rfind(|(bound, _)| bound == name) {
                Some((_, value)) => Ok(value.clone()),
                None => Err(Stop::Opaque),
            },
            Expr::Select {
                selection: Selection::Presence,
                ..
            } => self.world.has(self.rule, id).map(Known::Bool),
            Expr::Logic { decisive, terms } => {
                self.logic(*decisive, terms, variables).map(Known::Bool)
            }
            Expr::List(items) if items.iter().all(|item| !item.optional) => {
                let ids = items.iter().map(|item| item.value);
                self.values(ids, variables).map(Known::List)
            }
            Expr::Call(call) => self.call(call, variables),
            // Nested loops could take exponential time.
            Expr::Loop(fold) if fold.second.is_none() && variables.is_empty() => self.fold(fold),
            _ => Err(Stop::Opaque),
        }
    }

    fn values(
        &self,
        ids: impl Iterator<Item = Id>,
        variables: &Variables,
    ) -> Result<Vec<Known>, Stop> {
        ids.map(|id| self.value(id, variables)).collect()
    }

    /// `||` or `&&`. One term with the `decisive` value settles it, even after one that has none.
    fn logic(&self, decisive: bool, terms: &[Id], variables: &Variables) -> Result<bool, Stop> {
        let mut result = Ok(!decisive);
        for term in terms {
            match self.condition(*term, variables) {
                Ok(value) if value == decisive => return Ok(value),
                Ok(_) => {}
                // An error stands only if no other term may yet settle it.
                Err(stop) if matches!(result, Ok(_) | Err(Stop::Error)) => result = Err(stop),
                Err(_) => {}
            }
        }
        result
    }

    fn call(&self, call: &Call, variables: &Variables) -> Result<Known, Stop> {
        let name = call.name.as_str();
        match (name, call.args.as_slice()) {
            ("!", &[operand]) => {
                let value = self.condition(operand, variables)?;
                return Ok(Known::Bool(!value));
            }
            ("==" | "!=", &[left, right]) => match self.world.equals_text(self.rule, left, right) {
                Err(Stop::Opaque) => {}
                is_equal => return Ok(Known::Bool(is_equal? == (name == "=="))),
            },
            _ => {}
        }
        let args = self.values(call.args.iter().copied(), variables)?;
        apply(name, &args).ok_or(Stop::Opaque)
    }

    fn fold(&self, fold: &Loop) -> Result<Known, Stop> {
        let Known::List(items) = self.value(fold.over, &[])? else {
            return Err(Stop::Opaque);
        };
        let mut result = self.value(fold.init, &[])?;
        for item in items {
            let variables = [(ACCUMULATOR, result), (&fold.first, item)];
            result = match self.value(fold.step, &variables) {
                // A later item may settle the loop all the same.
                Err(Stop::Error) => return Err(Stop::Opaque),
                step => step?,
            };
        }
        self.value(fold.result, &[(ACCUMULATOR, result)])
    }
}

/// The few functions that counting needs.
fn apply(function: &str, args: &[Known]) -> Option<Known> {
    use Known::{Bool, Int, List};
    let result = match (function, args) {
        ("==", [a, b]) => Bool(a == b),
        ("!=", [a, b]) => Bool(a != b),
        ("<", [Int(a), Int(b)]) => Bool(a < b),
        (">", [Int(a), Int(b)]) => Bool(a > b),
        ("<=", [Int(a), Int(b)]) => Bool(a <= b),
        (">=", [Int(a), Int(b)]) => Bool(a >= b),
        ("+", [Int(a), Int(b)]) => Int(a.checked_add(*b)?),
        ("+", [List(a), List(b)]) => List([a.as_slice(), b].concat()),
        ("size", [List(items)]) => Int(items.len().try_into().ok()?),
        _ => return None,
    };
    Some(result)
}
