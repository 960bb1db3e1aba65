//! Compiles an expression against a whole schema.

use std::ops::Range;
use std::rc::Rc;

use crdsmith_rules::Kubernetes;

use super::checker::{Checker, Typing};
use super::options::{Expect, Options};
use super::reads::{Access, Read, Reads, Step};
use super::{constants, hint, releases};
use crate::error::Error;
use crate::library::Overload;
use crate::syntax::ast::{Ast, Id};
use crate::syntax::parse::parse;
use crate::types::{Field, Form, Schema, Type};

/// An expression that the server compiles.
#[derive(Debug)]
pub struct Program {
    pub(crate) ast: Ast,
    pub(crate) schema: Rc<Schema>,
    /// The release of the server that estimates it and runs it.
    pub kubernetes: Kubernetes,
    typing: Typing,
    options: Options,
}

/// Checks `source` as a server of this release does, with `self` described by `schema`.
///
/// # Errors
/// Each reason for which the server refuses it, its cost aside.
pub fn compile(
    source: &str,
    schema: &Rc<Schema>,
    expect: Expect,
    optional_old_self: bool,
    kubernetes: Kubernetes,
) -> Result<Program, Vec<Error>> {
    let options = Options {
        expect,
        optional_old_self,
    };
    let ast = parse(source).map_err(|error| vec![error])?;
    let mut checker = Checker::new(&ast, options, Some(schema));
    checker.checks_templates = kubernetes >= releases::CHECKED_TEMPLATES;
    let typing = checker.run()?;
    constants::check(&ast, &typing.types)?;
    releases::check_rule(&ast, &typing, kubernetes)?;
    Ok(Program {
        ast,
        schema: Rc::clone(schema),
        kubernetes,
        typing,
        options,
    })
}

impl Program {
    /// The type of a subexpression.
    pub fn type_of(&self, id: Id) -> &Type {
        &self.typing.types[id]
    }

    /// The signatures that fit a call.
    pub(crate) fn overloads(&self, id: Id) -> &[&'static Overload] {
        &self.typing.overloads[id]
    }

    /// Its tree.
    pub fn ast(&self) -> &Ast {
        &self.ast
    }

    /// The paths that it reads from `self` and `oldSelf`.
    pub fn reads(&self) -> Reads {
        Reads::of(&self.ast, self.options)
    }

    /// Where it first names `oldSelf`, which makes it a transition rule.
    pub fn old_self(&self) -> Option<Range<usize>> {
        self.typing.old_self.clone()
    }

    /// The lint for each call that its server answers wrongly.
    pub fn misjudged(&self) -> Vec<Error> {
        releases::misjudged(&self.ast, self.kubernetes)
    }

    /// The lint for each optional field that it reads with no [guard](Step::guarded).
    pub fn unguarded(&self, source: &str) -> Vec<Error> {
        let mut lints = Vec::new();
        for read in self.reads().reads {
            if let Some(field) = unguarded_field(&self.schema, &read) {
                let path = &source[read.range.clone()];
                lints.push(hint::unguarded(source, path, field.range.clone()));
            }
        }
        lints
    }
}

/// The last step of `read`, if it has no guard and leads to an optional field.
fn unguarded_field<'r>(root: &Schema, read: &'r Read) -> Option<&'r Step> {
    let (last, leading) = read.steps.split_last()?;
    if last.guarded {
        return None;
    }
    let mut parent = root;
    for step in leading {
        parent = child(parent, &step.access)?;
    }
    let Form::Object(fields) = &parent.form else {
        return None;
    };
    let Access::Field(wire) = &last.access else {
        return None;
    };
    matches!(fields.get(wire)?, Field::Visible { optional: true, .. }).then_some(last)
}

fn child<'s>(parent: &'s Schema, access: &Access) -> Option<&'s Schema> {
    match (&parent.form, access) {
        (Form::Object(fields), Access::Field(wire)) => match fields.get(wire)? {
            Field::Visible { schema, .. } => Some(schema),
            Field::Hidden(_) => None,
        },
        (Form::List(item), _) => Some(item),
        (Form::Map(value), Access::Field(_) | Access::Index) => Some(value),
        _ => None,
    }
}
