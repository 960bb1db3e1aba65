//! A version's CEL rules, in a form that can be compared with another version's.
//!
//! A rule is cut at each `&&` into clauses, and a clause at each `||` into terms. A term is spelt
//! with the pointer of each field in place of the way to it. So a rule is the same whatever its
//! fields are called, and whether it stands on a field or on an object around that.

use std::collections::BTreeSet;

use crdsmith_cel::ast::{Ast, Call, Expr, Id, Loop, Selection};
use crdsmith_cel::scalar::Scalar;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::pointer::{is_within, rule_pointer};

use super::outline::{ITEMS, Outline};

/// A condition that every write must meet.
#[derive(Default)]
pub(super) struct Clause {
    /// The pointer of the node that its rule stands on.
    pub node: String,
    /// The pointer of that rule.
    pub rule: String,
    /// One of these must hold.
    terms: BTreeSet<String>,
    /// The pointers of the values that it reads.
    pub reads: BTreeSet<String>,
    /// It reads `oldSelf`.
    pub is_transition: bool,
    /// The pointer of a value, if all that it asks is that this does not change.
    pub freezes: Option<String>,
    /// It speaks of something that the outline lacks, or can't compare.
    pub is_partial: bool,
}

impl Clause {
    /// Whether `other` holds whenever this does.
    pub fn implies(&self, other: &Self) -> bool {
        self.terms.is_subset(&other.terms)
    }

    /// Whether it reads the value at `pointer`, a part of that, or something that holds it.
    pub fn touches(&self, pointer: &str) -> bool {
        let overlaps = |read: &String| is_within(pointer, read) || is_within(read, pointer);
        self.reads.iter().any(overlaps)
    }
}

/// The clauses of every rule. One that doesn't parse has an error of its own.
pub(super) fn of(outline: &Outline<'_>) -> Vec<Clause> {
    let mut clauses = Vec::new();
    for (pointer, node) in &outline.nodes {
        for (index, rule) in node.rules().iter().enumerate() {
            let Ok(ast) = crdsmith_cel::parse(&rule.rule) else {
                continue;
            };
            for conjunct in operands(&ast, ast.root, Junction::And) {
                let clause = Clause {
                    node: pointer.clone(),
                    rule: format!("{pointer}{}", rule_pointer(index)),
                    ..Clause::default()
                };
                let reader = Reader {
                    outline,
                    ast: &ast,
                    variables: Vec::new(),
                    clause,
                };
                clauses.push(reader.read(conjunct));
            }
        }
    }
    clauses
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Junction {
    And,
    Or,
}

/// What the junction joins, however it is bracketed. Any other expression is one operand.
fn operands(ast: &Ast, id: Id, junction: Junction) -> Vec<Id> {
    match &ast[id].expr {
        Expr::Logic { decisive, terms } if *decisive == (junction == Junction::Or) => {
            let nested = terms.iter().map(|term| operands(ast, *term, junction));
            nested.flatten().collect()
        }
        _ => vec![id],
    }
}

/// A value of the object, which an expression leads to.
#[derive(Clone)]
struct Place {
    pointer: String,
    /// It is that of `oldSelf`.
    is_old: bool,
}

/// A variable of a loop or a binding.
struct Variable<'a> {
    name: &'a str,
    /// What it holds, if that is a value of the object.
    place: Option<Place>,
}

/// Reads one clause.
struct Reader<'a> {
    outline: &'a Outline<'a>,
    ast: &'a Ast,
    /// Those in scope, the innermost last.
    variables: Vec<Variable<'a>>,
    clause: Clause,
}

impl<'a> Reader<'a> {
    fn read(mut self, id: Id) -> Clause {
        self.clause.freezes = self.frozen_by(id);
        for term in operands(self.ast, id, Junction::Or) {
            let spelling = self.spell(term);
            self.clause.terms.insert(spelling);
        }
        self.clause
    }

    /// The value that the expression compares with its own old self.
    fn frozen_by(&self, id: Id) -> Option<String> {
        let Expr::Call(call) = &self.ast[id].expr else {
            return None;
        };
        let ("==", &[left, right]) = (call.name.as_str(), call.args.as_slice()) else {
            return None;
        };
        let left = self.place(left)?;
        let right = self.place(right)?;
        let is_frozen = left.pointer == right.pointer && left.is_old != right.is_old;
        is_frozen.then_some(left.pointer)
    }

    /// Where a name, or a chain of selections from one, leads.
    fn place(&self, id: Id) -> Option<Place> {
        match &self.ast[id].expr {
            Expr::Name(name) => self.place_of_name(name),
            Expr::Select { operand, name, .. } => {
                let object = self.place(*operand)?;
                let wire = crdsmith_cel::unescape(name)?;
                let pointer = self.outline.field(&object.pointer, &wire)?;
                Some(Place { pointer, ..object })
            }
            _ => None,
        }
    }

    fn place_of_name(&self, name: &str) -> Option<Place> {
        let mut variables = self.variables.iter();
        if let Some(variable) = variables.rfind(|variable| variable.name == name) {
            return variable.place.clone();
        }
        let is_old = name == "oldSelf";
        let pointer = self.clause.node.clone();
        (is_old || name == "self").then_some(Place { pointer, is_old })
    }

    fn spell(&mut self, id: Id) -> String {
        let expr = &self.ast[id].expr;
        if let Some(place) = self.place(id) {
            let spelling = self.spell_place(place);
            return match expr {
                Expr::Select { selection, .. } if *selection != Selection::Plain => {
                    format!("{selection:?}({spelling})")
                }
                _ => spelling,
            };
        }
        match expr {
            Expr::Literal(scalar) => {
                if let Scalar::String(text) = scalar {
                    self.clause.is_partial |= self.outline.is_unmatched_variant(text);
                }
                format!("{scalar:?}")
            }
            Expr::Name(name) => {
                let mut variables = self.variables.iter();
                match variables.rposition(|variable| variable.name == name) {
                    Some(depth) => format!("${depth}"),
                    None => name.clone(),
                }
            }
            Expr::Select {
                operand,
                name,
                selection,
            } => self.spell_other_selection(*operand, name, *selection),
            Expr::Call(Call { name, args, .. }) => format!("{name}({})", self.spell_all(args)),
            Expr::Logic { decisive, terms } => format!("{decisive}({})", self.spell_all(terms)),
            Expr::List(_) | Expr::Map(_) => format!("[{}]", self.spell_all(&expr.children())),
            Expr::Loop(fold) => self.spell_loop(fold),
            Expr::Bind { name, value, body } => {
                let place = self.place(*value);
                let value = self.spell(*value);
                self.variables.push(Variable { name, place });
                let body = self.spell(*body);
                self.variables.pop();
                format!("bind({value}, {body})")
            }
        }
    }

    fn spell_all(&mut self, ids: &[Id]) -> String {
        let spellings: Vec<String> = ids.iter().map(|id| self.spell(*id)).collect();
        spellings.join(", ")
    }

    fn spell_place(&mut self, Place { pointer, is_old }: Place) -> String {
        let spelling = format!("<{is_old} {pointer}>");
        self.clause.is_transition |= is_old;
        self.clause.is_partial |= self.outline.is_opaque(&pointer);
        self.clause.reads.insert(pointer);
        spelling
    }

    /// A selection that leads to no node: of a map's key, of a field that only this version has, or
    /// from the result of a function.
    fn spell_other_selection(&mut self, operand: Id, name: &str, selection: Selection) -> String {
        if let Some(object) = self.place(operand) {
            let is_map = self.outline.element(&object.pointer).is_some();
            self.clause.is_partial |= !is_map;
        }
        format!("{selection:?}({}.{name})", self.spell(operand))
    }

    fn spell_loop(&mut self, fold: &'a Loop) -> String {
        let over = self.spell(fold.over);
        let element = self.place(fold.over).and_then(|container| {
            let pointer = self.outline.element(&container.pointer)?;
            Some(Place {
                pointer,
                ..container
            })
        });
        let outer_count = self.variables.len();
        let name = &fold.first;
        if let Some(second) = &fold.second {
            self.variables.push(Variable { name, place: None });
            self.variables.push(Variable {
                name: second,
                place: element,
            });
        } else {
            // The one variable of a loop over a map is the key.
            let place = element.filter(|element| element.pointer.ends_with(ITEMS));
            self.variables.push(Variable { name, place });
        }
        let body = self.spell_all(&[fold.init, fold.step, fold.result]);
        self.variables.truncate(outer_count);
        format!("{}({over}, {body})", fold.name)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The clauses of a rule on the root, and then those of one on its field `a`.
    fn clauses(on_root: &str, on_field: &str) -> Vec<Clause> {
        let rules = |rule| json!([{"rule": rule}]);
        let field = json!({"x-kubernetes-validations": rules(on_field), "items": {}});
        let root = json!({
            "x-kubernetes-validations": rules(on_root),
            "properties": {"a": field, "b": {}},
        });
        let root = serde_json::from_value(root).unwrap();
        of(&Outline::new("v1", &root, None))
    }

    #[test]
    fn a_clause_is_the_same_wherever_it_stands_and_whatever_its_variables_are_called() {
        let found = clauses("self.a.all(x, x > 0) && self.b > 0", "self.all(y, y>0)");
        let implied: Vec<_> = found.iter().map(|other| found[2].implies(other)).collect();
        assert_eq!(implied, [true, false, true]);
    }

    #[test]
    fn a_clause_implies_one_with_more_terms() {
        let found = clauses("self.b > 0 || size(self.a) > 0", "self.size() > 0");
        assert!(found[1].implies(&found[0]));
        assert!(!found[0].implies(&found[1]));
    }

    #[test]
    fn only_a_value_that_is_compared_with_its_old_self_is_frozen() {
        let found = clauses("self.a == oldSelf.b", "oldSelf == self");
        assert_eq!(found[0].freezes, None);
        assert_eq!(found[1].freezes.as_deref(), Some("/properties/a"));
    }
}
