//! A schema under construction.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaProps, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool, ValidationRule,
};

use super::integer_bounds;
use crate::pointer::property_pointer;
use crate::trace::{Fault, Trace};

#[derive(Clone, Default)]
pub struct Node {
    pub schema: JSONSchemaProps,
    /// The Rust type is an `Option`.
    pub option: bool,
    pub trace: Trace,
}

impl Node {
    pub fn of_type(name: &str) -> Self {
        Self::from(JSONSchemaProps {
            type_: Some(name.to_owned()),
            ..JSONSchemaProps::default()
        })
    }

    /// Any JSON value.
    pub fn any() -> Self {
        Self::from(JSONSchemaProps {
            x_kubernetes_preserve_unknown_fields: Some(true),
            ..JSONSchemaProps::default()
        })
    }

    /// Stands in for what could not be built.
    pub fn failed(fault: impl Into<Fault>) -> Self {
        let mut node = Self::any();
        node.trace.fault(fault);
        node
    }

    pub fn integer(min: i128, max: i128) -> Self {
        let mut node = Self::of_type("integer");
        node.schema.format = Some(
            if max > i32::MAX.into() {
                "int64"
            } else {
                "int32"
            }
            .to_owned(),
        );
        (node.schema.minimum, node.schema.maximum) = integer_bounds(min, max);
        node
    }

    /// For a place where a `None` can't be left out, and so is written as null.
    pub fn admit_none(&mut self) {
        if self.option {
            self.schema.nullable = Some(true);
            // The server holds a null to `enum`, which it never fits, but not to what is under `allOf`.
            if let enum_ @ Some(_) = self.schema.enum_.take() {
                constrain(
                    &mut self.schema,
                    JSONSchemaProps {
                        enum_,
                        ..JSONSchemaProps::default()
                    },
                );
            }
        }
    }

    fn into_element(mut self) -> (Box<JSONSchemaProps>, Trace) {
        self.admit_none();
        (Box::new(self.schema), self.trace)
    }

    pub fn set_items(&mut self, items: Self) {
        let (schema, trace) = items.into_element();
        self.schema.items = Some(JSONSchemaPropsOrArray::Schema(schema));
        self.trace.nest("/items", trace);
    }

    pub fn set_values(&mut self, values: Self) {
        let (schema, trace) = values.into_element();
        self.schema.additional_properties = Some(JSONSchemaPropsOrBool::Schema(schema));
        self.trace.nest("/additionalProperties", trace);
    }

    pub fn set_property(&mut self, name: &str, property: Self, required: bool) {
        self.schema
            .properties
            .get_or_insert_default()
            .insert(name.to_owned(), property.schema);
        self.trace.nest(&property_pointer(name), property.trace);
        if required {
            require(&mut self.schema, name);
        }
    }
}

impl From<JSONSchemaProps> for Node {
    fn from(schema: JSONSchemaProps) -> Self {
        Self {
            schema,
            option: false,
            trace: Trace::default(),
        }
    }
}

/// Adds to `required`, which is kept sorted.
pub fn require(schema: &mut JSONSchemaProps, name: &str) {
    let required = schema.required.get_or_insert_default();
    if let Err(index) = required.binary_search_by(|other| other.as_str().cmp(name)) {
        required.insert(index, name.to_owned());
    }
}

/// Adds a rule unless it is there already, and gives its index.
pub fn add_rule(schema: &mut JSONSchemaProps, rule: ValidationRule) -> usize {
    let rules = schema.x_kubernetes_validations.get_or_insert_default();
    rules
        .iter()
        .position(|other| *other == rule)
        .unwrap_or_else(|| {
            rules.push(rule);
            rules.len() - 1
        })
}

/// Makes a value meet `also`, which holds only constraints, as well as what `schema` already asks.
pub fn constrain(schema: &mut JSONSchemaProps, also: JSONSchemaProps) {
    schema.all_of.get_or_insert_default().push(also);
}

pub fn items(schema: &mut JSONSchemaProps) -> Option<&mut JSONSchemaProps> {
    if let Some(JSONSchemaPropsOrArray::Schema(items)) = &mut schema.items {
        Some(items)
    } else {
        None
    }
}

pub fn values(schema: &mut JSONSchemaProps) -> Option<&mut JSONSchemaProps> {
    if let Some(JSONSchemaPropsOrBool::Schema(values)) = &mut schema.additional_properties {
        Some(values)
    } else {
        None
    }
}

/// The schemas of properties, items and values.
pub fn children(schema: &mut JSONSchemaProps) -> impl Iterator<Item = &mut JSONSchemaProps> {
    let items = match &mut schema.items {
        Some(JSONSchemaPropsOrArray::Schema(items)) => Some(&mut **items),
        _ => None,
    };
    let values = match &mut schema.additional_properties {
        Some(JSONSchemaPropsOrBool::Schema(values)) => Some(&mut **values),
        _ => None,
    };
    schema
        .properties
        .iter_mut()
        .flat_map(|properties| properties.values_mut())
        .chain(items)
        .chain(values)
}
