//! The server's estimate of what an expression can cost. Its oddities are kept, since they decide its verdict.

mod calls;
mod paths;

use std::ops::Range;

use self::paths::{Part, Path, Paths};
use crate::ast::{ACCUMULATOR, Call, Expr, Id, Loop, Selection};
use crate::library::Sig;
use crate::scalar::Scalar;
use crate::{Program, Schema, Type};

const NEW_LIST: u64 = 10;
const NEW_MAP: u64 = 30;
/// Costs and sizes from here up come from a size that is unknown.
const ENDLESS: u64 = u64::MAX >> 6;

/// Gives the most items, entries or bytes of a schema node.
type Sizer<'a> = &'a mut dyn FnMut(&Schema) -> u64;

/// What the server reckons that an expression costs.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The most that one evaluation can cost.
    pub cost: u64,
    /// The first value that makes the cost endless, because the server knows no size for it.
    pub sizeless: Option<Range<usize>>,
}

impl Program {
    /// The estimate if `sizer` gives each node's [`max_size`](Schema::max_size). It is asked only about those that count.
    pub fn estimate(&self, sizer: Sizer<'_>) -> Estimate {
        let facts = vec![Facts::default(); self.ast.nodes.len()];
        let mut coster = Coster {
            program: self,
            sizer,
            paths: Paths::default(),
            facts,
            variables: Vec::new(),
            sizeless: None,
        };
        let cost = coster.cost(self.ast.root);
        Estimate {
            cost,
            sizeless: coster.sizeless.map(|id| self.ast[id].range.clone()),
        }
    }
}

/// The least and the most that a value's length can be.
#[derive(Clone, Copy)]
struct Size {
    min: u64,
    max: u64,
}

impl Size {
    const UNKNOWN: Self = Self::up_to(u64::MAX);

    const fn up_to(max: u64) -> Self {
        Self { min: 0, max }
    }

    const fn exactly(size: usize) -> Self {
        Self {
            min: size as u64,
            max: size as u64,
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            min: self.min.saturating_add(other.min),
            max: self.max.saturating_add(other.max),
        }
    }

    fn times(self, other: Self) -> Self {
        Self {
            min: self.min.saturating_mul(other.min),
            max: self.max.saturating_mul(other.max),
        }
    }
}

/// The sizes of the keys and values of a list or map that the expression builds.
#[derive(Clone, Copy)]
struct Entries {
    is_list: bool,
    key: Size,
    value: Size,
}

/// What is known of a node or a variable.
#[derive(Clone, Copy, Default)]
struct Facts {
    path: Path,
    size: Option<Size>,
    entries: Option<Entries>,
}

struct Coster<'a, 's> {
    program: &'a Program,
    sizer: Sizer<'s>,
    paths: Paths<'a>,
    facts: Vec<Facts>,
    variables: Vec<(&'a str, Facts)>,
    sizeless: Option<Id>,
}

fn total(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

fn has_fixed_size(ty: &Type) -> bool {
    match ty {
        Type::Optional(value) => has_fixed_size(&value[0]),
        _ => matches!(
            ty,
            Type::Bool | Type::Int | Type::Uint | Type::Double | Type::Duration | Type::Timestamp
        ),
    }
}

impl<'a> Coster<'a, '_> {
    fn cost(&mut self, id: Id) -> u64 {
        match &self.program.ast[id].expr {
            Expr::Literal(_) => 0,
            Expr::Name(name) => {
                self.facts[id].path = match self.variable(id) {
                    Some(variable) => variable.path,
                    None => self.paths.extend(Path::default(), Part::Field(name)),
                };
                1
            }
            Expr::Select(operand, name, selection) => self.select(id, *operand, name, *selection),
            Expr::Call(call) => self.call(id, call),
            Expr::Logic(_, terms) => total(terms.iter().map(|term| self.cost(*term))),
            Expr::List(items) => {
                self.collection(id, true, items.iter().map(|item| (None, item.value)))
            }
            Expr::Map(entries) => self.collection(
                id,
                false,
                entries.iter().map(|(key, to)| (Some(*key), to.value)),
            ),
            Expr::Loop(fold) => self.fold(id, fold),
            Expr::Bind(name, value, body) => {
                let setup = self.bind(name, *value);
                let cost = total([NEW_LIST, setup, self.cost(*body)]);
                self.variables.pop();
                self.copy_sizes(id, *body);
                cost
            }
        }
    }

    fn variable(&self, id: Id) -> Option<Facts> {
        let Expr::Name(name) = &self.program.ast[id].expr else {
            return None;
        };
        self.variables
            .iter()
            .rfind(|(known, _)| known == name)
            .map(|(_, facts)| *facts)
    }

    fn bind(&mut self, name: &'a str, value: Id) -> u64 {
        let cost = self.cost(value);
        let facts = Facts {
            path: self.facts[value].path,
            size: self.known_size(value),
            entries: self.entries(value),
        };
        self.variables.push((name, facts));
        cost
    }

    fn copy_sizes(&mut self, to: Id, from: Id) {
        self.facts[to].size = self.known_size(from);
        self.facts[to].entries = self.entries(from);
    }

    fn size_at(&mut self, path: Path, then: Option<Part<'a>>) -> Option<Size> {
        self.paths
            .size(&self.program.schema, path, then, self.sizer)
            .map(Size::up_to)
    }

    fn known_size(&mut self, id: Id) -> Option<Size> {
        let literal = match &self.program.ast[id].expr {
            Expr::Literal(Scalar::String(text)) => Some(text.chars().count()),
            Expr::Literal(Scalar::Bytes(bytes)) => Some(bytes.len()),
            Expr::Literal(_) => Some(1),
            Expr::List(items) => Some(items.len()),
            Expr::Map(entries) => Some(entries.len()),
            _ => None,
        };
        let Facts { path, size, .. } = self.facts[id];
        self.facts[id].size = size
            .or(literal.map(Size::exactly))
            .or_else(|| self.size_at(path, None));
        let fixed = has_fixed_size(self.program.type_of(id)).then_some(Size::exactly(1));
        self.facts[id]
            .size
            .or(fixed)
            .or_else(|| self.variable(id)?.size)
    }

    fn size(&mut self, id: Id) -> Size {
        self.known_size(id).unwrap_or(Size::UNKNOWN)
    }

    fn entries(&self, id: Id) -> Option<Entries> {
        self.facts[id]
            .entries
            .or_else(|| self.variable(id)?.entries)
    }

    fn joint_entries(&self, left: Id, right: Id) -> Option<Entries> {
        let (left, right) = (self.entries(left)?, self.entries(right)?);
        Some(Entries {
            key: left.key.union(right.key),
            value: left.value.union(right.value),
            ..left
        })
    }

    fn select(&mut self, id: Id, operand: Id, name: &'a str, selection: Selection) -> u64 {
        let own = match selection {
            Selection::Presence => return self.cost(operand),
            Selection::Optional => true,
            Selection::Plain => matches!(
                self.program.type_of(operand),
                Type::Map(_) | Type::Object(_)
            ),
        };
        let cost = self.cost(operand);
        // `.?` is a call, so the server loses track of the path.
        if selection == Selection::Plain {
            self.facts[id].path = self
                .paths
                .extend(self.facts[operand].path, Part::Field(name));
        }
        cost.saturating_add(own.into())
    }

    fn collection(
        &mut self,
        id: Id,
        is_list: bool,
        entries: impl Iterator<Item = (Option<Id>, Id)>,
    ) -> u64 {
        let mut cost = if is_list { NEW_LIST } else { NEW_MAP };
        let mut sizes: Option<(Size, Size)> = None;
        for (key, value) in entries {
            cost = total([cost, key.map_or(0, |key| self.cost(key)), self.cost(value)]);
            let (key, value) = (
                key.map_or(Size::exactly(1), |key| self.size(key)),
                self.size(value),
            );
            sizes = Some(sizes.map_or((key, value), |(keys, values)| {
                (keys.union(key), values.union(value))
            }));
        }
        let (key, value) = sizes.unwrap_or((Size::exactly(is_list.into()), Size::exactly(0)));
        self.facts[id].entries = Some(Entries {
            is_list,
            key,
            value,
        });
        cost
    }

    fn call(&mut self, id: Id, call: &Call) -> u64 {
        let mut costs = vec![0; call.args.len()];
        let mut sizes = vec![None; call.args.len()];
        for position in call.checking_order() {
            costs[position] = self.cost(call.args[position]);
            sizes[position] = self.known_size(call.args[position]);
        }
        match (call.name.as_str(), &call.args[..]) {
            ("dyn", [value]) => self.copy_sizes(id, *value),
            ("?:", [_, then, otherwise]) => {
                self.facts[id].size = Some(self.size(*then).union(self.size(*otherwise)));
                self.facts[id].entries = self.joint_entries(*then, *otherwise);
                return costs[0].saturating_add(costs[1].max(costs[2]));
            }
            _ => return total(costs).saturating_add(self.dearest_overload(id, call, &sizes)),
        }
        costs[0].saturating_add(1)
    }

    fn dearest_overload(&mut self, id: Id, call: &Call, sizes: &[Option<Size>]) -> u64 {
        let (mut dearest, mut result) = (0, None);
        for overload in &self.program.typing.overloads[id] {
            let (cost, size) = self.estimate(call, overload.params, sizes);
            dearest = cost.max(dearest);
            result = result.into_iter().chain(size).reduce(Size::union);
            match (call.name.as_str(), overload.params) {
                ("+", [Sig::List(_) | Sig::Str | Sig::Bytes, _]) => {
                    self.facts[id].entries = self.joint_entries(call.args[0], call.args[1]);
                }
                ("[]", [Sig::List(_) | Sig::Map(..), _]) => {
                    result = self.entries(call.args[0]).map(|entries| entries.value);
                    self.facts[id].path = self
                        .paths
                        .extend(self.facts[call.args[0]].path, Part::Element);
                }
                _ => {}
            }
            result = result.or_else(|| self.known_size(id));
        }
        self.facts[id].size = result;
        if dearest >= ENDLESS {
            let endless = sizes
                .iter()
                .position(|size| size.is_none_or(|size| size.max >= ENDLESS));
            self.sizeless.get_or_insert(call.args[endless.unwrap_or(0)]);
        }
        dearest
    }

    fn declare(&mut self, name: &'a str, over: Id, part: Part<'a>, size: Option<Size>) {
        let path = self.paths.extend(self.facts[over].path, part);
        self.variables.push((
            name,
            Facts {
                path,
                size,
                entries: None,
            },
        ));
    }

    fn fold(&mut self, id: Id, fold: &'a Loop) -> u64 {
        let outer = self.variables.len();
        let setup = total([self.cost(fold.over), self.bind(ACCUMULATOR, fold.init)]);
        let entries = self.entries(fold.over);
        let is_list = entries.map_or(
            matches!(self.program.type_of(fold.over), Type::List(_)),
            |known| known.is_list,
        );
        if fold.second.is_some() || !is_list {
            let part = if is_list { Part::Position } else { Part::Key };
            self.declare(
                &fold.first,
                fold.over,
                part,
                entries.map(|entries| entries.key),
            );
        }
        if let Some(name) = fold.second.as_ref().or(is_list.then_some(&fold.first)) {
            self.declare(
                name,
                fold.over,
                Part::Element,
                entries.map(|entries| entries.value),
            );
        }
        let round = total([self.cost(fold.condition), self.cost(fold.step)]);
        self.variables.truncate(outer + 1);
        let result = self.cost(fold.result);
        self.variables.truncate(outer);
        let rounds = self.size(fold.over);
        if rounds.max >= ENDLESS {
            self.sizeless.get_or_insert(fold.over);
        }
        if let Expr::Literal(_) = self.program.ast[fold.init].expr {
            self.facts[id].size = Some(Size::exactly(1));
        } else {
            self.facts[id].size = Some(rounds);
            self.facts[id].entries = self.entries(fold.step);
        }
        total([setup, result, rounds.max.saturating_mul(round)])
    }
}
