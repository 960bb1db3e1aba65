//! A text's pattern, and its length and format, where no text meets them all.

use crdsmith_rules::Problem;
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt};

use super::allowance::Allowance;
use super::node::Node;
use super::patterns::{flaw, open_end};
use crate::check::finding::Findings;

/// The largest count that a pattern can repeat by.
const MAX_REPEAT: i64 = 1000;

pub(super) fn check(node: Node<'_, '_>, allowance: &mut Allowance, findings: &mut Findings) {
    let schema = node.schema;
    if !matches!(schema.value_kind(), Kind::String | Kind::IntOrString) {
        return;
    }
    let format = FORMATS
        .iter()
        .find(|format| format.name == schema.format_name());
    if let Some(format) = format {
        check_format_length(node, format, findings);
    }
    let Some(pattern) = schema
        .pattern
        .as_deref()
        .filter(|pattern| !pattern.is_empty())
    else {
        return;
    };
    let pointer = node.pointer.key(Key::Pattern.keyword());
    if let Some(flaw) = flaw(pattern, allowance).or_else(|| open_end(pattern)) {
        findings.push(flaw.map(|()| (&pointer).into()));
    } else if is_own_name(node) && allowance.includes(pattern, "[^a-z0-9.-]") {
        let message = "each text that matches has a character that no object's name may have";
        let help = "a name has only lower-case letters, digits, `-` and `.`";
        findings.add(Problem::ImpossibleConstraint, &pointer, message, help);
    } else if let Some(conflict) = conflict(schema, pattern, format, allowance) {
        let help = "correct one of them";
        let finding = findings.add(
            Problem::ImpossibleConstraint,
            &pointer,
            conflict.message,
            help,
        );
        finding.relate(&node.pointer.key(conflict.with.keyword()));
    }
}

/// Whether the node is the root's `metadata.name`.
fn is_own_name(node: Node<'_, '_>) -> bool {
    let name = node
        .ancestors
        .first()
        .and_then(|root| root.field("metadata")?.field("name"));
    name.is_some_and(|name| std::ptr::eq(name, node.schema))
}

/// What every text of a format has.
struct Format {
    name: &'static str,
    shortest: i64,
    /// One of these characters.
    signs: &'static str,
}

const FORMATS: [Format; 8] = [
    Format {
        name: "cidr",
        shortest: 4,
        signs: "/",
    },
    Format {
        name: "date",
        shortest: 10,
        signs: "-",
    },
    Format {
        name: "date-time",
        shortest: 20,
        signs: ":",
    },
    Format {
        name: "email",
        shortest: 3,
        signs: "@",
    },
    Format {
        name: "ipv4",
        shortest: 7,
        signs: ".",
    },
    Format {
        name: "ipv6",
        shortest: 2,
        signs: ":",
    },
    Format {
        name: "uri",
        shortest: 1,
        signs: ":/*",
    },
    Format {
        name: "uuid",
        shortest: 32,
        signs: "0-9a-fA-F",
    },
];

fn check_format_length(node: Node<'_, '_>, format: &Format, findings: &mut Findings) {
    let Format { name, shortest, .. } = format;
    if let Some(max) = node.schema.max_length
        && max < *shortest
    {
        let message =
            format!("`max_length` is {max}, but a `{name}` has at least {shortest} characters");
        let pointer = node.pointer.key(Key::MaxLength.keyword());
        let finding = findings.add(Problem::ImpossibleConstraint, &pointer, message, "raise it");
        finding.relate(&node.pointer.key(Key::Format.keyword()));
    }
}

/// A keyword that no text which matches the pattern can meet.
struct Conflict {
    with: Key,
    message: String,
}

fn conflict(
    schema: &Schema,
    pattern: &str,
    format: Option<&Format>,
    allowance: &mut Allowance,
) -> Option<Conflict> {
    let shortest = allowance.shortest_match(pattern).ok()??;
    let length = shortest.chars().count() as i64;
    if let Some(max) = schema.max_length
        && (0..length.min(MAX_REPEAT)).contains(&max)
        && allowance.includes(pattern, &format!("(?s)^.{{{}}}", max + 1))
    {
        return Some(Conflict {
            with: Key::MaxLength,
            message: format!("each text that matches is longer than the `max_length` of {max}"),
        });
    }
    if let Some(min) = schema.min_length
        && (length + 1..MAX_REPEAT).contains(&min)
        && allowance.includes(pattern, &format!("(?s)^.{{0,{}}}$", min - 1))
    {
        return Some(Conflict {
            with: Key::MinLength,
            message: format!("each text that matches is shorter than the `min_length` of {min}"),
        });
    }
    let Format { name, signs, .. } = format?;
    let lacks_signs = allowance.includes(pattern, &format!("^[^{signs}]*$"));
    lacks_signs.then(|| Conflict {
        with: Key::Format,
        message: format!("no text that matches is a valid `{name}`"),
    })
}
