//! The rules that several stages share: facts in, a [`Verdict`](crate::Verdict) out.
//!
//! The macro, the `const` checks and the generator each gather [`Facts`](crate::facts::Facts) in
//! their own way, and ask the same function. What a stage can't see is
//! [`Kind::Unknown`](crate::facts::Kind), which passes every rule.

mod constraints;
mod formats;
mod spelling;
mod structure;
mod values;
mod version;

pub use self::constraints::*;
pub use self::formats::*;
pub use self::spelling::*;
pub use self::structure::*;
pub use self::values::*;
pub use self::version::*;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::{Bounds, Facts, Kind};
    use crate::markers::Key;
    use crate::message::Verdict;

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
