//! One field's attributes, as markers.

use crdsmith_rules::markers::Key;
use syn::Field;
use syn::spanned::Spanned;

use super::attributes::Fate;
use super::constraints::{self, Reader, topic};
use super::declared::{Declared, has_serde_key, is_skipped};
use super::entries::{Entry, entries_of, find, schemars_entries, source_of};
use super::form::check_type;
use super::plan::{Obstacle, Portable};
use super::sorts::Written;
use super::stand_in::StandIn;
use super::tree::Tree;
use super::{extensions, rules};
use crate::io::rust::attribute::cr_lines;
use crate::io::rust::marker::Marker;

/// The keys of `#[schemars(..)]` that this module reads itself.
const OWN_KEYS: [&str; 3] = ["with", "schema_with", "default"];
/// What tells validator and garde where to look, and is no rule.
const DIRECTIONS: [&str; 4] = ["dive", "nested", "skip", "transparent"];

/// A field, and the type that it is in.
struct Reading<'a> {
    declared: &'a Declared,
    field: &'a Field,
    written: Written<'a>,
    stand_in: Option<StandIn>,
    schemars: Vec<Entry>,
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
        stand_in: StandIn::of(&field.attrs),
    };
    reading.check_described()?;
    let (for_constraints, mut unreached) = reading.constraining_entries();
    let constraints = constraints::gather(
        &for_constraints,
        reading.described().and_then(Written::sort),
    )?;
    let extras = rules::of_x_kube(entries_of(&field.attrs, "x_kube"))?;

    let mut markers = reading.type_and_presence(constraints.is_required)?;
    markers.extend(constraints.markers);
    markers.extend(reading.extensions()?);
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

impl Reading<'_> {
    /// The type that the schema is that of, unless a function gives it.
    fn described(&self) -> Option<Written<'_>> {
        let ty = match &self.stand_in {
            Some(stand_in) => stand_in.ty.as_ref()?,
            None => self.written.ty,
        };
        Some(Written { ty, ..self.written })
    }

    fn check_described(&self) -> Portable<()> {
        let place = self
            .stand_in
            .as_ref()
            .map_or(self.field.ty.span(), |it| it.span);
        self.described()
            .map_or(Ok(()), |written| check_type(written, place))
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

    fn extensions(&self) -> Portable<Vec<Marker>> {
        let mut entries = self.schemars.clone();
        entries.retain(|it| {
            topic(Reader::Schemars, it).is_none() && !OWN_KEYS.contains(&it.key.as_str())
        });
        let may_have_rules = self.described().is_none_or(|written| {
            let content = written.optional().unwrap_or(written);
            content.declaration().is_some() || content.sort().is_none()
        });
        extensions::markers(&entries, may_have_rules)
    }

    /// To schemars, a field is optional if it has a default, or if what describes it is an `Option`
    /// that is not `required`. To the dialect it is the field's own type that counts.
    fn type_and_presence(&self, is_required: bool) -> Portable<Vec<Marker>> {
        let content = self.written.optional();
        let describes_an_option = self.described().and_then(Written::optional).is_some();
        let has_default = self.has_serdes_default() || find(&self.schemars, "default").is_some();
        let is_optional = has_default || (describes_an_option && !is_required);
        let is_property = self.field.ident.is_some() && self.declared.content().is_none();
        let why = "schemars and serde differ on whether this is optional";

        let mut markers = Vec::new();
        if content.is_some() && !is_optional && is_property {
            markers.push(Marker::flag(Key::Required));
        }
        markers.extend(self.schema_default());
        if let Some(stand_in) = &self.stand_in {
            let only_schemars_lets_it_go = content.is_none() && !has_default;
            if describes_an_option && (is_required || only_schemars_lets_it_go) {
                return Err(Obstacle::new(&self.field.ty, why));
            }
            markers.push(stand_in.marker.clone());
        } else if let Some(content) = content
            && is_required
            && (has_default || !is_property)
        {
            // It is not nullable, and `required` can't say so. Its content's name must hold here.
            if content.module != self.written.module {
                return Err(Obstacle::new(&self.field.ty, why));
            }
            markers.push(Marker::code(Key::SchemaAs, &source_of(content.ty)));
        }
        Ok(markers)
    }

    fn has_serdes_default(&self) -> bool {
        has_serde_key(&self.field.attrs, "default") || self.declared.serde("default").is_some()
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
