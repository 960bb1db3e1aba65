//! What the versions of a CRD have in common: names, scope, labels, annotations and the conversion
//! webhook.
//!
//! Any version may state these. Lists and maps are joined, and anything else must agree.

use std::collections::BTreeMap;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use crdsmith_rules::names::default_list_kind;
use crdsmith_schema::pointer::escape;
use crdsmith_schema::registry::Root;
use crdsmith_schema::shape::Marker;
use crdsmith_schema::trace::{Fault, Origin, Trace};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionNames,
};

use super::origin::{marker_of, origin_of};
use super::webhook;

/// The pointers of the objects that hold the markers' keywords.
const METADATA: &str = "/metadata";
const SPEC: &str = "/spec";
const NAMES: &str = "/spec/names";

/// `roots` is in source order, and not empty.
pub(super) fn fill(crd: &mut CustomResourceDefinition, roots: &[&Root], trace: &mut Trace) {
    let first = roots[0];
    trace.source("", origin_of(first, Key::Root));
    for root in roots {
        trace.allow(root.item().markers);
    }
    crd.metadata.name = Some(first.names.crd_name());
    trace.source("/metadata/name", origin_of(first, Key::Plural));

    let mut merger = Merger { roots, trace };
    let group = merger.agreed(SPEC, Key::Group, |root| root.names.group);
    let kind = merger.agreed(NAMES, Key::Kind, |root| root.names.kind);
    let plural = merger.agreed(NAMES, Key::Plural, |root| root.names.plural);
    let singular = merger.agreed(NAMES, Key::Singular, |root| root.names.singular);
    crd.spec.group = group;
    crd.spec.scope = merger.agreed(SPEC, Key::Scope, scope);
    crd.spec.names = CustomResourceDefinitionNames {
        kind,
        plural,
        singular: Some(singular),
        list_kind: Some(merger.list_kind()),
        short_names: merger.joined_list(NAMES, Key::ShortName),
        categories: merger.joined_list(NAMES, Key::Category),
    };
    crd.metadata.labels = merger.joined_map(METADATA, Key::Label);
    crd.metadata.annotations = merger.joined_map(METADATA, Key::Annotation);
    if let Some(stated) = merger.stated_for_all(Key::ConversionWebhook, webhook::stated) {
        trace.source("/spec/conversion", stated.origin);
        crd.spec.conversion = Some(stated.value);
    }
}

fn scope(root: &Root) -> &'static str {
    marker_of(root, Key::Scope).map_or("Namespaced", |scope| scope.value.text())
}

/// Something that a root says, and where.
#[derive(Clone, Copy)]
struct Stated<T> {
    value: T,
    origin: Origin,
}

/// Makes one value of what the roots say. A `parent` is the pointer of the object that holds it.
struct Merger<'a> {
    roots: &'a [&'a Root],
    trace: &'a mut Trace,
}

impl Merger<'_> {
    /// Something that every version has, if only by default.
    fn agreed(&mut self, parent: &str, key: Key, read: fn(&Root) -> &'static str) -> String {
        let state = |root: &Root| Stated {
            value: read(root),
            origin: match marker_of(root, key) {
                Some(_) => origin_of(root, key),
                None => origin_of(root, Key::Root),
            },
        };
        let first = state(self.roots[0]);
        self.trace.source(pointer(parent, key), first.origin);
        for root in &self.roots[1..] {
            let later = state(root);
            if later.value != first.value {
                let name = key.name();
                let what = format!(
                    "`{name}`: {:?} here, and {:?} before",
                    later.value, first.value
                );
                self.disagree(&what, later.origin, first.origin);
            }
        }
        first.value.to_owned()
    }

    /// Something that one version may state for all.
    fn stated_for_all<T: PartialEq>(
        &mut self,
        key: Key,
        read: fn(&'static Marker) -> T,
    ) -> Option<Stated<T>> {
        let markers = self.markers(key);
        let (first, later_markers) = markers.split_first()?;
        let value = read(first.value);
        for later in later_markers {
            if read(later.value) != value {
                self.disagree(&format!("`{}`", key.name()), later.origin, first.origin);
            }
        }
        let origin = first.origin;
        Some(Stated { value, origin })
    }

    fn list_kind(&mut self) -> String {
        let first = self.roots[0];
        let stated = self.stated_for_all(Key::ListKind, |marker| marker.value.text().to_owned());
        let list_kind = stated.unwrap_or_else(|| Stated {
            value: default_list_kind(first.names.kind),
            origin: origin_of(first, Key::Kind),
        });
        self.trace
            .source(pointer(NAMES, Key::ListKind), list_kind.origin);
        list_kind.value
    }

    /// Each name that any version states, once.
    fn joined_list(&mut self, parent: &str, key: Key) -> Option<Vec<String>> {
        let list = pointer(parent, key);
        let mut names: Vec<String> = Vec::new();
        for Stated {
            value: marker,
            origin,
        } in self.markers(key)
        {
            let name = marker.value.text().to_owned();
            if !names.contains(&name) {
                self.trace.source(format!("{list}/{}", names.len()), origin);
                names.push(name);
            }
        }
        (!names.is_empty()).then_some(names)
    }

    /// Each entry that any version states. Those that state one name must agree on its value.
    fn joined_map(&mut self, parent: &str, key: Key) -> Option<BTreeMap<String, String>> {
        let map = pointer(parent, key);
        let mut firsts: BTreeMap<&str, Stated<&str>> = BTreeMap::new();
        for Stated {
            value: marker,
            origin,
        } in self.markers(key)
        {
            for (name, value) in marker.value.entries() {
                let value = value.text();
                let first = *firsts.entry(name).or_insert(Stated { value, origin });
                if first.value == value {
                    let entry = format!("{map}/{}", escape(name));
                    self.trace.source(entry, first.origin);
                } else {
                    let what = format!("the {} {name:?}", key.name());
                    self.disagree(&what, origin, first.origin);
                }
            }
        }
        let entries: BTreeMap<String, String> = firsts
            .into_iter()
            .map(|(name, first)| (name.to_owned(), first.value.to_owned()))
            .collect();
        (!entries.is_empty()).then_some(entries)
    }

    /// Every marker with this key, in source order.
    fn markers(&self, key: Key) -> Vec<Stated<&'static Marker>> {
        let mut found = Vec::new();
        for root in self.roots {
            let item = root.item();
            for marker in item.markers.iter().filter(|marker| marker.key == key) {
                found.push(Stated {
                    value: marker,
                    origin: Origin::of(item).at(marker.site()),
                });
            }
        }
        found
    }

    fn disagree(&mut self, what: &str, later: Origin, first: Origin) {
        let message = format!("the versions of a kind share one CRD, but they disagree on {what}");
        let help = "make it the same on each version";
        let fault = Fault::unplaced(Problem::VersionMismatch, message, help)
            .at(later)
            .against(first, "the other version is here");
        self.trace.fault(fault);
    }
}

fn pointer(parent: &str, key: Key) -> String {
    format!("{parent}/{}", key.keyword())
}
