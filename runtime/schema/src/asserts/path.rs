//! The paths of columns, the scale subresource, selectable fields and a rule's `field_path`.

use crdsmith_rules::Arg::{Name, Words};
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::Nearest;
use crdsmith_rules::verdict::{self, ScalePath};
use crdsmith_rules::{Failure, Problem, Verdict};

use super::cursor::Cursor;
use crate::shape::follow::{Language, Step};
use crate::shape::lookup::Lookup;
use crate::shape::presence::Presence;
use crate::shape::view::View;
use crate::shape::{Shape, find};

/// How much of a marker's path some steps are.
#[derive(Clone, Copy)]
pub enum Extent {
    /// They end where the marker's path does, so what they reach must suit the marker.
    Whole,
    /// They lead to what a filter tests, which only has to exist.
    Filter,
}

/// Follows the path of the cursor's marker.
pub const fn check(cursor: &Cursor, steps: &[Step], extent: Extent) -> Verdict<'static> {
    let key = cursor.marker().key;
    let problem = match key {
        Key::SelectableField => Problem::InvalidSelectableField,
        Key::FieldPath => Problem::InvalidFieldPath,
        _ => Problem::UnknownPath,
    };
    let end = cursor.view.follow(steps, Language::JsonPath);
    let target = match end.found {
        Lookup::Found(target, _) => target,
        Lookup::Unknown => return Ok(()),
        Lookup::Missing => {
            if let [Step::Field(name), ..] = end.last_steps {
                return Err(no_such_field(problem, &end.parent, name));
            }
            let message = "`[..]` is for a list, and this is {0}";
            return fail(problem, message, "", &[Words(end.parent.kind().noun())]);
        }
    };
    if let Extent::Filter = extent {
        return Ok(());
    }
    match key {
        Key::ColumnPath if let Some(stated) = find(cursor.siblings, Key::ColumnType) => {
            verdict::column_target(stated.value.text(), target.facts(Presence::UNKNOWN))
        }
        Key::SpecPath => verdict::scale_target(ScalePath::Spec, target.kind()),
        Key::StatusPath => verdict::scale_target(ScalePath::Status, target.kind()),
        Key::SelectorPath => verdict::scale_target(ScalePath::Selector, target.kind()),
        Key::SelectableField => verdict::selectable_target(target.kind()),
        _ => Ok(()),
    }
}

/// The failure for a name that `view` lacks, with the nearest one that it has.
pub const fn no_such_field(problem: Problem, view: &View, name: &'static str) -> Failure<'static> {
    let mut nearest = Some(Nearest::to(name));
    view.lookup(name, &mut nearest);
    let meant = match nearest {
        Some(nearest) => nearest.best(),
        None => None,
    };
    let owner = match view.shape {
        Shape::Item(item) => Name(item.name),
        _ => Words(view.kind().noun()),
    };
    verdict::no_such_field(problem, owner, name, meant)
}
