//! Reads a schema node as the server does, to which an empty value is the same as none.

use crdsmith_rules::facts::{Bounds, Facts, Kind, Measure, Sizes};
use crdsmith_rules::presence::{Absent, Presence};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSON, JSONSchemaProps, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool, ValidationRule,
};
use serde_json::Value;

/// One node of a CRD's schema.
pub type Schema = JSONSchemaProps;

/// Questions about a [`Schema`].
pub trait SchemaExt {
    /// What its `type` says, or else its extensions. An invalid type is [`Kind::Unknown`].
    fn kind(&self) -> Kind;
    /// The kind of its values, for which `x-kubernetes-int-or-string` overrides any `type`.
    fn value_kind(&self) -> Kind;
    /// Its summary. Only its parent knows whether it is required.
    fn facts(&self) -> Facts;
    /// Its constraints on a number.
    fn bounds(&self) -> Bounds;
    /// Its least and greatest size.
    fn sizes(&self, measure: Measure) -> Sizes;
    /// Its default, unless that is null.
    fn default_value(&self) -> Option<&Value>;
    /// The schema of a list's items.
    fn items(&self) -> Option<&Schema>;
    /// The schema of a map's values.
    fn values(&self) -> Option<&Schema>;
    /// A declared field.
    fn field(&self, name: &str) -> Option<&Schema>;
    /// Every declared field.
    fn fields(&self) -> impl Iterator<Item = (&str, &Schema)>;
    /// A declared field, or else a map's values.
    fn child(&self, name: &str) -> Option<&Schema>;
    /// The names of its required fields.
    fn required(&self) -> &[String];
    /// The keys of a list of type `map`.
    fn list_map_keys(&self) -> &[String];
    /// Whether it has `x-kubernetes-preserve-unknown-fields`.
    fn preserves_unknown(&self) -> bool;
    /// Whether it has `x-kubernetes-embedded-resource`.
    fn is_embedded(&self) -> bool;
    /// Whether it has `additionalProperties: false`.
    fn forbids_other_fields(&self) -> bool;
    /// Its `type` as written, valid or not.
    fn type_name(&self) -> &str;
    /// Its `format`.
    fn format_name(&self) -> &str;
    /// Its `description`.
    fn description_text(&self) -> &str;
    /// The members of its `enum`.
    fn members(&self) -> &[JSON];
    /// Its CEL rules.
    fn rules(&self) -> &[ValidationRule];
    /// Its `x-kubernetes-list-type`.
    fn list_type(&self) -> &str;
    /// Whether its `x-kubernetes-map-type` is `atomic`.
    fn is_atomic_map(&self) -> bool;
    /// Whether it has `nullable`.
    fn is_nullable(&self) -> bool;
    /// Whether it has `x-kubernetes-int-or-string`.
    fn is_int_or_string(&self) -> bool;
    /// Whether it has `additionalProperties: true`.
    fn allows_other_fields(&self) -> bool;
    /// The fields that a client must send: those that are required, and that no default fills in.
    fn fields_to_send(&self) -> impl Iterator<Item = &str>;
}

impl SchemaExt for Schema {
    fn kind(&self) -> Kind {
        match self.type_name() {
            "" if self.is_int_or_string() => Kind::IntOrString,
            "" => Kind::Any,
            "object" if self.additional_properties.is_some() => Kind::Map,
            name => Kind::from_type(name).unwrap_or(Kind::Unknown),
        }
    }

    fn value_kind(&self) -> Kind {
        if self.is_int_or_string() {
            Kind::IntOrString
        } else {
            self.kind()
        }
    }

    fn facts(&self) -> Facts {
        let kind = self.kind();
        let atomic = match kind {
            Kind::Array => matches!(
                self.x_kubernetes_list_type.as_deref(),
                None | Some("atomic")
            ),
            _ => self.is_atomic_map(),
        };
        Facts {
            defaulted: self.default_value().is_some(),
            nullable: self.is_nullable(),
            atomic,
            preserves_unknown: self.preserves_unknown(),
            has_fields: self.fields().next().is_some(),
            date_time: self.format_name() == "date-time",
            ..Facts::of(kind)
        }
    }

    fn bounds(&self) -> Bounds {
        Bounds {
            minimum: self.minimum,
            maximum: self.maximum,
            exclusive_minimum: self.exclusive_minimum == Some(true),
            exclusive_maximum: self.exclusive_maximum == Some(true),
            multiple_of: self.multiple_of,
        }
    }

    fn sizes(&self, measure: Measure) -> Sizes {
        let (min, max) = match measure {
            Measure::Length => (self.min_length, self.max_length),
            Measure::Items => (self.min_items, self.max_items),
            Measure::Properties => (self.min_properties, self.max_properties),
        };
        Sizes { min, max }
    }

    fn default_value(&self) -> Option<&Value> {
        self.default
            .as_ref()
            .map(|default| &default.0)
            .filter(|default| !default.is_null())
    }

    fn items(&self) -> Option<&Schema> {
        match &self.items {
            Some(JSONSchemaPropsOrArray::Schema(items)) => Some(items),
            _ => None,
        }
    }

    fn values(&self) -> Option<&Schema> {
        match &self.additional_properties {
            Some(JSONSchemaPropsOrBool::Schema(values)) => Some(values),
            _ => None,
        }
    }

    fn field(&self, name: &str) -> Option<&Schema> {
        self.properties.as_ref()?.get(name)
    }

    fn fields(&self) -> impl Iterator<Item = (&str, &Schema)> {
        self.properties
            .iter()
            .flatten()
            .map(|(name, field)| (name.as_str(), field))
    }

    fn child(&self, name: &str) -> Option<&Schema> {
        self.field(name).or_else(|| self.values())
    }

    fn required(&self) -> &[String] {
        self.required.as_deref().unwrap_or_default()
    }

    fn list_map_keys(&self) -> &[String] {
        self.x_kubernetes_list_map_keys
            .as_deref()
            .unwrap_or_default()
    }

    fn preserves_unknown(&self) -> bool {
        self.x_kubernetes_preserve_unknown_fields == Some(true)
    }

    fn is_embedded(&self) -> bool {
        self.x_kubernetes_embedded_resource == Some(true)
    }

    fn forbids_other_fields(&self) -> bool {
        matches!(
            self.additional_properties,
            Some(JSONSchemaPropsOrBool::Bool(false))
        )
    }

    fn type_name(&self) -> &str {
        self.type_.as_deref().unwrap_or_default()
    }

    fn format_name(&self) -> &str {
        self.format.as_deref().unwrap_or_default()
    }

    fn description_text(&self) -> &str {
        self.description.as_deref().unwrap_or_default()
    }

    fn members(&self) -> &[JSON] {
        self.enum_.as_deref().unwrap_or_default()
    }

    fn rules(&self) -> &[ValidationRule] {
        self.x_kubernetes_validations.as_deref().unwrap_or_default()
    }

    fn list_type(&self) -> &str {
        self.x_kubernetes_list_type.as_deref().unwrap_or_default()
    }

    fn is_atomic_map(&self) -> bool {
        self.x_kubernetes_map_type.as_deref() == Some("atomic")
    }

    fn is_nullable(&self) -> bool {
        self.nullable == Some(true)
    }

    fn is_int_or_string(&self) -> bool {
        self.x_kubernetes_int_or_string == Some(true)
    }

    fn allows_other_fields(&self) -> bool {
        self.additional_properties == Some(JSONSchemaPropsOrBool::Bool(true))
    }

    fn fields_to_send(&self) -> impl Iterator<Item = &str> {
        let must_be_sent = |name: &&str| {
            let default = self.field(name).and_then(Schema::default_value);
            Presence::in_schema(true, default).on_the_server() == Absent::Invalid
        };
        let required = self.required().iter().map(String::as_str);
        required.filter(must_be_sent)
    }
}
