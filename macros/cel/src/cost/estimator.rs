//! Adds up the cost of an expression, node by node.
//!
//! On the way it notes what the server knows of each value: its path in the schema, its size, and
//! the sizes of its entries. A value of which it knows nothing may be of any size.
//!
//! An older server is *forgetful*: it knows the sizes of literals, of paths and of a few functions'
//! results, but none for a variable, an entry or an optional.

use crdsmith_rules::Kubernetes;

use super::paths::{Part, Path, Paths, Sizer};
use super::size::{NEW_LIST, NEW_MAP, Size, total};
use crate::check::program::Program;
use crate::library::Sig;
use crate::scalar::Scalar;
use crate::syntax::ast::{ACCUMULATOR, Call, Element, Expr, Id, Loop, Selection};
use crate::types::Type;

/// Costs and sizes from here up come from a size that is unknown.
const ENDLESS: u64 = u64::MAX >> 6;

/// The first release that is not forgetful.
const TRACKS_SIZES: Kubernetes = Kubernetes::v1(33);

/// What the server reckons that an expression costs.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The most that one evaluation can cost.
    pub cost: u64,
    /// The first value that makes the cost endless, because the server knows no size for it.
    pub sizeless: Option<Id>,
}

impl Program {
    /// The estimate if `sizer` gives each schema node's `max_size`. It is asked only about those
    /// that count.
    pub fn estimate(&self, sizer: Sizer<'_>) -> Estimate {
        let mut estimator = Estimator {
            program: self,
            is_forgetful: self.kubernetes < TRACKS_SIZES,
            sizer,
            paths: Paths::default(),
            facts: vec![Facts::default(); self.ast.nodes.len()],
            variables: Vec::new(),
            loops: Vec::new(),
            sizeless: None,
        };
        let cost = estimator.cost(self.ast.root);
        let sizeless = estimator.sizeless;
        Estimate { cost, sizeless }
    }
}

/// The sizes of the keys and values of a list or map that the expression builds.
#[derive(Clone, Copy)]
struct Entries {
    is_list: bool,
    key: Size,
    value: Size,
}

impl Entries {
    fn of_list(value: Size) -> Self {
        Self {
            is_list: true,
            key: Size::exactly(1),
            value,
        }
    }

    fn of_map(key: Size, value: Size) -> Self {
        Self {
            is_list: false,
            key,
            value,
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            is_list: self.is_list,
            key: self.key.union(other.key),
            value: self.value.union(other.value),
        }
    }
}

/// What is known of a node or a variable.
#[derive(Clone, Copy, Default)]
struct Facts {
    path: Path,
    size: Option<Size>,
    entries: Option<Entries>,
}

pub(super) struct Estimator<'a, 's> {
    pub program: &'a Program,
    is_forgetful: bool,
    sizer: Sizer<'s>,
    paths: Paths<'a>,
    facts: Vec<Facts>,
    variables: Vec<(&'a str, Facts)>,
    /// The loops around the node, from which a forgetful server has its variables' paths.
    loops: Vec<&'a Loop>,
    sizeless: Option<Id>,
}

/// Each of these methods gives the cost of a node, and notes its facts.
impl<'a> Estimator<'a, '_> {
    fn cost(&mut self, id: Id) -> u64 {
        match &self.program.ast[id].expr {
            Expr::Literal(_) => 0,
            Expr::Name(name) => self.name(id, name),
            Expr::Select {
                operand,
                name,
                selection,
            } => self.select(id, *operand, name, *selection),
            Expr::Call(call) => self.call(id, call),
            Expr::Logic { terms, .. } => total(terms.iter().map(|term| self.cost(*term))),
            Expr::List(items) => self.list(id, items),
            Expr::Map(entries) => self.map(id, entries),
            Expr::Loop(fold) => self.fold(id, fold),
            Expr::Bind { name, value, body } => {
                let setup = self.bind(name, *value);
                let cost = total([NEW_LIST, setup, self.cost(*body)]);
                self.variables.pop();
                self.copy_sizes(id, *body);
                if self.is_forgetful {
                    // It is a loop over nothing, and a loop's size is its number of rounds.
                    self.facts[id].size = Some(Size::exactly(0));
                }
                cost
            }
        }
    }

    fn name(&mut self, id: Id, name: &'a str) -> u64 {
        let known = if self.is_forgetful {
            self.path_in_loop(name)
        } else {
            self.variable(id).map(|variable| variable.path)
        };
        self.facts[id].path = match known {
            Some(path) => path,
            None => self.paths.extend(Path::default(), Part::Field(name)),
        };
        1
    }

    /// The path that a forgetful server gives a loop's variable, anew at each use.
    fn path_in_loop(&mut self, name: &str) -> Option<Path> {
        if name == ACCUMULATOR {
            return Some(Path::default());
        }
        let over = self.loops.iter().rfind(|fold| fold.first == name)?.over;
        Some(match self.program.type_of(over) {
            Type::List(_) => self.path_below(over, Part::Element),
            Type::Map(_) => self.path_below(over, Part::Key),
            _ => Path::default(),
        })
    }

    /// The cost of `value`, which is then in scope as `name`.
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

    fn select(&mut self, id: Id, operand: Id, name: &'a str, selection: Selection) -> u64 {
        let operand_cost = self.cost(operand);
        let is_charged = match selection {
            Selection::Presence => false,
            // `.?` is a call, so the server loses track of the path.
            Selection::Optional => true,
            Selection::Plain => {
                self.facts[id].path = self.path_below(operand, Part::Field(name));
                matches!(
                    self.program.type_of(operand),
                    Type::Map(_) | Type::Object(_)
                )
            }
        };
        operand_cost.saturating_add(is_charged.into())
    }

    fn list(&mut self, id: Id, items: &[Element]) -> u64 {
        let mut cost = NEW_LIST;
        let mut sizes = None;
        for item in items {
            cost = cost.saturating_add(self.cost(item.value));
            let size = self.size(item.value);
            sizes = Some(size.union(sizes.unwrap_or(size)));
        }
        self.facts[id].entries = Some(Entries::of_list(sizes.unwrap_or(Size::exactly(0))));
        cost
    }

    fn map(&mut self, id: Id, entries: &[(Id, Element)]) -> u64 {
        let mut cost = NEW_MAP;
        let mut sizes = None;
        for (key, element) in entries {
            cost = total([cost, self.cost(*key), self.cost(element.value)]);
            let entry = Entries::of_map(self.size(*key), self.size(element.value));
            sizes = Some(entry.union(sizes.unwrap_or(entry)));
        }
        let empty = Entries::of_map(Size::exactly(0), Size::exactly(0));
        self.facts[id].entries = sizes.or(Some(empty));
        cost
    }

    fn call(&mut self, id: Id, call: &Call) -> u64 {
        let mut costs = vec![0; call.args.len()];
        let mut sizes = vec![None; call.args.len()];
        for index in call.checking_order() {
            costs[index] = self.cost(call.args[index]);
            sizes[index] = self.known_size(call.args[index]);
        }
        if self.is_forgetful {
            // It looks them up last, when one argument's path may have overwritten another's.
            sizes = call.args.iter().map(|arg| self.known_size(*arg)).collect();
        }
        match (call.name.as_str(), &call.args[..]) {
            ("dyn", &[value]) => {
                self.copy_sizes(id, value);
                costs[0].saturating_add(1)
            }
            ("?:", &[_, then, otherwise]) => {
                self.facts[id].size = Some(self.size(then).union(self.size(otherwise)));
                self.facts[id].entries = self.joint_entries(then, otherwise);
                costs[0].saturating_add(costs[1].max(costs[2]))
            }
            _ => total(costs).saturating_add(self.dearest_overload(id, call, &sizes)),
        }
    }

    /// With an argument of type `dyn`, several signatures may fit.
    fn dearest_overload(&mut self, id: Id, call: &Call, sizes: &[Option<Size>]) -> u64 {
        let mut dearest = 0;
        let mut result_size = None;
        for overload in self.program.overloads(id) {
            let price = self.price(call, overload.params, sizes);
            dearest = dearest.max(price.cost);
            if let Some(size) = price.size {
                result_size = Some(size.union(result_size.unwrap_or(size)));
            }
            match (call.name.as_str(), overload.params) {
                ("+", [Sig::List(_) | Sig::Str | Sig::Bytes, _]) => {
                    self.facts[id].entries = self.joint_entries(call.args[0], call.args[1]);
                }
                ("[]", [Sig::List(_) | Sig::Map(..), _]) => {
                    result_size = self.entries(call.args[0]).map(|entries| entries.value);
                    self.facts[id].path = self.path_below(call.args[0], Part::Element);
                }
                _ => {}
            }
            if !self.is_forgetful {
                result_size = result_size.or_else(|| self.known_size(id));
            }
        }
        self.facts[id].size = result_size;
        if dearest >= ENDLESS {
            let is_endless = |size: &Option<Size>| size.unwrap_or(Size::UNKNOWN).max >= ENDLESS;
            let culprit = match (call.name.as_str(), sizes.iter().position(is_endless)) {
                // Their size comes from the values of numbers, which have no size themselves.
                ("lists.range", _) | ("slice", None | Some(1..)) => id,
                (_, index) => call.args[index.unwrap_or(0)],
            };
            self.sizeless.get_or_insert(culprit);
        }
        dearest
    }

    fn fold(&mut self, id: Id, fold: &'a Loop) -> u64 {
        let outer = self.variables.len();
        let setup = total([self.cost(fold.over), self.bind(ACCUMULATOR, fold.init)]);
        if !self.is_forgetful {
            self.declare_variables(fold);
        }
        self.loops.push(fold);
        let each_round = total([self.cost(fold.condition), self.cost(fold.step)]);
        self.loops.pop();
        // The result sees only the accumulator.
        self.variables.truncate(outer + 1);
        let result = self.cost(fold.result);
        self.variables.truncate(outer);

        let rounds = self.size(fold.over);
        if rounds.max >= ENDLESS {
            self.sizeless.get_or_insert(fold.over);
        }
        let gives_scalar = matches!(self.program.ast[fold.init].expr, Expr::Literal(_));
        if gives_scalar && !self.is_forgetful {
            self.facts[id].size = Some(Size::exactly(1));
        } else {
            self.facts[id].size = Some(rounds);
            self.facts[id].entries = self.entries(fold.step);
        }
        total([setup, result, rounds.max.saturating_mul(each_round)])
    }
}

/// What is known of values.
impl<'a> Estimator<'a, '_> {
    fn declare_variables(&mut self, fold: &'a Loop) {
        let entries = self.entries(fold.over);
        let is_list = match entries {
            Some(entries) => entries.is_list,
            None => matches!(self.program.type_of(fold.over), Type::List(_)),
        };
        let key_part = if is_list { Part::Index } else { Part::Key };
        let key_size = entries.map(|entries| entries.key);
        let value_size = entries.map(|entries| entries.value);
        if let Some(second) = &fold.second {
            self.declare(&fold.first, fold.over, key_part, key_size);
            self.declare(second, fold.over, Part::Element, value_size);
        } else if is_list {
            self.declare(&fold.first, fold.over, Part::Element, value_size);
        } else {
            self.declare(&fold.first, fold.over, key_part, key_size);
        }
    }

    fn declare(&mut self, name: &'a str, over: Id, part: Part<'a>, size: Option<Size>) {
        let facts = Facts {
            path: self.path_below(over, part),
            size,
            entries: None,
        };
        self.variables.push((name, facts));
    }

    /// The facts of the variable that the node `id` names, if it names one of a macro's.
    fn variable(&self, id: Id) -> Option<Facts> {
        let Expr::Name(name) = &self.program.ast[id].expr else {
            return None;
        };
        if self.is_forgetful {
            return None;
        }
        let (_, facts) = self.variables.iter().rfind(|(known, _)| known == name)?;
        Some(*facts)
    }

    fn path_below(&mut self, id: Id, part: Part<'a>) -> Path {
        self.paths.extend(self.facts[id].path, part)
    }

    fn copy_sizes(&mut self, to: Id, from: Id) {
        if self.is_forgetful {
            return;
        }
        self.facts[to].size = self.known_size(from);
        self.facts[to].entries = self.entries(from);
    }

    /// What the schema says of the size of the node `id`, or of the part `then` of it.
    fn size_in_schema(&mut self, id: Id, then: Option<Part<'a>>) -> Option<Size> {
        let path = self.facts[id].path;
        let max = self
            .paths
            .size(&self.program.schema, path, then, self.sizer)?;
        Some(Size::up_to(max))
    }

    fn known_size(&mut self, id: Id) -> Option<Size> {
        let literal = || literal_size(&self.program.ast[id].expr);
        let noted = self.facts[id].size.or_else(literal);
        if let Some(size) = noted.or_else(|| self.size_in_schema(id, None)) {
            // The size is kept, since its path may be overwritten later.
            if !self.is_forgetful {
                self.facts[id].size = Some(size);
            }
            return Some(size);
        }
        if self.has_fixed_size(self.program.type_of(id)) {
            return Some(Size::exactly(1));
        }
        self.variable(id)?.size
    }

    /// The size that the node carries itself, given what is `known` of it. A forgetful server's
    /// nodes carry none from the schema.
    pub fn own_size(&self, id: Id, known: Option<Size>) -> Option<Size> {
        if self.is_forgetful {
            self.facts[id].size
        } else {
            known
        }
    }

    fn has_fixed_size(&self, ty: &Type) -> bool {
        use Type::{Bool, Double, Duration, Int, Timestamp, Uint};
        match ty {
            Type::Optional(value) => !self.is_forgetful && self.has_fixed_size(&value[0]),
            _ => matches!(ty, Bool | Int | Uint | Double | Duration | Timestamp),
        }
    }

    fn size(&mut self, id: Id) -> Size {
        self.known_size(id).unwrap_or(Size::UNKNOWN)
    }

    /// The type and size of the items of `list`, unless its type is `dyn` or `string`.
    pub fn item(&mut self, list: Id) -> Option<(&'a Type, Size)> {
        let item_type = self.program.type_of(list).params().first()?;
        let size = self.size_in_schema(list, Some(Part::Element));
        Some((item_type, size.unwrap_or(Size::UNKNOWN)))
    }

    fn entries(&self, id: Id) -> Option<Entries> {
        let noted = self.facts[id].entries.filter(|_| !self.is_forgetful);
        noted.or_else(|| self.variable(id)?.entries)
    }

    fn joint_entries(&self, left: Id, right: Id) -> Option<Entries> {
        Some(self.entries(left)?.union(self.entries(right)?))
    }
}

fn literal_size(expr: &Expr) -> Option<Size> {
    let size = match expr {
        Expr::Literal(Scalar::String(text)) => text.chars().count(),
        Expr::Literal(Scalar::Bytes(bytes)) => bytes.len(),
        Expr::Literal(_) => 1,
        Expr::List(items) => items.len(),
        Expr::Map(entries) => entries.len(),
        _ => return None,
    };
    Some(Size::exactly(size as u64))
}
