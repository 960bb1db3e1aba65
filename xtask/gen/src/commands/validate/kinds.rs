//! The CRDs that objects may be of, by group and kind.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crdsmith_rules::text;
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crate::io::input::Document;
use crate::io::report::Diagnostic;

/// A CRD that objects may be of.
pub(super) struct Known<'a> {
    pub definition: &'a CustomResourceDefinition,
    /// Where it was read, unless it is a linked type's.
    pub document: Option<&'a Document>,
    /// Whether it has no errors. One that is not among the files is checked only when an object
    /// needs it.
    pub is_sound: OnceCell<bool>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GroupKind<'a> {
    group: &'a str,
    kind: &'a str,
}

impl<'a> GroupKind<'a> {
    fn of(object: &'a Document) -> Self {
        let group = object.group();
        let kind = object.kind();
        Self { group, kind }
    }
}

/// One CRD for each group and kind.
#[derive(Default)]
pub(super) struct Kinds<'a>(BTreeMap<GroupKind<'a>, Known<'a>>);

impl<'a> Kinds<'a> {
    /// Adds a CRD, in the stead of any earlier one of its group and kind.
    pub fn insert(&mut self, known: Known<'a>) {
        let group = &known.definition.spec.group;
        let kind = &known.definition.spec.names.kind;
        self.0.insert(GroupKind { group, kind }, known);
    }

    /// The CRD of `object`.
    pub fn get(&self, object: &'a Document) -> Option<&Known<'a>> {
        self.0.get(&GroupKind::of(object))
    }

    /// A warning for a document that has no CRD here, if it was probably meant to be checked.
    pub fn near_miss(&self, object: &Document) -> Option<Diagnostic> {
        let miss = self.miss(object)?;
        let message = format!("this document is skipped: {}", miss.reason);
        let warning = Diagnostic::warning(message).label(object.label(miss.pointer));
        Some(warning.help(miss.help))
    }

    /// The error for a document that has no CRD here, and must have one.
    pub fn unknown(&self, object: &Document) -> Diagnostic {
        let miss = self.miss(object).unwrap_or_else(|| Miss {
            pointer: "/kind",
            reason: format!("no CRD here defines `{}`", kind_name(object)),
            help: "pass its CRD with `--crd PATH`".to_owned(),
        });
        let message = format!("this document can't be checked: {}", miss.reason);
        let error = Diagnostic::error(message).label(object.label(miss.pointer));
        error.help(miss.help)
    }

    /// The slip that keeps `object` from its CRD, if there seems to be one.
    fn miss(&self, object: &Document) -> Option<Miss> {
        let suggest = |meant: &str| format!("did you mean `{}`?", quote(meant));
        let GroupKind { group, kind } = GroupKind::of(object);
        if kind.is_empty() || object.api_version().is_empty() {
            return Some(Miss {
                pointer: "",
                reason: "it has no `apiVersion` or no `kind`".to_owned(),
                help: String::new(),
            });
        }
        let same_group = self.0.keys().filter(|known| known.group == group);
        if let Some(meant) = text::nearest_of(kind, same_group.map(|known| known.kind)) {
            return Some(Miss {
                pointer: "/kind",
                reason: format!("no CRD here defines `{}`", quote(kind)),
                help: suggest(meant),
            });
        }
        let same_kind = self.0.keys().filter(|known| known.kind == kind);
        let meant = text::nearest_of(group, same_kind.map(|known| known.group))?;
        Some(Miss {
            pointer: "/apiVersion",
            reason: format!("no CRD here is in `{}`", quote(group)),
            help: suggest(meant),
        })
    }
}

/// Why a document has no CRD.
struct Miss {
    pointer: &'static str,
    reason: String,
    help: String,
}

/// An object's kind as kubectl names it: `Certificate.cert-manager.io`, or `Pod`.
pub(super) fn kind_name(object: &Document) -> String {
    match object.group() {
        "" => quote(object.kind()),
        group => format!("{}.{}", quote(object.kind()), quote(group)),
    }
}
