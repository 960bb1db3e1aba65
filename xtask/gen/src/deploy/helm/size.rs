//! Whether Helm can store a release of the chart.
//!
//! It keeps each release in one Secret: JSON with the chart's files in base64 and the manifest as
//! text, gzipped, and in base64 again. So a CRD counts twice, and only compressing it tells how much.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use crdsmith_rules::{Finding, Level, Problem};
use serde_json::json;

use crate::deploy::operator::Operator;
use crate::io::findings::in_rust::{self, Sources};
use crate::io::linked::Load;
use crate::io::output::File;
use crate::io::report::Diagnostic;

/// The most bytes in a Secret.
const LIMIT: usize = 1 << 20;
/// A release this near it is one pod template or two from failing.
const NEAR: usize = LIMIT * 3 / 4;
/// Go's deflate gives a few bytes in a hundred more than ours, and the user's values add theirs.
const MARGIN_PERCENT: usize = 103;
/// The level that Helm compresses at.
const BEST: u8 = 9;

/// A warning if a release of these `files` is near the limit, and an error if it is over.
pub fn diagnose_size(operator: &Operator<'_>, files: &[File]) -> Option<Diagnostic> {
    let bytes = stored_size(files)?;
    if bytes < NEAR {
        return None;
    }
    let loads = operator
        .crds
        .iter()
        .map(|crd| Load::of(&crd.built, &crd.json));
    let heaviest = loads.max_by_key(|load| load.bytes);
    let is_over = bytes > LIMIT;
    if !is_over
        && heaviest
            .as_ref()
            .is_some_and(|load| load.is_lifted(Problem::LargeChart))
    {
        return None;
    }

    let relation = if is_over { "over" } else { "near" };
    let message = format!(
        "a release of the chart takes about {} KiB, {relation} the {} KiB that Helm can store",
        bytes >> 10,
        LIMIT >> 10
    );
    let help = "drop the descriptions below heavy fields with `#[cr(max_desc_len = 0)]`, or all of \
                them with the setting `chart-max-desc-len = 0`";
    let label = heaviest.and_then(|load| load.label(&mut Sources::default()));
    let mut finding = Finding::new(Problem::LargeChart, label, message, help);
    if !is_over {
        return Some(in_rust::diagnostic(finding));
    }
    finding.level = Level::Error;
    Some(Diagnostic::of(Problem::LargeChart.name(), finding))
}

/// `None` for a release that is small even as it is.
fn stored_size(files: &[File]) -> Option<usize> {
    let encoded = Vec::from_iter(files.iter().map(|file| STANDARD.encode(&file.text)));
    // The templates are the manifest, but for a few lines.
    let manifest = String::from_iter(files.iter().map(|file| file.text.as_str()));
    let release = json!([encoded, manifest]).to_string();
    if release.len() < NEAR {
        return None;
    }
    let compressed = miniz_oxide::deflate::compress_to_vec(release.as_bytes(), BEST);
    let stored = base64::encoded_len(compressed.len(), true)?;
    Some(stored * MARGIN_PERCENT / 100)
}
