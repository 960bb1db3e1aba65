//! The checks that need another type, as `const` items.
//!
//! A `const` stops at its first failure. So each check has one of its own, on the span of what it
//! checks, and rustc reports them all. It calls a function of `asserts` with `__SHAPE` and an
//! address in it: the index of a variant, that of a field counted from 1, and then that of a marker
//! and of each part on the way down. A struct counts as variant 0, and field 0 is the type itself.

use crdsmith_rules::markers::{Form, Key, Position};
use proc_macro2::{Literal, Span, TokenStream};
use quote::quote;
use syn::{LitStr, Path};

use super::check::Library::Schema;
use super::{cel, literal, paths, plain, probe};
use crate::errors::Errors;
use crate::expression::Expression;
use crate::model::{Field, Fields, Item, Marker, Markers, Value};
use crate::syntax::first_span;

/// The item's checks. The mistakes that show while paths and CEL are parsed go to `errors`.
pub fn emit(item: &Item, errors: &mut Errors) -> TokenStream {
    let mut asserts = Asserts {
        item,
        tokens: TokenStream::new(),
        is_trusted: false,
    };
    errors.allowing(&item.markers, |errors| {
        asserts.on_type(errors);
        for (variant_index, fields) in item.field_lists().into_iter().enumerate() {
            if !item.replaces_schema() {
                asserts.on_fields(fields, variant_index, errors);
            }
            for field in &fields.list {
                asserts.on_hidden_field(field);
            }
        }
    });
    asserts.tokens
}

struct Asserts<'a> {
    item: &'a Item,
    tokens: TokenStream,
    /// Whether the shape says all that the user meant about the part at hand. If not, only errors
    /// of syntax are reported.
    is_trusted: bool,
}

impl Asserts<'_> {
    fn on_type(&mut self, errors: &mut Errors) {
        let item = self.item;
        self.is_trusted = !item.is_shapeless
            && !hides_a_text(item, &item.markers)
            && item.fields().all(|field| self.shows(field));
        // If a sibling was refused, only paths and rules are checked: they don't depend on their
        // siblings.
        self.on_markers(&item.markers, &[0, 0], &|_| item.has_failed, errors);
        if let Some(content) = item.newtype() {
            self.on_cut(&item.markers, content);
        }
        if item.replaces_schema() {
            return;
        }
        for (index, variant) in item.variants_on_wire().enumerate() {
            if !variant.fields.list.is_empty() {
                self.check(variant.ident.span(), "variant", &[index, 0]);
            }
        }
    }

    fn on_fields(&mut self, fields: &Fields, variant_index: usize, errors: &mut Errors) {
        let shares_its_object = self.item.is_enum() || fields.on_wire().any(Field::is_flattened);
        for (index, field) in fields.on_wire().enumerate() {
            let address = [variant_index, index + 1];
            self.is_trusted = !self.item.is_shapeless && self.shows(field);
            if shares_its_object || self.must_be_optional(field) {
                self.check(field.span, "field", &address);
            } else if self.is_trusted && plain::kind(&field.ty).is_none() {
                let number = Literal::usize_unsuffixed(index + 1);
                let check = Schema.check(field.span, "field_type", quote!(&__SHAPE, #number));
                self.tokens.extend(check);
            }
            if let Some(span) = field.serde.flatten {
                self.check(span, "flatten", &address);
            }
            self.on_cut(&field.markers, field);
            let is_spared = |marker: &Marker| plain::passes(field, marker);
            errors.allowing(&field.markers, |errors| {
                self.on_markers(&field.markers, &address, &is_spared, errors);
            });
        }
    }

    /// Whether `__SHAPE` has all of the field's markers.
    fn shows(&self, field: &Field) -> bool {
        !field.has_failed && !hides_a_text(self.item, &field.markers)
    }

    /// Whether it would be a mistake for the field to be required.
    fn must_be_optional(&self, field: &Field) -> bool {
        let is_status = self.item.is_root() && field.wire == "status";
        is_status || field.serde.skip_serializing_if.is_some()
    }

    /// A field whose type the shape doesn't show is still deep-cloned. The check reads nothing of
    /// our shape, so it needs no trust in it.
    fn on_hidden_field(&mut self, field: &Field) {
        let item = self.item;
        if item.hides(field) && !item.is_generic_in(&field.ty) && item.supplies("DeepClone") {
            let shape = probe::shape_if_any(&field.ty);
            let check = Schema.check_types(first_span(&field.ty), "hidden", &shape);
            self.tokens.extend(check);
        }
    }

    /// The shape takes the markers' word for the containers around a cut, so the true type is
    /// checked here.
    fn on_cut(&mut self, markers: &[Marker], field: &Field) {
        let Some(cut) = markers.cut() else {
            return;
        };
        let Some(outermost) = cut.nesting.first() else {
            return;
        };
        if !self.is_trusted || field.is_opaque() || self.item.is_generic_in(&field.ty) {
            return;
        }
        let shape = probe::shape_if_any(&field.ty);
        let keys = cut.nesting.iter().map(|marker| literal::key(marker.key));
        let arguments = quote!(#shape, &[#(#keys),*]);
        let check = Schema.check_types(outermost.name_span, "cut", &arguments);
        self.tokens.extend(check);
    }

    /// `is_spared` says which markers need no check against their type.
    fn on_markers(
        &mut self,
        markers: &[Marker],
        host_address: &[usize],
        is_spared: &dyn Fn(&Marker) -> bool,
        errors: &mut Errors,
    ) {
        for (index, marker) in literal::in_shape(markers).enumerate() {
            let address = [host_address, &[index]].concat();
            if let Some(text) = marker.text() {
                self.on_text(marker.key, text, markers, &address, errors);
            }
            if is_const_text(marker) {
                self.check(marker.span(), "text", &address);
            }
            match marker.key.spec().form {
                Form::Group | Form::FlagOrGroup => {
                    self.on_markers(marker.parts(), &address, &|_| false, errors);
                }
                _ if is_spared(marker) => {}
                _ => self.against_type(marker, &address, errors),
            }
        }
    }

    /// A string that may be a CEL expression or a path.
    fn on_text(
        &mut self,
        key: Key,
        text: &LitStr,
        siblings: &[Marker],
        address: &[usize],
        errors: &mut Errors,
    ) {
        if matches!(key, Key::Expr | Key::MessageExpression) {
            if let Some(arguments) = cel::arguments(key, text, siblings, errors) {
                self.check_with(text.span(), "expression", address, &arguments);
            }
            return;
        }
        match paths::walks(key, &text.value()) {
            Ok(walks) => {
                for walk in walks {
                    self.check_with(text.span(), walk.function, address, &walk.steps);
                }
            }
            Err(error) => errors.push_in_string(text, error),
        }
    }

    fn against_type(&mut self, marker: &Marker, address: &[usize], errors: &mut Errors) {
        match &marker.value {
            Value::Group(parts) => {
                self.check(marker.span(), "marker", address);
                errors.allowing(parts, |errors| {
                    self.on_markers(parts, address, &|_| false, errors);
                });
            }
            Value::Const(value) if marker.key == Key::Default && value.untyped().is_none() => {
                if let Some(path) = value.without_self(&self.item.path()).path() {
                    self.on_default_variant(&path.path, address);
                }
            }
            _ if depends_on_types(marker.key) => self.check(marker.span(), "marker", address),
            _ => {}
        }
    }

    /// A const's value is out of reach until `gen-crds`, but a variant's name can be looked up.
    fn on_default_variant(&mut self, path: &Path, address: &[usize]) {
        let segments: Vec<_> = path.segments.iter().collect();
        let [modules @ .., owner, variant] = segments.as_slice() else {
            return;
        };
        let owner_is_a_type = owner.ident.to_string().starts_with(char::is_uppercase);
        if !self.is_trusted || !owner_is_a_type || self.item.is_generic_in(path) {
            return;
        }
        let leading_colon = path.leading_colon;
        let shape = probe::shape_if_any(&quote!(#leading_colon #(#modules::)* #owner));
        let name = variant.ident.to_string();
        let subject = subject(address);
        let arguments = quote!(#subject, #shape, #name);
        let check = Schema.check_types(variant.ident.span(), "default_variant", &arguments);
        self.tokens.extend(check);
    }

    /// Adds a check of what is at `address`, if the shape can be trusted there.
    fn check(&mut self, span: Span, function: &str, address: &[usize]) {
        self.check_with(span, function, address, &TokenStream::new());
    }

    /// The same, for a function that takes `more` arguments.
    fn check_with(&mut self, span: Span, function: &str, address: &[usize], more: &TokenStream) {
        if !self.is_trusted {
            return;
        }
        let subject = subject(address);
        let check = Schema.check(span, function, quote!(#subject, #more));
        self.tokens.extend(check);
    }
}

/// The first two arguments of a check.
fn subject(address: &[usize]) -> TokenStream {
    let address = address.iter().copied().map(Literal::usize_unsuffixed);
    quote!(&__SHAPE, &[#(#address),*])
}

fn is_const_text(marker: &Marker) -> bool {
    let takes_text = matches!(marker.key.spec().form, Form::Text | Form::Choice(_));
    takes_text && marker.expression().is_some()
}

/// Whether a text depends on a parameter of the item. `__SHAPE` would show it as empty.
fn hides_a_text(item: &Item, markers: &[Marker]) -> bool {
    let is_hidden = |value: &Expression| item.is_generic_in(&value.without_self(&item.path()));
    markers.iter().any(|marker| {
        let is_itself_hidden = is_const_text(marker) && marker.expression().is_some_and(is_hidden);
        is_itself_hidden || hides_a_text(item, marker.parts())
    })
}

/// Whether `asserts::marker` may have something to say about a marker that has no parts.
///
/// It may about any that sets a schema's keyword, so a new row of that sort is checked at once.
fn depends_on_types(key: Key) -> bool {
    let spec = key.spec();
    match key {
        // Prose fits every type.
        Key::Description | Key::Title => false,
        // Only `gen-crds` can judge a schema that is written as JSON.
        Key::AllOf | Key::AnyOf | Key::OneOf | Key::Not => false,
        // These set no keyword, but ask something of the type.
        Key::Status | Key::Immutable => true,
        _ => {
            let names_fields = spec.position == Position::Struct;
            spec.schema_keyword().is_some() || names_fields
        }
    }
}

#[cfg(test)]
mod tests {
    use crdsmith_rules::markers::TABLE;

    use super::*;

    #[test]
    fn every_constraint_is_checked_against_its_type() {
        for spec in TABLE.iter().filter(|spec| spec.constrains.is_some()) {
            assert!(depends_on_types(spec.key), "{}", spec.name);
        }
    }

    #[test]
    fn names_and_prose_cost_no_check() {
        for key in [Key::Plural, Key::ColumnName, Key::Title, Key::Optional] {
            assert!(!depends_on_types(key), "{key:?}");
        }
    }
}
