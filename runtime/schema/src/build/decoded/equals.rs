//! The test that a value decodes as a given constant, which is mostly the one that its absence
//! implies. A loop is never needed, so it costs next to nothing.

use crdsmith_rules::facts::Kind;
use serde_json::{Map, Value};

use super::doubt::Doubt;
use super::logic::{TRUE, all, any, has};
use super::node::{Absence, Member, Node};
use super::writer::Writer;
use crate::openapi::SchemaExt;

impl Writer {
    /// Whether `self` has the field, with another value than its absence implies.
    pub fn has_a_value(&mut self, member: &Member<'_>, name: &str) -> String {
        let is_there = has("self", name);
        match member.absence() {
            Absence::Is(implied) => {
                let subject = format!("self.{name}");
                match self.without_doubt(|writer| writer.equals(&member.node, &subject, &implied)) {
                    Some(is_implied) => format!("({is_there} && !({is_implied}))"),
                    None => is_there,
                }
            }
            Absence::Unseen => {
                self.doubt(Doubt::UnseenDefault, &member.node);
                is_there
            }
            Absence::Never | Absence::Unset => is_there,
        }
    }

    /// Whether the expression `subject` decodes as `constant`, which is as Rust writes it.
    pub fn equals(&mut self, node: &Node<'_>, subject: &str, constant: &Value) -> String {
        match constant {
            Value::Null => format!("type({subject}) == null_type"),
            Value::Array(constants) => self.equals_list(node, subject, constants),
            Value::Object(entries) => self.equals_object(node, subject, entries),
            scalar => match literal(node, scalar) {
                Some(literal) => self.same_as_literal(node, subject, &literal),
                None => "false".to_owned(),
            },
        }
    }

    fn equals_list(&mut self, node: &Node<'_>, subject: &str, constants: &[Value]) -> String {
        let mut tests = vec![format!("{subject}.size() == {}", constants.len())];
        let Some(items) = node.items() else {
            return all(tests);
        };
        let item_at = |index: usize| format!("{subject}[{index}]");
        for (index, constant) in constants.iter().enumerate() {
            let places = if node.is_a_set() {
                0..constants.len()
            } else {
                index..index + 1
            };
            let found = places.map(|place| self.equals(&items, &item_at(place), constant));
            tests.push(any(found));
        }
        all(tests)
    }

    fn equals_object(
        &mut self,
        node: &Node<'_>,
        subject: &str,
        entries: &Map<String, Value>,
    ) -> String {
        let mut tests = Vec::new();
        if let Some(values) = node.values() {
            tests.push(format!("{subject}.size() == {}", entries.len()));
            for (key, constant) in entries {
                let key = Value::from(key.as_str());
                tests.push(format!("{key} in {subject}"));
                tests.push(self.equals(&values, &format!("{subject}[{key}]"), constant));
            }
        }
        if node.schema.preserves_unknown() {
            self.doubt(Doubt::FreeForm, node);
        }
        for member in node.members() {
            let constant = entries.get(member.wire);
            tests.push(self.field_equals(&member, subject, constant, Self::equals));
        }
        all(tests)
    }

    /// Whether a field of `object` is as `constant`, or as an absent one if there is none. `test`
    /// judges its value where both have one.
    pub fn field_equals(
        &mut self,
        member: &Member<'_>,
        object: &str,
        constant: Option<&Value>,
        test: impl FnOnce(&mut Self, &Node<'_>, &str, &Value) -> String,
    ) -> String {
        let node = &member.node;
        let Some(name) = member.name() else {
            self.doubt(Doubt::Unreachable, node);
            return TRUE.to_owned();
        };
        let is_there = has(object, &name);
        let absence = member.absence();
        if absence == Absence::Unseen {
            self.doubt(Doubt::UnseenDefault, node);
        }
        let implied = match &absence {
            Absence::Is(implied) => Some(implied),
            _ => None,
        };
        let written = constant.filter(|constant| !constant.is_null());
        let Some(constant) = written.or(implied) else {
            // The server fills a field of another variant in, and Rust ignores it.
            return match absence {
                Absence::Never => TRUE.to_owned(),
                _ => format!("!{is_there}"),
            };
        };
        let is_equal = test(self, node, &format!("{object}.{name}"), constant);
        match absence {
            Absence::Never if node.schema.default.is_none() => is_equal,
            // The server runs rules on a default before it fills in the defaults inside that.
            Absence::Never => any([format!("!{is_there}"), is_equal]),
            _ if implied == Some(constant) => any([format!("!{is_there}"), is_equal]),
            _ => all([is_there, is_equal]),
        }
    }
}

/// The scalar in CEL, whose strings are JSON's. An empty `String` may be implied, but the server
/// stores none that has one of these formats.
fn literal(node: &Node<'_>, scalar: &Value) -> Option<String> {
    Some(
        match (node.schema.value_kind(), node.schema.format_name()) {
            (_, "date-time" | "date" | "duration" | "byte") if scalar == "" => return None,
            (Kind::Number, _) => format!("{:?}", scalar.as_f64().unwrap_or_default()),
            (Kind::String, "date-time") => format!("timestamp({scalar})"),
            (Kind::String, "date") => format!("timestamp({scalar} + 'T00:00:00Z')"),
            (Kind::String, "duration") => format!("duration({scalar})"),
            _ => scalar.to_string(),
        },
    )
}
