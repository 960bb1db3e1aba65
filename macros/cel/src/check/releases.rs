//! What came with which release of Kubernetes.
//!
//! An expression is typed with the newest library, and then searched for what its server lacks. A
//! server keeps new rules to what the release before it can run, so each of these came a release
//! later than Kubernetes' own notes say.

use std::ops::Range;

use crdsmith_rules::{Kubernetes, Problem, pattern};

use super::checker::Typing;
use super::hint::NO_DUPLICATES;
use crate::error::Error;
use crate::escape::is_reserved;
use crate::scalar::Scalar;
use crate::syntax::ast::{Ast, Expr, Id};
use crate::types::{CIDR, IP, Type};

/// Functions that came together.
struct Addition {
    since: Kubernetes,
    /// A name that ends in a dot stands for all that begin with it.
    names: &'static [&'static str],
    /// What to write for an older server, if anything does.
    way_round: &'static str,
}

const fn since(minor: u16, names: &'static [&'static str], way_round: &'static str) -> Addition {
    Addition {
        since: Kubernetes::v1(minor),
        names,
        way_round,
    }
}

#[rustfmt::skip]
const ADDITIONS: &[Addition] = &[
    Addition { since: IP_LIBRARY, names: &["isIP", "ip", "ip.", IP], way_round: "give the field the format `ipv4` or `ipv6`" },
    since(31, &["isCIDR", "cidr", CIDR], "give the field the format `cidr`"),
    since(31, &["family", "isUnspecified", "isLoopback", "isLinkLocalMulticast", "isLinkLocalUnicast"], ""),
    since(31, &["isGlobalUnicast", "containsIP", "containsCIDR", "prefixLength", "masked"], ""),
    since(31, &[OPTIONAL_TYPE], "test it with `hasValue()`"),
    since(32, &["format.", "validate"], "test it with `matches(..)`"),
    since(32, &["fieldSelector", "labelSelector"], ""),
    since(33, &["first"], "write `list[?0]`"),
    since(33, &["last"], "write `list[?size(list) - 1]`"),
    since(33, &["optional.unwrap", "unwrapOpt"], "write `.filter(x, x.hasValue()).map(x, x.value())`"),
    since(34, &["semver", "isSemver", "major", "minor", "patch"], "test it with `matches(..)`, or `split('.')` it"),
    since(35, &["distinct"], NO_DUPLICATES),
    since(35, &["sort", "@sortBy"], "test the order with `isSorted()`, or take `min()` or `max()`"),
    since(35, &["flatten"], "put one macro inside another, as in `self.all(inner, inner.all(x, ..))`"),
    since(35, &["lists.range"], "write the numbers out, as in `[0, 1, 2]`"),
    since(35, &["slice", "reverse"], ""),
];

const OPTIONAL_TYPE: &str = "optional_type";

/// The first release with `ip` and `cidr`.
pub const IP_LIBRARY: Kubernetes = Kubernetes::v1(31);
/// Before it, a template that doesn't fit its values fails only when it runs.
pub(super) const CHECKED_TEMPLATES: Kubernetes = Kubernetes::v1(31);
/// Before it, `optMap` has one copy of its receiver, which it types twice.
const COPIED_RECEIVER: Kubernetes = Kubernetes::v1(32);
/// The first release with macros of two variables.
pub const TWO_VARIABLES: Kubernetes = Kubernetes::v1(33);
const BARE_RESERVED_WORDS: Kubernetes = Kubernetes::v1(32);
/// Before it, `containsCIDR` is false unless both ranges begin at the same address.
pub const SOUND_CONTAINS_CIDR: Kubernetes = Kubernetes::v1(33);

impl Addition {
    fn has(&self, name: &str) -> bool {
        let is_it = |own: &&str| *own == name || (own.ends_with('.') && name.starts_with(own));
        self.names.iter().any(is_it)
    }
}

/// Something in an expression that not every server has.
struct Need {
    since: Kubernetes,
    range: Range<usize>,
    what: String,
    way_round: String,
}

impl Need {
    fn into_error(self, kubernetes: Kubernetes) -> Error {
        let Self { since, what, .. } = &self;
        let message =
            format!("Kubernetes {kubernetes} does not have {what}, which came with {since}");
        let help = match self.way_round.as_str() {
            "" => format!("if no older server need take it, pass `--kubernetes {since}`"),
            way_round => format!("{way_round}; or pass `--kubernetes {since}`"),
        };
        Error::new(Problem::NeedsNewerKubernetes, self.range, message, help)
    }
}

/// Fails if the expression needs a later release, for its functions or its macros.
pub(super) fn check_library(
    ast: &Ast,
    typing: &Typing,
    kubernetes: Kubernetes,
) -> Result<(), Vec<Error>> {
    check(library_needs(ast, typing, kubernetes), kubernetes)
}

/// Like [`check_library`], for a CRD's rule, in which the names of fields count too.
pub(super) fn check_rule(
    ast: &Ast,
    typing: &Typing,
    kubernetes: Kubernetes,
) -> Result<(), Vec<Error>> {
    let of_names = (0..ast.nodes.len()).filter_map(|id| bare_reserved_word(ast, &typing.types, id));
    check(
        library_needs(ast, typing, kubernetes).chain(of_names),
        kubernetes,
    )
}

fn library_needs(ast: &Ast, typing: &Typing, kubernetes: Kubernetes) -> impl Iterator<Item = Need> {
    let retyped = typing.retyped.map(|id| Need {
        since: COPIED_RECEIVER,
        range: ast[id].range.clone(),
        what: "`optMap` or `optFlatMap` on a value with a type to infer".to_owned(),
        way_round: "test it with `hasValue()`, and read it with `value()`".to_owned(),
    });
    let need = move |id| {
        need_of(ast, &typing.types, id)
            .or_else(|| computed_template(ast, id, kubernetes))
            .or_else(|| newer_class(ast, id, kubernetes))
    };
    (0..ast.nodes.len()).filter_map(need).chain(retyped)
}

/// The first release that checks templates crashes on one that is not a literal.
fn computed_template(ast: &Ast, id: Id, kubernetes: Kubernetes) -> Option<Need> {
    let Expr::Call(call) = &ast[id].expr else {
        return None;
    };
    let is_computed = call.name == "format" && !matches!(ast[call.args[0]].expr, Expr::Literal(_));
    (is_computed && kubernetes == CHECKED_TEMPLATES).then(|| Need {
        since: Kubernetes::v1(32),
        range: ast[id].token.clone(),
        what: "`format` on a template that is not a literal".to_owned(),
        way_round: "write the template out, as in `'%s'.format([..])`".to_owned(),
    })
}

fn newer_class(ast: &Ast, id: Id, kubernetes: Kubernetes) -> Option<Need> {
    // Finding one parses the pattern again, which only an older release is worth.
    if kubernetes >= pattern::LOOSE_CLASS_NAMES {
        return None;
    }
    let Expr::Call(call) = &ast[id].expr else {
        return None;
    };
    let takes_a_pattern = ["matches", "find", "findAll"].contains(&call.name.as_str());
    let argument = &ast[*call.args.get(1).filter(|_| takes_a_pattern)?];
    let Expr::Literal(Scalar::String(text)) = &argument.expr else {
        return None;
    };
    Some(Need {
        since: pattern::LOOSE_CLASS_NAMES,
        range: argument.range.clone(),
        what: format!("`{}`", pattern::newer_class(text)?),
        way_round: pattern::EXACT_CLASS_NAMES.to_owned(),
    })
}

/// One error for each release that is needed, so `cidr(a).containsIP(b)` gives one.
fn check(needs: impl Iterator<Item = Need>, kubernetes: Kubernetes) -> Result<(), Vec<Error>> {
    let mut unmet = Vec::from_iter(needs.filter(|need| kubernetes < need.since));
    unmet.sort_by_key(|need| (need.since, need.range.start));
    unmet.dedup_by_key(|need| need.since);
    if unmet.is_empty() {
        return Ok(());
    }
    let errors = unmet.into_iter().map(|need| need.into_error(kubernetes));
    Err(errors.collect())
}

fn need_of(ast: &Ast, types: &[Type], id: Id) -> Option<Need> {
    let range = ast[id].token.clone();
    let name = match &ast[id].expr {
        Expr::Call(call) => &call.name,
        // Only a type's name, as a variable may well be called `ip`.
        Expr::Name(name) if matches!(types[id], Type::Meta(_)) => name,
        Expr::Loop(fold) if fold.second.is_some() => {
            return Some(Need {
                since: TWO_VARIABLES,
                range,
                what: format!("`{}` with two variables", fold.name),
                way_round: "use one variable, as in `self.all(k, self[k] > 0)`".to_owned(),
            });
        }
        _ => return None,
    };
    let addition = ADDITIONS.iter().find(|addition| addition.has(name))?;
    Some(Need {
        since: addition.since,
        range,
        what: format!("`{}`", name.trim_start_matches('@')),
        way_round: addition.way_round.to_owned(),
    })
}

fn bare_reserved_word(ast: &Ast, types: &[Type], id: Id) -> Option<Need> {
    let Expr::Select { operand, name, .. } = &ast[id].expr else {
        return None;
    };
    let owner = match &types[*operand] {
        Type::Optional(value) => &value[0],
        owner => owner,
    };
    let is_a_field = matches!(owner, Type::Object(Some(_)));
    (is_a_field && is_reserved(name)).then(|| Need {
        since: BARE_RESERVED_WORDS,
        range: ast[id].token.clone(),
        what: format!("`{name}` as the name of a field"),
        way_round: format!("write `__{name}__`"),
    })
}

/// The lint for each call that this release takes, and answers wrongly.
pub(super) fn misjudged(ast: &Ast, kubernetes: Kubernetes) -> Vec<Error> {
    let mut lints = Vec::new();
    for node in &ast.nodes {
        let is_it = matches!(&node.expr, Expr::Call(call) if call.name == "containsCIDR");
        if is_it && kubernetes < SOUND_CONTAINS_CIDR {
            let message = format!(
                "before Kubernetes {SOUND_CONTAINS_CIDR}, `containsCIDR` is false unless both \
                 ranges begin at the same address"
            );
            let help = "write `a.containsIP(b.ip()) && a.prefixLength() <= b.prefixLength()`";
            let range = node.token.clone();
            lints.push(Error::new(
                Problem::DiffersByKubernetes,
                range,
                message,
                help,
            ));
        }
    }
    lints
}
