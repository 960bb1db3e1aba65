//! The lint `kept_under_rule`, as far as `const` code can see it.

use crdsmith_rules::markers::Key;
use crdsmith_rules::message::Arg::Text;
use crdsmith_rules::message::Failure;
use crdsmith_rules::{Problem, Verdict};
use crdsmith_schema::shape::view::View;
use crdsmith_schema::shape::{Field, Item, allows};

/// No rule stands on the kept field itself. Those around it and inside it take `gen-crds`.
///
/// `owner` is the type that has the field, and `spoke` the one whose marker keeps it.
pub(crate) const fn kept_field_has_no_rule(
    field: &'static Field,
    owner: &Item,
    spoke: &Item,
) -> Verdict<'static> {
    const LINT: Problem = Problem::KeptUnderRule;
    if allows(field.markers, LINT) || allows(owner.markers, LINT) || allows(spoke.markers, LINT) {
        return Ok(());
    }
    let view = View::of_field(field);
    if view.has(Key::Rule) || view.has(Key::Immutable) {
        return Err(kept_under_rule(field.rust));
    }
    Ok(())
}

pub(crate) const fn kept_under_rule(field: &str) -> Failure<'_> {
    Failure::new(
        Problem::KeptUnderRule,
        "`{0}` may be kept in an annotation, and editing that would get round the rule that reads \
         it",
        "give both versions the same field and rule",
        &[Text(field)],
    )
}
