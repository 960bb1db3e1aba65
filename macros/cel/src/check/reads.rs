//! The paths that an expression reads from `self` and `oldSelf`, and the steps that it guards.
//!
//! One walk follows each value from its root through fields, indices and loop variables. The reads
//! form a tree, in which a path that is read twice stands once. A guard counts wherever it stands,
//! so guards are marked when the walk is done.

use std::collections::{BTreeMap, HashMap};
use std::iter::successors;
use std::ops::Range;

use super::kinds::Kinds;
use super::options::{Expect, Options};
use crate::escape::unescape;
use crate::syntax::ast::{Ast, Call, Expr, Id, Loop, Selection};

/// A path that an expression reads.
///
/// Each shorter path is an earlier read of its own, so a caller need only judge a read's last step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Read {
    /// Whether it starts at `oldSelf`.
    pub old: bool,
    /// The way from `self` or `oldSelf` to the value.
    pub steps: Vec<Step>,
    /// Where the value is first read.
    pub range: Range<usize>,
    /// What the value can be, if the expression is to compile. It displays as what the value is
    /// used as.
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
    /// Whether the expression allows for its absence: anywhere in it, `has` or `.?` is used on
    /// this path or a longer one. All of a message expression's steps count as guarded, since its
    /// rule may have tested them.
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
pub struct Source {
    /// The read's index.
    pub read: usize,
    /// It is wrapped in an optional.
    pub optional: bool,
    /// It is not the read itself, but a list of some of its elements.
    filtered: bool,
}

/// All that an expression reads.
pub struct Reads {
    /// Each path, once.
    pub reads: Vec<Read>,
    /// The nodes that give each read's value.
    pub sources: BTreeMap<Id, Source>,
}

impl Reads {
    pub(super) fn of(ast: &Ast, options: Options) -> Self {
        let mut walk = Walk {
            ast,
            options,
            reads: Vec::new(),
            sources: BTreeMap::new(),
            parents: Vec::new(),
            children: HashMap::new(),
            roots: [None; 2],
            tested: Vec::new(),
            variables: Vec::new(),
        };
        walk.visit(ast.root);
        walk.mark_guards();
        Self {
            reads: walk.reads,
            sources: walk.sources,
        }
    }
}

struct Walk<'a> {
    ast: &'a Ast,
    options: Options,
    reads: Vec<Read>,
    sources: BTreeMap<Id, Source>,
    /// The read that each read extends.
    parents: Vec<Option<usize>>,
    /// The read that extends a read by an access.
    children: HashMap<(usize, Access), usize>,
    /// The reads of `self` and of `oldSelf`.
    roots: [Option<usize>; 2],
    /// The reads whose presence is tested.
    tested: Vec<usize>,
    /// The variables of the macros around the node, and what each holds.
    variables: Vec<(&'a str, Option<Source>)>,
}

impl<'a> Walk<'a> {
    /// Finds the reads in the node `id`, and tells which one its value comes from.
    fn visit(&mut self, id: Id) -> Option<Source> {
        let source = match &self.ast[id].expr {
            Expr::Name(name) => self.name(id, name),
            Expr::Select {
                operand,
                name,
                selection,
            } => self.select(id, *operand, name, *selection),
            Expr::Call(call) => self.call(id, call),
            Expr::Loop(fold) => self.fold(id, fold),
            Expr::Bind { name, value, body } => {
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
        let old = name == "oldSelf";
        let read = self.roots[root].unwrap_or_else(|| self.add(None, old, Vec::new(), id));
        self.roots[root] = Some(read);
        Some(Source {
            read,
            optional: old && self.options.optional_old_self,
            filtered: false,
        })
    }

    fn select(&mut self, id: Id, operand: Id, name: &str, selection: Selection) -> Option<Source> {
        let owner = self.visit(operand).filter(|owner| !owner.filtered)?;
        let wire = unescape(name).unwrap_or_else(|| name.to_owned());
        let may_be_absent = selection != Selection::Plain;
        let field = self.step(owner, Access::Field(wire), may_be_absent, id);
        (selection != Selection::Presence).then_some(field)
    }

    fn call(&mut self, id: Id, call: &Call) -> Option<Source> {
        let (first, others) = call.args.split_first()?;
        let first = self.visit(*first);
        for arg in others {
            self.visit(*arg);
        }
        let first = first?;
        match call.name.as_str() {
            "[]" => Some(self.step(first, Access::Index, false, id)),
            "[?]" | "first" | "last" => Some(self.step(first, Access::Index, true, id)),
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
        if let Some(second) = &fold.second {
            let value = over.map(|over| self.step(over, Access::Index, false, id));
            self.variables.push((&fold.first, None));
            self.variables.push((second, value));
        } else {
            let element = over.map(|over| self.step(over, Access::Each, false, id));
            self.variables.push((&fold.first, element));
        }
        self.visit(fold.step);
        self.variables.truncate(outer);
        if fold.name != "filter" {
            return None;
        }
        Some(Source {
            filtered: true,
            ..over?
        })
    }

    /// The value that the node `id` reaches from `from`.
    fn step(&mut self, from: Source, access: Access, may_be_absent: bool, id: Id) -> Source {
        let access = if from.filtered { Access::Each } else { access };
        let read = self.child(from.read, access, id);
        let optional = may_be_absent || from.optional;
        if optional {
            self.tested.push(read);
        }
        Source {
            read,
            optional,
            filtered: false,
        }
    }

    /// The read that extends `parent` by `access`. If it is new, it is first read at `id`.
    fn child(&mut self, parent: usize, access: Access, id: Id) -> usize {
        let key = (parent, access.clone());
        if let Some(read) = self.children.get(&key) {
            return *read;
        }
        let mut steps = self.reads[parent].steps.clone();
        steps.push(Step {
            access,
            range: self.ast[id].token.clone(),
            guarded: false,
        });
        let read = self.add(Some(parent), self.reads[parent].old, steps, id);
        self.children.insert(key, read);
        read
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

    /// For each read, the first one that differs from it only in how it reaches elements. A test of
    /// `x.a` in a loop guards `list[0].a` too, and the reverse.
    fn groups(&self) -> Vec<usize> {
        let mut first_reads: HashMap<(Option<usize>, Option<&str>), usize> = HashMap::new();
        let mut groups = Vec::new();
        for (index, read) in self.reads.iter().enumerate() {
            let name = match read.steps.last().map(|step| &step.access) {
                Some(Access::Field(name)) => Some(name.as_str()),
                Some(Access::Index | Access::Each) => None,
                None => read.old.then_some("oldSelf"),
            };
            let parent = self.parents[index].map(|parent| groups[parent]);
            groups.push(*first_reads.entry((parent, name)).or_insert(index));
        }
        groups
    }

    fn mark_guards(&mut self) {
        let groups = self.groups();
        let lineage = |read: usize| successors(Some(read), |read| self.parents[*read]);
        let is_message = self.options.expect == Expect::String;
        let mut guarded = vec![is_message; self.reads.len()];
        for tested in &self.tested {
            for ancestor in lineage(*tested) {
                guarded[groups[ancestor]] = true;
            }
        }
        for (index, read) in self.reads.iter_mut().enumerate() {
            for (step, ancestor) in read.steps.iter_mut().rev().zip(lineage(index)) {
                step.guarded = guarded[groups[ancestor]];
            }
        }
    }
}
