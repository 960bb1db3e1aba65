//! The help lines that say where a marker goes and how it is written.
//!
//! Each is made from the marker's row in the table, so a new row has its hints at once.

use crdsmith_rules::markers::{Form, Key, Position, Spec, TABLE};

/// Where a marker may stand.
pub fn belongs(spec: &Spec) -> String {
    let position = match spec.position {
        Position::Root => "on a root: a struct under `#[custom_resource(root, ..)]`",
        Position::Type => "on a type",
        Position::Struct => "on a struct with named fields",
        Position::Field | Position::Slot => "on a field",
        Position::Schema | Position::Anywhere => "on a field or on a type",
        Position::Metadata => "on a root's `metadata` field",
        Position::In(_) if spec.key == Key::Rename => {
            "in `convert(..)`; to change a wire name, write `#[serde(rename = \"..\")]`"
        }
        Position::In(parent) => &format!("in `{}(..)`", parent.name()),
    };
    format!("`{}` goes {position}", spec.name)
}

/// How to write a marker.
pub fn usage(spec: &Spec) -> String {
    let name = spec.name;
    let value = match spec.form {
        Form::Flag => "",
        Form::Text => " = \"..\"",
        Form::Choice(choices) => &format!(" = {:?}", choices[0]),
        Form::TextList | Form::JsonList => " = [\"a\", \"b\"]",
        Form::Number | Form::Count | Form::Value => " = 1",
        Form::JsonObject => " = {\"key\": ..}",
        Form::Type => " = SomeType",
        Form::Path => " = some::path",
        Form::Name | Form::FieldPath => " = some_name",
        Form::Names | Form::FieldPaths | Form::NamesOrPairs => "(a, b)",
        Form::Pairs => "(\"key\" = \"value\")",
        Form::Nested => "(max_length = 63)",
        Form::Group | Form::FlagOrGroup => {
            let parts = alternatives(part_names(spec.key));
            return format!("write `{name}(..)`, with {parts}");
        }
    };
    format!("write `{name}{value}`")
}

/// Formats names as "`a`, `b` or `c`".
pub fn alternatives<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut quoted: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let last = quoted.pop().unwrap_or_default();
    if quoted.is_empty() {
        return last;
    }
    format!("{} or {last}", quoted.join(", "))
}

fn part_names(parent: Key) -> impl Iterator<Item = &'static str> {
    TABLE
        .iter()
        .filter(move |part| part.position == Position::In(parent))
        .map(|part| part.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usage_follows_the_form() {
        assert_eq!(usage(Key::Optional.spec()), "write `optional`");
        assert_eq!(usage(Key::MaxItems.spec()), "write `max_items = 1`");
        assert_eq!(usage(Key::Scope.spec()), "write `scope = \"Namespaced\"`");
        assert_eq!(
            usage(Key::Subresource.spec()),
            "write `subresource(..)`, with `status` or `scale`"
        );
    }

    #[test]
    fn a_part_belongs_in_its_parent() {
        assert_eq!(belongs(Key::Expr.spec()), "`expr` goes in `rule(..)`");
    }

    #[test]
    fn alternatives_read_as_a_sentence() {
        assert_eq!(alternatives(["a"]), "`a`");
        assert_eq!(alternatives(["a", "b", "c"]), "`a`, `b` or `c`");
    }
}
