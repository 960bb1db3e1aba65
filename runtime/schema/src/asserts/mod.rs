//! The checks that cross types. Expansions call them in `const` items, on the span of the marker or field at fault.
//!
//! They only gather facts from shapes; `crdsmith_rules` gives the verdicts. What they can't see passes, and
//! `gen-crds` runs them again on each instantiation of a generic type.

mod cel;
mod field;
mod marker;
mod path;
mod value;
mod variant;

use crdsmith_rules::markers::Key;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Failure, Problem, Verdict};

pub use self::cel::{Read, Use};
pub(crate) use self::field::{mixed_map, not_an_object};
pub use crate::shape::follow::Step;
use crate::shape::view::View;
use crate::shape::{Body, Field, Item, Marker, Ref, Shape, Site, allows};

/// A type, one of its fields, or a marker on either.
#[derive(Clone, Copy)]
pub struct At {
    pub item: &'static Item,
    pub variant: usize,
    /// Its index in the variant's fields.
    pub field: Option<usize>,
    /// The place that markers here describe.
    pub view: View,
    /// The markers beside this one, and this one's index. At a type or a field they are its own, and it is 0.
    pub siblings: &'static [Marker],
    pub index: usize,
    /// It is in the `items(..)` of a list whose items have no keys.
    pub unkeyed: bool,
}

impl At {
    /// Follows an address, which is short so that expansions are: the variant, the field counted from 1 or else 0 for
    /// the type, and then the index of a marker in each pair of parentheses.
    pub const fn locate(shape: &'static Shape, address: &[u16]) -> Self {
        let (Shape::Item(item), [variant, field, markers @ ..]) = (shape, address) else {
            panic!("an address names a part of an item");
        };
        let (variant, mut markers) = (*variant as usize, markers);
        let (field, view, siblings) = match (*field as usize).checked_sub(1) {
            None => (None, View::of(Ref::new(shape)), item.markers),
            Some(index) => {
                let field = &item.fields(variant)[index];
                (Some(index), View::of_field(field), field.markers)
            }
        };
        let mut at = Self {
            item,
            variant,
            field,
            view,
            siblings,
            index: 0,
            unkeyed: false,
        };
        while let [index, rest @ ..] = markers {
            at.index = *index as usize;
            if !rest.is_empty() {
                at = at.enter();
            }
            markers = rest;
        }
        at
    }

    /// Into this marker's parentheses.
    pub const fn enter(mut self) -> Self {
        let marker = self.marker();
        if matches!(
            marker.key,
            Key::Items | Key::Values | Key::Name | Key::GenerateName
        ) {
            let is_keyed = matches!(self.view.text(Key::ListType), Some(name) if eq(name, "map"));
            self.view = self.view.inside(marker.key);
            // A field may yet give keys to a list type, and a foreign type may bring its own.
            let is_last_word = self.field.is_some()
                && !matches!(self.item.body, Body::Newtype(_))
                && !self.view.is_opaque();
            self.unkeyed |= marker.key.is(Key::Items) && is_last_word && !is_keyed;
        }
        Self {
            siblings: marker.parts(),
            index: 0,
            ..self
        }
    }

    pub const fn marker(&self) -> &'static Marker {
        &self.siblings[self.index]
    }

    pub const fn field(&self) -> Option<&'static Field> {
        match self.field {
            Some(index) => Some(&self.item.fields(self.variant)[index]),
            None => None,
        }
    }

    /// Drops a lint that is lifted here: on the type, on the variant, on the field, or beside the marker.
    pub const fn unless_allowed<'a>(&self, verdict: Verdict<'a>) -> Verdict<'a> {
        let Err(Failure { problem, .. }) = verdict else {
            return Ok(());
        };
        let mut allowed = allows(self.item.markers, problem) || allows(self.siblings, problem);
        if let Some(field) = self.field() {
            allowed |= allows(field.markers, problem);
        }
        if let Body::Enum(_, variants) = self.item.body
            && self.variant < variants.len()
        {
            allowed |= allows(variants[self.variant].markers, problem);
        }
        let mut layers = self.view.layers();
        while let [layer, rest @ ..] = layers {
            (allowed, layers) = (allowed || allows(layer, problem), rest);
        }
        if allowed { Ok(()) } else { verdict }
    }

    #[track_caller]
    const fn enforce(&self, verdict: Verdict<'_>) {
        enforce(self.unless_allowed(verdict));
    }
}

/// Turns a failure into a compile error, unless it is a warning. `track_caller` keeps the library's frames out of it.
#[track_caller]
pub const fn enforce(verdict: Verdict<'_>) {
    if let Err(failure) = verdict
        && failure.problem.level().stops()
    {
        panic!("{}", failure.render().as_str());
    }
}

/// A marker against the type that it is on.
#[track_caller]
pub const fn marker(shape: &'static Shape, address: &[u16]) {
    let at = At::locate(shape, address);
    at.enforce(marker::check(&at));
}

/// A `default` that names a variant of the type whose shape is `owner`.
#[track_caller]
pub const fn default_variant(shape: &'static Shape, address: &[u16], owner: Ref, name: &str) {
    if let Err(failure) = value::named_variant(&At::locate(shape, address).view, owner.get(), name)
    {
        enforce(Err(failure.as_problem(Problem::InvalidDefault)));
    }
}

/// A field's type, and its place among the other fields and variants.
#[track_caller]
pub const fn field(shape: &'static Shape, address: &[u16]) {
    let at = At::locate(shape, address);
    at.enforce(field::check(&at));
}

/// A `#[serde(flatten)]`.
#[track_caller]
pub const fn flatten(shape: &'static Shape, address: &[u16]) {
    let at = At::locate(shape, address);
    at.enforce(field::flatten(&at));
}

/// A variant against those before it.
#[track_caller]
pub const fn variant(shape: &'static Shape, address: &[u16]) {
    let at = At::locate(shape, address);
    at.enforce(variant::check(&at));
}

/// A marker whose value is a path, which the macro has parsed into `steps`.
#[track_caller]
pub const fn path(shape: &'static Shape, address: &[u16], steps: &[Step]) {
    let at = At::locate(shape, address);
    at.enforce(path::check(&at, steps, true));
}

/// A path that a column's filter reads.
#[track_caller]
pub const fn filter(shape: &'static Shape, address: &[u16], steps: &[Step]) {
    let at = At::locate(shape, address);
    at.enforce(path::check(&at, steps, false));
}

/// What a CEL expression asks of the types that it reads.
#[track_caller]
pub const fn expression(
    shape: &'static Shape,
    address: &[u16],
    reads: &[Read],
    uses: &[Use],
    is_transition: bool,
) {
    let at = At::locate(shape, address);
    at.enforce(cel::place(&at, is_transition));
    at.enforce(cel::check(&at.view, reads, uses));
    at.enforce(cel::guards(&at.view, reads));
}

/// The type of a field that is not on the wire, or whose schema is replaced.
#[track_caller]
pub const fn hidden(shape: Ref) {
    enforce(field::no_shared_state(shape));
}

/// The true type of a field whose items or values are cut off; `nesting` is the `items` and `values` around the cut.
#[track_caller]
pub const fn cut(shape: Ref, nesting: &[Key]) {
    enforce(marker::nesting(View::of(shape), nesting));
}

/// Every failure of one item's markers and fields, with the place of each.
pub(crate) fn rerun(shape: &'static Shape, report: &mut dyn FnMut(&At, Site, Failure<'_>)) {
    let Shape::Item(item) = shape else { return };
    let mut judge = |at: &At, site, verdict: Verdict<'_>| {
        if let Err(failure) = at.unless_allowed(verdict) {
            report(at, site, failure);
        }
    };
    each_marker(At::locate(shape, &[0, 0]), &mut judge);
    for variant in 0..item.variant_count() {
        if let Body::Enum(_, variants) = item.body {
            let at = At::locate(shape, &[variant as u16, 0]);
            judge(&at, variants[variant].site, variant::check(&at));
        }
        for (index, field) in item.fields(variant).iter().enumerate() {
            let at = At::locate(shape, &[variant as u16, index as u16 + 1]);
            judge(
                &at,
                field.site,
                field::check(&at).and_then(|()| field::flatten(&at)),
            );
            each_marker(at, &mut judge);
        }
    }
}

fn each_marker(at: At, judge: &mut dyn FnMut(&At, Site, Verdict<'_>)) {
    for (index, marker) in at.siblings.iter().enumerate() {
        let at = At { index, ..at };
        judge(&at, marker.site, marker::check(&at));
        each_marker(at.enter(), judge);
    }
}
