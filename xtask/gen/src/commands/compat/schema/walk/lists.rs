//! The walk at a list: how it tells its items apart, and then the items.

use std::collections::BTreeSet;

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt};

use super::{Walk, changes};
use crate::commands::compat::change::Change;
use crate::commands::compat::schema::shift::{self, Shift, Step};
use crate::commands::compat::schema::side::Side;
use crate::commands::compat::schema::site::Site;

impl Walk<'_> {
    pub(super) fn list(&mut self, before: Side, after: Side, site: &Site) -> Vec<Shift> {
        self.list_type(before.schema, after.schema, site);
        let items_site = site.items();
        let shifts = self.part(before.items(), after.items(), true, &items_site);
        // A null item can't be dropped, as a null field is.
        for emptied in shifts.iter().filter(|shift| shift.empties(&[])) {
            let finding = emptied.refused_by("its type, given a `null`,", self.version);
            self.findings.push(finding);
        }
        shift::lifted(shifts, &Step::Items)
    }

    fn list_type(&mut self, old: &Schema, new: &Schema, site: &Site) {
        let before = list_type_text(old);
        let after = list_type_text(new);
        if before == after {
            return;
        }
        let change = if after == "atomic" {
            Change::MergeChanged
        } else {
            Change::ListKeyChanged
        };
        let key = if old.x_kubernetes_list_type == new.x_kubernetes_list_type {
            Key::ListMapKey
        } else {
            Key::ListType
        };
        let predicate = changes("list type", &before, &after);
        self.report(change, &site.keyword(key), &predicate);
    }
}

/// How a list tells its items apart. The order of its keys means nothing.
fn list_type_text(list: &Schema) -> String {
    match list.list_type() {
        "map" => {
            let keys: BTreeSet<_> = list.list_map_keys().iter().map(String::as_str).collect();
            format!("a map keyed by {}", Vec::from_iter(keys).join(", "))
        }
        "set" => "a set".to_owned(),
        _ => "atomic".to_owned(),
    }
}
