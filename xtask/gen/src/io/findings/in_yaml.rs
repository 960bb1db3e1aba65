//! Findings as diagnostics on the lines of a YAML file.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::{Form, Key, Position, Spec, TABLE};
use crdsmith_schema::value::quote;

use crate::check::Finding;
use crate::io::input::{Document, pointer_steps};
use crate::io::report::{Diagnostic, Label, Level};

/// Findings name markers. In a CRD's file, this stands in a marker's place.
fn keyword_for(marker: &str) -> &str {
    if marker == Key::StorageVersion.name() {
        return "storage: true";
    }
    let row = TABLE.iter().find(|spec| spec.name == marker);
    row.filter(|spec| is_renamed(spec))
        .and_then(|spec| spec.keyword)
        .unwrap_or(marker)
}

/// Findings name only the markers that take one plain value. And a name of one word may as well
/// be the user's own, or a keyword already.
fn is_renamed(spec: &Spec) -> bool {
    let is_one_of_a_list = spec.position == Position::Root && spec.repeatable;
    let has_parts = matches!(spec.form, Form::JsonList | Form::Group | Form::FlagOrGroup);
    spec.name.contains('_') && !is_one_of_a_list && !has_parts
}

/// Rewrites the code spans that are a marker, or a marker and its value.
fn in_yaml_terms(text: &str) -> String {
    let span = |(i, span): (usize, &str)| {
        let (marker, value) = span
            .split_once(" = ")
            .map_or((span, None), |(marker, value)| (marker, Some(value)));
        let is_marker = i % 2 == 1
            && marker
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let keyword = keyword_for(marker);
        match value {
            None if is_marker => keyword.to_owned(),
            Some(value) if is_marker && !value.contains(" = ") => format!("{keyword}: {value}"),
            _ => span.to_owned(),
        }
    };
    text.split('`')
        .enumerate()
        .map(span)
        .collect::<Vec<_>>()
        .join("`")
}

/// A finding in a CRD. Its second place is in `other`.
pub(crate) fn in_crd(mut finding: Finding, document: &Document, other: &Document) -> Diagnostic {
    finding.message = in_yaml_terms(&finding.message);
    finding.help = in_yaml_terms(&finding.help);
    // A slip in a CRD that is already written is no reason to fail: the server takes it.
    if !finding.is_error() {
        finding.level = Level::Warning;
    }
    let related = finding.related.take().map(|related| Label {
        text: "see also".into(),
        ..other.label(&related.place.pointer)
    });
    let mut diagnostic = placed(finding, document);
    diagnostic.labels.extend(related);
    diagnostic
}

/// A finding in an object, with the field's path.
pub(crate) fn in_object(mut finding: Finding, document: &Document) -> Diagnostic {
    if !finding.place.pointer.is_empty() {
        finding.message = format!(
            "{}: {}",
            field_path(document, &finding.place.pointer),
            finding.message
        );
    }
    // The one lint on an object is a rule that can't be evaluated, and that must not pass.
    finding.level = Level::Error;
    finding.related = None;
    placed(finding, document)
}

pub(crate) fn duplicate(document: &Document, pointer: &str) -> Diagnostic {
    let message = format!(
        "{}: this key is written twice, and the last one counts",
        field_path(document, pointer)
    );
    Diagnostic {
        labels: vec![document.key_label(pointer)],
        ..Diagnostic::warning(message)
    }
}

fn placed(finding: Finding, document: &Document) -> Diagnostic {
    let label = match finding.problem {
        Problem::UnknownField => document.key_label(&finding.place.pointer),
        _ => narrowed(document.label(&finding.place.pointer), &finding, document),
    };
    Diagnostic::of(finding.problem.name(), finding.map(|_| None).at(label))
}

/// Narrows a string's label to the finding's range, if the string is on that line with no escapes.
fn narrowed(label: Label, finding: &Finding, document: &Document) -> Label {
    let place = || {
        let (text, range) = (
            document.value.pointer(&finding.place.pointer)?.as_str()?,
            finding.place.range.clone()?,
        );
        let from: String = label
            .source
            .as_ref()?
            .chars()
            .skip(label.column - 1)
            .collect();
        let quotes = from.find(text).filter(|&at| at <= 1)?;
        Some((
            label.column + quotes + text.get(..range.start)?.chars().count(),
            text.get(range)?.chars().count(),
        ))
    };
    let (column, width) = place().unwrap_or((label.column, label.width));
    Label {
        column,
        width,
        ..label
    }
}

/// A pointer as the server writes it: `spec.rules[0].name`.
fn field_path(document: &Document, pointer: &str) -> String {
    let (mut path, mut parent) = (String::new(), Some(&document.value));
    for step in pointer_steps(pointer) {
        // A default may have filled in what the document lacks.
        let index = step
            .parse::<usize>()
            .ok()
            .filter(|_| parent.is_none_or(|parent| !parent.is_object()));
        if index.is_some() || step.is_empty() || step.contains(['.', '[', ' ']) {
            path += &format!("[{}]", quote(&step));
        } else {
            path += &format!("{}{}", if path.is_empty() { "" } else { "." }, quote(&step));
        }
        parent =
            parent.and_then(|parent| index.map_or(parent.get(&step), |index| parent.get(index)));
    }
    path
}
