//! Runs the checks of one item again, while its schema is built.
//!
//! By then a generic type has its arguments, so what the compile-time checks couldn't see is known.
//! Paths and CEL are left out: the generator checks those on the finished schema.

use crdsmith_rules::Verdict;

use super::cursor::Cursor;
use super::{field, flattened, marker, variant};
use crate::shape::{Body, Shape, Site};
use crate::trace::{Fault, Origin, Trace};

/// Adds every failure of an item's markers, variants and fields to `trace`.
pub fn rerun(shape: &'static Shape, trace: &mut Trace) {
    let Shape::Item(item) = shape else { return };
    check_markers(Cursor::locate(shape, &[0, 0]), trace);
    for variant_index in 0..item.variant_count() {
        if let Body::Enum(_, variants) = item.body {
            let cursor = Cursor::locate(shape, &[variant_index as u16, 0]);
            let site = variants[variant_index].site;
            report(&cursor, site, variant::check(&cursor), trace);
        }
        for (index, field) in item.fields(variant_index).iter().enumerate() {
            let cursor = Cursor::locate(shape, &[variant_index as u16, index as u16 + 1]);
            let verdict = field::check(&cursor).and_then(|()| flattened::check(&cursor));
            report(&cursor, field.site(), verdict, trace);
            check_markers(cursor, trace);
        }
    }
}

/// Checks each of the cursor's siblings, and what is in its parentheses.
fn check_markers(mut cursor: Cursor, trace: &mut Trace) {
    for (index, sibling) in cursor.siblings.iter().enumerate() {
        cursor.marker_index = index;
        report(&cursor, sibling.site(), marker::check(&cursor), trace);
        check_markers(cursor.enter(), trace);
    }
}

fn report(cursor: &Cursor, site: Site, verdict: Verdict<'_>, trace: &mut Trace) {
    if let Err(failure) = verdict
        && !cursor.allows(failure.problem)
    {
        let origin = Origin {
            item: cursor.item,
            field: cursor.field(),
            site,
        };
        trace.fault(Fault::of(&failure, origin));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use crdsmith_rules::Problem;
    use crdsmith_rules::markers::Key;

    use super::*;
    use crate::shape::samples::{field, flattened, link, marker, newtype, structure};
    use crate::shape::{Field, HasShape, Lit};

    fn problems(fields: Vec<Field>) -> Vec<Problem> {
        let mut trace = Trace::default();
        rerun(structure("Spec", fields).get(), &mut trace);
        trace.faults().map(|fault| fault.problem).collect()
    }

    #[test]
    fn of_two_bounds_that_conflict_only_one_tells() {
        let bounds = vec![
            marker(Key::Minimum, Lit::Int(5)),
            marker(Key::Maximum, Lit::Int(1)),
        ];
        assert_eq!(problems(vec![field("port", i32::SHAPE, bounds)]).len(), 1);
    }

    #[test]
    fn a_default_is_held_to_the_markers_of_its_type() {
        let port = newtype(i32::SHAPE, vec![marker(Key::Minimum, Lit::Int(1))]);
        let with_default = |value| {
            let default = marker(Key::Default, Lit::Int(value));
            problems(vec![field("port", port, vec![default])])
        };
        assert_eq!(with_default(1), []);
        assert_eq!(with_default(0), [Problem::InvalidDefault]);
    }

    #[test]
    fn a_typed_map_is_flattened_only_alone() {
        let map = || flattened(<BTreeMap<String, bool>>::SHAPE);
        let port = field("port", i32::SHAPE, vec![]);
        assert_eq!(problems(vec![map()]), []);
        assert_eq!(problems(vec![port, map()]), [Problem::InvalidFlatten]);
    }

    #[test]
    fn the_type_of_a_maps_keys_may_be_described_but_not_constrained() {
        let keyed_by = |marker| {
            let map = link(Shape::Map {
                key: newtype(String::SHAPE, vec![marker]),
                value: bool::SHAPE,
            });
            problems(vec![field("flags", map, vec![])])
        };
        assert_eq!(keyed_by(marker(Key::Title, Lit::Str("Name"))), []);
        for key in [Key::Pattern, Key::MinLength, Key::MaxLength, Key::Format] {
            let found = keyed_by(marker(key, Lit::Flag));
            assert_eq!(found, [Problem::InapplicableConstraint]);
        }
    }
}
