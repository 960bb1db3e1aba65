//! Follows a path through a schema.

use crdsmith_rules::SyntaxError;
use crdsmith_rules::facts::{Facts, Kind};
use crdsmith_rules::path::{Step, To};
use crdsmith_rules::{Arg, Problem, text, verdict};
use crdsmith_schema::value::{Schema, SchemaExt, quote};

use super::metadata::RESOURCE;

/// What a column's or the scale subresource's `path` finds in a stored object.
pub(super) fn stored(root: &Schema, path: &str, steps: &[Step]) -> Result<Facts, SyntaxError> {
    let target = walk(root, true, path, steps)?;
    Ok(target.map_or(Facts::UNKNOWN, |target| Facts {
        kind: target.value_kind(),
        ..target.facts()
    }))
}

/// `None` is a place that the schema says nothing about.
fn walk<'s>(
    from: &'s Schema,
    root: bool,
    path: &str,
    steps: &[Step],
) -> Result<Option<&'s Schema>, SyntaxError> {
    let (mut here, mut in_map) = (from, false);
    for (i, step) in steps.iter().enumerate() {
        let open = here.preserves_unknown()
            && !matches!(
                here.kind(),
                Kind::String | Kind::Integer | Kind::Number | Kind::Boolean
            );
        let next = match &step.to {
            To::Anywhere => return Ok(None),
            To::Field(name) => {
                let implicit = RESOURCE
                    .field(name)
                    .filter(|_| root && i == 0 || here.is_embedded());
                match implicit.or(here.child(name)) {
                    None if open || here.additional_properties.is_some() => return Ok(None),
                    None => {
                        return Err(no_field(
                            Problem::UnknownPath,
                            here,
                            in_map,
                            name,
                            path,
                            step,
                        ));
                    }
                    Some(next) => next,
                }
            }
            To::Items | To::Filter(_) => match here.items() {
                None if here.kind().is_open() => return Ok(None),
                None => {
                    let message = format!(
                        "{} is {}, and has no items",
                        owner(path, step),
                        here.kind().noun()
                    );
                    let help = "remove the brackets; a map's entry is written `.key`";
                    return Err(SyntaxError::new(
                        Problem::UnknownPath,
                        step.range.clone(),
                        message,
                        help,
                    ));
                }
                Some(_) if open => return Ok(None),
                Some(items) => items,
            },
        };
        if let To::Filter(reads) = &step.to {
            reads
                .iter()
                .try_for_each(|read| walk(next, false, path, read).map(drop))?;
        }
        (in_map, here) = (here.kind() == Kind::Map, next);
    }
    Ok(Some(here))
}

/// What a selectable field or a rule's field path names. These see only what the schema declares.
pub(super) fn declared<'s>(
    from: &'s Schema,
    path: &str,
    steps: &[Step],
    problem: Problem,
) -> Result<Option<&'s Schema>, SyntaxError> {
    let mut here = from;
    for (i, step) in steps.iter().enumerate() {
        let To::Field(name) = &step.to else { continue };
        let is_map = here.fields().next().is_none() && here.additional_properties.is_some();
        here = match if is_map {
            here.values()
        } else {
            here.field(name)
        } {
            Some(next) => next,
            None if is_map && i + 1 == steps.len() => return Ok(None),
            None => return Err(no_field(problem, here, false, name, path, step)),
        };
    }
    Ok(Some(here))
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
