//! `import`: Rust types whose `gen-crds` gives back the CRDs that they were made from.
//!
//! [`build`] turns each schema into nameless items, one for each distinct shape. A node's markers are the difference
//! between its keywords and those that its Rust type gives. [`names`] names the items, and [`emit`] writes them.

mod attribute;
mod build;
mod doc;
mod emit;
mod externs;
mod keywords;
mod kubernetes;
mod lints;
mod literal;
mod model;
mod names;
mod root;
mod variants;
mod words;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crdsmith_rules::Problem;
use crdsmith_schema::build::describe::same_but_for_docs;
use kube::core::Version;
use serde_json::Value;

use self::build::{Builder, Items};
use self::lints::Lints;
use self::model::Group;
use crate::check;
use crate::error::{Error, Outcome};
use crate::io::in_yaml;
use crate::io::input::{self, Crd};
use crate::io::output;
use crate::io::report::Diagnostic;
use crate::io::view::{self, View};

/// The arguments of `import`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Use k8s-openapi's types where the shape matches: shorter, but no longer the same CRD to the letter
    #[arg(long)]
    reuse_k8s_types: bool,
    /// Files or folders of CRDs, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// Prints a `lib.rs`, or else why the API server would refuse one of the CRDs.
///
/// # Errors
///
/// When the input can't be read, or holds no CRD.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    match library(&input::read_crds(&args.files)?, args.reuse_k8s_types) {
        Ok(text) => output::print(&text).map(|()| Outcome::Success),
        Err(errors) => {
            errors.iter().for_each(Diagnostic::print);
            Diagnostic::error("nothing was imported, as the API server would refuse this input")
                .print();
            Ok(Outcome::Findings)
        }
    }
}

/// The `lib.rs` for `crds`, or each reason why the API server would refuse one of them.
fn library(crds: &[Crd], reuse_k8s_types: bool) -> Result<String, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut lints: Vec<_> = crds.iter().map(|crd| examine(crd, &mut errors)).collect();
    for clash in check::together(crds.iter().map(|crd| &crd.definition)) {
        let (one, other) = (&crds[clash.crd], &crds[clash.other]);
        if one.definition.spec.names.kind == other.definition.spec.names.kind {
            // Roots with one group and kind would be taken for the versions of one CRD.
            errors.push(in_yaml::in_crd(
                clash.finding,
                &one.document,
                &other.document,
            ));
        } else {
            lints[clash.crd].add("", clash.finding.problem);
            lints[clash.other].add("", clash.finding.problem);
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut groups = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (crd, lints) in crds.iter().zip(lints) {
        let spec = &crd.definition.spec;
        groups
            .entry(&spec.group)
            .or_default()
            .insert(&spec.names.kind, (view::to_json(&crd.definition), lints));
    }
    let build = |(name, kinds): (&String, BTreeMap<_, _>)| {
        group(name, &Vec::from_iter(kinds.into_values()), reuse_k8s_types)
    };
    Ok(emit::library(
        &groups.into_iter().map(build).collect::<Vec<_>>(),
    ))
}

/// Gives the slips of `crd`, and adds its errors to `errors`.
fn examine(crd: &Crd, errors: &mut Vec<Diagnostic>) -> Lints {
    let mut lints = Lints::default();
    for finding in check::crd(&crd.definition) {
        if finding.is_error() {
            errors.push(in_yaml::in_crd(finding, &crd.document, &crd.document));
        } else {
            lints.add(&finding.place.pointer, finding.problem);
        }
    }
    let spec = &crd.definition.spec;
    let schemas: Vec<_> = spec
        .versions
        .iter()
        .filter_map(|v| v.schema.as_ref()?.open_api_v3_schema.as_ref())
        .collect();
    let has_webhook = spec
        .conversion
        .as_ref()
        .is_some_and(|conversion| conversion.webhook.is_some());
    if !has_webhook
        && schemas
            .windows(2)
            .any(|pair| !same_but_for_docs(pair[0], pair[1]))
    {
        lints.add("", Problem::UnconvertedVersions);
    }
    lints
}

fn group(name: &str, crds: &[(Value, Lints)], reuse_k8s_types: bool) -> Group {
    let versions = crds
        .iter()
        .flat_map(|(crd, _)| crd["spec"].list("versions"))
        .map(|version| version.text("name"));
    let mut versions = Vec::from_iter(versions.collect::<BTreeSet<_>>());
    // The newest goes first, so that old versions borrow its types and can be deleted.
    versions.sort_by_key(|version| Reverse(Version::parse(version).priority()));
    let mut items = Items::default();
    for (version, version_name) in versions.iter().enumerate() {
        for (crd, lints) in crds {
            if let Some(index) = crd["spec"]
                .list("versions")
                .iter()
                .position(|own| own["name"] == *version_name)
            {
                Builder {
                    items: &mut items,
                    version,
                    lints,
                    reuse_k8s_types,
                }
                .root(crd, index);
            }
        }
    }
    Group {
        name: name.to_owned(),
        versions: versions.into_iter().map(str::to_owned).collect(),
        ..items.group
    }
}
