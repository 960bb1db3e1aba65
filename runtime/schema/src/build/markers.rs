//! What each marker does to a schema. A field's markers are applied after its type's, and add to them.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    ExternalDocumentation, JSON, JSONSchemaProps, ValidationRule,
};
use serde::Deserialize;
use serde_json::Value;

use super::node::{Node, add_rule, children, constrain, items, values};
use super::{describe, foreign};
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
        let (schema, value) = (&mut *self.schema, &self.marker.value);
        let text = || Some(value.text().to_owned()).filter(|text| !text.is_empty());
        let count = value.number().map(|count| {
            if let Lit::Int(exact) = value {
                *exact as i64
            } else {
                count as i64
            }
        });
        let lower = |bound: &mut Option<i64>, keyword| set(bound, (*bound).max(count), keyword);
        let upper = |bound: &mut Option<i64>, keyword| {
            set(bound, bound.iter().chain(&count).min().copied(), keyword)
        };
        match self.marker.key {
            Key::Nullable => set(&mut schema.nullable, Some(true), "nullable"),
            Key::Default => self.default(),
            Key::Example => set(&mut schema.example, Some(JSON(value.to_json())), "example"),
            Key::Title => set(&mut schema.title, text(), "title"),
            Key::Description => set(&mut schema.description, text(), "description"),
            Key::Format => set(&mut schema.format, text(), "format"),
            Key::Type => set(&mut schema.type_, text(), "type"),
            Key::ExternalDocs => {
                let part = |key| self.marker.part(key).map(str::to_owned);
                let docs = ExternalDocumentation {
                    url: part(Key::DocsUrl),
                    description: part(Key::DocsDescription),
                };
                set(&mut schema.external_docs, Some(docs), "externalDocs")
            }
            Key::Minimum | Key::Maximum | Key::ExclusiveMinimum | Key::ExclusiveMaximum => {
                self.bound()
            }
            Key::MinLength => lower(&mut schema.min_length, "minLength"),
            Key::MaxLength => upper(&mut schema.max_length, "maxLength"),
            Key::MinItems => lower(&mut schema.min_items, "minItems"),
            Key::MaxItems => upper(&mut schema.max_items, "maxItems"),
            Key::MinProperties => lower(&mut schema.min_properties, "minProperties"),
            Key::MaxProperties => upper(&mut schema.max_properties, "maxProperties"),
            Key::Pattern => self.also("pattern", text(), |schema| &mut schema.pattern),
            Key::MultipleOf => self.also("multipleOf", value.number(), |schema| {
                &mut schema.multiple_of
            }),
            Key::Not => self.also("not", Some(Box::new(parse(&value.to_json())?)), |schema| {
                &mut schema.not
            }),
            Key::OneOf => self.also("oneOf", branches(value)?, |schema| &mut schema.one_of),
            Key::AnyOf => self.also("anyOf", branches(value)?, |schema| &mut schema.any_of),
            Key::AllOf => self.also("allOf", branches(value)?, |schema| &mut schema.all_of),
            Key::EnumValues => {
                let members = value
                    .list()
                    .iter()
                    .map(|member| JSON(member.to_json()))
                    .collect();
                set(
                    &mut schema.enum_,
                    Some(members).filter(|members: &Vec<_>| !members.is_empty()),
                    "enum",
                )
            }
            Key::ListType => {
                schema
                    .x_kubernetes_list_map_keys
                    .take_if(|_| value.text() != "map");
                set(
                    &mut schema.x_kubernetes_list_type,
                    text(),
                    "x-kubernetes-list-type",
                )
            }
            Key::ListMapKey => self.list_map_key(),
            Key::MapType => set(
                &mut schema.x_kubernetes_map_type,
                text(),
                "x-kubernetes-map-type",
            ),
            Key::PreserveUnknownFields => set(
                &mut schema.x_kubernetes_preserve_unknown_fields,
                Some(true),
                "x-kubernetes-preserve-unknown-fields",
            ),
            Key::EmbeddedResource => set(
                &mut schema.x_kubernetes_embedded_resource,
                Some(true),
                "x-kubernetes-embedded-resource",
            ),
            Key::IntOrString => {
                let preserves = find(self.markers, Key::PreserveUnknownFields).is_some();
                schema
                    .x_kubernetes_preserve_unknown_fields
                    .take_if(|_| !preserves);
                schema
                    .type_
                    .take_if(|_| find(self.markers, Key::Type).is_none());
                set(
                    &mut schema.x_kubernetes_int_or_string,
                    Some(true),
                    "x-kubernetes-int-or-string",
                )
            }
            Key::Rule => self.written_rule(),
            Key::Immutable => self.generated_rule(
                "self == oldSelf".to_owned(),
                "field is immutable".to_owned(),
            ),
            Key::AtMostOneOf | Key::ExactlyOneOf | Key::AtLeastOneOf => self.one_of_fields(),
            Key::Items | Key::Values => self.nested(),
            Key::MaxDescLen => {
                let max = count
                    .and_then(|count| count.try_into().ok())
                    .unwrap_or(usize::MAX);
                children(schema).for_each(|child| describe::truncate(child, max));
                Ok("")
            }
            Key::Schema => self.verbatim(),
            Key::TypeMeta => self.type_meta(),
            // The rest are about the field's presence or about the CRD.
            _ => Ok(""),
        }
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

    /// For a constraint that has no tighter form: a second one goes under `allOf`. An empty one removes the first.
    fn also<T: PartialEq>(
        &mut self,
        keyword: &'static str,
        value: Option<T>,
        place: fn(&mut JSONSchemaProps) -> &mut Option<T>,
    ) -> Applied {
        let own = place(self.schema);
        if own.is_none() || value.is_none() || *own == value {
            return set(own, value, keyword);
        }
        let mut also = Node::default().schema;
        *place(&mut also) = value;
        let index = self.schema.all_of.as_ref().map_or(0, Vec::len);
        constrain(self.schema, also);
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
            let keyword = match part.key {
                Key::Expr => "rule",
                Key::MessageExpression => "messageExpression",
                Key::FieldPath => "fieldPath",
                Key::OptionalOldSelf => "optionalOldSelf",
                key => key.name(),
            };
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
                .source(crate::trace::property_pointer(name), self.origin);
        }
        Ok("")
    }

    fn verbatim(&mut self) -> Applied {
        let mut json = serde_json::to_value(&*self.schema).unwrap_or_default();
        for (keyword, value) in self.marker.value.entries() {
            json[keyword] = value.to_json();
            self.trace
                .source(format!("/{}", crate::trace::escape(keyword)), self.origin);
        }
        *self.schema = parse(&json)?;
        Ok("")
    }
}

fn set<T>(place: &mut Option<T>, value: Option<T>, keyword: &'static str) -> Applied {
    *place = value;
    Ok(keyword)
}

fn branches(list: &Lit) -> Result<Option<Vec<JSONSchemaProps>>, Fault> {
    let branches: Vec<_> = list
        .list()
        .iter()
        .map(|branch| parse(&branch.to_json()))
        .collect::<Result<_, _>>()?;
    Ok(Some(branches).filter(|branches| !branches.is_empty()))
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
