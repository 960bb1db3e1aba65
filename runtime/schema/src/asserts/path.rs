//! The paths of columns, the scale subresource, selectable fields and a rule's `field_path`.

use crdsmith_rules::Arg::{Name, Words};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::Nearest;
use crdsmith_rules::verdict::{self, ScalePath};
use crdsmith_rules::{Failure, Problem, Verdict};

use super::At;
use crate::shape::presence::Presence;
use crate::shape::view::{Lookup, View};
use crate::shape::{Shape, find};

#[derive(Clone, Copy)]
pub enum Step {
    /// A field by its wire name, or an entry of a map.
    Field(&'static str),
    /// The items of a list.
    Items,
    /// CEL's `[..]`: the items of a list, or the values of a map.
    Index,
    /// The variable of a CEL comprehension: the items of a list, or the keys of a map.
    Each,
}

/// Follows a marker's path. `is_whole` says that the steps end where the marker's does, so the target must suit it.
pub const fn check(at: &At, mut steps: &[Step], is_whole: bool) -> Verdict<'static> {
    let key = at.marker().key;
    let problem = match key {
        Key::SelectableField => Problem::InvalidSelectableField,
        Key::FieldPath => Problem::InvalidFieldPath,
        _ => Problem::UnknownPath,
    };
    let mut view = at.view;
    while let [step, rest @ ..] = steps {
        view = match (step, view.kind()) {
            (Step::Field(name), _) => match view.lookup(name, &mut None) {
                Lookup::Found(field, _) => field,
                Lookup::Missing => return Err(no_such_field(problem, &view, name)),
                Lookup::Unknown => return Ok(()),
            },
            (_, Kind::Array) => view.inside(Key::Items),
            (_, Kind::Unknown | Kind::Any) => return Ok(()),
            (_, kind) => {
                return fail(
                    problem,
                    "`[..]` is for a list, and this is {0}",
                    "",
                    &[Words(kind.noun())],
                );
            }
        };
        steps = rest;
    }
    match (key, find(at.siblings, Key::ColumnType)) {
        _ if !is_whole => Ok(()),
        (Key::ColumnPath, Some(stated)) => {
            verdict::column_target(stated.value.text(), view.facts(Presence::UNKNOWN))
        }
        (Key::SpecPath, _) => verdict::scale_target(ScalePath::Spec, view.kind()),
        (Key::StatusPath, _) => verdict::scale_target(ScalePath::Status, view.kind()),
        (Key::SelectorPath, _) => verdict::scale_target(ScalePath::Selector, view.kind()),
        (Key::SelectableField, _) => verdict::selectable_target(view.kind()),
        _ => Ok(()),
    }
}

/// The failure for a name that `view` lacks, with the nearest one that it has.
pub const fn no_such_field(problem: Problem, view: &View, name: &'static str) -> Failure<'static> {
    let mut nearest = Some(Nearest::to(name));
    view.lookup(name, &mut nearest);
    let owner = match view.shape {
        Shape::Item(item) => Name(item.name),
        _ => Words(view.kind().noun()),
    };
    verdict::no_such_field(
        problem,
        owner,
        name,
        if let Some(nearest) = nearest {
            nearest.best()
        } else {
            None
        },
    )
}
