//! What an expression asks of whatever schema it is put on.
//!
//! The macro sees a rule but not the types of the fields that it reads. So the rule is checked with
//! `self` as `dyn`, and then again for each read and each [`Kind`], with that read assumed to be of
//! that kind. The kinds that pass are the demand, which `const` code later tests on the real types.

use std::collections::BTreeMap;
use std::ops::Range;

use super::checker::Checker;
use super::constants;
use super::kinds::{Kind, Kinds};
use super::options::{Expect, Options};
use super::reads::{Read, Reads, Source};
use crate::error::Error;
use crate::syntax::ast::{Ast, Expr, Id};
use crate::syntax::parse::parse;
use crate::types::Type;

/// Finding the kinds takes time in proportion to reads times nodes. Past this, they are left open.
const MAX_WORK: usize = 20_000;

/// What must hold of a schema for an expression to compile on it.
///
/// A schema that fails a demand is certain to be refused; one that meets them all may still be.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Demands {
    /// Every path that it reads, each once.
    pub reads: Vec<Read>,
    /// The reads that meet in one operator.
    pub pairs: Vec<Pair>,
    /// Where it first names `oldSelf`, which makes it a transition rule.
    pub old_self: Option<Range<usize>>,
}

/// Two reads that are the operands of one operator.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pair {
    /// The first operand's index in [`Demands::reads`].
    pub left: usize,
    /// The second operand's index in [`Demands::reads`].
    pub right: usize,
    /// The operator, such as `<=`.
    pub operator: String,
    /// Where the operator is.
    pub range: Range<usize>,
    /// For each kind of the first operand, in the order of [`Kind::ALL`], what the second can be.
    pub allowed: [Kinds; Kind::ALL.len()],
}

/// Checks `source` without a schema.
///
/// `optional_old_self` is the rule's own setting, which makes `oldSelf` an optional.
///
/// ```
/// use crdsmith_cel::{Expect, demands};
///
/// let found = demands("self.startsWith('a')", Expect::Bool, false).unwrap();
/// assert_eq!(found.reads[0].kinds.to_string(), "a string");
/// ```
///
/// # Errors
/// The reasons for which the server refuses it on every schema.
pub fn demands(
    source: &str,
    expect: Expect,
    optional_old_self: bool,
) -> Result<Demands, Vec<Error>> {
    let options = Options {
        expect,
        optional_old_self,
    };
    let ast = parse(source).map_err(|error| vec![error])?;
    let typing = Checker::new(&ast, options, None).run()?;
    constants::check(&ast, &typing.types)?;

    let Reads { mut reads, sources } = Reads::of(&ast, options);
    let trials = Trials {
        ast: &ast,
        options,
        sources,
    };
    let mut pairs = Vec::new();
    if reads.len() * ast.nodes.len() <= MAX_WORK {
        for (index, read) in reads.iter_mut().enumerate() {
            read.kinds = trials.kinds_of(index);
        }
        pairs.extend((0..ast.nodes.len()).filter_map(|id| trials.pair(id)));
    }
    Ok(Demands {
        reads,
        pairs,
        old_self: typing.old_self,
    })
}

/// Checks an expression again and again, with other kinds assumed for its reads.
struct Trials<'a> {
    ast: &'a Ast,
    options: Options,
    sources: BTreeMap<Id, Source>,
}

impl Trials<'_> {
    /// The kinds of the read with this index for which the expression compiles.
    fn kinds_of(&self, read: usize) -> Kinds {
        let uses: Vec<_> = self
            .sources
            .iter()
            .filter(|(_, source)| source.read == read)
            .collect();
        if uses.is_empty() {
            return Kinds::ALL;
        }
        Kinds::such_that(|kind| {
            let mut checker = Checker::new(self.ast, self.options, None);
            for &(id, source) in &uses {
                checker.assumed.push((*id, assume(*source, kind)));
            }
            checker.run().is_ok()
        })
    }

    /// The node `id` as a pair, if it is a call with two reads for arguments.
    fn pair(&self, id: Id) -> Option<Pair> {
        let Expr::Call(call) = &self.ast[id].expr else {
            return None;
        };
        let [left, right] = call.args[..] else {
            return None;
        };
        let left = *self.sources.get(&left)?;
        let right = *self.sources.get(&right)?;
        let mut checker = Checker::new(self.ast, self.options, None);
        let mut takes = |left_kind, right_kind| {
            let args = [assume(left, left_kind), assume(right, right_kind)];
            checker.overload(id, call, &args).is_some()
        };
        let allowed = Kind::ALL.map(|first| Kinds::such_that(|second| takes(first, second)));
        Some(Pair {
            left: left.read,
            right: right.read,
            operator: call.name.clone(),
            range: self.ast[id].token.clone(),
            allowed,
        })
    }
}

/// The type of `source` if its read is of this kind.
fn assume(source: Source, kind: Kind) -> Type {
    if source.optional {
        Type::optional(kind.widest())
    } else {
        kind.widest()
    }
}
