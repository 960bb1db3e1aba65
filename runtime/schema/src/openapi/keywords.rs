//! A node's keywords by name.
//!
//! This lists every keyword that Kubernetes has, whether or not a marker sets it, so a new marker
//! needs no change here.

use serde::de::Error as _;
use serde_json::Value;

use super::node::Schema;

/// Reads and writes a node's keywords as JSON, by the names that they have in a CRD.
pub trait Keywords {
    /// Whether the keyword is there, even if it is `false` or empty.
    fn has_keyword(&self, keyword: &str) -> bool;

    /// The keyword's value. That of `properties` or `items` copies all that is below it.
    fn keyword(&self, keyword: &str) -> Option<Value>;

    /// Sets the keyword, or with `None` removes it.
    ///
    /// # Errors
    ///
    /// If a schema has no such keyword, or the keyword takes another type of value.
    fn set_keyword(&mut self, keyword: &str, value: Option<Value>) -> serde_json::Result<()>;

    /// Moves the keyword to another node, in place of any that that one has.
    fn move_keyword(&mut self, keyword: &str, target: &mut Self);
}

macro_rules! keywords {
    ($($field:ident: $keyword:literal,)*) => {
        /// Every keyword, sorted.
        pub const KEYWORDS: &[&str] = &[$($keyword),*];

        impl Keywords for Schema {
            fn has_keyword(&self, keyword: &str) -> bool {
                // The pattern makes a keyword that k8s-openapi gains a compile error here.
                let Self { $($field),* } = self;
                match keyword {
                    $($keyword => $field.is_some(),)*
                    _ => false,
                }
            }

            fn keyword(&self, keyword: &str) -> Option<Value> {
                match keyword {
                    $($keyword => serde_json::to_value(self.$field.as_ref()?).ok(),)*
                    _ => None,
                }
            }

            fn set_keyword(
                &mut self,
                keyword: &str,
                value: Option<Value>,
            ) -> serde_json::Result<()> {
                match keyword {
                    $($keyword => self.$field = value.map(serde_json::from_value).transpose()?,)*
                    _ => return Err(serde_json::Error::unknown_field(keyword, KEYWORDS)),
                }
                Ok(())
            }

            fn move_keyword(&mut self, keyword: &str, target: &mut Self) {
                match keyword {
                    $($keyword => target.$field = self.$field.take(),)*
                    _ => {}
                }
            }
        }
    };
}

keywords! {
    ref_path: "$ref",
    schema: "$schema",
    additional_items: "additionalItems",
    additional_properties: "additionalProperties",
    all_of: "allOf",
    any_of: "anyOf",
    default: "default",
    definitions: "definitions",
    dependencies: "dependencies",
    description: "description",
    enum_: "enum",
    example: "example",
    exclusive_maximum: "exclusiveMaximum",
    exclusive_minimum: "exclusiveMinimum",
    external_docs: "externalDocs",
    format: "format",
    id: "id",
    items: "items",
    max_items: "maxItems",
    max_length: "maxLength",
    max_properties: "maxProperties",
    maximum: "maximum",
    min_items: "minItems",
    min_length: "minLength",
    min_properties: "minProperties",
    minimum: "minimum",
    multiple_of: "multipleOf",
    not: "not",
    nullable: "nullable",
    one_of: "oneOf",
    pattern: "pattern",
    pattern_properties: "patternProperties",
    properties: "properties",
    required: "required",
    title: "title",
    type_: "type",
    unique_items: "uniqueItems",
    x_kubernetes_embedded_resource: "x-kubernetes-embedded-resource",
    x_kubernetes_int_or_string: "x-kubernetes-int-or-string",
    x_kubernetes_list_map_keys: "x-kubernetes-list-map-keys",
    x_kubernetes_list_type: "x-kubernetes-list-type",
    x_kubernetes_map_type: "x-kubernetes-map-type",
    x_kubernetes_preserve_unknown_fields: "x-kubernetes-preserve-unknown-fields",
    x_kubernetes_validations: "x-kubernetes-validations",
}

#[cfg(test)]
mod tests {
    use crdsmith_rules::markers::TABLE;
    use serde_json::json;

    use super::*;

    #[test]
    fn each_name_is_the_one_on_the_wire() {
        let values = [json!(true), json!(1), json!("a"), json!([]), json!({})];
        for keyword in KEYWORDS {
            let mut schema = Schema::default();
            assert!(!schema.has_keyword(keyword));
            let fits = |value: &Value| schema.set_keyword(keyword, Some(value.clone())).is_ok();
            assert!(values.iter().any(fits), "{keyword}");
            assert!(schema.has_keyword(keyword));
            assert_eq!(json!(schema), json!({*keyword: schema.keyword(keyword)}));
        }
        assert!(KEYWORDS.is_sorted());
    }

    #[test]
    fn every_marker_of_a_schema_names_a_keyword_that_exists() {
        for keyword in TABLE.iter().filter_map(|spec| spec.schema_keyword()) {
            assert!(KEYWORDS.contains(&keyword), "{keyword}");
        }
    }

    #[test]
    fn a_keyword_is_moved_or_removed_and_a_wrong_one_is_refused() {
        let mut source = Schema::default();
        let mut target = Schema::default();
        source.set_keyword("maxItems", Some(json!(3))).unwrap();
        source.move_keyword("maxItems", &mut target);
        assert_eq!([source.max_items, target.max_items], [None, Some(3)]);
        assert!(target.set_keyword("maxItems", Some(json!("3"))).is_err());
        assert!(target.set_keyword("max_items", Some(json!(3))).is_err());
        target.set_keyword("maxItems", None).unwrap();
        assert_eq!(target, Schema::default());
    }
}
