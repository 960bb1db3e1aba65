//! Says where an object came back changed.

use serde_json::Value;

use crate::canonical::same;

/// Describes the first and innermost part that differs. `path` leads to the two values.
pub(super) fn first_difference(before: &Value, after: &Value, path: &str) -> Option<String> {
    if same(before, after) {
        return None;
    }
    if let Some(inner) = difference_inside(before, after, path) {
        return Some(inner);
    }
    let field = path.trim_start_matches('.');
    Some(format!("{field} was {before}, and came back as {after}"))
}

fn difference_inside(before: &Value, after: &Value, path: &str) -> Option<String> {
    match (before, after) {
        (Value::Object(old), Value::Object(new)) => old
            .keys()
            .chain(new.keys())
            .find_map(|key| first_difference(&before[key], &after[key], &format!("{path}.{key}"))),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            (0..old.len()).find_map(|i| first_difference(&old[i], &new[i], &format!("{path}[{i}]")))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_innermost_part_is_named_unless_a_list_changed_its_length() {
        let before = json!({"a": [1, {"b": 2}]});
        let against = |after| first_difference(&before, &after, "");
        assert_eq!(against(json!({"a": [1.0, {"b": 2}]})), None);
        assert_eq!(
            against(json!({"a": [1, {}]})).as_deref(),
            Some("a[1].b was 2, and came back as null")
        );
        assert_eq!(
            against(json!({"a": [1]})).as_deref(),
            Some(r#"a was [1,{"b":2}], and came back as [1]"#)
        );
    }
}
