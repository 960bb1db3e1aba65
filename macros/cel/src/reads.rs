//! The paths that an expression reads from `self` and `oldSelf`, and which of their steps it guards.

use std::collections::HashMap;
use std::ops::Range;

use crate::ast::{Ast, Call, Expr, Id, Loop, Selection};
use crate::check::Options;
use crate::{Expect, Kinds, unescape};

/// A path that an expression reads. Each shorter path is an earlier read of its own, so a caller need only judge a
/// read's last step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Read {
    /// Whether it starts at `oldSelf`.
    pub old: bool,
    /// The way from `self` or `oldSelf` to the value.
    pub steps: Vec<Step>,
    /// Where the value is first read.
    pub range: Range<usize>,
    /// What the value can be, if the expression is to compile. It displays as what the value is used as.
    pub kinds: Kinds,
}

/// A step of a [`Read`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// Where it leads.
    pub access: Access,
    /// The field's name, the brackets or the macro's name.
    pub range: Range<usize>,
    /// Whether the expression allows for its absence: anywhere in it, `has` or `.?` is used on this path or a longer
    /// one. All of a message expression's steps count as guarded, since its rule may have tested them.
    pub guarded: bool,
}

/// The ways from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// An object's property by its wire name, or a map's value.
    Field(String),
    /// A list's item, or a map's value.
    Index,
    /// A list's item, or a map's key.
    Each,
}

/// A value that comes from a read.
#[derive(Clone, Copy)]
pub(crate) struct Source {
    pub(crate) read: usize,
    /// It is wrapped in an optional.
    pub(crate) optional: bool,
    /// It is not the read itself, but a list of some of its elements.
    filtered: bool,
}

pub(crate) struct Reads<'a> {
    ast: &'a Ast,
    pub(crate) reads: Vec<Read>,
    /// The nodes that give each read's value.
    pub(crate) sources: HashMap<Id, Source>,
    /// The read that each read extends.
    parents: Vec<Option<usize>>,
    children: HashMap<(usize, Access), usize>,
    roots: [Option<usize>; 2],
    /// The reads whose presence is tested.
    tested: Vec<usize>,
    variables: Vec<(&'a str, Option<Source>)>,
    optional_old_self: bool,
}

impl<'a> Reads<'a> {
    pub(crate) fn of(ast: &'a Ast, options: Options) -> Self {
        let mut this = Self {
            ast,
            reads: Vec::new(),
            sources: HashMap::new(),
            parents: Vec::new(),
            children: HashMap::new(),
            roots: [None; 2],
            tested: Vec::new(),
            variables: Vec::new(),
            optional_old_self: options.optional_old_self,
        };
        this.visit(ast.root);
        this.mark_guards(options.expect == Expect::String);
        this
    }

    fn mark_guards(&mut self, all: bool) {
        // A test of `x.a` in a loop guards `list[0].a` too, and the reverse.
        let mut places: HashMap<(Option<usize>, Option<&str>), usize> = HashMap::new();
        let mut place_of = Vec::new();
        for (index, read) in self.reads.iter().enumerate() {
            let name = match read.steps.last().map(|step| &step.access) {
                Some(Access::Field(name)) => Some(name.as_str()),
                Some(_) => None,
                None => read.old.then_some("oldSelf"),
            };
            let parent = self.parents[index].map(|parent| place_of[parent]);
            place_of.push(*places.entry((parent, name)).or_insert(index));
        }
        let lineage = |read: usize| std::iter::successors(Some(read), |read| self.parents[*read]);
        let mut guarded = vec![all; self.reads.len()];
        for read in self.tested.iter().flat_map(|read| lineage(*read)) {
            guarded[place_of[read]] = true;
        }
        for (index, read) in self.reads.iter_mut().enumerate() {
            for (step, ancestor) in read.steps.iter_mut().rev().zip(lineage(index)) {
                step.guarded = guarded[place_of[ancestor]];
            }
        }
    }

    fn add(&mut self, parent: Option<usize>, old: bool, steps: Vec<Step>, id: Id) -> usize {
        self.reads.push(Read {
            old,
            steps,
            range: self.ast[id].range.clone(),
            kinds: Kinds::ALL,
        });
        self.parents.push(parent);
        self.reads.len() - 1
    }

    /// The value that the node `id` reaches from `from`.
    fn step(&mut self, from: Source, access: Access, optional: bool, id: Id) -> Source {
        let access = if from.filtered { Access::Each } else { access };
        let key = (from.read, access);
        let read = self.children.get(&key).copied().unwrap_or_else(|| {
            let mut steps = self.reads[from.read].steps.clone();
            steps.push(Step {
                access: key.1.clone(),
                range: self.ast[id].token.clone(),
                guarded: false,
            });
            self.add(Some(from.read), self.reads[from.read].old, steps, id)
        });
        self.children.insert(key, read);
        let optional = optional || from.optional;
        self.tested.extend(optional.then_some(read));
        Source {
            read,
            optional,
            filtered: false,
        }
    }

    fn visit(&mut self, id: Id) -> Option<Source> {
        let source = match &self.ast[id].expr {
            Expr::Name(name) => self.name(id, name),
            Expr::Select(operand, name, selection) => {
                let owner = self.visit(*operand).filter(|owner| !owner.filtered)?;
                let wire = unescape(name).unwrap_or_else(|| name.clone());
                let field = self.step(
                    owner,
                    Access::Field(wire),
                    *selection != Selection::Plain,
                    id,
                );
                (*selection != Selection::Presence).then_some(field)
            }
            Expr::Call(call) => self.call(id, call),
            Expr::Loop(fold) => self.fold(id, fold),
            Expr::Bind(name, value, body) => {
                let value = self.visit(*value);
                self.variables.push((name, value));
                self.visit(*body);
                self.variables.pop();
                None
            }
            other => {
                for child in other.children() {
                    self.visit(child);
                }
                None
            }
        }?;
        if !source.filtered {
            self.sources.insert(id, source);
        }
        Some(source)
    }

    fn name(&mut self, id: Id, name: &str) -> Option<Source> {
        if let Some((_, source)) = self.variables.iter().rfind(|(known, _)| *known == name) {
            return *source;
        }
        let root = ["self", "oldSelf"].iter().position(|root| *root == name)?;
        let old = root == 1;
        let read = self.roots[root].unwrap_or_else(|| self.add(None, old, Vec::new(), id));
        self.roots[root] = Some(read);
        Some(Source {
            read,
            optional: old && self.optional_old_self,
            filtered: false,
        })
    }

    fn call(&mut self, id: Id, call: &Call) -> Option<Source> {
        let mut args = Vec::new();
        for arg in &call.args {
            args.push(self.visit(*arg));
        }
        let first = (*args.first()?)?;
        match call.name.as_str() {
            "[]" | "[?]" => Some(self.step(first, Access::Index, call.name == "[?]", id)),
            "first" | "last" => Some(self.step(first, Access::Index, true, id)),
            "value" if first.optional => Some(Source {
                optional: false,
                ..first
            }),
            _ => None,
        }
    }

    fn fold(&mut self, id: Id, fold: &'a Loop) -> Option<Source> {
        let over = self.visit(fold.over);
        let outer = self.variables.len();
        let access = if fold.second.is_some() {
            Access::Index
        } else {
            Access::Each
        };
        let element = over.map(|over| self.step(over, access, false, id));
        self.variables
            .push((&fold.first, element.filter(|_| fold.second.is_none())));
        self.variables
            .extend(fold.second.as_deref().map(|name| (name, element)));
        self.visit(fold.step);
        self.variables.truncate(outer);
        over.filter(|_| fold.name == "filter").map(|over| Source {
            filtered: true,
            ..over
        })
    }
}
