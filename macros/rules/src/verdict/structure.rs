//! List types, map types, embedded resources, and the parts of a rule that are not CEL.

use super::spelling::choice;
use crate::ensure;
use crate::facts::{Facts, Kind};
use crate::message::Arg::{Text, Words};
use crate::message::{Verdict, fail};
use crate::problem::Problem;
use crate::text::{cut, eq, first_char, same_words};

/// The `list_type` marker, on a value of this kind.
pub const fn list_type(list_type: &str, kind: Kind) -> Verdict<'_> {
    ensure!(choice(
        Problem::InvalidListType,
        "list_type",
        list_type,
        &["atomic", "set", "map"]
    ));
    let help = match kind {
        Kind::Unknown | Kind::Array => return Ok(()),
        Kind::Object | Kind::Map => "use `map_type = \"atomic\"` or `map_type = \"granular\"`",
        _ => "remove it",
    };
    fail(
        Problem::InvalidListType,
        "`list_type` is for a list, and this is {0}",
        help,
        &[Words(kind.noun())],
    )
}

/// The items of a list that has this `list_type`.
pub const fn list_items(list_type: &str, items: Facts) -> Verdict<'_> {
    let set = eq(list_type, "set");
    let map = eq(list_type, "map");
    let (message, help) = match items.kind {
        Kind::Unknown => return Ok(()),
        _ if items.nullable && (set || map) => (
            "the items of a list of type `{0}` can't be nullable",
            "remove `nullable` from the items",
        ),
        Kind::Object | Kind::Map if set && !items.atomic => (
            "the items of a set must be scalars, and each of these is {1} that is merged field by field",
            "use `list_type = \"map\"` with a `list_map_key`, or `list_type = \"atomic\"`",
        ),
        Kind::Array if set && !items.atomic => (
            "the items of a set must be scalars, and each of these is a list that is merged item by item",
            "use `list_type = \"atomic\"` for the outer list",
        ),
        Kind::Array if map => (
            "the items of a list of type `map` must be structs, and each of these is {1}",
            "use `list_type = \"atomic\"`",
        ),
        kind if map && !kind.is_object() => (
            "the items of a list of type `map` must be structs, and each of these is {1}",
            "use `list_type = \"set\"` to keep them unique",
        ),
        _ => return Ok(()),
    };
    fail(
        Problem::InvalidListType,
        message,
        help,
        &[Text(list_type), Words(items.kind.noun())],
    )
}

/// Whether `list_type` and the number of `list_map_key` markers go together.
pub const fn list_map_keys(list_type: Option<&str>, keys: usize) -> Verdict<'static> {
    let is_map = matches!(list_type, Some(list_type) if eq(list_type, "map"));
    let (message, help) = match (is_map, keys) {
        (true, 0) => (
            "a list of type `map` needs a key",
            "add `list_map_key = \"..\"`, with the wire name of the field that tells the items apart",
        ),
        (false, 1..) => (
            "`list_map_key` is only for a list of type `map`",
            "write `list_type = \"map\"`",
        ),
        _ => return Ok(()),
    };
    fail(Problem::InvalidListMapKey, message, help, &[])
}

/// A `list_map_key`, given the field that it names. For one that names none, see [`super::no_such_field`].
pub const fn list_map_key(key: &str, field: Facts) -> Verdict<'_> {
    let (message, help) = match field.kind {
        Kind::Unknown => return Ok(()),
        Kind::Array | Kind::Object | Kind::Map => (
            "the list key `{0}` is {1}",
            "use a field that is a string, a number or a boolean",
        ),
        _ if field.nullable => (
            "the list key `{0}` is nullable",
            "remove `nullable` from that field",
        ),
        _ if !field.required && !field.defaulted => (
            "the list key `{0}` is optional and has no default",
            "make that field required, give it a `default`, or use another key",
        ),
        _ => return Ok(()),
    };
    fail(
        Problem::InvalidListMapKey,
        message,
        help,
        &[Text(key), Words(field.kind.noun())],
    )
}

/// The failure for a `list_map_key` that is given twice.
pub const fn repeated_list_map_key(key: &str) -> Verdict<'_> {
    fail(
        Problem::InvalidListMapKey,
        "the list key `{0}` is given twice",
        "remove one",
        &[Text(key)],
    )
}

/// The `map_type` marker, on a value of this kind.
pub const fn map_type(map_type: &str, kind: Kind) -> Verdict<'_> {
    ensure!(choice(
        Problem::InvalidMapType,
        "map_type",
        map_type,
        &["atomic", "granular"]
    ));
    let help = match kind {
        Kind::Unknown | Kind::Object | Kind::Map => return Ok(()),
        Kind::Array => "use `list_type` for the list, or `items(map_type = ..)` for each item",
        Kind::Any => "add `type = \"object\"`",
        _ => "remove it",
    };
    fail(
        Problem::InvalidMapType,
        "`map_type` is for a struct or a map, and this is {0}",
        help,
        &[Words(kind.noun())],
    )
}

/// The `embedded_resource` marker.
pub const fn embedded_resource(node: Facts) -> Verdict<'static> {
    const NOT_A_STRUCT: &str =
        "`embedded_resource` is for an object with `apiVersion` and `kind`, and this is {0}";
    let (message, help) = match node.kind {
        Kind::Unknown => return Ok(()),
        Kind::Object if node.has_fields || node.preserves_unknown => return Ok(()),
        Kind::Object => (
            "this embedded resource has no fields",
            "add `preserve_unknown_fields`",
        ),
        Kind::Any => (NOT_A_STRUCT, "add `type = \"object\"`"),
        Kind::Array => (NOT_A_STRUCT, "write `items(embedded_resource)`"),
        Kind::Map => (
            NOT_A_STRUCT,
            "use a struct or `RawExtension`, or write `values(embedded_resource)`",
        ),
        _ => (NOT_A_STRUCT, "use a struct or `RawExtension`"),
    };
    fail(
        Problem::InvalidEmbeddedResource,
        message,
        help,
        &[Words(node.kind.noun())],
    )
}

/// A rule, given whether CEL has a type for the value that it is on.
pub const fn rule_is_typed(is_typed: bool) -> Verdict<'static> {
    let message =
        "a rule needs a type for `self`, and the schema here, or one in or around it, has none";
    if is_typed {
        Ok(())
    } else {
        fail(
            Problem::UntypedRule,
            message,
            "replace `schemaless` or `Value` with a type",
            &[],
        )
    }
}

/// A rule that reads `oldSelf`, given whether every list around it has keys.
pub const fn old_self_is_correlated(is_keyed: bool) -> Verdict<'static> {
    let message = "this value has no old self, since it is in a list whose items have no keys";
    let help = "give the list `list_type = \"map\"` and a `list_map_key`, or move the rule or `immutable` to the list";
    if is_keyed {
        Ok(())
    } else {
        fail(Problem::UncorrelatedOldSelf, message, help, &[])
    }
}

/// A rule's `reason`.
pub const fn rule_reason(reason: &str) -> Verdict<'_> {
    const REASONS: &[&str] = &[
        "FieldValueInvalid",
        "FieldValueForbidden",
        "FieldValueRequired",
        "FieldValueDuplicate",
    ];
    let mut i = 0;
    while i < REASONS.len() {
        if same_words(reason, REASONS[i].split_at("FieldValue".len()).1) {
            let args = [Text(reason), Words(REASONS[i])];
            return fail(
                Problem::InvalidRule,
                "`{0}` is not a valid `reason`",
                "write `reason = \"{1}\"`",
                &args,
            );
        }
        i += 1;
    }
    choice(Problem::InvalidRule, "reason", reason, REASONS)
}

/// A rule's `expr`, as text. `message` is empty if there is none.
pub const fn rule_expr(expr: &str, message: &str) -> Verdict<'static> {
    if is_blank(expr) {
        fail(
            Problem::InvalidRule,
            "the rule is empty",
            "write a CEL expression, such as `self > 0`",
            &[],
        )
    } else if message.is_empty() && spans_lines(expr) {
        fail(
            Problem::InvalidRule,
            "a rule that spans lines needs a message",
            "add `message = \"..\"`",
            &[],
        )
    } else {
        Ok(())
    }
}

/// A rule's `message`.
pub const fn rule_message(message: &str) -> Verdict<'static> {
    if spans_lines(message) {
        return fail(
            Problem::InvalidRule,
            "a rule's message can't have a line break",
            "put it on one line",
            &[],
        );
    }
    not_blank("message", message)
}

/// A rule's `message_expression`, as text.
pub const fn rule_message_expression(expression: &str) -> Verdict<'static> {
    not_blank("message_expression", expression)
}

const fn not_blank(marker: &'static str, text: &str) -> Verdict<'static> {
    if text.is_empty() || !is_blank(text) {
        return Ok(());
    }
    fail(
        Problem::InvalidRule,
        "the rule's `{0}` is blank",
        "write one, or leave it out",
        &[Words(marker)],
    )
}

const fn trim_start(mut text: &str) -> &str {
    while let Some((c, rest)) = first_char(text)
        && c.is_whitespace()
    {
        text = rest;
    }
    text
}

const fn is_blank(text: &str) -> bool {
    trim_start(text).is_empty()
}

/// Whether there is a line break with more than white space on both sides.
const fn spans_lines(text: &str) -> bool {
    let text = trim_start(text);
    !is_blank(cut(text, b'\n').1) || !is_blank(cut(text, b'\r').1)
}
