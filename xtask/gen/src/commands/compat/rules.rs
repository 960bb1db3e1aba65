//! Decides whether a CEL rule already held for every valid object.
//!
//! It is propositional reasoning. Which fields are set is followed through logic and counting; any other condition is an
//! unknown, the same wherever it is written alike. The rule held if no choice of unknowns passes the old rules and fails
//! it. That covers a rule that is respelled or weakened, and one that only concerns a new field or a new enum value.

use std::collections::HashMap;

use crdsmith_cel::ast::{ACCUMULATOR, Ast, Call, Expr, Id, Loop, Selection};
use crdsmith_cel::scalar::Scalar;
use serde_json::Value;

use crate::io::view::{PRESERVE, RESOURCE_FIELDS, RULES, View};

/// After this many choices, or with this many unknowns at once, the rule counts as new.
const MAX_CHOICES: usize = 5_000;
const MAX_UNKNOWNS: usize = 100;

/// Whether `rule`, of the node `new`, passes whatever the node `old` accepted.
pub fn held(rule: &Value, old: &Value, new: &Value) -> bool {
    const ON_CREATE: &str = "optionalOldSelf";
    let alike = old
        .list(RULES)
        .iter()
        .filter(|before| before.flag(ON_CREATE) == rule.flag(ON_CREATE));
    if alike.clone().any(|before| before["rule"] == rule["rule"]) {
        return true;
    }
    let Ok(goal) = crdsmith_cel::parse(rule.text("rule")) else {
        return false;
    };
    // A transition rule says nothing about a new object.
    let is_transition = |rule: &Value| rule.text("rule").contains("oldSelf");
    let premises = alike.filter(|before| is_transition(rule) || !is_transition(before));
    let premises: Vec<_> = premises
        .filter_map(|before| crdsmith_cel::parse(before.text("rule")).ok())
        .collect();
    Search {
        old,
        new,
        unknowns: HashMap::new(),
        choices: 0,
    }
    .proves(&goal, &premises)
}

#[derive(Clone, PartialEq)]
enum Known {
    Bool(bool),
    Int(i64),
    List(Vec<Known>),
}

enum Stop {
    /// It depends on this unknown, which has no value yet.
    Undecided(String),
    /// It is beyond this reasoning.
    Opaque,
}

type Variables<'a> = [(&'a str, Known)];

struct Search<'a> {
    old: &'a Value,
    new: &'a Value,
    unknowns: HashMap<String, bool>,
    choices: usize,
}

impl<'a> Search<'a> {
    fn proves(&mut self, goal: &Ast, premises: &[Ast]) -> bool {
        let mut open = None;
        for (ast, settles) in
            std::iter::once((goal, true)).chain(premises.iter().map(|premise| (premise, false)))
        {
            match self.condition(ast, ast.root, &[]) {
                Ok(value) if value == settles => return true,
                Err(Stop::Undecided(unknown)) => open = open.or(Some(unknown)),
                _ => {}
            }
        }
        self.choices += 1;
        let Some(unknown) =
            open.filter(|_| self.choices <= MAX_CHOICES && self.unknowns.len() < MAX_UNKNOWNS)
        else {
            return false;
        };
        let holds = [false, true].into_iter().all(|value| {
            self.unknowns.insert(unknown.clone(), value);
            self.proves(goal, premises)
        });
        self.unknowns.remove(&unknown);
        holds
    }

    /// A subexpression that must be a boolean. Outside a loop, one that is opaque becomes an unknown.
    fn condition(&self, ast: &Ast, id: Id, variables: &Variables) -> Result<bool, Stop> {
        match self.value(ast, id, variables) {
            Ok(Known::Bool(value)) => Ok(value),
            Err(Stop::Opaque) if variables.is_empty() => self.unknown(spelling(ast, id)),
            Ok(_) => Err(Stop::Opaque),
            Err(stop) => Err(stop),
        }
    }

    fn unknown(&self, name: String) -> Result<bool, Stop> {
        self.unknowns
            .get(&name)
            .copied()
            .ok_or(Stop::Undecided(name))
    }

    fn value(&self, ast: &Ast, id: Id, variables: &Variables) -> Result<Known, Stop> {
        Ok(match &ast[id].expr {
            Expr::Literal(Scalar::Bool(value)) => Known::Bool(*value),
            Expr::Literal(Scalar::Int(value)) => Known::Int(*value),
            Expr::Name(name) => variables
                .iter()
                .rfind(|(own, _)| own == name)
                .ok_or(Stop::Opaque)?
                .1
                .clone(),
            Expr::Select(parent, field, Selection::Presence) => {
                let nodes = self.nodes(ast, *parent).ok_or(Stop::Opaque)?;
                Known::Bool(
                    presence(nodes, field).map_or_else(|| self.unknown(spelling(ast, id)), Ok)?,
                )
            }
            Expr::Logic(decisive, terms) => {
                let mut result = Ok(!decisive);
                for term in terms {
                    match self.condition(ast, *term, variables) {
                        Ok(value) if value == *decisive => return Ok(Known::Bool(value)),
                        other => result = result.and(other),
                    }
                }
                Known::Bool(result?)
            }
            Expr::List(items) if items.iter().all(|item| !item.optional) => Known::List(
                items
                    .iter()
                    .map(|item| self.value(ast, item.value, variables))
                    .collect::<Result<_, _>>()?,
            ),
            Expr::Call(call) => self.call(ast, call, variables)?,
            // Nested loops could take exponential time.
            Expr::Loop(fold) if fold.second.is_none() && variables.is_empty() => {
                self.fold(ast, fold)?
            }
            _ => return Err(Stop::Opaque),
        })
    }

    fn call(&self, ast: &Ast, call: &Call, variables: &Variables) -> Result<Known, Stop> {
        let name = call.name.as_str();
        match (name, call.args.as_slice()) {
            ("!", &[operand]) => return Ok(Known::Bool(!self.condition(ast, operand, variables)?)),
            ("?:", &[test, then, otherwise]) => {
                return self.value(
                    ast,
                    if self.condition(ast, test, variables)? {
                        then
                    } else {
                        otherwise
                    },
                    variables,
                );
            }
            ("==" | "!=", &[left, right]) => {
                if let Some(equal) = self
                    .equals_text(ast, left, right)
                    .or_else(|| self.equals_text(ast, right, left))
                {
                    return Ok(Known::Bool(equal? == (name == "==")));
                }
            }
            _ => {}
        }
        let args: Vec<_> = call
            .args
            .iter()
            .map(|arg| self.value(ast, *arg, variables))
            .collect::<Result<_, _>>()?;
        Ok(match (name, args.as_slice()) {
            ("==", [a, b]) => Known::Bool(a == b),
            ("!=", [a, b]) => Known::Bool(a != b),
            ("<", [Known::Int(a), Known::Int(b)]) | (">", [Known::Int(b), Known::Int(a)]) => {
                Known::Bool(a < b)
            }
            ("<=", [Known::Int(a), Known::Int(b)]) | (">=", [Known::Int(b), Known::Int(a)]) => {
                Known::Bool(a <= b)
            }
            ("+", [Known::Int(a), Known::Int(b)]) => {
                Known::Int(a.checked_add(*b).ok_or(Stop::Opaque)?)
            }
            ("+", [Known::List(a), Known::List(b)]) => Known::List([a.as_slice(), b].concat()),
            ("size", [Known::List(items)]) => {
                Known::Int(items.len().try_into().map_err(|_| Stop::Opaque)?)
            }
            _ => return Err(Stop::Opaque),
        })
    }

    fn fold(&self, ast: &Ast, fold: &Loop) -> Result<Known, Stop> {
        let Known::List(items) = self.value(ast, fold.over, &[])? else {
            return Err(Stop::Opaque);
        };
        let mut result = self.value(ast, fold.init, &[])?;
        for item in items {
            result = self.value(
                ast,
                fold.step,
                &[(ACCUMULATOR, result), (&fold.first, item)],
            )?;
        }
        self.value(ast, fold.result, &[(ACCUMULATOR, result)])
    }

    /// `field == 'text'`, if the two have those forms. It is false for a text that the old enum lacked.
    fn equals_text(&self, ast: &Ast, field: Id, text: Id) -> Option<Result<bool, Stop>> {
        let Expr::Literal(Scalar::String(text)) = &ast[text].expr else {
            return None;
        };
        let (old, _) = self.nodes(ast, field)?;
        if !old.list("enum").is_empty() && !old.texts("enum").any(|member| member == &**text) {
            return Some(Ok(false));
        }
        Some(self.unknown(format!("{} is {text:?}", spelling(ast, field))))
    }

    /// The old and the new schema of `self`, `oldSelf`, or a field below them.
    fn nodes(&self, ast: &Ast, id: Id) -> Option<(&'a Value, &'a Value)> {
        match &ast[id].expr {
            Expr::Name(name) if name == "self" || name == "oldSelf" => Some((self.old, self.new)),
            Expr::Select(parent, field, Selection::Plain) => {
                let ((old, new), name) =
                    (self.nodes(ast, *parent)?, crdsmith_cel::unescape(field)?);
                Some((old["properties"].get(&name)?, &new["properties"][&name]))
            }
            _ => None,
        }
    }
}

/// Whether a field is set in all that was valid, or in none of it.
fn presence((old, new): (&Value, &Value), field: &str) -> Option<bool> {
    let name = crdsmith_cel::unescape(field)?;
    if let Some(declared) = old["properties"].get(&name) {
        return (old.texts("required").any(|required| required == name)
            && !declared.flag("nullable"))
        .then_some(true);
    }
    let is_open = old.flag(PRESERVE) || old.get("additionalProperties").is_some();
    let is_supplied =
        RESOURCE_FIELDS.contains(&name.as_str()) && old["properties"].get("metadata").is_some();
    (!is_open && !is_supplied && new["properties"].get(&name)?.get("default").is_none())
        .then_some(false)
}

/// A subexpression without its blanks, parentheses and style of quotes.
fn spelling(ast: &Ast, id: Id) -> String {
    let expr = &ast[id].expr;
    let own = match expr {
        Expr::Literal(value) => format!("{value:?}"),
        Expr::Name(name) | Expr::Bind(name, ..) => name.clone(),
        Expr::Select(_, field, selection) => format!("{selection:?} {field}"),
        Expr::Call(call) => call.name.clone(),
        Expr::Logic(decisive, _) => format!("until {decisive}"),
        Expr::List(items) => format!(
            "{:?}",
            items.iter().map(|item| item.optional).collect::<Vec<_>>()
        ),
        Expr::Map(entries) => format!(
            "map {:?}",
            entries
                .iter()
                .map(|(_, entry)| entry.optional)
                .collect::<Vec<_>>()
        ),
        Expr::Loop(fold) => format!("{} {} {:?}", fold.name, fold.first, fold.second),
    };
    let children: Vec<_> = expr
        .children()
        .into_iter()
        .map(|child| spelling(ast, child))
        .collect();
    format!("{own}({})", children.join(","))
}
