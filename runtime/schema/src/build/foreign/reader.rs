//! The walk over a JSON Schema.
//!
//! A node is read in two halves. Its *parts* are the whole schemas that `$ref` and the combinators
//! bring in, and its *body* is what it declares itself. One part and no body is just that part;
//! otherwise the parts are flattened into the body.

use std::collections::HashMap;

use crdsmith_rules::facts::Kind;
use schemars::SchemaGenerator;
use serde_json::Value;

use super::fault;
use super::keywords::{RawNode, overlay, take_type};
use super::reference::definition_name;
use super::standard;
use crate::build::decoded::Node;
use crate::build::defaults::unsteady;
use crate::build::draft::Draft;
use crate::build::flatten::{Company, flatten};
use crate::build::steady::holds_the_time;
use crate::build::union::{self, Alternative, Decoding};
use crate::known::restore::{key_list, note_readings, restore};
use crate::openapi::{Schema, SchemaExt, SchemaMut};
use crate::reading::Reading;
use crate::shape::foreign::Describe;

const COMBINATORS: [&str; 3] = ["allOf", "oneOf", "anyOf"];

/// Reads foreign types, and each of their definitions only once.
#[derive(Default)]
pub struct Reader {
    /// Made when the first foreign type is met.
    generator: Option<SchemaGenerator>,
    /// By name. A definition is `None` while it is being read.
    definitions: HashMap<String, Option<Draft>>,
}

impl Reader {
    /// The structural schema of a type.
    pub fn read(&mut self, describe: Describe) -> Draft {
        let schema = describe(self.generator());
        self.node(schema.to_value())
    }

    /// Gives a list of this type the keys that it has in Kubernetes.
    pub fn key_list(&mut self, describe_item: Describe, list: &mut Schema) {
        let item = describe_item(self.generator());
        key_list(&definition_name(&item.as_value()["$ref"]), list);
    }

    fn generator(&mut self) -> &mut SchemaGenerator {
        self.generator.get_or_insert_default()
    }

    fn definition(&mut self, name: String) -> Draft {
        match self.definitions.get(&name) {
            Some(Some(draft)) => return draft.clone(),
            Some(None) => return Draft::failed(fault::recursive(&name)),
            None => {}
        }
        let Some(entry) = self.generator().definitions_mut().get_mut(&name) else {
            return unsupported(&format!("refers to `{name}`, which it doesn't define"));
        };
        // The entry stays: the generator would describe a type that it has none for again.
        let definition = entry.take();
        self.definitions.insert(name.clone(), None);
        let mut draft = self.node(definition);
        restore(&name, &mut draft.schema);
        note_readings(&name, &draft.schema, &mut draft.trace);
        standard::restore_time(&name, &mut draft.schema);
        self.definitions.insert(name, Some(draft.clone()));
        draft
    }

    fn node(&mut self, mut json: Value) -> Draft {
        let faults = fault::take_stowed(json.as_object_mut());
        if let Some(fatal) = faults.iter().find(|fault| fault.level.stops()) {
            return Draft::failed(fatal.clone());
        }
        let has_default = json.get("default").is_some();
        let mut draft = self.node_as_described(json);
        if has_default {
            settle_default(&mut draft);
        }
        for warning in faults {
            draft.trace.fault(warning);
        }
        draft
    }

    fn node_as_described(&mut self, json: Value) -> Draft {
        let mut raw = match json {
            Value::Object(raw) => raw,
            Value::Bool(true) => return Draft::any(),
            _ => return unsupported("admits no value"),
        };
        if raw.contains_key("prefixItems") || raw.get("items").is_some_and(Value::is_array) {
            return unsupported("is a tuple");
        }
        if raw.contains_key("patternProperties") {
            return unsupported("is a map whose keys are not plain strings");
        }

        let mut parts = self.take_parts(&mut raw);
        let has_body = raw.contains_key("type") || raw.contains_key("properties");
        if parts.len() == 1 && !has_body {
            return overlay(parts.swap_remove(0), raw);
        }
        if !parts.is_empty() {
            raw.entry("type").or_insert_with(|| "object".into());
        }
        let mut draft = self.body(raw);
        for part in parts {
            flatten(&mut draft, part, Company::BesideFields);
        }
        draft
    }

    /// A combinator whose branches only constrain values is no part, and stays.
    fn take_parts(&mut self, raw: &mut RawNode) -> Vec<Draft> {
        let mut parts = Vec::new();
        if let Some(reference) = raw.remove("$ref") {
            parts.push(self.definition(definition_name(&reference)));
        }
        // Its `anyOf` is a part of that type.
        if raw.contains_key("x-kubernetes-int-or-string") {
            return parts;
        }
        for combinator in COMBINATORS {
            if some_branch_declares(raw.get(combinator))
                && let Some(Value::Array(branches)) = raw.remove(combinator)
            {
                parts.extend(self.combine(combinator, branches));
            }
        }
        parts
    }

    /// The parts that one combinator gives: each branch of `allOf`, or the union of the others.
    fn combine(&mut self, combinator: &str, branches: Vec<Value>) -> Vec<Draft> {
        let mut admits_null = false;
        let mut parts = Vec::new();
        for branch in branches {
            if branch["type"] == "null" {
                admits_null = true;
            } else {
                parts.push(self.node(branch));
            }
        }
        if combinator != "allOf" && parts.len() > 1 {
            let decoding = Decoding {
                is_exclusive: combinator == "oneOf",
                tag: None,
                denies_unknown_fields: false,
            };
            let alternatives = parts.into_iter().map(|draft| Alternative {
                draft,
                origin: None,
                variant: None,
            });
            parts = vec![union::merge(alternatives.collect(), decoding)];
        }
        for part in &mut parts {
            part.is_option |= admits_null;
        }
        parts
    }

    fn body(&mut self, mut raw: RawNode) -> Draft {
        let fields = raw.remove("properties");
        let required = raw.remove("required").unwrap_or_default();
        let items = raw.remove("items").unwrap_or(Value::Bool(true));
        let values = raw.remove("additionalProperties");
        let is_set = raw.remove("uniqueItems") == Some(Value::Bool(true));

        let address = standard::take_address(&mut raw);
        let mut draft = match take_type(&mut raw) {
            Ok(typed) => overlay(typed, raw),
            Err(why) => return unsupported(why),
        };
        if let Some(address) = address {
            draft.trace.read_as("", Reading::Address(address));
        }
        if let Some(Value::Object(fields)) = fields {
            self.add_fields(&mut draft, fields, &required);
        }
        if draft.schema.kind() == Kind::Array {
            self.add_items(&mut draft, items, is_set);
        }
        match values {
            Some(Value::Bool(false)) => draft.trace.read_as("", Reading::Closed),
            Some(values) => self.add_values(&mut draft, values),
            None => {}
        }
        draft
    }

    fn add_fields(&mut self, object: &mut Draft, fields: RawNode, required: &Value) {
        let required = required.as_array().map_or(&[][..], Vec::as_slice);
        for (name, field) in fields {
            let field = self.node(field);
            if !field.is_option && required.iter().any(|other| *other == name) {
                object.schema.require(&name);
            }
            object.set_field(&name, field);
        }
    }

    fn add_items(&mut self, list: &mut Draft, items: Value, is_set: bool) {
        let item_name = items.get("$ref").map(definition_name);
        list.set_items(self.node(items));
        if is_set {
            list.make_set();
        } else if let Some(item_name) = item_name
            && list.schema.x_kubernetes_list_type.is_none()
        {
            key_list(&item_name, &mut list.schema);
        }
    }

    fn add_values(&mut self, object: &mut Draft, values: Value) {
        let mut map = Draft::of_type("object");
        map.set_values(self.node(values));
        if object.schema.properties.is_some() {
            flatten(object, map, Company::BesideFields);
        } else {
            object.schema.additional_properties = map.schema.additional_properties;
            object.trace = map.trace;
        }
    }
}

fn unsupported(why: &str) -> Draft {
    Draft::failed(fault::unsupported(why))
}

/// Whether one of a combinator's branches says what a value is, and doesn't only constrain it.
fn some_branch_declares(branches: Option<&Value>) -> bool {
    let mut branches = branches.and_then(Value::as_array).into_iter().flatten();
    branches.any(declares)
}

fn declares(branch: &Value) -> bool {
    let has = |keyword: &str| branch.get(keyword).is_some();
    let declares_under = |combinator: &str| some_branch_declares(branch.get(combinator));
    has("type") || has("$ref") || has("const") || COMBINATORS.into_iter().any(declares_under)
}

/// schemars has run the type's own function for its default, which must be the same on every run.
fn settle_default(draft: &mut Draft) {
    let Some(mut default) = draft.schema.default.take() else {
        return;
    };
    if holds_the_time(&default.0) {
        return draft.trace.fault(unsteady());
    }
    Node::at(&draft.schema, &draft.trace, "").sort_sets(&mut default.0);
    draft.schema.default = Some(default);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(json: Value) -> Value {
        let draft = Reader::default().node(json);
        match draft.trace.faults().next() {
            Some(fault) => json!(fault.message),
            None => json!(draft.schema),
        }
    }

    #[test]
    fn a_field_that_admits_null_is_optional_and_an_item_is_nullable() {
        let maybe_text = json!({"anyOf": [{"type": "string"}, {"type": "null"}]});
        let object = json!({"type": "object", "properties": {"a": maybe_text}, "required": ["a"]});
        let expected = json!({"type": "object", "properties": {"a": {"type": "string"}}});
        assert_eq!(read(object), expected);

        let list = read(json!({"type": "array", "items": maybe_text}));
        assert_eq!(list["items"], json!({"type": "string", "nullable": true}));
    }

    #[test]
    fn branches_that_only_constrain_stay() {
        let schema = json!({"type": "string", "anyOf": [{"minLength": 3}, {"pattern": "a"}]});
        assert_eq!(read(schema.clone()), schema);
    }

    #[test]
    fn keywords_are_restated_as_a_crd_has_them() {
        let byte = json!({"type": "integer", "format": "uint8", "exclusiveMinimum": 3});
        let expected = json!({
            "type": "integer",
            "format": "int32",
            "minimum": 3.0,
            "exclusiveMinimum": true,
            "maximum": 255.0,
        });
        assert_eq!(read(byte), expected);
        assert_eq!(
            read(json!({"const": "a"})),
            json!({"type": "string", "enum": ["a"]})
        );
    }

    #[test]
    fn several_types_are_a_fault() {
        assert_eq!(
            read(json!({"type": ["boolean", "string"]})),
            "a CRD can't hold this type: a part of it has several types"
        );
    }
}
