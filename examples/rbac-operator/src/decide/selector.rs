//! Label selectors, as strictly as Kubernetes reads them.

use crdsmith::controller::Selector;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

/// The selector, or what is wrong with it.
///
/// kube's own conversion lets `NotIn []` and a malformed key through, and either could select every namespace.
pub fn parse(selector: &LabelSelector) -> Result<Selector, String> {
    for (key, value) in selector.match_labels.iter().flatten() {
        check_label(key, std::slice::from_ref(value))?;
    }
    for requirement in selector.match_expressions.iter().flatten() {
        let (key, operator) = (&requirement.key, requirement.operator.as_str());
        let values = requirement.values.as_deref().unwrap_or_default();
        match (operator, values) {
            ("In" | "NotIn", [_, ..]) | ("Exists" | "DoesNotExist", []) => {
                check_label(key, values)?
            }
            ("In" | "NotIn", _) => return Err(format!("{operator} on {key:?} needs values")),
            ("Exists" | "DoesNotExist", _) => {
                return Err(format!("{operator} on {key:?} takes no values"));
            }
            _ => {
                return Err(format!(
                    "the operator {operator:?} is not In, NotIn, Exists or DoesNotExist"
                ));
            }
        }
    }
    Selector::try_from(selector.clone()).map_err(|error| error.to_string())
}

fn check_label(key: &str, values: &[String]) -> Result<(), String> {
    let valid_key = match key.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_name(name),
        None => is_name(key),
    };
    if !valid_key {
        return Err(format!("{key:?} is not a label key"));
    }
    match values
        .iter()
        .find(|value| !value.is_empty() && !is_name(value))
    {
        Some(value) => Err(format!("{value:?} is not a label value")),
        None => Ok(()),
    }
}

fn is_name(text: &str) -> bool {
    text.len() <= 63 && is_word(text, |c| c.is_ascii_alphanumeric(), "-_.")
}

/// Whether it is a DNS subdomain, as a label key's prefix and the name of a template are.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253
        && text
            .split('.')
            .all(|part| is_word(part, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), "-"))
}

/// Made of letters, with `joiners` allowed between the first and the last.
fn is_word(text: &str, letter: fn(char) -> bool, joiners: &str) -> bool {
    text.starts_with(letter)
        && text.ends_with(letter)
        && text.chars().all(|c| letter(c) || joiners.contains(c))
}
