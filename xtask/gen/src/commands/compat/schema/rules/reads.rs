//! Which parts of an object a subexpression depends on, and so which shifts it can see.
//!
//! A value is followed from `self` or `oldSelf` through fields, indices and loop variables. Where it
//! goes anywhere else, such as into `==`, all of it counts as read. The checker's own list of reads
//! is for whole rules, and doesn't tell that.

use crdsmith_cel::ast::{Ast, Call, Expr, Id, Loop, Selection};
use crdsmith_cel::scalar::Scalar;

use crate::commands::compat::schema::shift::{Effect, Shift, Step};

/// The way from `self` or `oldSelf` to a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// Whether it starts at `oldSelf`.
    pub is_old: bool,
    /// The wire names of fields. `None` is any item of a list or entry of a map.
    pub steps: Vec<Option<String>>,
}

impl Path {
    /// The path of a subexpression such as `self.a.b`.
    pub fn plain(ast: &Ast, id: Id) -> Option<Self> {
        match &ast[id].expr {
            Expr::Name(name) => Self::root(name),
            Expr::Select {
                operand,
                name,
                selection: Selection::Plain,
            } => Some(Self::plain(ast, *operand)?.field(name)),
            _ => None,
        }
    }

    fn root(variable: &str) -> Option<Self> {
        matches!(variable, "self" | "oldSelf").then(|| Self {
            is_old: variable == "oldSelf",
            steps: Vec::new(),
        })
    }

    /// One of its fields, by the name that rules have for it.
    pub fn field(self, escaped: &str) -> Self {
        let name = crdsmith_cel::unescape(escaped).unwrap_or_else(|| escaped.to_owned());
        self.then(Some(name))
    }

    fn then(mut self, step: Option<String>) -> Self {
        self.steps.push(step);
        self
    }

    /// Its first `count` steps.
    pub fn prefix(&self, count: usize) -> Self {
        Self {
            is_old: self.is_old,
            steps: self.steps[..count].to_vec(),
        }
    }

    /// Whether it certainly leads to the shifted value, or through it.
    pub fn passes_through(&self, shift: &Shift) -> bool {
        let is_same = |(shifted, step): (&Step, &Option<String>)| match shifted {
            Step::Field(name) => step.as_ref() == Some(name),
            Step::Items | Step::Values => false,
        };
        shift.steps.len() <= self.steps.len() && shift.steps.iter().zip(&self.steps).all(is_same)
    }
}

/// A value that a subexpression depends on.
pub struct Read {
    pub path: Path,
    /// All of it matters, and not only whether it is there.
    pub is_whole: bool,
}

impl Read {
    /// Whether the shift may change what it gives.
    pub fn sees(&self, shift: &Shift) -> bool {
        let may_be_same = |(shifted, step): (&Step, &Option<String>)| match (shifted, step) {
            (Step::Field(shifted), Some(name)) => shifted == name,
            _ => true,
        };
        if !shift.steps.iter().zip(&self.path.steps).all(may_be_same) {
            return false;
        }
        let depth = self.path.steps.len();
        let includes_it = self.is_whole && depth <= shift.steps.len();
        match shift.effect {
            Effect::Swapped(_) => includes_it || depth >= shift.steps.len(),
            Effect::Retyped => includes_it || depth > shift.steps.len(),
            Effect::Ordered => includes_it,
        }
    }
}

/// All that the subexpression `id` reads.
pub fn of(ast: &Ast, id: Id) -> Vec<Read> {
    let mut walk = Walk {
        ast,
        variables: Vec::new(),
        reads: Vec::new(),
    };
    walk.whole(id);
    walk.reads
}

struct Walk<'a> {
    ast: &'a Ast,
    /// The variables of the macros around the node, and where each comes from.
    variables: Vec<(&'a str, Option<Path>)>,
    reads: Vec<Read>,
}

impl<'a> Walk<'a> {
    fn note(&mut self, path: Option<Path>, is_whole: bool) {
        self.reads.extend(path.map(|path| Read { path, is_whole }));
    }

    fn whole(&mut self, id: Id) {
        let path = self.follow(id);
        self.note(path, true);
    }

    /// Gives the path that the node's value comes from, and notes whatever else it reads.
    fn follow(&mut self, id: Id) -> Option<Path> {
        match &self.ast[id].expr {
            Expr::Name(name) => match self.variables.iter().rfind(|(bound, _)| bound == name) {
                Some((_, path)) => path.clone(),
                None => Path::root(name),
            },
            Expr::Select {
                operand,
                name,
                selection,
            } => {
                let field = self.follow(*operand)?.field(name);
                if *selection != Selection::Presence {
                    return Some(field);
                }
                self.note(Some(field), false);
                None
            }
            Expr::Call(call) => self.call(call),
            Expr::Loop(fold) => self.fold(fold),
            other => {
                for child in other.children() {
                    self.whole(child);
                }
                None
            }
        }
    }

    fn call(&mut self, call: &Call) -> Option<Path> {
        match (call.name.as_str(), call.args.as_slice()) {
            ("[]" | "[?]", &[container, index]) => {
                self.whole(index);
                let key = match &self.ast[index].expr {
                    Expr::Literal(Scalar::String(key)) => Some(key.to_string()),
                    _ => None,
                };
                return Some(self.follow(container)?.then(key));
            }
            ("size", &[container]) => {
                self.elements(container);
            }
            (_, args) => {
                for arg in args {
                    self.whole(*arg);
                }
            }
        }
        None
    }

    /// Notes that it matters which elements the node has, and gives its path.
    fn elements(&mut self, container: Id) -> Option<Path> {
        let path = self.follow(container)?;
        self.note(Some(path.clone().then(None)), false);
        Some(path)
    }

    fn fold(&mut self, fold: &'a Loop) -> Option<Path> {
        let over = self.elements(fold.over);
        let element = over.clone().map(|over| over.then(None));
        let outer = self.variables.len();
        self.variables.push((&fold.first, element.clone()));
        if let Some(second) = &fold.second {
            self.variables.push((second, element));
        }
        // A filter only tests its elements, and hands some of them on.
        let test = match &self.ast[fold.step].expr {
            Expr::Call(step) if fold.name == "filter" => step.args.first().copied(),
            _ => None,
        };
        self.whole(test.unwrap_or(fold.step));
        self.variables.truncate(outer);
        test.and(over)
    }
}
