//! What each marker does to a schema. A field's markers are applied after its type's, and add to them.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::{Form, Key, Merge};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSON, JSONSchemaProps, ValidationRule,
};
use serde::Deserialize;
use serde_json::Value;

use super::node::{Node, add_rule, children, constrain, items, values};
use super::{describe, foreign};
use crate::openapi::Keywords;
use crate::shape::{Lit, Marker, find};
use crate::trace::{Fault, Origin, Trace};

pub fn apply(
    schema: &mut JSONSchemaProps,
    trace: &mut Trace,
    markers: &'static [Marker],
    origin: Origin,
) {
    trace.allow(markers);
    // These two work on what all the others have made.
    let is_late = |marker: &&Marker| matches!(marker.key, Key::MaxDescLen | Key::Schema);
    for marker in markers
        .iter()
        .filter(|marker| !is_late(marker))
        .chain(markers.iter().filter(is_late))
    {
        let origin = origin.at(marker.site);
        match (Target {
            schema,
            trace,
            markers,
            marker,
            origin,
        })
        .apply()
        {
            Ok("") => {}
            Ok(keyword) => trace.source(format!("/{keyword}"), origin),
            Err(fault) => trace.fault(fault.at(origin)),
        }
    }
}

/// A wire name as CEL spells it.
pub fn cel_name(wire: &str, trace: &mut Trace, origin: Origin) -> Option<String> {
    let name = crdsmith_cel::escape(wire);
    if name.is_none() {
        let message = format!("this marker writes a CEL rule, and CEL can't name a field `{wire}`");
        trace.fault(Fault::unplaced(Problem::InvalidRule, message, "rename the field").at(origin));
    }
    name
}

struct Target<'a> {
    schema: &'a mut JSONSchemaProps,
    trace: &'a mut Trace,
    /// The marker and its siblings.
    markers: &'static [Marker],
    marker: &'static Marker,
    origin: Origin,
}

/// The keyword that a marker set, if it is for the caller to trace.
type Applied = Result<&'static str, Fault>;

impl Target<'_> {
    fn apply(mut self) -> Applied {
        let key = self.marker.key;
        match key {
            Key::Default => self.default(),
            Key::Minimum | Key::Maximum | Key::ExclusiveMinimum | Key::ExclusiveMaximum => {
                self.bound()
            }
            Key::ListMapKey => self.list_map_key(),
            Key::Rule => self.written_rule(),
            Key::Immutable => self.generated_rule(
                "self == oldSelf".to_owned(),
                "field is immutable".to_owned(),
            ),
            Key::AtMostOneOf | Key::ExactlyOneOf | Key::AtLeastOneOf => self.one_of_fields(),
            Key::Items | Key::Values => self.nested(),
            Key::MaxDescLen => self.cut_descriptions(),
            Key::Schema => self.verbatim(),
            Key::TypeMeta => self.type_meta(),
            _ => match key.spec().schema_keyword() {
                Some(keyword) => {
                    self.remove_what_it_contradicts();
                    self.plain(keyword)
                }
                // It is about the field's presence or about the CRD.
                None => Ok(""),
            },
        }
    }

    /// A marker that only sets its keyword. Its row in the table says how.
    fn plain(&mut self, keyword: &'static str) -> Applied {
        let mut stated = JSONSchemaProps::default();
        if let Some(value) = plain_value(self.marker)? {
            let set = stated.set_keyword(keyword, Some(value));
            // Only a number that is not finite fails here, which the const check reports.
            if set.is_err() {
                return Ok(keyword);
            }
        }
        let old = self.schema.keyword(keyword);
        let new = stated.keyword(keyword);
        if let (Some(old), Some(new)) = (old, new) {
            match self.marker.key.spec().merge {
                Merge::Greater if old.as_i64() > new.as_i64() => return Ok(keyword),
                Merge::Lesser if old.as_i64() < new.as_i64() => return Ok(keyword),
                Merge::Both if old != new => return self.also(stated),
                _ => {}
            }
        }
        stated.move_keyword(keyword, self.schema);
        Ok(keyword)
    }

    fn remove_what_it_contradicts(&mut self) {
        let is_stated = |key| find(self.markers, key).is_some();
        match self.marker.key {
            Key::ListType if self.marker.value.text() != "map" => {
                self.schema.x_kubernetes_list_map_keys = None;
            }
            Key::IntOrString => {
                if !is_stated(Key::PreserveUnknownFields) {
                    self.schema.x_kubernetes_preserve_unknown_fields = None;
                }
                if !is_stated(Key::Type) {
                    self.schema.type_ = None;
                }
            }
            _ => {}
        }
    }

    fn cut_descriptions(&mut self) -> Applied {
        let max = count(&self.marker.value).and_then(|count| count.try_into().ok());
        for child in children(self.schema) {
            describe::truncate(child, max.unwrap_or(usize::MAX));
        }
        Ok("")
    }

    fn default(&mut self) -> Applied {
        let mut value = self.marker.value.to_json();
        if matches!(self.marker.value, Lit::Computed(_)) {
            foreign::strip_nulls(&mut value);
        }
        match value {
            // serde's `default = "function"` may well give `None`.
            Value::Null if matches!(self.marker.value, Lit::Computed(_)) => Ok(""),
            Value::Null => Err(Fault::unplaced(
                Problem::InvalidDefault,
                "the server drops a default of null",
                "remove it",
            )),
            value => set(&mut self.schema.default, Some(JSON(value)), "default"),
        }
    }

    /// The tighter bound holds, and an exclusive flag goes with the bound that it stands beside.
    fn bound(&mut self) -> Applied {
        let schema = &mut *self.schema;
        let (keys, keywords, sign, bound, exclusive) = match self.marker.key {
            Key::Minimum | Key::ExclusiveMinimum => {
                let keys = (Key::Minimum, Key::ExclusiveMinimum);
                (
                    keys,
                    ("minimum", "exclusiveMinimum"),
                    1.0,
                    &mut schema.minimum,
                    &mut schema.exclusive_minimum,
                )
            }
            _ => {
                let keys = (Key::Maximum, Key::ExclusiveMaximum);
                (
                    keys,
                    ("maximum", "exclusiveMaximum"),
                    -1.0,
                    &mut schema.maximum,
                    &mut schema.exclusive_maximum,
                )
            }
        };
        let flag = find(self.markers, keys.1).map(|_| true);
        match (self.marker.value.number(), *bound) {
            (None, _) if find(self.markers, keys.0).is_none() => {
                return set(exclusive, flag, keywords.1);
            }
            (None, _) => return Ok(keywords.1),
            (Some(new), Some(old)) if new * sign < old * sign => return Ok(""),
            (Some(new), Some(old)) if new == old => *exclusive = exclusive.or(flag),
            (new, _) => (*bound, *exclusive) = (new, flag),
        }
        Ok(keywords.0)
    }

    /// Puts a second constraint, which has no tighter form, under `allOf`.
    fn also(&mut self, constraint: JSONSchemaProps) -> Applied {
        let index = self.schema.all_of.as_ref().map_or(0, Vec::len);
        constrain(self.schema, constraint);
        self.trace.source(format!("/allOf/{index}"), self.origin);
        Ok("")
    }

    /// The keys in one place replace those that the type brought.
    fn list_map_key(&mut self) -> Applied {
        let keys = self
            .schema
            .x_kubernetes_list_map_keys
            .get_or_insert_default();
        let is_first = find(self.markers, Key::ListMapKey)
            .is_some_and(|first| std::ptr::eq(first, self.marker));
        if is_first {
            keys.clear();
        }
        self.trace.source(
            format!("/x-kubernetes-list-map-keys/{}", keys.len()),
            self.origin,
        );
        keys.push(self.marker.value.text().to_owned());
        Ok(if is_first {
            "x-kubernetes-list-map-keys"
        } else {
            ""
        })
    }

    fn written_rule(&mut self) -> Applied {
        let part = |key| self.marker.part(key).map(str::to_owned);
        let rule = ValidationRule {
            rule: part(Key::Expr).unwrap_or_default(),
            message: part(Key::Message),
            message_expression: part(Key::MessageExpression),
            reason: part(Key::Reason),
            field_path: part(Key::FieldPath),
            optional_old_self: part(Key::OptionalOldSelf).map(|_| true),
        };
        let pointer = format!("/x-kubernetes-validations/{}", add_rule(self.schema, rule));
        for part in self.marker.parts() {
            let keyword = part.key.keyword();
            self.trace
                .source(format!("{pointer}/{keyword}"), self.origin.at(part.site));
        }
        self.trace.source(pointer, self.origin);
        Ok("")
    }

    fn generated_rule(&mut self, rule: String, message: String) -> Applied {
        let index = add_rule(
            self.schema,
            ValidationRule {
                rule,
                message: Some(message),
                ..ValidationRule::default()
            },
        );
        self.trace
            .source(format!("/x-kubernetes-validations/{index}"), self.origin);
        Ok("")
    }

    /// The rules and the messages are controller-gen's, to the letter.
    fn one_of_fields(&mut self) -> Applied {
        let fields = self.origin.item.fields(0);
        let wire = |name: &Lit| Some(fields.iter().find(|field| field.rust == name.text())?.wire);
        let names: Vec<&str> = self.marker.value.list().iter().filter_map(wire).collect();
        let tests = names
            .iter()
            .filter_map(|name| cel_name(name, self.trace, self.origin));
        let tests: Vec<String> = tests.map(|name| format!("has(self.{name})")).collect();
        let sum = || {
            tests
                .iter()
                .map(|test| format!("({test}?1:0)"))
                .collect::<Vec<_>>()
                .join("+")
        };
        let (rule, how_many, verb) = match self.marker.key {
            Key::AtMostOneOf => (format!("{} <= 1", sum()), "at most one", "may"),
            Key::ExactlyOneOf => (format!("{} == 1", sum()), "exactly one", "must"),
            _ => (tests.join("||"), "at least one", "must"),
        };
        self.generated_rule(
            rule,
            format!(
                "{how_many} of the fields in [{}] {verb} be set",
                names.join(" ")
            ),
        )
    }

    fn nested(&mut self) -> Applied {
        let (key, mut trace) = (self.marker.key, Trace::default());
        // With no Rust type to go by, the markers are all there is.
        let bare =
            match self.schema.type_.as_deref() {
                _ if self.schema.properties.is_some() => false,
                _ if key == Key::Items => find(self.markers, Key::Type)
                    .is_some_and(|stated| stated.value.text() == "array"),
                _ => find(self.markers, Key::Type)
                    .is_some_and(|stated| stated.value.text() == "object"),
            };
        let mut outer = Node::from(std::mem::take(self.schema));
        match key {
            Key::Items if bare && outer.schema.items.is_none() => outer.set_items(Node::default()),
            Key::Values if bare && outer.schema.additional_properties.is_none() => {
                outer.set_values(Node::default())
            }
            _ => {}
        }
        *self.schema = outer.schema;
        let (inner, prefix, subject) = match key {
            Key::Items => (items(self.schema), "/items", "a list"),
            _ => (values(self.schema), "/additionalProperties", "a map"),
        };
        let Some(inner) = inner else {
            let message = format!("`{}(..)` is for {subject}, and this is none", key.name());
            return Err(Fault::unplaced(
                Problem::MisplacedMarker,
                message,
                "move the markers out of it",
            ));
        };
        apply(inner, &mut trace, self.marker.parts(), self.origin);
        self.trace.nest(prefix, trace);
        Ok("")
    }

    /// Replaces the schemas that a root is supplied with.
    fn type_meta(&mut self) -> Applied {
        for (name, value) in self.marker.value.entries() {
            if !["apiVersion", "kind"].contains(name) {
                let message =
                    format!("`type_meta` describes `apiVersion` and `kind`, not `{name}`");
                return Err(Fault::unplaced(
                    Problem::MalformedMarker,
                    message,
                    "put markers on the field itself",
                ));
            }
            self.schema
                .properties
                .get_or_insert_default()
                .insert((*name).to_owned(), parse(&value.to_json())?);
            self.trace
                .source(crate::pointer::property_pointer(name), self.origin);
        }
        Ok("")
    }

    fn verbatim(&mut self) -> Applied {
        let mut json = serde_json::to_value(&*self.schema).unwrap_or_default();
        for (keyword, value) in self.marker.value.entries() {
            json[keyword] = value.to_json();
            self.trace
                .source(format!("/{}", crate::pointer::escape(keyword)), self.origin);
        }
        *self.schema = parse(&json)?;
        Ok("")
    }
}

fn set<T>(place: &mut Option<T>, value: Option<T>, keyword: &'static str) -> Applied {
    *place = value;
    Ok(keyword)
}

/// The value of a plain marker's keyword. An empty text or list is none, and so removes the type's.
fn plain_value(marker: &Marker) -> Result<Option<Value>, Fault> {
    let spec = marker.key.spec();
    let json = marker.value.to_json();
    let holds_schemas = matches!(marker.key, Key::Not | Key::OneOf | Key::AnyOf | Key::AllOf);
    if holds_schemas {
        let branches = json
            .as_array()
            .map_or(std::slice::from_ref(&json), Vec::as_slice);
        for branch in branches {
            parse(branch)?;
        }
    }
    Ok(match spec.form {
        Form::Text | Form::Choice(_) if marker.value.text().is_empty() => None,
        Form::JsonList if marker.value.list().is_empty() => None,
        Form::Count => count(&marker.value).map(Value::from),
        Form::Group => {
            let parts = marker.parts().iter();
            Some(
                parts
                    .map(|part| (part.key.keyword(), part.value.to_json()))
                    .collect(),
            )
        }
        _ => Some(json),
    })
}

/// A const's value comes as a float, and a literal's is exact.
fn count(value: &Lit) -> Option<i64> {
    match value {
        Lit::Int(exact) => Some(*exact as i64),
        _ => value.number().map(|count| count as i64),
    }
}

/// Reads a schema that the user wrote as JSON. k8s-openapi would skip a misspelt keyword without a word.
fn parse(json: &Value) -> Result<JSONSchemaProps, Fault> {
    let fault = |message| {
        Fault::unplaced(
            Problem::MalformedMarker,
            message,
            "write the keywords as in a CRD's YAML",
        )
    };
    let schema = JSONSchemaProps::deserialize(json)
        .map_err(|error| fault(format!("this is not a schema: {error}")))?;
    match lost(json, &serde_json::to_value(&schema).unwrap_or_default()) {
        Some(keyword) => Err(fault(format!("a CRD's schema has no keyword `{keyword}`"))),
        None => Ok(schema),
    }
}

/// The first key of `written` that `kept` lacks.
fn lost<'a>(written: &'a Value, kept: &Value) -> Option<&'a str> {
    match written {
        Value::Object(entries) => entries
            .iter()
            .filter(|(_, value)| !value.is_null())
            .find_map(|(key, value)| {
                kept.get(key)
                    .map_or(Some(key.as_str()), |kept| lost(value, kept))
            }),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| lost(item, &kept[index])),
        _ => None,
    }
}
