//! A word that is none of those that may stand there, with the one that was probably meant.

use crate::message::Arg;
use crate::message::Arg::{Choices, Text, Words};
use crate::message::{Failure, Verdict, fail};
use crate::problem::Problem;
use crate::text::{is_one_of, nearest, same_words, starts_with};

/// A marker that takes one of a few strings.
pub const fn choice<'a>(
    problem: Problem,
    marker: &'a str,
    value: &'a str,
    choices: &'a [&'a str],
) -> Verdict<'a> {
    if is_one_of(value, choices) {
        return Ok(());
    }
    let mut meant = nearest(value, choices);
    let mut i = 0;
    while meant.is_none() && i < choices.len() {
        if value.len() > 2 && starts_with(choices[i], value) {
            meant = Some(choices[i]);
        }
        i += 1;
    }
    let (help, hint) = match meant {
        Some(meant) => ("write `{0} = \"{2}\"`", Words(meant)),
        None => ("use {2}", Choices(choices)),
    };
    fail(
        problem,
        "`{1}` is not a valid `{0}`",
        help,
        &[Words(marker), Text(value), hint],
    )
}

/// The failure for a name that is not a field of `owner`, which is a type's name or a phrase such as "the items".
///
/// `nearest` comes from [`Nearest`](crate::text::Nearest).
pub const fn no_such_field<'a>(
    problem: Problem,
    owner: Arg<'a>,
    name: &'a str,
    nearest: Option<&'a str>,
) -> Failure<'a> {
    let (help, meant) = match nearest {
        Some(meant) if same_words(name, meant) => ("use the wire name: `{2}`", meant),
        Some(meant) => ("did you mean `{2}`?", meant),
        None => ("", ""),
    };
    Failure::new(
        problem,
        "there is no field `{1}` in {0}",
        help,
        &[owner, Text(name), Text(meant)],
    )
}
