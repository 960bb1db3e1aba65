//! Label selectors, as strictly as Kubernetes reads them.
//!
//! kube's own conversion lets `NotIn []` and a malformed key through, and either could select every
//! namespace. So each part is checked here first.

use crdsmith::controller::Selector;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use super::names::{is_label_key, is_label_value};

/// The selector, or what is wrong with it.
pub fn parse(selector: &LabelSelector) -> Result<Selector, String> {
    for (key, value) in selector.match_labels.iter().flatten() {
        check_label(key, std::slice::from_ref(value))?;
    }
    for requirement in selector.match_expressions.iter().flatten() {
        check_requirement(requirement)?;
    }
    Selector::try_from(selector.clone()).map_err(|error| error.to_string())
}

fn check_requirement(requirement: &LabelSelectorRequirement) -> Result<(), String> {
    let key = &requirement.key;
    let operator = requirement.operator.as_str();
    let values = requirement.values.as_deref().unwrap_or_default();
    let takes_values = match operator {
        "In" | "NotIn" => true,
        "Exists" | "DoesNotExist" => false,
        _ => {
            return Err(format!(
                "the operator {operator:?} is not In, NotIn, Exists or DoesNotExist"
            ));
        }
    };
    if takes_values && values.is_empty() {
        return Err(format!("{operator} on {key:?} needs values"));
    }
    if !takes_values && !values.is_empty() {
        return Err(format!("{operator} on {key:?} takes no values"));
    }
    check_label(key, values)
}

fn check_label(key: &str, values: &[String]) -> Result<(), String> {
    if !is_label_key(key) {
        return Err(format!("{key:?} is not a label key"));
    }
    for value in values {
        if !is_label_value(value) {
            return Err(format!("{value:?} is not a label value"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fault(key: &str, operator: &str, values: &[&str]) -> Option<String> {
        let requirement = json!({"key": key, "operator": operator, "values": values});
        let selector = serde_json::from_value(json!({"matchExpressions": [requirement]}));
        parse(&selector.unwrap()).err()
    }

    #[test]
    fn an_operator_has_values_exactly_if_it_compares_with_them() {
        assert_eq!(fault("team", "In", &["red"]), None);
        assert_eq!(fault("team", "Exists", &[]), None);
        assert_eq!(
            fault("team", "NotIn", &[]).unwrap(),
            r#"NotIn on "team" needs values"#
        );
        assert_eq!(
            fault("team", "Exists", &["red"]).unwrap(),
            r#"Exists on "team" takes no values"#
        );
    }

    #[test]
    fn what_no_label_can_be_is_refused() {
        assert_eq!(
            fault("a b", "DoesNotExist", &[]).unwrap(),
            r#""a b" is not a label key"#
        );
        assert_eq!(
            fault("team", "NotIn", &["a,b"]).unwrap(),
            r#""a,b" is not a label value"#
        );
    }
}
