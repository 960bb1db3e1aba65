//! Holds a path to a schema, and says in the user's terms where it leads nowhere.

use crdsmith_rules::SyntaxError;
use crdsmith_rules::facts::{Facts, Kind};
use crdsmith_rules::path::{Step, To};
use crdsmith_rules::{Arg, Problem, text, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value::quote;

use super::metadata::RESOURCE;
use crdsmith_schema::openapi::{DeadEnd, Sight, follow};

/// What a column's or the scale subresource's `path` finds in a stored object.
pub(super) fn stored(root: &Schema, path: &str, steps: &[Step]) -> Result<Facts, SyntaxError> {
    let target = follow(root, steps, Sight::Stored(&RESOURCE))
        .map_err(|end| explain(&end, Problem::UnknownPath, path))?;
    Ok(target.map_or(Facts::UNKNOWN, |target| Facts {
        kind: target.value_kind(),
        ..target.facts()
    }))
}

/// What a selectable field or a rule's field path names. These see only what the schema declares.
pub(super) fn declared<'s>(
    from: &'s Schema,
    path: &str,
    steps: &[Step],
    problem: Problem,
) -> Result<Option<&'s Schema>, SyntaxError> {
    follow(from, steps, Sight::Declared).map_err(|end| explain(&end, problem, path))
}

fn explain(end: &DeadEnd<'_, '_>, problem: Problem, path: &str) -> SyntaxError {
    let To::Field(name) = &end.step.to else {
        let message = format!(
            "{} is {}, and has no items",
            owner(path, end.step),
            end.from.kind().noun()
        );
        let help = "remove the brackets; a map's entry is written `.key`";
        return SyntaxError::new(problem, end.step.range.clone(), message, help);
    };
    // Only a column's path has a way to escape a dot.
    let in_map = end.in_map && problem == Problem::UnknownPath;
    no_field(problem, end.from, in_map, name, path, end.step)
}

/// The part of the path before a step, for a message.
fn owner(path: &str, step: &Step) -> String {
    let before = path[..step.range.start].trim_end_matches(['.', '[', '\'']);
    match before.strip_suffix('@') {
        Some(filter) => format!(
            "the items of `{}`",
            quote(filter.split("[?(").next().unwrap_or_default())
        ),
        None if before.is_empty() => "this object".into(),
        None => format!("`{}`", quote(before)),
    }
}

fn no_field(
    problem: Problem,
    parent: &Schema,
    in_map: bool,
    name: &str,
    path: &str,
    step: &Step,
) -> SyntaxError {
    let (owner, kind) = (owner(path, step), parent.kind());
    let (message, help) = if kind.is_object() || kind.is_open() {
        let nearest = text::nearest_of(name, parent.fields().map(|(name, _)| name));
        let failure = verdict::no_such_field(problem, Arg::Words(&owner), name, nearest);
        (failure.message().to_string(), failure.help().to_string())
    } else {
        let help = match kind {
            Kind::Array if problem == Problem::UnknownPath => {
                "a column picks an item first, with `[0]` or a filter"
            }
            Kind::Array => "this path can't go into a list",
            _ if in_map => {
                r"write a dot in a key as `\.`, as in `.metadata.labels.example\.com/tier`"
            }
            _ => "end the path there",
        };
        (
            format!(
                "{owner} is {}, and has no field `{}`",
                kind.noun(),
                quote(name)
            ),
            help.into(),
        )
    };
    SyntaxError::new(problem, step.range.clone(), message, help)
}
