//! A tree that is being built, and the limits on its size.

use std::ops::{Index, IndexMut, Range};

use super::ast::{Ast, Call, Expr, Id, Node};
use super::error::{Parsed, SPLIT_IT, syntax_error};
use crate::error::Error;
use crate::library;

/// The server's limit on nested brackets, and on chained operators, fields and methods.
pub(super) const MAX_DEPTH: usize = 250;
/// Our limit on the height of the tree with its macros expanded. It bounds every later recursion.
const MAX_HEIGHT: usize = 300;
/// Our limit on the nodes of that tree. Each `optMap` in a chain doubles them.
const MAX_NODES: usize = 500_000;

/// The bytes of a node: all of it, and its own operator or name.
pub(super) struct Span {
    pub range: Range<usize>,
    pub token: Range<usize>,
}

/// How large a node is, with all that is below it.
#[derive(Clone, Copy)]
struct Extent {
    /// The longest chain of the forms that the server counts.
    chain: usize,
    height: usize,
    nodes: usize,
}

#[derive(Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    extents: Vec<Extent>,
}

impl Index<Id> for Tree {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl IndexMut<Id> for Tree {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id]
    }
}

impl Tree {
    pub fn add(&mut self, expr: Expr, span: &Span) -> Parsed<Id> {
        let mut extent = Extent {
            chain: 0,
            height: 1,
            nodes: 1,
        };
        for child in expr.children() {
            let child = self.extents[child];
            extent.chain = extent.chain.max(child.chain);
            extent.height = extent.height.max(child.height + 1);
            extent.nodes = extent.nodes.saturating_add(child.nodes);
        }
        if extent.height > MAX_HEIGHT {
            return Err(too_large(span, MAX_HEIGHT, "levels"));
        }
        if extent.nodes > MAX_NODES {
            return Err(too_large(span, MAX_NODES, "nodes"));
        }
        self.extents.push(extent);
        self.nodes.push(Node {
            expr,
            range: span.range.clone(),
            token: span.token.clone(),
        });
        Ok(self.nodes.len() - 1)
    }

    /// Adds a call of an operator or a global function.
    pub fn call(&mut self, name: &str, args: Vec<Id>, span: &Span) -> Parsed<Id> {
        self.add(Expr::Call(global_call(name, args)), span)
    }

    /// Adds a call of a method of the first of `args`.
    pub fn method(&mut self, name: &str, args: Vec<Id>, span: &Span) -> Parsed<Id> {
        let mut call = global_call(name, args);
        call.is_method = true;
        self.add(Expr::Call(call), span)
    }

    /// Counts `id` as a link of a chain.
    pub fn link(&mut self, id: Id) -> Parsed<Id> {
        self.extents[id].chain += 1;
        if self.extents[id].chain > MAX_DEPTH {
            return Err(too_deep(self.nodes[id].token.clone()));
        }
        Ok(id)
    }

    pub fn finish(self, root: Id) -> Ast {
        Ast {
            nodes: self.nodes,
            root,
        }
    }
}

fn global_call(name: &str, args: Vec<Id>) -> Call {
    Call {
        name: name.to_owned(),
        function: library::function(name),
        is_method: false,
        args,
    }
}

pub(super) fn too_deep(range: Range<usize>) -> Box<Error> {
    let message = format!("the expression is nested too deeply: the limit is {MAX_DEPTH} levels");
    syntax_error(range, message, SPLIT_IT)
}

fn too_large(span: &Span, limit: usize, unit: &str) -> Box<Error> {
    let message = format!(
        "with its macros expanded, the expression is too large: the limit is {limit} {unit}"
    );
    syntax_error(span.token.clone(), message, SPLIT_IT)
}
