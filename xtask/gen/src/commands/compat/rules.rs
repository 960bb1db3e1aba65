//! Decides whether a CEL rule already held for every valid object.
//!
//! It is propositional reasoning. Which fields are set is followed through logic and counting; any
//! other condition is an unknown, the same wherever it is written alike. The rule held if no choice
//! of unknowns passes the old rules and fails it. That covers a rule that is respelled or weakened,
//! and one that only concerns a new field or a new enum value.

use std::collections::HashMap;

use crdsmith_cel::ast::{ACCUMULATOR, Ast, Call, Expr, Id, Loop, Selection};
use crdsmith_cel::scalar::Scalar;
use crdsmith_schema::openapi::{RESOURCE_FIELDS, Schema, SchemaExt, or_empty};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

/// After this many choices, the rule counts as new.
const MAX_CHOICES: usize = 5_000;
/// So it does with this many unknowns at once.
const MAX_UNKNOWNS: usize = 100;

/// Whether `rule`, of the node `new`, passes whatever the node `old` accepted.
pub fn held(rule: &ValidationRule, old: &Schema, new: &Schema) -> bool {
    let comparable = old
        .rules()
        .iter()
        .filter(|old_rule| has_optional_old_self(old_rule) == has_optional_old_self(rule));
    let comparable: Vec<_> = comparable.collect();
    if comparable.iter().any(|old_rule| old_rule.rule == rule.rule) {
        return true;
    }
    let Ok(goal) = crdsmith_cel::parse(&rule.rule) else {
        return false;
    };
    // A transition rule says nothing about a new object.
    let premises: Vec<_> = comparable
        .into_iter()
        .filter(|old_rule| is_transition(rule) || !is_transition(old_rule))
        .filter_map(|old_rule| crdsmith_cel::parse(&old_rule.rule).ok())
        .collect();
    let mut search = Search {
        subject: Pair { old, new },
        unknowns: HashMap::new(),
        choices: 0,
    };
    search.proves(&goal, &premises)
}

fn has_optional_old_self(rule: &ValidationRule) -> bool {
    rule.optional_old_self == Some(true)
}

fn is_transition(rule: &ValidationRule) -> bool {
    rule.rule.contains("oldSelf")
}

/// The schema of one value, as it was and as it is.
#[derive(Clone, Copy)]
struct Pair<'a> {
    old: &'a Schema,
    new: &'a Schema,
}

impl Pair<'_> {
    /// A field that the old schema declares. A map's entry is none: it stays an unknown.
    fn field(self, name: &str) -> Option<Self> {
        Some(Self {
            old: self.old.field(name)?,
            new: or_empty(self.new.field(name)),
        })
    }

    /// Whether a field is set in all that was valid, or in none of it.
    fn has(self, escaped_name: &str) -> Option<bool> {
        let name = crdsmith_cel::unescape(escaped_name)?;
        if let Some(declared) = self.old.field(&name) {
            let was_always_set = self.old.required().contains(&name) && !declared.is_nullable();
            return was_always_set.then_some(true);
        }
        let was_open = self.old.preserves_unknown() || self.old.additional_properties.is_some();
        let was_supplied =
            RESOURCE_FIELDS.contains(&name.as_str()) && self.old.field("metadata").is_some();
        let is_defaulted = self.new.field(&name)?.default.is_some();
        let was_never_set = !was_open && !was_supplied && !is_defaulted;
        was_never_set.then_some(false)
    }
}

/// The value of a subexpression.
#[derive(Clone, PartialEq)]
enum Known {
    Bool(bool),
    Int(i64),
    List(Vec<Known>),
}

/// Why a subexpression has no value.
enum Stop {
    /// It depends on this unknown, which has no value yet.
    Undecided(String),
    /// It is beyond this reasoning.
    Opaque,
}

/// The variables of the loop around a subexpression, by name.
type Variables<'a> = [(&'a str, Known)];

struct Search<'a> {
    /// What `self` and `oldSelf` are.
    subject: Pair<'a>,
    /// The value that is chosen for each unknown, by its spelling.
    unknowns: HashMap<String, bool>,
    choices: usize,
}

impl<'a> Search<'a> {
    /// Whether `goal` is true or a premise is false, however the remaining unknowns are chosen.
    fn proves(&mut self, goal: &Ast, premises: &[Ast]) -> bool {
        let mut undecided = match self.condition(goal, goal.root, &[]) {
            Ok(true) => return true,
            Err(Stop::Undecided(unknown)) => Some(unknown),
            Ok(false) | Err(Stop::Opaque) => None,
        };
        for premise in premises {
            match self.condition(premise, premise.root, &[]) {
                Ok(false) => return true,
                Err(Stop::Undecided(unknown)) => undecided = undecided.or(Some(unknown)),
                Ok(true) | Err(Stop::Opaque) => {}
            }
        }

        self.choices += 1;
        if self.choices > MAX_CHOICES || self.unknowns.len() >= MAX_UNKNOWNS {
            return false;
        }
        let Some(unknown) = undecided else {
            return false;
        };
        let holds = [false, true].into_iter().all(|value| {
            self.unknowns.insert(unknown.clone(), value);
            self.proves(goal, premises)
        });
        self.unknowns.remove(&unknown);
        holds
    }

    /// A subexpression that must be a boolean. Outside a loop, an opaque one becomes an unknown.
    fn condition(&self, ast: &Ast, id: Id, variables: &Variables) -> Result<bool, Stop> {
        match self.value(ast, id, variables) {
            Ok(Known::Bool(value)) => Ok(value),
            Err(Stop::Opaque) if variables.is_empty() => self.unknown(spelling(ast, id)),
            Ok(_) => Err(Stop::Opaque),
            Err(stop) => Err(stop),
        }
    }

    fn unknown(&self, name: String) -> Result<bool, Stop> {
        let chosen = self.unknowns.get(&name).copied();
        chosen.ok_or(Stop::Undecided(name))
    }

    fn value(&self, ast: &Ast, id: Id, variables: &Variables) -> Result<Known, Stop> {
        match &ast[id].expr {
            Expr::Literal(Scalar::Bool(value)) => Ok(Known::Bool(*value)),
            Expr::Literal(Scalar::Int(value)) => Ok(Known::Int(*value)),
            Expr::Name(name) => match variables.iter().rfind(|(bound, _)| bound == name) {
                Some((_, value)) => Ok(value.clone()),
                None => Err(Stop::Opaque),
            },
            Expr::Select {
                operand: parent,
                name: field,
                selection: Selection::Presence,
            } => {
                let object = self.schemas(ast, *parent).ok_or(Stop::Opaque)?;
                let is_set = match object.has(field) {
                    Some(is_set) => is_set,
                    None => self.unknown(spelling(ast, id))?,
                };
                Ok(Known::Bool(is_set))
            }
            Expr::Logic { decisive, terms } => {
                let value = self.logic(ast, *decisive, terms, variables)?;
                Ok(Known::Bool(value))
            }
            Expr::List(items) if items.iter().all(|item| !item.optional) => {
                let ids = items.iter().map(|item| item.value);
                self.values(ast, ids, variables).map(Known::List)
            }
            Expr::Call(call) => self.call(ast, call, variables),
            // Nested loops could take exponential time.
            Expr::Loop(fold) if fold.second.is_none() && variables.is_empty() => {
                self.fold(ast, fold)
            }
            _ => Err(Stop::Opaque),
        }
    }

    fn values(
        &self,
        ast: &Ast,
        ids: impl Iterator<Item = Id>,
        variables: &Variables,
    ) -> Result<Vec<Known>, Stop> {
        ids.map(|id| self.value(ast, id, variables)).collect()
    }

    /// `||` or `&&`. One term with the `decisive` value settles it, even after one that has none.
    fn logic(
        &self,
        ast: &Ast,
        decisive: bool,
        terms: &[Id],
        variables: &Variables,
    ) -> Result<bool, Stop> {
        let mut result = Ok(!decisive);
        for term in terms {
            match self.condition(ast, *term, variables) {
                Ok(value) if value == decisive => return Ok(value),
                other => result = result.and(other),
            }
        }
        result
    }

    fn call(&self, ast: &Ast, call: &Call, variables: &Variables) -> Result<Known, Stop> {
        let name = call.name.as_str();
        match (name, call.args.as_slice()) {
            ("!", &[operand]) => {
                let value = self.condition(ast, operand, variables)?;
                return Ok(Known::Bool(!value));
            }
            ("?:", &[test, then, otherwise]) => {
                let passes = self.condition(ast, test, variables)?;
                let branch = if passes { then } else { otherwise };
                return self.value(ast, branch, variables);
            }
            ("==" | "!=", &[left, right]) => {
                let is_equal = self
                    .equals_text(ast, left, right)
                    .or_else(|| self.equals_text(ast, right, left));
                if let Some(is_equal) = is_equal {
                    return Ok(Known::Bool(is_equal? == (name == "==")));
                }
            }
            _ => {}
        }
        let args = self.values(ast, call.args.iter().copied(), variables)?;
        apply(name, &args).ok_or(Stop::Opaque)
    }

    fn fold(&self, ast: &Ast, fold: &Loop) -> Result<Known, Stop> {
        let Known::List(items) = self.value(ast, fold.over, &[])? else {
            return Err(Stop::Opaque);
        };
        let mut result = self.value(ast, fold.init, &[])?;
        for item in items {
            let variables = [(ACCUMULATOR, result), (&fold.first, item)];
            result = self.value(ast, fold.step, &variables)?;
        }
        self.value(ast, fold.result, &[(ACCUMULATOR, result)])
    }

    /// `field == 'text'`, if the two have those forms. It is false for a text that the old enum
    /// lacked.
    fn equals_text(&self, ast: &Ast, field: Id, text: Id) -> Option<Result<bool, Stop>> {
        let Expr::Literal(Scalar::String(text)) = &ast[text].expr else {
            return None;
        };
        let members = self.schemas(ast, field)?.old.members();
        let is_member = members.iter().any(|member| member.0 == **text);
        if !members.is_empty() && !is_member {
            return Some(Ok(false));
        }
        Some(self.unknown(format!("{} is {text:?}", spelling(ast, field))))
    }

    /// The old and the new schema of `self`, `oldSelf`, or a field below them.
    fn schemas(&self, ast: &Ast, id: Id) -> Option<Pair<'a>> {
        match &ast[id].expr {
            Expr::Name(name) if name == "self" || name == "oldSelf" => Some(self.subject),
            Expr::Select {
                operand: parent,
                name: field,
                selection: Selection::Plain,
            } => {
                let name = crdsmith_cel::unescape(field)?;
                self.schemas(ast, *parent)?.field(&name)
            }
            _ => None,
        }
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

/// A subexpression without its blanks, parentheses and style of quotes.
fn spelling(ast: &Ast, id: Id) -> String {
    let expr = &ast[id].expr;
    let head = match expr {
        Expr::Literal(value) => format!("{value:?}"),
        Expr::Name(name) | Expr::Bind { name, .. } => name.clone(),
        Expr::Select {
            name: field,
            selection,
            ..
        } => format!("{selection:?} {field}"),
        Expr::Call(call) => call.name.clone(),
        Expr::Logic { decisive, .. } => format!("until {decisive}"),
        Expr::List(items) => {
            let optional: Vec<_> = items.iter().map(|item| item.optional).collect();
            format!("{optional:?}")
        }
        Expr::Map(entries) => {
            let optional: Vec<_> = entries.iter().map(|(_, entry)| entry.optional).collect();
            format!("map {optional:?}")
        }
        Expr::Loop(fold) => format!("{} {} {:?}", fold.name, fold.first, fold.second),
    };
    let children = expr.children().into_iter();
    let children: Vec<_> = children.map(|child| spelling(ast, child)).collect();
    format!("{head}({})", children.join(","))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn has_held(text: &str) -> bool {
        let old = json!({
            "properties": {"a": {}, "b": {}, "mode": {"enum": ["Fast"]}},
            "x-kubernetes-validations": [{"rule": "has(self.a) != has(self.b)"}],
        });
        let new = json!({"properties": {"a": {}, "b": {}, "c": {}, "mode": {}}});
        let rule = from_value(json!({"rule": text})).unwrap();
        held(&rule, &from_value(old).unwrap(), &from_value(new).unwrap())
    }

    #[test]
    fn a_rule_held_if_it_is_weaker_or_concerns_only_what_is_new() {
        assert!(has_held("has(self.b) || has(self.a)"));
        assert!(has_held("!has(self.c) || self.c > 1"));
        assert!(has_held("self.mode != 'Slow'"));
        assert!(has_held(
            "[has(self.a), has(self.b), has(self.c)].exists_one(x, x)"
        ));
    }

    #[test]
    fn a_rule_is_new_if_a_valid_object_could_fail_it() {
        assert!(!has_held("has(self.a)"));
        assert!(!has_held("has(self.c)"));
        assert!(!has_held("self.mode != 'Fast'"));
    }
}
