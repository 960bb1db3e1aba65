//! The markers whose value is a schema, written as JSON.

use crdsmith_rules::Problem;
use serde::Deserialize;
use serde_json::Value;

use super::application::Application;
use crate::openapi::{Schema, SchemaMut};
use crate::pointer::{escape, property_pointer};
use crate::trace::Fault;

/// `schema = {..}` replaces each keyword that it names.
pub fn schema(application: &mut Application<'_>) -> Result<(), Fault> {
    let mut json = serde_json::to_value(&*application.schema).unwrap_or_default();
    for (keyword, value) in application.marker.value.entries() {
        json[keyword] = value.to_json();
        application.claim(format!("/{}", escape(keyword)));
    }
    *application.schema = parse(&json)?;
    Ok(())
}

/// `type_meta = {..}` replaces the schemas that a root is supplied with.
pub fn type_meta(application: &mut Application<'_>) -> Result<(), Fault> {
    for &(name, ref value) in application.marker.value.entries() {
        if !matches!(name, "apiVersion" | "kind") {
            let message = format!("`type_meta` describes `apiVersion` and `kind`, not `{name}`");
            let help = "put markers on the field itself";
            return Err(Fault::unplaced(Problem::MalformedMarker, message, help));
        }
        let field = parse(&value.to_json())?;
        application.schema.set_field(name, field);
        application.claim(property_pointer(name));
    }
    Ok(())
}

/// Reads a schema that the user wrote. k8s-openapi would skip a misspelt keyword without a word,
/// so the schema is written out again to see what was lost.
pub fn parse(written: &Value) -> Result<Schema, Fault> {
    let schema = Schema::deserialize(written)
        .map_err(|error| malformed(format!("this is not a schema: {error}")))?;
    let kept = serde_json::to_value(&schema).unwrap_or_default();
    match first_lost_key(written, &kept) {
        Some(key) => Err(malformed(format!("a CRD's schema has no keyword `{key}`"))),
        None => Ok(schema),
    }
}

fn malformed(message: String) -> Fault {
    let help = "write the keywords as in a CRD's YAML";
    Fault::unplaced(Problem::MalformedMarker, message, help)
}

/// The first key in `written`, at any depth, that `kept` lacks. A null is meant to be dropped.
fn first_lost_key<'a>(written: &'a Value, kept: &Value) -> Option<&'a str> {
    match written {
        Value::Object(entries) => {
            let mut stated = entries.iter().filter(|(_, value)| !value.is_null());
            stated.find_map(|(key, value)| match kept.get(key) {
                Some(kept) => first_lost_key(value, kept),
                None => Some(key.as_str()),
            })
        }
        Value::Array(items) => {
            let mut items = items.iter().enumerate();
            items.find_map(|(index, item)| first_lost_key(item, &kept[index]))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_misspelt_keyword_is_found_at_any_depth() {
        let fault = parse(&json!({"anyOf": [{}, {"maxLenght": 3}]})).unwrap_err();
        assert_eq!(fault.message, "a CRD's schema has no keyword `maxLenght`");
        assert!(parse(&json!({"format": null, "default": {"any": 1}})).is_ok());
    }
}
