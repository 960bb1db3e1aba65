//! What an expression asks of whatever schema it is put on.

use std::ops::Range;

use crate::ast::{Ast, Expr, Id};
use crate::check::{Checker, Options};
use crate::reads::{Reads, Source};
use crate::{Error, Expect, Kind, Kinds, Read, Type, literals, parse};

/// Finding the kinds takes time in proportion to reads times nodes. Past this, they are left open.
const MAX_WORK: usize = 20_000;

/// What must hold of a schema for an expression to compile on it. A schema that fails a demand is certain to be
/// refused; one that meets them all may still be.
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
    /// The first operand's position in [`Demands::reads`].
    pub left: usize,
    /// The second operand's position in [`Demands::reads`].
    pub right: usize,
    /// The operator, such as `<=`.
    pub operator: String,
    /// Where the operator is.
    pub range: Range<usize>,
    /// For each kind of the first operand, in the order of [`Kind::ALL`], what the second can be.
    pub allowed: [Kinds; Kind::ALL.len()],
}

/// Checks `source` without a schema. `optional_old_self` is the rule's own setting, which makes `oldSelf` an optional.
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
    literals::check_constants(&ast, &typing)?;
    let Reads {
        mut reads, sources, ..
    } = Reads::of(&ast, options);
    let mut sources: Vec<(Id, Source)> = sources.into_iter().collect();
    sources.sort_by_key(|(id, _)| *id);
    let mut pairs = Vec::new();
    if reads.len() * ast.nodes.len() <= MAX_WORK {
        for (index, read) in reads.iter_mut().enumerate() {
            let uses: Vec<_> = sources
                .iter()
                .filter(|(_, source)| source.read == index)
                .collect();
            read.kinds = Kinds::such_that(|kind| {
                let mut checker = Checker::new(&ast, options, None);
                checker.assumed = uses
                    .iter()
                    .map(|(id, source)| (*id, assume(*source, kind)))
                    .collect();
                uses.is_empty() || checker.run().is_ok()
            });
        }
        pairs.extend((0..ast.nodes.len()).filter_map(|id| pair(&ast, id, &sources, options)));
    }
    Ok(Demands {
        reads,
        pairs,
        old_self: typing.old_self,
    })
}

fn assume(source: Source, kind: Kind) -> Type {
    if source.optional {
        Type::optional(kind.widest())
    } else {
        kind.widest()
    }
}

fn pair(ast: &Ast, id: Id, sources: &[(Id, Source)], options: Options) -> Option<Pair> {
    let Expr::Call(call) = &ast[id].expr else {
        return None;
    };
    let [left, right] = call.args[..] else {
        return None;
    };
    let source = |arg| {
        sources
            .iter()
            .find(|(node, _)| *node == arg)
            .map(|(_, source)| *source)
    };
    let (left, right) = (source(left)?, source(right)?);
    let mut checker = Checker::new(ast, options, None);
    let allowed = Kind::ALL.map(|first| {
        Kinds::such_that(|second| {
            checker
                .overload(id, call, &[assume(left, first), assume(right, second)])
                .is_some()
        })
    });
    Some(Pair {
        left: left.read,
        right: right.read,
        operator: call.name.clone(),
        range: ast[id].token.clone(),
        allowed,
    })
}
