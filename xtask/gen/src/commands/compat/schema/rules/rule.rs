//! A parsed rule, and the ways in which a part of it can have no value.

use crdsmith_cel::ast::{Ast, Expr, Id};

use super::reads::Path;

/// A rule of the old schema or of the new.
pub struct Rule<'a> {
    pub source: &'a str,
    pub ast: Ast,
    pub is_new: bool,
    /// Its `oldSelf` is an optional, whose fields are not the object's.
    pub has_optional_old_self: bool,
}

impl Rule<'_> {
    /// The path of a subexpression that only selects fields of the object.
    pub fn path(&self, id: Id) -> Option<Path> {
        let path = Path::plain(&self.ast, id)?;
        (!path.is_old || !self.has_optional_old_self).then_some(path)
    }

    /// Whether a subexpression has the form of `self.a == oldSelf.a`.
    pub fn is_mirror(&self, id: Id) -> bool {
        let Expr::Call(call) = &self.ast[id].expr else {
            return false;
        };
        let paths: Vec<_> = call.args.iter().map(|arg| self.path(*arg)).collect();
        let [Some(left), Some(right)] = paths.as_slice() else {
            return false;
        };
        call.name == "==" && left.is_old != right.is_old && left.steps == right.steps
    }
}

/// Why a subexpression has no value.
pub enum Stop {
    /// It depends on this unknown, which has no value yet.
    Undecided(String),
    /// It is beyond this reasoning.
    Opaque,
    /// It ends in an error, as when it reads a field that is not set.
    Error,
}
