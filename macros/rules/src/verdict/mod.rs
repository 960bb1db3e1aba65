//! Rules over [`Facts`](crate::facts::Facts): facts in, a [`Verdict`] out. [`Kind::Unknown`](crate::facts::Kind) passes.

mod constraints;
mod structure;
mod version;

pub use constraints::*;
pub use structure::*;
pub use version::*;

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::{Bounds, Facts, Kind};
    use crate::markers::Key;

    fn help(verdict: Verdict<'_>) -> String {
        verdict.unwrap_err().help().to_string()
    }

    #[test]
    fn an_unknown_kind_passes() {
        let unknown = Facts::UNKNOWN;
        assert_eq!(constraint_fits(Key::Pattern, Kind::Unknown), Ok(()));
        assert_eq!(format("ipv4", Kind::Unknown), Ok(()));
        assert_eq!(list_type("map", Kind::Unknown), Ok(()));
        assert_eq!(list_items("set", unknown), Ok(()));
        assert_eq!(list_map_key("name", unknown), Ok(()));
        assert_eq!(embedded_resource(unknown), Ok(()));
        assert_eq!(column_target("date", unknown), Ok(()));
        assert_eq!(scale_target(ScalePath::Spec, Kind::Unknown), Ok(()));
        assert_eq!(selectable_target(Kind::Unknown), Ok(()));
    }

    #[test]
    fn finds_empty_ranges() {
        let range = |min, max| Bounds {
            minimum: Some(min),
            maximum: Some(max),
            ..Bounds::NONE
        };
        assert_eq!(bounds(&range(1.0, 1.0), Kind::Integer), Ok(()));
        assert_eq!(bounds(&range(0.2, 0.8), Kind::Number), Ok(()));
        assert!(bounds(&range(0.2, 0.8), Kind::Integer).is_err());
        assert!(
            bounds(
                &Bounds {
                    exclusive_maximum: true,
                    ..range(1.0, 1.0)
                },
                Kind::Number
            )
            .is_err()
        );
        assert!(
            bounds(
                &Bounds {
                    multiple_of: Some(5.0),
                    ..range(1.0, 4.0)
                },
                Kind::Integer
            )
            .is_err()
        );
        assert_eq!(
            bounds(
                &Bounds {
                    multiple_of: Some(0.1),
                    ..range(0.3, 0.3)
                },
                Kind::Number
            ),
            Ok(())
        );
    }

    #[test]
    fn names_the_fix() {
        assert_eq!(help(column_type("bool")), "write `type = \"boolean\"`");
        assert_eq!(
            help(constraint_fits(Key::MaxItems, Kind::Map)),
            "use `max_properties`"
        );
        assert_eq!(
            help(format("date_time", Kind::String)),
            "write `format = \"date-time\"`"
        );
        assert_eq!(
            help(rule_reason("Forbidden")),
            "write `reason = \"FieldValueForbidden\"`"
        );
    }
}
