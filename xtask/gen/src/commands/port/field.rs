//! One field's attributes, as markers.

use crdsmith_rules::markers::Key;
use syn::{Field, Type};

use super::attributes::Fate;
use super::constraints::{self, Reader, topic};
use super::declared::{Declared, has_serde_key, is_skipped};
use super::entries::{Entry, entries_of, find, schemars_entries, source_of};
use super::form::check_type;
use super::plan::{Obstacle, Portable};
use super::sorts::{Sort, Written};
use super::tree::Tree;
use super::{extensions, rules};
use crate::io::rust::attribute::cr_lines;
use crate::io::rust::marker::Marker;

/// The keys of `#[schemars(..)]` that this module reads itself.
const OWN_KEYS: [&str; 3] = ["with", "schema_with", "default"];
/// What tells validator and garde where to look, and is no rule.
const DIRECTIONS: [&str; 4] = ["dive", "nested", "skip", "transparent"];

/// What gives a field its schema.
enum StandIn {
    None,
    Type(String, Box<Type>),
    Function(String),
}

/// A field, and the type that it is in.
struct Reading<'a> {
    declared: &'a Declared,
    field: &'a Field,
    written: Written<'a>,
    schemars: Vec<Entry>,
    serde: Vec<Entry>,
}

/// What becomes of the attributes of a field that is in the schema.
pub fn port<'a>(tree: &'a Tree, declared: &'a Declared, field: &'a Field) -> Portable<Fate<'a>> {
    if is_skipped(&field.attrs) {
        return Ok(out_of_the_schema(declared, &field.attrs));
    }
    let reading = Reading {
        declared,
        field,
        written: Written::of_field(tree, declared, field),
        schemars: schemars_entries(&field.attrs),
        serde: entries_of(&field.attrs, "serde"),
    };
    let stand_in = reading.stand_in()?;
    let (for_constraints, mut unreached) = reading.constraining_entries();
    let constraints = constraints::gather(&for_constraints, reading.sort(&stand_in))?;
    let extras = rules::of_x_kube(entries_of(&field.attrs, "x_kube"))?;

    let mut markers = reading.type_and_presence(&stand_in, constraints.is_required)?;
    markers.extend(constraints.markers);
    markers.extend(reading.extensions(&stand_in)?);
    markers.extend(extras.markers);
    if has_serde_key(&field.attrs, "flatten") && !markers.is_empty() {
        let why = "schemars reads the attributes of a flattened field in a way of its own";
        return Err(Obstacle::new(&field.ty, why));
    }
    unreached.extend(constraints.unreached);
    unreached.extend(extras.unreached);
    Ok(Fate {
        attributes: &field.attrs,
        lines: cr_lines(&markers, 0),
        unreached,
        is_validated: declared.derives("Validate"),
    })
}

/// What becomes of attributes whose validator's rules the schema has nothing of.
pub fn out_of_the_schema<'a>(declared: &Declared, attributes: &'a [syn::Attribute]) -> Fate<'a> {
    let mut unreached = rules_of(attributes, "validate");
    unreached.extend(rules_of(attributes, "garde"));
    Fate {
        attributes,
        lines: String::new(),
        unreached,
        is_validated: declared.derives("Validate"),
    }
}

fn rules_of(attributes: &[syn::Attribute], name: &str) -> Vec<Entry> {
    let mut entries = entries_of(attributes, name);
    entries.retain(|entry| !DIRECTIONS.contains(&entry.key.as_str()));
    entries
}

impl<'a> Reading<'a> {
    fn stand_in(&self) -> Portable<StandIn> {
        if let Some(function) = find(&self.schemars, "schema_with").and_then(Entry::code) {
            return Ok(StandIn::Function(function));
        }
        let Some(with) = find(&self.schemars, "with").or(find(&self.serde, "with")) else {
            check_type(self.written)?;
            return Ok(StandIn::None);
        };
        let code = with.code().unwrap_or_default();
        let is_no_type = |_| Obstacle::new(&with.span, "this is no type");
        let ty: Box<Type> = syn::parse_str(&code).map_err(is_no_type)?;
        let in_its_place = Written {
            ty: &ty,
            ..self.written
        };
        check_type(in_its_place).map_err(|obstacle| Obstacle::new(&with.span, obstacle.why))?;
        Ok(StandIn::Type(code, ty))
    }

    /// The type that the schema is that of, unless a function gives it.
    fn described<'s>(&'s self, stand_in: &'s StandIn) -> Option<Written<'s>> {
        match stand_in {
            StandIn::None => Some(self.written),
            StandIn::Type(_, ty) => Some(Written { ty, ..self.written }),
            StandIn::Function(_) => None,
        }
    }

    fn sort<'s>(&'s self, stand_in: &'s StandIn) -> Option<Sort<'s>> {
        self.described(stand_in)?.sort()
    }

    /// The entries that schemars takes for constraints, in its order, and those that it never sees.
    fn constraining_entries(&self) -> (Vec<(Reader, Entry)>, Vec<Entry>) {
        let mut own = self.schemars.clone();
        own.retain(|entry| topic(Reader::Schemars, entry).is_some());
        let mut of_garde = rules_of(&self.field.attrs, "garde");
        let mut unseen = Vec::new();
        // That derive hands schemars a copy of the struct, without garde's attributes.
        if self.declared.derives("KubeSchema") {
            unseen.append(&mut of_garde);
        }
        let lists = [
            (Reader::Schemars, own),
            (Reader::Validator, rules_of(&self.field.attrs, "validate")),
            (Reader::Garde, of_garde),
        ];
        let mut entries = Vec::new();
        for (reader, list) in lists {
            entries.extend(list.into_iter().map(|entry| (reader, entry)));
        }
        (entries, unseen)
    }

    fn extensions(&self, stand_in: &StandIn) -> Portable<Vec<Marker>> {
        let mut entries = self.schemars.clone();
        entries.retain(|it| {
            topic(Reader::Schemars, it).is_none() && !OWN_KEYS.contains(&it.key.as_str())
        });
        let may_have_rules = self.described(stand_in).is_none_or(|written| {
            let content = written.optional().unwrap_or(written);
            content.declaration().is_some() || content.sort().is_none()
        });
        extensions::markers(&entries, may_have_rules)
    }

    /// To schemars, a field is optional if it has a default, or if what describes it is an `Option`
    /// that is not `required`. To the dialect it is the field's own type that counts.
    fn type_and_presence(&self, stand_in: &StandIn, is_required: bool) -> Portable<Vec<Marker>> {
        let content = self.written.optional();
        let described_content = self.described(stand_in).and_then(Written::optional);
        let has_default = self.has_serdes_default() || find(&self.schemars, "default").is_some();
        let is_property = self.field.ident.is_some() && self.declared.content().is_none();
        let unlike = || {
            Obstacle::new(
                &self.field.ty,
                "schemars and serde differ on whether this is optional",
            )
        };

        let mut markers = Vec::from_iter(self.schema_default());
        match (stand_in, content) {
            (StandIn::Function(function), _) => {
                markers.push(Marker::code(Key::SchemaWith, function))
            }
            (StandIn::Type(..), _) if described_content.is_some() && is_required => {
                return Err(unlike());
            }
            (StandIn::Type(..), None) if described_content.is_some() && !has_default => {
                return Err(unlike());
            }
            (StandIn::Type(code, _), _) => markers.push(Marker::code(Key::SchemaAs, code)),
            // It is not nullable, and yet optional.
            (StandIn::None, Some(content)) if is_required && (has_default || !is_property) => {
                if content.module != self.written.module {
                    return Err(unlike());
                }
                markers.push(Marker::code(Key::SchemaAs, &source_of(content.ty)));
            }
            (StandIn::None, _) => {}
        }
        let is_optional = has_default || (described_content.is_some() && !is_required);
        if content.is_some() && !is_optional && is_property {
            markers.insert(0, Marker::flag(Key::Required));
        }
        Ok(markers)
    }

    fn has_serdes_default(&self) -> bool {
        find(&self.serde, "default").is_some() || self.declared.serde("default").is_some()
    }

    /// The marker for `#[schemars(default)]`, unless that says nothing new.
    fn schema_default(&self) -> Option<Marker> {
        let function = find(&self.schemars, "default")?.code();
        let is_none =
            function.is_none() && self.written.optional().is_some() && !self.has_serdes_default();
        if is_none || self.field.ident.is_none() {
            return None;
        }
        let of_type = || format!("<{}>::default", source_of(&self.field.ty));
        Some(Marker::code(
            Key::SchemaDefault,
            &function.unwrap_or_else(of_type),
        ))
    }
}
