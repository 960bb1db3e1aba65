//! One `const` for each check that needs another type, on the span of what it checks: a `const` stops at its first
//! failure, and one for each lets rustc report them all. Paths and CEL are parsed here, since `const` code is slow.

use crdsmith_cel::{Access, Expect};
use crdsmith_rules::markers::Key;
use crdsmith_rules::path::{self, To};
use crdsmith_rules::{Problem, verdict};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::LitStr;

use super::literal::{self, is_in_shape};
use super::plain;
use super::shape::{cut_nesting, probe};
use crate::errors::Errors;
use crate::model::{Data, Field, Item, Marker, Markers, Value};
use crate::parse::first_span;

pub fn emit(item: &Item, errors: &mut Errors) -> TokenStream {
    let mut asserts = Asserts {
        item,
        tokens: TokenStream::new(),
        trusted: true,
    };
    errors.allowing(&item.markers, |errors| {
        let lists = item.field_lists();
        asserts.trusted = !item.shapeless
            && !lists
                .iter()
                .flat_map(|fields| &fields.list)
                .any(|field| field.failed);
        // If a sibling was refused, only paths and rules are checked: they don't depend on their siblings.
        asserts.markers(&item.markers, &[0, 0], &|_| item.failed, errors);
        if let Some(field) = item.newtype() {
            asserts.cut(&item.markers, field);
        }
        let variants = item
            .variants()
            .iter()
            .filter(|variant| variant.serde.skip.is_none());
        for (index, variant) in variants
            .enumerate()
            .filter(|(_, variant)| !variant.fields.list.is_empty())
        {
            if !item.replaces_schema() {
                asserts.call(
                    variant.ident.span(),
                    "variant",
                    &[index, 0],
                    &TokenStream::new(),
                );
            }
        }
        for (variant, fields) in lists.iter().enumerate() {
            let has_neighbours = matches!(item.data, Data::Enum(_))
                || fields.on_wire().any(|f| f.serde.flatten.is_some());
            for (index, field) in fields
                .on_wire()
                .enumerate()
                .filter(|_| !item.replaces_schema())
            {
                asserts.trusted = !item.shapeless && !field.failed;
                errors.allowing(&field.markers, |errors| {
                    asserts.field(field, &[variant, index + 1], has_neighbours, errors)
                });
            }
            fields.list.iter().for_each(|field| asserts.hidden(field));
        }
    });
    asserts.tokens
}

struct Asserts<'a> {
    item: &'a Item,
    tokens: TokenStream,
    /// Whether the shape says all that the user meant here. If not, only errors of syntax are reported.
    trusted: bool,
}

impl Asserts<'_> {
    fn call(&mut self, span: Span, function: &str, address: &[usize], more: &TokenStream) {
        let address = address
            .iter()
            .map(|index| Literal::usize_unsuffixed(*index));
        self.plain(span, function, &quote!(&__SHAPE, &[#(#address),*], #more));
    }

    fn plain(&mut self, span: Span, function: &str, arguments: &TokenStream) {
        let function = Ident::new(function, span);
        if self.trusted {
            self.tokens
                .extend(quote_spanned!(span=> const _: () = __cr::asserts::#function(#arguments);));
        }
    }

    fn field(
        &mut self,
        field: &Field,
        address: &[usize],
        has_neighbours: bool,
        errors: &mut Errors,
    ) {
        let is_status = self.item.is_root() && field.wire == "status";
        if has_neighbours
            || is_status
            || plain::kind(&field.ty).is_none()
            || field.serde.skip_serializing_if.is_some()
        {
            self.call(field.span, "field", address, &TokenStream::new());
        }
        if let Some(span) = field.serde.flatten {
            self.call(span, "flatten", address, &TokenStream::new());
        }
        self.cut(&field.markers, field);
        self.markers(
            &field.markers,
            address,
            &|marker| plain::passes(field, marker),
            errors,
        );
    }

    /// A field whose type the shape doesn't show.
    fn hidden(&mut self, field: &Field) {
        let is_hidden = field.serde.skip.is_some()
            || self.item.replaces_schema()
            || cut_nesting(&field.markers).is_some();
        if is_hidden && !self.item.is_generic_in(&field.ty) && !self.item.skips("DeepClone") {
            self.trusted = true;
            self.plain(
                first_span(&field.ty),
                "hidden",
                &probe(&field.ty, "SHAPE_IF_ANY"),
            );
        }
    }

    /// The shape takes the markers' word for the containers around a cut, so the true type is checked here.
    fn cut(&mut self, markers: &[Marker], field: &Field) {
        let Some((nesting, _)) = cut_nesting(markers) else {
            return;
        };
        if let (Some(outermost), None, false) = (
            nesting.first(),
            &field.serde.opaque,
            self.item.is_generic_in(&field.ty),
        ) {
            let (shape, keys) = (
                probe(&field.ty, "SHAPE_IF_ANY"),
                nesting.iter().map(|marker| literal::key(marker.key)),
            );
            self.plain(outermost.name_span, "cut", &quote!(#shape, &[#(#keys),*]));
        }
    }

    /// `spares` says which markers need no check against their type.
    fn markers(
        &mut self,
        markers: &[Marker],
        address: &[usize],
        spares: &dyn Fn(&Marker) -> bool,
        errors: &mut Errors,
    ) {
        for (index, marker) in markers
            .iter()
            .filter(|marker| is_in_shape(marker))
            .enumerate()
        {
            let address = [address, &[index]].concat();
            let (span, nothing) = (marker.span(), TokenStream::new());
            match (marker.key, &marker.value) {
                (Key::Expr | Key::MessageExpression, Value::Text(text)) => {
                    self.cel(marker.key, text, markers, &address, errors)
                }
                (Key::ColumnPath | Key::SelectableField | Key::FieldPath, Value::Text(text))
                | (Key::SpecPath | Key::StatusPath | Key::SelectorPath, Value::Text(text)) => {
                    self.path(marker.key, text, &address, errors);
                }
                (
                    Key::Rule | Key::PrintColumn | Key::Subresource | Key::Scale,
                    Value::Group(parts),
                ) => {
                    self.markers(parts, &address, &|_| false, errors);
                }
                _ if spares(marker) => {}
                (Key::Items | Key::Values | Key::Name | Key::GenerateName, Value::Group(parts)) => {
                    self.call(span, "marker", &address, &nothing);
                    errors.allowing(parts, |errors| {
                        self.markers(parts, &address, &|_| false, errors)
                    });
                }
                (Key::Default, Value::Path(path)) => self.default_variant(&path.path, &address),
                (Key::Group | Key::Version, Value::Text(_)) => {}
                (key, _) if depends_on_types(key) => self.call(span, "marker", &address, &nothing),
                _ => {}
            }
        }
    }

    /// A const's value is out of reach until `gen-crds`, but a variant's name can be looked up.
    fn default_variant(&mut self, path: &syn::Path, address: &[usize]) {
        let segments: Vec<_> = path.segments.iter().collect();
        let is_type_like = |name: &Ident| name.to_string().starts_with(char::is_uppercase);
        let [owner @ .., owner_last, last] = segments.as_slice() else {
            return;
        };
        if is_type_like(&owner_last.ident) && !self.item.is_generic_in(path) {
            let (colon, name) = (path.leading_colon, last.ident.to_string());
            let shape = probe(&quote!(#colon #(#owner::)* #owner_last), "SHAPE_IF_ANY");
            self.call(
                last.ident.span(),
                "default_variant",
                address,
                &quote!(#shape, #name),
            );
        }
    }

    fn path(&mut self, key: Key, text: &LitStr, address: &[usize], errors: &mut Errors) {
        let value = text.value();
        // `check::root` has reported a path that starts in the wrong place.
        let parsed = match key {
            Key::ColumnPath if verdict::column_path(&value).is_ok() => path::column(&value),
            Key::SelectableField if verdict::selectable_field(&value, &[]).is_ok() => {
                path::selectable(&value)
            }
            Key::FieldPath if !value.is_empty() => path::field_path(&value),
            Key::SpecPath if verdict::scale_path(verdict::ScalePath::Spec, &value).is_ok() => {
                Ok(path::scale(&value))
            }
            Key::StatusPath if verdict::scale_path(verdict::ScalePath::Status, &value).is_ok() => {
                Ok(path::scale(&value))
            }
            Key::SelectorPath
                if verdict::scale_path(verdict::ScalePath::Selector, &value).is_ok() =>
            {
                Ok(path::scale(&value))
            }
            _ => return,
        };
        match parsed {
            Ok(steps) => self.steps(text.span(), "path", address, Vec::new(), &steps),
            Err(error) => errors.in_string(
                text,
                error.place,
                error.problem,
                &error.message,
                &error.help,
            ),
        }
    }

    fn steps(
        &mut self,
        span: Span,
        mut function: &str,
        address: &[usize],
        mut done: Vec<TokenStream>,
        steps: &[path::Step],
    ) {
        for step in steps {
            match &step.to {
                To::Field(name) => done.push(quote!(__cr::Step::Field(#name))),
                To::Items | To::Filter(_) => done.push(quote!(__cr::Step::Items)),
                To::Anywhere => {
                    function = "filter";
                    break;
                }
            }
            if let To::Filter(tests) = &step.to {
                tests
                    .iter()
                    .for_each(|test| self.steps(span, "filter", address, done.clone(), test));
            }
        }
        self.call(span, function, address, &quote!(&[#(#done),*]));
    }

    fn cel(
        &mut self,
        key: Key,
        text: &LitStr,
        rule: &[Marker],
        address: &[usize],
        errors: &mut Errors,
    ) {
        let (source, optional) = (text.value(), rule.find(Key::OptionalOldSelf));
        let expect = if key == Key::Expr {
            Expect::Bool
        } else {
            Expect::String
        };
        let demands = match crdsmith_cel::demands(&source, expect, optional.is_some()) {
            _ if source.trim().is_empty() => return,
            Ok(demands) => demands,
            Err(found) => {
                return found.into_iter().for_each(|error| {
                    errors.in_string(
                        text,
                        error.place,
                        error.problem,
                        &error.message,
                        &error.help,
                    );
                });
            }
        };
        if let (Key::Expr, Some(optional), None) = (key, optional, &demands.old_self) {
            let message = "`optional_old_self` is for a rule that reads `oldSelf`";
            errors.push(
                optional.name_span,
                Problem::InvalidRule,
                message,
                "remove it",
            );
        }
        let is_transition = key == Key::Expr && demands.old_self.is_some();
        let reads = demands.reads.iter().map(|read| {
            let steps = read.steps.iter().map(|step| match &step.access {
                Access::Field(name) => quote!(__cr::Step::Field(#name)),
                Access::Index => quote!(__cr::Step::Index),
                Access::Each => quote!(__cr::Step::Each),
            });
            let (text, guarded) = (source.get(read.range.clone()).unwrap_or_default(), read.steps.last().is_none_or(|step| step.guarded));
            let (kinds, used_as) = (read.kinds.bits(), read.kinds.to_string());
            quote!(__cr::Read { steps: &[#(#steps),*], text: #text, guarded: #guarded, kinds: #kinds, used_as: #used_as })
        });
        let uses = demands.pairs.iter().map(|pair| {
            let (left, right, operator, allowed) =
                (pair.left, pair.right, &pair.operator, pair.allowed.map(|kinds| kinds.bits()));
            quote!(__cr::Use { left: #left, right: #right, operator: #operator, allowed: [#(#allowed),*] })
        });
        self.call(
            text.span(),
            "expression",
            address,
            &quote!(&[#(#reads),*], &[#(#uses),*], #is_transition),
        );
    }
}

/// The markers that `asserts::marker` has something to say about.
fn depends_on_types(key: Key) -> bool {
    use Key::*;
    key.spec().constrains.is_some()
        || matches!(
            key,
            Format
                | Default
                | Example
                | EnumValues
                | ListType
                | ListMapKey
                | MapType
                | EmbeddedResource
                | Type
                | IntOrString
                | PreserveUnknownFields
                | Nullable
                | AtMostOneOf
                | ExactlyOneOf
                | AtLeastOneOf
                | Status
                | Immutable
                | Group
                | Version
        )
}
