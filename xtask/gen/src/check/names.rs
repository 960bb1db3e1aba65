//! A CRD outside its versions and its conversion: its group, names, metadata and scope.
//!
//! The rules themselves are in `crdsmith_rules::names`, which the macro shares. Some names are made
//! from others, so a made name is judged only if its sources passed.

use std::collections::HashMap;

use crdsmith_rules::{Problem, names};
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionNames,
};

use super::finding::Findings;
use super::object_meta;

const METADATA: Pointer<'_> = Pointer::Key(&Pointer::Root, "metadata");
const SPEC: Pointer<'_> = Pointer::Key(&Pointer::Root, "spec");
const GROUP: Pointer<'_> = Pointer::Key(&SPEC, "group");
const NAMES: Pointer<'_> = Pointer::Key(&SPEC, "names");

pub(super) fn check(crd: &CustomResourceDefinition, findings: &mut Findings) {
    check_crd_name(crd, findings);
    check_approval(crd, findings);
    object_meta::check_common(&crd.metadata, &METADATA, findings);
    check_kind(&crd.spec.names, findings);
    check_aliases(&crd.spec.names, findings);
    findings.judge(&SPEC.key("scope"), names::scope(&crd.spec.scope));
    if crd.spec.preserve_unknown_fields == Some(true) {
        let pointer = SPEC.key("preserveUnknownFields");
        let message = "a v1 CRD can't turn off pruning";
        let help = "set `x-kubernetes-preserve-unknown-fields: true` in each version's schema";
        findings.add(Problem::UnsupportedKeyword, &pointer, message, help);
    }
}

/// An optional name. To the server, an empty one is the same as none.
pub(super) fn given(name: Option<&String>) -> Option<&str> {
    name.map(String::as_str).filter(|name| !name.is_empty())
}

/// The group, the plural, and the CRD's own name, which is made of those two.
fn check_crd_name(crd: &CustomResourceDefinition, findings: &mut Findings) {
    let group = &crd.spec.group;
    let plural = &crd.spec.names.plural;
    let group_is_valid = findings.judge(&GROUP, names::group(group));
    let plural_is_valid = findings.judge(&NAMES.key("plural"), names::plural(plural));
    if !group_is_valid || !plural_is_valid {
        return;
    }
    if !findings.judge(&GROUP, names::crd_name(plural, group)) {
        return;
    }

    let name = format!("{plural}.{group}");
    let prefix = given(crd.metadata.generate_name.as_ref());
    let pointer = if crd.metadata.name.as_ref() != Some(&name) {
        METADATA.key("name")
    } else if prefix.is_some_and(|prefix| prefix != name) {
        METADATA.key("generateName")
    } else {
        return;
    };
    let message = "a CRD's name must be its plural and its group";
    let help = format!("name it `{name}`");
    findings.add(Problem::InvalidName, &pointer, message, help);
}

/// The annotation that Kubernetes' own groups need. If it is missing, the group is at fault.
fn check_approval(crd: &CustomResourceDefinition, findings: &mut Findings) {
    let annotations = crd.metadata.annotations.as_ref();
    let approval = annotations.and_then(|annotations| annotations.get(names::APPROVAL_ANNOTATION));
    let verdict = names::approval(&crd.spec.group, approval.map(String::as_str));
    if approval.is_some() {
        let annotations = METADATA.key("annotations");
        findings.judge(&annotations.key(names::APPROVAL_ANNOTATION), verdict);
    } else {
        findings.judge(&GROUP, verdict);
    }
}

/// The kind, and the two names that default to forms of it.
fn check_kind(crd_names: &CustomResourceDefinitionNames, findings: &mut Findings) {
    let kind = &crd_names.kind;
    let kind_is_valid = findings.judge(&NAMES.key("kind"), names::kind(kind));
    if kind_is_valid {
        // A list kind that only adds `List` is the kind's fault.
        let list_kind = given(crd_names.list_kind.as_ref())
            .filter(|list_kind| list_kind.strip_suffix("List") != Some(kind));
        let pointer = match list_kind {
            Some(_) => NAMES.key("listKind"),
            None => NAMES.key("kind"),
        };
        findings.judge(&pointer, names::list_kind(kind, list_kind));
    }
    if let Some(singular) = given(crd_names.singular.as_ref())
        && (kind_is_valid || !singular.eq_ignore_ascii_case(kind))
    {
        findings.judge(&NAMES.key("singular"), names::singular(singular));
    }
}

/// Short names and categories.
fn check_aliases(crd_names: &CustomResourceDefinitionNames, findings: &mut Findings) {
    let short_names = NAMES.key("shortNames");
    let mut first_indexes = HashMap::new();
    for (index, name) in crd_names.short_names.iter().flatten().enumerate() {
        let pointer = short_names.index(index);
        let first = *first_indexes.entry(name).or_insert(index);
        let is_valid = findings.judge(&pointer, names::short_name(name));
        if is_valid && first != index {
            let message = format!("the short name `{name}` is given twice");
            let finding = findings.add(Problem::NameClash, &pointer, message, "remove one");
            finding.relate(&short_names.index(first));
        }
    }
    let categories = NAMES.key("categories");
    for (index, name) in crd_names.categories.iter().flatten().enumerate() {
        findings.judge(&categories.index(index), names::category(name));
    }
}
