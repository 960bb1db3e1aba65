//! The walk at an object: the fields that it had, those that it gains, and those that it doesn't name.
//!
//! A field that the new schema no longer names is compared with whatever keeps it there, such as a
//! map's values, and is removed only if nothing does.

use std::collections::BTreeSet;

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::SchemaExt;

use super::Walk;
use crate::commands::compat::change::Change;
use crate::commands::compat::schema::fields::{self, Renames};
use crate::commands::compat::schema::shift::{self, Shift, Step};
use crate::commands::compat::schema::side::Side;
use crate::commands::compat::schema::site::Site;

impl Walk<'_> {
    pub(super) fn object(&mut self, before: Side, after: Side, site: &Site) -> Vec<Shift> {
        let old = before.schema;
        let new = after.schema;
        if old.is_atomic_map() != new.is_atomic_map() {
            let predicate = if new.is_atomic_map() {
                "is now applied as a whole"
            } else {
                "is now applied key by key"
            };
            self.report(Change::MergeChanged, &site.keyword(Key::MapType), predicate);
        }
        if new.is_embedded() && !site.supplies(old, "kind") {
            let predicate = "is now an embedded resource, which requires `apiVersion` and `kind`";
            let keyword_site = site.keyword(Key::EmbeddedResource);
            self.report(Change::FieldRequired, &keyword_site, predicate);
        }

        let added = fields::added(old, new, site);
        let mut shifts = self.old_fields(before, after, &added, site);
        for name in added {
            shifts.extend(self.added_field(before, after, name, site));
        }
        shifts.extend(self.others(before, after, site));
        if self.write.is_ratcheted(after, site.is_root()) {
            return shifts;
        }
        for name in fields::newly_required(old, new, site) {
            let predicate = match old.field(name) {
                Some(_) => "is now required",
                None => "is new and required",
            };
            self.report(Change::FieldRequired, &site.field(name), predicate);
            // That says all about an object that is left without it.
            let steps = [Step::Field(name.to_owned())];
            shifts.retain(|shift| !shift.empties(&steps));
        }
        shifts
    }

    /// Follows each field that the old object had.
    fn old_fields(&mut self, before: Side, after: Side, added: &[&str], site: &Site) -> Vec<Shift> {
        let old = before.schema;
        let undeclared = fields::undeclared(old, site);
        let undeclared = undeclared.iter().map(|(name, it)| (*name, Side::new(it)));
        let declared = old.fields();
        let declared = declared.filter_map(|(name, _)| Some((name, before.child(name)?)));
        let required: BTreeSet<_> = old.required().iter().map(String::as_str).collect();
        let mut renames = Renames::new(after.schema, added);

        let mut shifts = Vec::new();
        for (name, field) in declared.chain(undeclared) {
            let field_site = site.field(name);
            let is_supplied = site.supplies(after.schema, name);
            let is_needed = required.contains(name) || fields::is_always_sent(old, name, site);
            let found = match after.child(name) {
                _ if is_supplied && after.schema.field(name).is_none() => continue,
                Some(kept) if is_supplied && name == "metadata" => {
                    let implied = fields::implied_metadata(field.schema, kept.schema);
                    self.node(Side::open(&implied), Side::open(kept.schema), &field_site)
                }
                Some(kept) => self.part(field, kept, is_needed, &field_site),
                None => {
                    self.removed(&field_site, renames.guess(field.schema));
                    continue;
                }
            };
            shifts.extend(shift::lifted(found, &Step::Field(name.to_owned())));
        }
        shifts
    }

    fn removed(&mut self, site: &Site, new_name: Option<&str>) {
        let predicate = "is removed, so its stored values are dropped";
        match new_name {
            Some(name) => {
                let predicate = format!("{predicate} (was it renamed to `{name}`?)");
                self.report(Change::FieldRenamed, site, &predicate);
            }
            None => self.report(Change::FieldRemoved, site, predicate),
        }
    }

    /// A field that only the new object names. The old one may have kept it all the same.
    fn added_field(&mut self, before: Side, after: Side, name: &str, site: &Site) -> Vec<Shift> {
        let Some(field) = after.child(name) else {
            return Vec::new();
        };
        let field_site = site.field(name);
        let count = self.findings.len();
        let shifts = match before.others() {
            Some(others) => self.part(others, field, false, &field_site),
            None => self.swapped(shift::of_absence(None, field), field, &field_site),
        };
        // One finding says it better than one for each keyword.
        if before.others().is_some_and(Side::is_undescribed) && self.findings.len() > count {
            self.findings.truncate(count);
            let predicate = "could hold anything, as an unknown field, and now has a schema";
            self.report(Change::UnknownFieldTyped, &field_site, predicate);
            return Vec::new();
        }
        shift::lifted(shifts, &Step::Field(name.to_owned()))
    }

    /// The fields that neither schema names.
    fn others(&mut self, before: Side, after: Side, site: &Site) -> Vec<Shift> {
        let Some(old_others) = before.others() else {
            return Vec::new();
        };
        let Some(new_others) = after.others() else {
            let predicate = "no longer keeps fields that it doesn't name";
            self.report(Change::UnknownFieldsDropped, site, predicate);
            return Vec::new();
        };
        let shifts = self.part(old_others, new_others, false, &site.values());
        shift::lifted(shifts, &Step::Values)
    }
}
