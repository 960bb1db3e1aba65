//! Findings as diagnostics on the lines of a YAML file.
//!
//! A file has no `allow`, so levels are weighed anew here: what counts is whether the server would
//! take the document.

use crdsmith_rules::Problem;
use crdsmith_schema::pointer::InJson;
use crdsmith_schema::value::quote;
use serde_json::Value;

use super::underline::narrow_in_yaml;
use super::yaml_terms;
use crate::check::Finding;
use crate::io::input::{Document, pointer_steps};
use crate::io::report::{Diagnostic, Label, Level};

/// A finding in a CRD. Its second place is in `other`.
pub(crate) fn in_crd(mut finding: Finding, document: &Document, other: &Document) -> Diagnostic {
    yaml_terms::reword(&mut finding, &document.value);
    // A slip in a CRD that is already written is no reason to fail: the server takes it.
    if !finding.is_error() {
        finding.level = Level::Warning;
    }
    let related = finding.related.as_ref();
    let related = related.map(|related| see_also(other, &related.place));
    diagnostic(finding, document, related)
}

fn see_also(document: &Document, place: &InJson) -> Label {
    Label {
        text: "see also".into(),
        ..document.label(&place.pointer)
    }
}

/// A finding in an object, with the field's path.
pub(crate) fn in_object(mut finding: Finding, document: &Document) -> Diagnostic {
    if !finding.place.pointer.is_empty() {
        let path = server_path(&document.value, &finding.place.pointer);
        finding.message = format!("{path}: {}", finding.message);
    }
    if finding.problem == Problem::UnknownField {
        finding.help = yaml_terms::rephrased(&finding.help);
    }
    // The one lint on an object is a rule that can't be evaluated, and that must not pass.
    if finding.level == Level::Lint {
        finding.level = Level::Error;
    }
    diagnostic(finding, document, None)
}

/// The warning for the key at `pointer`, which is written twice.
pub(crate) fn duplicate(document: &Document, pointer: &str) -> Diagnostic {
    let path = server_path(&document.value, pointer);
    let message = format!("{path}: this key is written twice, and the last one counts");
    Diagnostic::warning(message).label(document.key_label(pointer))
}

fn diagnostic(finding: Finding, document: &Document, related: Option<Label>) -> Diagnostic {
    let label = label(&finding, document);
    // A keyword that is missing is shown on its field, where the finding may stand already.
    let involved = finding.involved.iter();
    let involved = involved.filter(|place| document.value.pointer(&place.pointer).is_some());
    let involved = involved.map(|place| Some(see_also(document, place)));
    let involved = involved.collect();
    let unplaced = finding.map(|_| None);
    let mut labelled = unplaced.at(label).against(related, "");
    labelled.involved = involved;
    Diagnostic::of(labelled.problem.name(), labelled)
}

fn label(finding: &Finding, document: &Document) -> Label {
    let pointer = &finding.place.pointer;
    if finding.problem == Problem::UnknownField {
        return document.key_label(pointer);
    }
    let mut label = document.label(pointer);
    if let Some(range) = &finding.place.range
        && let Some(Value::String(text)) = document.value.pointer(pointer)
    {
        narrow_in_yaml(&mut label, text, range);
    }
    label
}

/// A pointer into `object` as the server writes it: `spec.rules[0].name`.
fn server_path(object: &Value, pointer: &str) -> String {
    let mut path = String::new();
    // This is null below what the document lacks, which a default may have filled in.
    let mut parent = object;
    for step in pointer_steps(pointer) {
        let index = step.parse::<usize>().ok().filter(|_| !parent.is_object());
        if index.is_some() || step.is_empty() || step.contains(['.', '[', ' ']) {
            path += &format!("[{}]", quote(&step));
        } else {
            if !path.is_empty() {
                path.push('.');
            }
            path += &quote(&step);
        }
        parent = match index {
            Some(index) => &parent[index],
            None => &parent[&step],
        };
    }
    path
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::io::input;

    #[test]
    fn a_number_is_an_index_unless_the_document_shows_it_to_be_a_key() {
        let object = json!({"list": [{"a.b": 1}], "map": {"0": 1}});
        assert_eq!(server_path(&object, "/list/0/a.b"), "list[0][a.b]");
        assert_eq!(server_path(&object, "/map/0"), "map.0");
        assert_eq!(server_path(&object, "/absent/0/a~1b"), "absent[0].a/b");
    }

    #[test]
    fn a_lint_fails_an_object_but_not_a_crd_and_a_warning_fails_neither() {
        let document = input::parse("f.yaml", b"a: 1").unwrap().remove(0);
        let printed_levels = |level| {
            let finding = Finding {
                level,
                ..Finding::new(Problem::UnevaluatedRule, "/a", "wrong", "")
            };
            let on_crd = in_crd(finding.clone(), &document, &document);
            let on_object = in_object(finding, &document);
            [on_crd.level, on_object.level]
        };
        assert_eq!(printed_levels(Level::Error), [Level::Error; 2]);
        assert_eq!(printed_levels(Level::Lint), [Level::Warning, Level::Error]);
        assert_eq!(printed_levels(Level::Warning), [Level::Warning; 2]);
    }
}
