//! The install that a release makes: each of its names and values is a hole.

use serde_json::{Value, json};

use super::holes::{COLUMN, Holes, INNER_COLUMN};
use super::values::INSTANCE_LABEL;
use crate::deploy::model::Install;
use crate::deploy::operator::Operator;
use crate::deploy::settings::{Knob, NAME_LABEL};

/// The fields that the chart's options add to, each through the helper of its name.
const WITH_OPTIONS: [&str; 3] = ["args", "volumes", "volumeMounts"];

pub(super) fn install<'a>(operator: &'a Operator<'a>, holes: &'a Holes) -> Install<'a> {
    let action = |name: &str| holes.text(&format!("{{{{ {} }}}}", helper(operator, name)));
    let name = action("name");
    let namespace = holes.text("{{ .Release.Namespace }}");
    let annotate_caller = move |metadata: &mut Value| {
        let annotations = format!("{} | fromYaml", helper(operator, "callerAnnotations"));
        add_if_set(holes, metadata, "annotations", &annotations);
    };
    Install {
        operator,
        // The name has no dot, so no two installs come to the same.
        cluster_name: format!("{name}.{namespace}"),
        secret: format!("{name}-webhook-cert"),
        selector: json!({
            NAME_LABEL: operator.name,
            INSTANCE_LABEL: holes.text("{{ .Release.Name }}"),
        }),
        image: action("image"),
        any_address: holes.text("{{ if .Values.ipv6 }}[::]{{ else }}0.0.0.0{{ end }}"),
        max_desc_len: operator.settings.chart_max_desc_len,
        annotate_caller: Box::new(annotate_caller),
        turn: Box::new(move |knob, holder| turn(operator, holes, knob, holder)),
        name,
        namespace,
    }
}

/// Calls one of `_helpers.tpl`.
fn helper(operator: &Operator<'_>, name: &str) -> String {
    format!(r#"include "{}.{name}" ."#, operator.name)
}

/// Has the knob's field take what the values give.
fn turn(operator: &Operator<'_>, holes: &Holes, knob: &Knob, holder: &mut Value) {
    let field = knob.field;
    let value = format!(".Values.{}", knob.value);
    if knob.default_value().is_number() {
        // `with` would take 0 for unset.
        holder[holes.lines(&format!("{field}: {{{{ {value} }}}}"))] = Value::Null;
    } else if operator.has_webhook() && WITH_OPTIONS.contains(&field) {
        let added = helper(operator, field);
        let both = format!("concat ({added} | fromYamlArray) ({value} | default list)");
        add_if_set(holes, holder, field, &both);
    } else {
        add_if_set(holes, holder, field, &value);
    }
}

/// Adds what `pipeline` gives to the list or the map in this field, or else sets the field.
fn add_if_set(holes: &Holes, holder: &mut Value, field: &str, pipeline: &str) {
    let if_set = |lines: &str| {
        holes.lines(&format!(
            "{{{{- with {pipeline} }}}}\n{lines}\n{{{{- end }}}}"
        ))
    };
    let more = format!("{{{{- toYaml . | nindent {COLUMN} }}}}");
    let whole = format!("{field}: {{{{- toYaml . | nindent {INNER_COLUMN} }}}}");
    match holder.get_mut(field) {
        Some(Value::Array(items)) => items.push(if_set(&more).into()),
        Some(entries) => entries[if_set(&more)] = Value::Null,
        None => holder[if_set(&whole)] = Value::Null,
    }
}
