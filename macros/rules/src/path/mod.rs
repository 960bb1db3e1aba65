//! The four kinds of path in a CRD.
//!
//! Each is parsed as the server parses it, and reduced to [`Step`]s, which a schema or a shape can
//! then be followed by.

mod column;
mod simple;
mod step;

pub use self::column::{MAX_DEPTH, column};
pub use self::simple::{field_path, scale, selectable};
pub use self::step::{Step, To};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Problem;

    fn show(steps: &[Step]) -> String {
        let step = |step: &Step| match &step.to {
            To::Field(name) => name.clone(),
            To::Items => "[]".into(),
            To::Filter(reads) => format!(
                "?({})",
                reads
                    .iter()
                    .map(|read| show(read))
                    .collect::<Vec<_>>()
                    .join(",")
            ),
            To::Anywhere => "*".into(),
        };
        steps.iter().map(step).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn reads_simple_paths() {
        assert_eq!(show(&scale(".spec.a[0]")), "spec a[0]");
        assert_eq!(show(&field_path(r".a['b.\'c'].d").unwrap()), "a b.'c d");
        for bad in ["a", ".a.", ".a[0]", ".a['b'", r"['\q']", ".a]", " "] {
            assert!(field_path(bad).is_err(), "{bad}");
        }
        assert_eq!(selectable(".a['b']").unwrap_err().place, 2..3);
    }

    #[test]
    fn reads_column_paths() {
        for (path, steps) in [
            (
                ".status.conditions[?(@.type == \"Ready\")].status",
                "status conditions ?(type) status",
            ),
            (r".metadata.labels.a\.b/c", "metadata labels a.b/c"),
            (".metadata.labels['a.b']", "metadata labels a b"),
            (".a[*].b[-1:].c[0,1]", "a [] b [] c *"),
            (".a..b", "a * b"),
            (".a[?(@.b)]", "a ?(b)"),
        ] {
            assert_eq!(show(&column(path).unwrap()), steps);
        }
        for bad in [
            ".a[",
            ".a[b]",
            ".a[\"b\"]",
            ".a[?(@.b=1)]",
            ".a[?(@.b==c)]",
            ".a | length",
            ".a[?(@.b=='c']",
            ".a,.b",
        ] {
            assert_eq!(
                column(bad).unwrap_err().problem,
                Problem::ColumnPathSyntax,
                "{bad}"
            );
        }
    }
}
