//! The paths of columns, the scale subresource, selectable fields and a rule's `field_path`.

use crdsmith_rules::Arg::{Name, Words};
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::Nearest;
use crdsmith_rules::verdict::{self, ScalePath};
use crdsmith_rules::{Failure, Problem, Verdict};

use super::At;
use crate::shape::follow::{Language, Step};
use crate::shape::presence::Presence;
use crate::shape::view::{Lookup, View};
use crate::shape::{Shape, find};

/// Follows a marker's path. `is_whole` says that the steps end where the marker's does, so the target must suit it.
pub const fn check(at: &At, steps: &[Step], is_whole: bool) -> Verdict<'static> {
    let key = at.marker().key;
    let problem = match key {
        Key::SelectableField => Problem::InvalidSelectableField,
        Key::FieldPath => Problem::InvalidFieldPath,
        _ => Problem::UnknownPath,
    };
    let end = at.view.follow(steps, Language::JsonPath);
    let view = match (end.found, end.last_steps) {
        (Lookup::Found(view, _), _) => view,
        (Lookup::Unknown, _) => return Ok(()),
        (Lookup::Missing, [Step::Field(name), ..]) => {
            return Err(no_such_field(problem, &end.parent, name));
        }
        (Lookup::Missing, _) => {
            let message = "`[..]` is for a list, and this is {0}";
            return fail(problem, message, "", &[Words(end.parent.kind().noun())]);
        }
    };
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
