//! What the range of a Rust integer type adds to a schema.

use crdsmith_rules::facts::Bounds;

/// The bounds that a type of this range brings. `i32` and `i64` bring none, since their formats
/// describe them, and no maximum is stated that the server's own 64 bits imply.
pub const fn integer_bounds(min: i128, max: i128) -> Bounds {
    let mut bounds = Bounds::NONE;
    if min == i32::MIN as i128 || min == i64::MIN as i128 {
        return bounds;
    }
    bounds.minimum = Some(min as f64);
    if max < i64::MAX as i128 {
        bounds.maximum = Some(max as f64);
    }
    bounds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_brings_only_the_bounds_that_its_format_lacks() {
        let ends = |min: i128, max: i128| {
            let bounds = integer_bounds(min, max);
            [bounds.minimum, bounds.maximum]
        };
        assert_eq!(ends(-128, 127), [Some(-128.0), Some(127.0)]);
        assert_eq!(ends(i32::MIN.into(), i32::MAX.into()), [None, None]);
        assert_eq!(ends(0, u64::MAX.into()), [Some(0.0), None]);
    }
}
