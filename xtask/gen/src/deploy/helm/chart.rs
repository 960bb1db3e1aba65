//! The chart's files.

use std::path::Path;

use crdsmith_rules::Kubernetes;
use serde_json::{Value, json};

use super::holes::Holes;
use super::release::install;
use super::values;
use crate::deploy::format::Format;
use crate::deploy::model::{Part, Section, is_cluster_wide, sections};
use crate::deploy::operator::Operator;
use crate::io::blanks::fill;
use crate::io::input;
use crate::io::linked::{Release, versions_of};
use crate::io::output::File;
use crate::io::yaml;

/// The chart's folder of templates. CRDs are among them, since Helm never upgrades those in `crds/`.
pub const TEMPLATES: &str = "templates";

/// The annotation of `Chart.yaml` that lists each CRD's versions, as JSON.
const VERSIONS: &str = "crdsmith.io/crd-versions";

/// The chart in `folder`.
pub fn files(operator: &Operator<'_>, folder: &Path) -> Vec<File> {
    let file = |path: &str, text: String| File {
        path: folder.join(path),
        text,
    };
    let template = |path: &str, text: String| file(&format!("{TEMPLATES}/{path}"), text);
    let written = |path: &str, text: &str| template(path, fill_in(text, operator));

    let mut files = vec![
        file(
            Format::Helm.main_file(),
            yaml::to_string(&description(operator)),
        ),
        file("values.yaml", values::defaults(operator)),
        file("values.schema.json", values::schema(operator)),
        written("_helpers.tpl", include_str!("templates/helpers.tpl")),
        written("NOTES.txt", include_str!("templates/notes.txt")),
        written(
            "manager/monitor.yaml",
            include_str!("templates/monitor.yaml"),
        ),
    ];
    if operator.has_webhook() {
        let certificates = include_str!("templates/certificates.yaml");
        files.push(written("webhook/certificates.yaml", certificates));
    }

    let holes = Holes::new();
    for section in sections(&install(operator, &holes)) {
        // A release's namespace is there before it, and must outlive it.
        if !matches!(section.part, Part::Namespace) {
            files.push(template(&section.path, section_template(&section, &holes)));
        }
    }
    files
}

fn description(operator: &Operator<'_>) -> Value {
    let versions = versions_of(operator.crds.iter().map(|crd| &crd.json));
    let mut chart = json!({
        "apiVersion": "v2",
        "type": "application",
        "name": operator.name,
        "version": operator.version(),
        "appVersion": operator.version(),
        "annotations": { VERSIONS: json!(versions).to_string() },
    });
    // Nobody chose the default, so it must not keep the chart from a cluster.
    if operator.oldest != Kubernetes::DEFAULT {
        // Without the `-0`, Helm refuses a provider's build, such as `v1.31.4-eks-2d5f260`.
        chart["kubeVersion"] = json!(format!(">={}.0-0", operator.oldest));
    }
    if let Some(text) = operator.package.and_then(|it| it.description.as_ref()) {
        chart["description"] = json!(text);
    }
    chart
}

/// The CRDs of the chart that has this `Chart.yaml`. One that can't be read tells of none.
pub fn release_of(chart_file: &Path) -> Release {
    let documents = input::read(&[chart_file.to_owned()]).unwrap_or_default();
    let listed = documents.first().and_then(|chart| {
        let text = chart.value["annotations"][VERSIONS].as_str()?;
        serde_json::from_str(text).ok()
    });
    Release {
        source: chart_file.display().to_string(),
        versions: listed.unwrap_or_default(),
    }
}

/// Gives a written template the operator's names. None of them needs an escape.
fn fill_in(template: &str, operator: &Operator<'_>) -> String {
    let crds = operator
        .crds
        .iter()
        .map(|crd| format!(" \"{}\"", crd.name()));
    // Otherwise the model passes `--conversion-service` already.
    let keeps_any_crd = operator.converts() && !operator.links_foreign_conversion;
    let blanks = [
        ("OPERATOR", operator.name.as_str()),
        ("CRDS", &format!("list{}", crds.collect::<String>())),
        ("CONVERTS", &operator.converts().to_string()),
        ("KEEPS_ANY_CRD", &keeps_any_crd.to_string()),
    ];
    fill(template, &blanks)
}

/// Only one release can own an object whose name is the same in all, so each has a switch.
fn section_template(section: &Section<'_>, holes: &Holes) -> String {
    let mut text = String::new();
    for (index, object) in section.objects.iter().enumerate() {
        let switch = match section.part {
            Part::Crd => Some("crds.enabled"),
            Part::Own(documents) if is_cluster_wide(&documents[index]) => {
                Some("clusterManifests.enabled")
            }
            _ => None,
        };
        let document = holes.template(object);
        text += &match switch {
            Some(switch) => format!("{{{{- if .Values.{switch} }}}}\n{document}{{{{ end }}}}\n"),
            None => document,
        };
    }
    text
}
