//! What a version adds to its schema: printer columns, subresources and selectable fields.

use super::spelling::choice;
use crate::facts::{Facts, Kind};
use crate::markers::Key;
use crate::message::Arg::{Int, Text, Words};
use crate::message::{Verdict, fail};
use crate::problem::Problem;
use crate::text::{cut, eq, starts_with};

/// A column's `name`.
pub const fn column_name(name: &str) -> Verdict<'_> {
    if !name.is_empty() {
        return Ok(());
    }
    fail(
        Problem::InvalidColumn,
        "the column's name is empty",
        "write its heading, as in `name = \"Ready\"`",
        &[],
    )
}

/// A column's name against that of an earlier one. `kubectl` shows both in upper case.
pub const fn distinct_columns<'a>(name: &'a str, earlier: &str) -> Verdict<'a> {
    if !name.eq_ignore_ascii_case(earlier) {
        return Ok(());
    }
    fail(
        Problem::DuplicateColumn,
        "there is already a column named `{0}`",
        "rename or remove one",
        &[Text(name)],
    )
}

/// A column's `type`.
pub const fn column_type(name: &str) -> Verdict<'_> {
    choice(
        Problem::InvalidColumn,
        "type",
        name,
        &["string", "integer", "number", "boolean", "date"],
    )
}

/// A column's `format`.
pub const fn column_format(format: &str) -> Verdict<'_> {
    if format.is_empty() {
        return Ok(());
    }
    const FORMATS: &[&str] = &[
        "int32",
        "int64",
        "float",
        "double",
        "byte",
        "date",
        "date-time",
        "password",
    ];
    choice(Problem::InvalidColumn, "format", format, FORMATS)
}

/// A column's `priority`.
pub const fn column_priority(priority: i64) -> Verdict<'static> {
    if priority as i32 as i64 == priority {
        return Ok(());
    }
    let help = "use 0 to show the column always, or 1 to show it with `-o wide`";
    fail(
        Problem::InvalidColumn,
        "the priority {0} does not fit in 32 bits",
        help,
        &[Int(priority)],
    )
}

/// All that the server asks of a column's `path` when it takes the CRD. [`crate::path::column`] asks the rest.
pub const fn column_path(path: &str) -> Verdict<'_> {
    let (help, bare) = match path.as_bytes() {
        [b'.', ..] => return Ok(()),
        [] => ("write a path such as \".spec.size\"", ""),
        [b'{', b'.', .., b'}'] => (
            "leave out the braces: \"{0}\"",
            path.split_at(path.len() - 1).0.split_at(1).1,
        ),
        [b'$', b'.', ..] => ("leave out the `$`: \"{0}\"", path.split_at(1).1),
        _ => ("write \".{0}\"", path),
    };
    fail(
        Problem::InvalidColumn,
        "a column's path must start with a dot",
        help,
        &[Text(bare)],
    )
}

/// The type of a column that states none. Any value can be shown as a string.
pub const fn inferred_column_type(target: Facts) -> &'static str {
    match target.kind {
        Kind::Integer => "integer",
        Kind::Number => "number",
        Kind::Boolean => "boolean",
        Kind::String if target.date_time => "date",
        _ => "string",
    }
}

/// A column's valid `type` against the field that its path names.
pub const fn column_target(column_type: &str, target: Facts) -> Verdict<'_> {
    let shows = match (column_type.as_bytes(), target.kind) {
        (_, Kind::Unknown | Kind::Any) | (b"string", _) => true,
        (b"integer" | b"number", kind) => {
            matches!(kind, Kind::Integer | Kind::Number | Kind::IntOrString)
        }
        (b"boolean", kind) => matches!(kind, Kind::Boolean),
        (_, kind) => matches!(kind, Kind::String),
    };
    if shows {
        return Ok(());
    }
    fail(
        Problem::ColumnTypeMismatch,
        "a column of type `{0}` can't show {1}, so it would always be blank",
        "write `type = \"{2}\"`, or leave `type` out",
        &[
            Text(column_type),
            Words(target.kind.noun()),
            Words(inferred_column_type(target)),
        ],
    )
}

/// One of the paths of the scale subresource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalePath {
    /// `spec_path`
    Spec,
    /// `status_path`
    Status,
    /// `selector_path`
    Selector,
}

impl ScalePath {
    const fn marker(self) -> &'static str {
        match self {
            Self::Spec => Key::SpecPath.name(),
            Self::Status => Key::StatusPath.name(),
            Self::Selector => Key::SelectorPath.name(),
        }
    }
}

/// Where a scale path starts.
pub const fn scale_path(which: ScalePath, path: &str) -> Verdict<'_> {
    let spec = starts_with(path, ".spec.");
    let status = starts_with(path, ".status.");
    let (under, example) = match which {
        ScalePath::Spec if !spec => ("`.spec`", ".spec.replicas"),
        ScalePath::Status if !status => ("`.status`", ".status.replicas"),
        ScalePath::Selector if !spec && !status && !path.is_empty() => {
            ("`.spec` or `.status`", ".status.selector")
        }
        _ => return Ok(()),
    };
    let args = [Words(which.marker()), Words(under), Words(example)];
    fail(
        Problem::InvalidScalePath,
        "`{0}` must name a field under {1}",
        "write it like `{0} = \"{2}\"`",
        &args,
    )
}

/// The field that a scale path names.
pub const fn scale_target(which: ScalePath, target: Kind) -> Verdict<'static> {
    let (wanted, help) = match which {
        ScalePath::Selector => (
            Kind::String,
            "name a field that holds the selector as text, such as `app=web`",
        ),
        _ => (Kind::Integer, "name the field that counts the replicas"),
    };
    if target.is_open() || target as u8 == wanted as u8 {
        return Ok(());
    }
    let args = [
        Words(which.marker()),
        Words(wanted.noun()),
        Words(target.noun()),
    ];
    fail(
        Problem::ScaleTypeMismatch,
        "`{0}` must name {1}, and this is {2}",
        help,
        &args,
    )
}

/// `subresource(status)`, given whether the root can hold a `status`.
pub const fn status_subresource(has_status: bool) -> Verdict<'static> {
    if has_status {
        return Ok(());
    }
    fail(
        Problem::StatusWithoutField,
        "there is a status subresource but no `status` field, so every status write would be pruned",
        "add a `status` field to the root, or remove `subresource(status)`",
        &[],
    )
}

/// `subresource(status)`, given whether the root requires `status`. A default does not help: it is dropped too.
pub const fn status_presence(required: bool) -> Verdict<'static> {
    if !required {
        return Ok(());
    }
    fail(
        Problem::RequiredStatus,
        "`status` is required, but the status subresource drops it from every new object, so none could be created",
        "make the field an `Option`, or mark it `optional`",
        &[],
    )
}

/// The most selectable fields that a version may have.
pub const MAX_SELECTABLE_FIELDS: usize = 8;

/// A `selectable_field`, given those before it. [`crate::path::selectable`] checks its syntax.
pub const fn selectable_field<'a>(path: &'a str, earlier: &[&str]) -> Verdict<'a> {
    let names = cut(path, b'.').1;
    let first_name = cut(names, b'.').0;
    let (message, help) = if eq(first_name, "metadata") {
        (
            "a selectable field can't be in `metadata`",
            "remove it: the name and the namespace are always selectable",
        )
    } else if crate::text::is_one_of(path, earlier) {
        ("`{0}` is already selectable", "remove one")
    } else if earlier.len() == MAX_SELECTABLE_FIELDS {
        (
            "a version can have at most {1} selectable fields",
            "remove one, or select by label",
        )
    } else {
        return Ok(());
    };
    fail(
        Problem::InvalidSelectableField,
        message,
        help,
        &[Text(path), Int(MAX_SELECTABLE_FIELDS as i64)],
    )
}

/// The field that a `selectable_field` names.
pub const fn selectable_target(target: Kind) -> Verdict<'static> {
    if matches!(
        target,
        Kind::Unknown | Kind::String | Kind::Integer | Kind::Boolean
    ) {
        return Ok(());
    }
    fail(
        Problem::InvalidSelectableField,
        "a selectable field must be a string, an integer or a boolean, and this is {0}",
        "name a field of one of those types",
        &[Words(target.noun())],
    )
}
