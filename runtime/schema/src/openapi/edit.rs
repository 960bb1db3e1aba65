//! Changes a schema node, and reaches the nodes below it to change them.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaPropsOrArray, JSONSchemaPropsOrBool, ValidationRule,
};

use super::node::Schema;

/// Changes to a [`Schema`]. Each `_mut` method reaches what its namesake in
/// [`SchemaExt`](super::SchemaExt) does.
pub trait SchemaMut {
    /// A node that has this `type` and nothing else.
    fn of_type(name: &str) -> Self;

    /// The schema of a list's items.
    fn items_mut(&mut self) -> Option<&mut Schema>;
    /// The schema of a map's values.
    fn values_mut(&mut self) -> Option<&mut Schema>;
    /// A declared field.
    fn field_mut(&mut self, name: &str) -> Option<&mut Schema>;
    /// Every declared field.
    fn fields_mut(&mut self) -> impl Iterator<Item = (&str, &mut Schema)>;
    /// The schemas of its fields, its items and its values.
    fn children_mut(&mut self) -> impl Iterator<Item = &mut Schema>;

    /// Sets the schema of a list's items.
    fn set_items(&mut self, items: Schema);
    /// Sets the schema of a map's values.
    fn set_values(&mut self, values: Schema);
    /// Declares a field, and gives back any that had its name.
    fn set_field(&mut self, name: impl Into<String>, field: Schema) -> Option<Schema>;
    /// Takes out every declared field.
    fn take_fields(&mut self) -> impl Iterator<Item = (String, Schema)> + use<Self>;

    /// Adds to `required`, which is kept sorted.
    fn require(&mut self, name: &str);
    /// Takes a name out of `required`.
    fn unrequire(&mut self, name: &str);
    /// Makes it a list of type `map`, with these keys.
    fn key_by(&mut self, keys: &[&str]);
    /// Adds a CEL rule unless it is there already, and gives its index.
    fn add_rule(&mut self, rule: ValidationRule) -> usize;
    /// Makes a value meet `constraints` too, by adding them to `allOf`. Gives their index there.
    fn constrain(&mut self, constraints: Schema) -> usize;
}

impl SchemaMut for Schema {
    fn of_type(name: &str) -> Self {
        Self {
            type_: Some(name.to_owned()),
            ..Self::default()
        }
    }

    fn items_mut(&mut self) -> Option<&mut Schema> {
        self.items.as_mut().and_then(as_items)
    }

    fn values_mut(&mut self) -> Option<&mut Schema> {
        self.additional_properties.as_mut().and_then(as_values)
    }

    fn field_mut(&mut self, name: &str) -> Option<&mut Schema> {
        self.properties.as_mut()?.get_mut(name)
    }

    fn fields_mut(&mut self) -> impl Iterator<Item = (&str, &mut Schema)> {
        let fields = self.properties.iter_mut().flatten();
        fields.map(|(name, field)| (name.as_str(), field))
    }

    fn children_mut(&mut self) -> impl Iterator<Item = &mut Schema> {
        let fields = self.properties.iter_mut().flatten();
        let items = self.items.as_mut().and_then(as_items);
        let values = self.additional_properties.as_mut().and_then(as_values);
        fields.map(|(_, field)| field).chain(items).chain(values)
    }

    fn set_items(&mut self, items: Schema) {
        self.items = Some(JSONSchemaPropsOrArray::Schema(Box::new(items)));
    }

    fn set_values(&mut self, values: Schema) {
        self.additional_properties = Some(JSONSchemaPropsOrBool::Schema(Box::new(values)));
    }

    fn set_field(&mut self, name: impl Into<String>, field: Schema) -> Option<Schema> {
        let fields = self.properties.get_or_insert_default();
        fields.insert(name.into(), field)
    }

    fn take_fields(&mut self) -> impl Iterator<Item = (String, Schema)> + use<> {
        self.properties.take().into_iter().flatten()
    }

    fn require(&mut self, name: &str) {
        let required = self.required.get_or_insert_default();
        if let Err(index) = required.binary_search_by(|other| other.as_str().cmp(name)) {
            required.insert(index, name.to_owned());
        }
    }

    fn unrequire(&mut self, name: &str) {
        if let Some(required) = &mut self.required {
            required.retain(|other| other != name);
        }
        self.required.take_if(|required| required.is_empty());
    }

    fn key_by(&mut self, keys: &[&str]) {
        self.x_kubernetes_list_type = Some("map".to_owned());
        self.x_kubernetes_list_map_keys = Some(keys.iter().map(|&key| key.to_owned()).collect());
    }

    fn add_rule(&mut self, rule: ValidationRule) -> usize {
        let rules = self.x_kubernetes_validations.get_or_insert_default();
        if let Some(index) = rules.iter().position(|other| *other == rule) {
            return index;
        }
        rules.push(rule);
        rules.len() - 1
    }

    fn constrain(&mut self, constraints: Schema) -> usize {
        let all_of = self.all_of.get_or_insert_default();
        all_of.push(constraints);
        all_of.len() - 1
    }
}

fn as_items(items: &mut JSONSchemaPropsOrArray) -> Option<&mut Schema> {
    match items {
        JSONSchemaPropsOrArray::Schema(items) => Some(items),
        JSONSchemaPropsOrArray::Schemas(_) => None,
    }
}

fn as_values(values: &mut JSONSchemaPropsOrBool) -> Option<&mut Schema> {
    match values {
        JSONSchemaPropsOrBool::Schema(values) => Some(values),
        JSONSchemaPropsOrBool::Bool(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::openapi::SchemaExt;

    #[test]
    fn required_names_stay_sorted_and_a_rule_is_added_once() {
        let mut schema = Schema::default();
        for name in ["b", "a", "b"] {
            schema.require(name);
        }
        assert_eq!(schema.required(), ["a", "b"]);

        let indexes = ["x", "y", "x"].map(|rule| {
            schema.add_rule(ValidationRule {
                rule: rule.to_owned(),
                ..ValidationRule::default()
            })
        });
        assert_eq!(indexes, [0, 1, 0]);
    }
}
