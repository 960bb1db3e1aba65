//! Compares each spoke with its hub, field by field as their `convert` markers pair them.

use crdsmith_convert::crd::{Aligned, Built, aligned};
use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::find;
use crdsmith_schema::trace::{Fault, Origin};

use super::looser;
use super::outline::Outline;
use crate::check::finding::Finding;

/// Where one version of a linked kind is looser than another, unless that is allowed.
#[must_use]
pub fn converted(built: &Built) -> Vec<Fault> {
    let mut faults = Vec::new();
    for [spoke, hub] in aligned(built) {
        faults.extend(compare(&spoke, &hub));
        faults.extend(compare(&hub, &spoke));
    }
    faults
}

fn compare(looser: &Aligned, stricter: &Aligned) -> Vec<Fault> {
    let findings = looser::compare(&outline(looser), &outline(stricter));
    let place = |finding| in_rust(finding, looser, stricter);
    findings.into_iter().filter_map(place).collect()
}

fn outline(aligned: &Aligned) -> Outline<'_> {
    Outline::new(aligned.version, &aligned.schema, Some(&aligned.names))
}

/// The finding on the looser version's line. It is `None` if it is lifted in either version.
fn in_rust(finding: Finding, looser: &Aligned, stricter: &Aligned) -> Option<Fault> {
    let pointer = &finding.place.pointer;
    let related = &finding.related.as_ref()?.place.pointer;
    let problem = finding.problem;
    if looser.trace.allows(pointer, problem) || stricter.trace.allows(related, problem) {
        return None;
    }
    let marker = stricter.trace.origin(related)?;
    // A marker on a type is missing from the type that converts to it.
    let on_type = looser.types.get(pointer).filter(|_| marker.field.is_none());
    let place = on_type.copied().or(looser.trace.origin(pointer))?;
    let mut fault = Fault::new(problem, place, finding.message, finding.help);
    fault.involved.extend(other_line(place).map(Some));
    Some(fault.against(marker, "see also the stricter version"))
}

/// What else to quote of a declaration: the field that a marker stands on, or the marker that pairs
/// a type with its hub.
fn other_line(place: Origin) -> Option<Origin> {
    let site = match place.field {
        Some(field) => field.site(),
        None => find(place.item.markers, Key::Hub)?.site(),
    };
    (site.line() != place.site.line()).then(|| place.at(site))
}
