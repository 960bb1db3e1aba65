//! Holds a path to a schema, and says in the user's terms where it leads nowhere.
//!
//! [`follow`] does the walking. This module words its dead ends, on the bytes of the wrong step.

use crdsmith_rules::facts::{Facts, Kind};
use crdsmith_rules::path::{Step, To};
use crdsmith_rules::{Arg, Problem, SyntaxError, text, verdict};
use crdsmith_schema::openapi::implicit::RESOURCE;
use crdsmith_schema::openapi::{DeadEnd, Schema, SchemaExt, Sight, follow};
use crdsmith_schema::value::quote;

/// What a column's or the scale subresource's `path` finds in a stored object.
pub(super) fn stored(root: &Schema, path: &str, steps: &[Step]) -> Result<Facts, SyntaxError> {
    match follow(root, steps, Sight::Stored(&RESOURCE)) {
        Ok(Some(target)) => Ok(Facts {
            kind: target.value_kind(),
            ..target.facts()
        }),
        Ok(None) => Ok(Facts::UNKNOWN),
        Err(end) => Err(explain(&end, Problem::UnknownPath, path)),
    }
}

/// What a selectable field or a rule's field path names. These see only what the schema declares.
pub(super) fn declared<'s>(
    start: &'s Schema,
    path: &str,
    steps: &[Step],
    problem: Problem,
) -> Result<Option<&'s Schema>, SyntaxError> {
    follow(start, steps, Sight::Declared).map_err(|end| explain(&end, problem, path))
}

fn explain(end: &DeadEnd<'_, '_>, problem: Problem, path: &str) -> SyntaxError {
    let range = end.step.range.clone();
    let owner = owner(&path[..range.start]);
    let kind = end.from.kind();
    let noun = kind.noun();

    let To::Field(name) = &end.step.to else {
        let message = format!("{owner} is {noun}, and has no items");
        let help = "remove the brackets; a map's entry is written `.key`";
        return SyntaxError::new(problem, range, message, help);
    };
    if kind.is_object() || kind.is_open() {
        let nearest = text::nearest_of(name, end.from.fields().map(|(name, _)| name));
        let failure = verdict::no_such_field(problem, Arg::Words(&owner), name, nearest);
        return SyntaxError::of(&failure, range);
    }

    // Only a column's path has a way to pick an item, or to escape a dot.
    let is_column = problem == Problem::UnknownPath;
    let help = if kind == Kind::Array && is_column {
        "a column picks an item first, with `[0]` or a filter"
    } else if kind == Kind::Array {
        "this path can't go into a list"
    } else if end.in_map && is_column {
        r"write a dot in a key as `\.`, as in `.metadata.labels.example\.com/tier`"
    } else {
        "end the path there"
    };
    let message = format!("{owner} is {noun}, and has no field `{}`", quote(name));
    SyntaxError::new(problem, range, message, help)
}

/// What a message calls the value that a step starts from, given the text before that step.
fn owner(before_step: &str) -> String {
    let path = before_step.trim_end_matches(['.', '[', '\'']);
    if let Some(up_to_filter) = path.strip_suffix('@') {
        let list = up_to_filter.split("[?(").next().unwrap_or_default();
        return format!("the items of `{}`", quote(list));
    }
    if path.is_empty() {
        return "this object".into();
    }
    format!("`{}`", quote(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_owner_of_a_step_is_the_path_before_it() {
        assert_eq!(owner("."), "this object");
        assert_eq!(owner(".spec['"), "`.spec`");
        assert_eq!(owner(".spec.ports[?(@."), "the items of `.spec.ports`");
    }
}
