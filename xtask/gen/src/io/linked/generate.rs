//! From roots to CRDs, their JSON and their diagnostics.

use crdsmith_convert::crd::{Built, build_all};
use crdsmith_rules::Kubernetes;
use crdsmith_schema::build::describe::truncate;
use crdsmith_schema::build::for_kubernetes;
use crdsmith_schema::openapi::version::given_schema_mut;
use crdsmith_schema::registry::{self, Root};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::Value;

use super::size;
use crate::check;
use crate::error::{Error, Outcome};
use crate::io::findings::in_rust::Sources;
use crate::io::report::{Diagnostic, Warnings, report};

/// What the roots come to.
pub struct Generated {
    /// Each CRD, sorted by name.
    pub crds: Vec<Rendered>,
    /// Errors and warnings, in the order of the source.
    pub diagnostics: Vec<Diagnostic>,
}

/// A CRD and its JSON.
pub struct Rendered {
    /// The CRD, with its roots and its trace.
    pub built: Built,
    /// What is written for it.
    pub json: Value,
}

impl Rendered {
    /// The CRD's name.
    #[must_use]
    pub fn name(&self) -> &str {
        self.built.crd.metadata.name.as_deref().unwrap_or_default()
    }

    /// Its JSON, with each description cut to this many bytes.
    #[must_use]
    pub fn json_cut_to(&self, max_desc_len: Option<usize>) -> Value {
        let Some(max_desc_len) = max_desc_len else {
            return self.json.clone();
        };
        let mut crd = self.built.crd.clone();
        truncate_descriptions(&mut crd, max_desc_len);
        serde_json::to_value(crd).unwrap_or_default()
    }
}

impl Generated {
    /// Prints the diagnostics, and tells whether the command must stop.
    #[must_use]
    pub fn report(&self, warnings: Warnings) -> Outcome {
        report(&self.diagnostics, warnings)
    }
}

/// [`generate_for`] every linked root.
///
/// # Errors
///
/// When no root is linked, which is a slip in the xtask.
pub fn linked(max_desc_len: Option<usize>, oldest: Kubernetes) -> Result<Generated, Error> {
    if registry::roots().next().is_none() {
        let message = "this program has no `#[custom_resource(root, ..)]` type linked in\n\
                       help: run the command from an xtask that depends on the crate with your \
                       types, and has `use my_api as _;`";
        return Err(Error(message.to_owned()));
    }
    Ok(generate_for(registry::roots(), max_desc_len, oldest))
}

/// [`generate_for`] the default release.
pub fn generate(
    roots: impl IntoIterator<Item = &'static Root>,
    max_desc_len: Option<usize>,
) -> Generated {
    generate_for(roots, max_desc_len, Kubernetes::DEFAULT)
}

/// Builds and checks the CRDs of `roots`, with each description cut to `max_desc_len` bytes, for
/// servers from the release `oldest` on.
pub fn generate_for(
    roots: impl IntoIterator<Item = &'static Root>,
    max_desc_len: Option<usize>,
    oldest: Kubernetes,
) -> Generated {
    let mut built_crds = for_kubernetes(oldest, || build_all(roots));
    if let Some(max_desc_len) = max_desc_len {
        for built in &mut built_crds {
            truncate_descriptions(&mut built.crd, max_desc_len);
        }
    }
    let mut sources = Sources::default();
    let mut diagnostics = diagnose(&built_crds, oldest, &mut sources);
    let mut crds = Vec::new();
    for built in built_crds {
        let json = serde_json::to_value(&built.crd).unwrap_or_default();
        diagnostics.extend(size::warning(&built, &json, &mut sources));
        crds.push(Rendered { built, json });
    }
    Generated { crds, diagnostics }
}

/// The module that decides which folder a CRD goes to: its storage version's.
#[must_use]
pub fn module(built: &Built) -> &'static str {
    let versions = &built.crd.spec.versions;
    let stored = versions.iter().position(|version| version.storage);
    built.roots[stored.unwrap_or(0)].item().module
}

fn truncate_descriptions(crd: &mut CustomResourceDefinition, max_desc_len: usize) {
    for version in &mut crd.spec.versions {
        if let Some(schema) = given_schema_mut(version) {
            truncate(schema, max_desc_len);
        }
    }
}

/// What is wrong with each CRD and with them all together, in the order of the source.
fn diagnose(crds: &[Built], oldest: Kubernetes, sources: &mut Sources) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for built in crds {
        for fault in built.trace.faults() {
            diagnostics.push(sources.of_fault(fault.clone()));
        }
        // After a failure the schema has stand-ins, which the server's rules would only misjudge.
        if !built.trace.has_failed() {
            for finding in check::crd_for(&built.crd, oldest) {
                diagnostics.extend(sources.of_finding(finding, built, built));
            }
            for fault in check::converted(built) {
                diagnostics.push(sources.of_fault(fault));
            }
        }
    }
    for clash in check::together(crds.iter().map(|built| &built.crd)) {
        let built = &crds[clash.crd];
        let other = &crds[clash.other];
        diagnostics.extend(sources.of_finding(clash.finding, built, other));
    }
    // A type that is used in many places is wrong in each, and reported once.
    diagnostics.sort();
    diagnostics.dedup_by(|a, b| {
        a.labels.first() == b.labels.first() && a.name == b.name && a.message == b.message
    });
    diagnostics
}

#[cfg(test)]
mod tests {
    use crdsmith::custom_resource;
    use crdsmith_rules::{Level, Problem};
    use crdsmith_schema::registry::IsRoot;
    use crdsmith_schema::trace::Fault;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

    use super::*;
    use crate::check::Finding;

    #[custom_resource(root, group = "example.com", version = "v1")]
    struct Widget {
        metadata: ObjectMeta,
        warned: String,
        #[cr(allow(unusable_default))]
        allowed: String,
    }

    fn widget() -> Built {
        build_all([const { &Widget::ROOT }]).remove(0)
    }

    /// What `gen-crds` makes of a warning on one of the widget's fields.
    fn warning_on(field: &str) -> Option<Diagnostic> {
        let pointer = format!("/spec/versions/0/schema/openAPIV3Schema/properties/{field}");
        let finding = Finding {
            level: Level::Warning,
            ..Finding::new(Problem::UnusableDefault, pointer, "a slip", "")
        };
        let widget = widget();
        Sources::default().of_finding(finding, &widget, &widget)
    }

    #[test]
    fn a_warning_is_printed_on_its_line_and_fails_only_if_denied() {
        let warning = warning_on("warned").unwrap();
        let printed = warning.to_string();
        assert!(printed.starts_with("warning[unusable_default]: a slip"));
        assert!(printed.contains("warned: String,"), "{printed}");
        assert!(printed.contains("add `allow(unusable_default)`"));
        let generated = Generated {
            crds: Vec::new(),
            diagnostics: vec![warning],
        };
        assert_eq!(generated.report(Warnings::Print), Outcome::Success);
        assert_eq!(generated.report(Warnings::Skip), Outcome::Success);
        assert_eq!(generated.report(Warnings::Deny), Outcome::Findings);
    }

    #[test]
    fn allow_lifts_a_warning() {
        assert_eq!(warning_on("allowed"), None);
    }

    #[test]
    fn a_warning_while_building_does_not_hide_the_servers_verdict() {
        let mut widget = widget();
        widget.crd.spec.scope = "Nowhere".into();
        widget.trace.fault(Fault {
            level: Level::Warning,
            ..Fault::unplaced(Problem::UnusableDefault, "a slip", "")
        });
        let diagnostics = diagnose(&[widget], Kubernetes::DEFAULT, &mut Sources::default());
        let levels: Vec<_> = diagnostics.iter().map(|found| found.level).collect();
        assert_eq!(levels, [Level::Warning, Level::Error]);
    }
}
