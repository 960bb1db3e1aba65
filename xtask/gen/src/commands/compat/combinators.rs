//! Compares `allOf`, `anyOf`, `oneOf` and `not`. A change counts as narrowing unless it plainly is not.

use serde_json::Value;

use crate::io::view::{INT_OR_STRING, View, is_int_or_string};

/// The combinators of `new` that may refuse what `old` accepts. `closed` says that `old` drops unknown fields.
pub fn narrowed(old: &Value, new: &Value, closed: bool) -> Vec<&'static str> {
    // No valid object had a field that is new, so a branch that requires one never applies to them.
    let is_absent = |name: &str| {
        closed
            && old["properties"].get(name).is_none()
            && new["properties"][name].get("default").is_none()
    };
    let applicable = |node: &Value, key: &str| branches(node, key, &is_absent);
    let within = |part: &[Value], whole: &[Value]| part.iter().all(|branch| whole.contains(branch));
    let mut found = Vec::new();
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let restates_type = new.flag(INT_OR_STRING) && is_int_or_string(&new[keyword]);
        if new.list(keyword).is_empty() || old[keyword] == new[keyword] || restates_type {
            continue;
        }
        let (before, after) = (applicable(old, keyword), applicable(new, keyword));
        let is_safe = match keyword {
            "allOf" => after.len() == new.list(keyword).len() && within(&after, &before),
            "anyOf" => [before, applicable(old, "oneOf")]
                .iter()
                .any(|old| !old.is_empty() && within(old, &after)),
            _ => !before.is_empty() && before.len() == after.len() && within(&before, &after),
        };
        found.extend((!is_safe).then_some(keyword));
    }
    let negated = |node: &Value| node.object("not").and_then(|not| simplify(not, &is_absent));
    found.extend(
        negated(new)
            .filter(|not| Some(not) != negated(old).as_ref())
            .map(|_| "not"),
    );
    found
}

fn branches(node: &Value, key: &str, is_absent: &dyn Fn(&str) -> bool) -> Vec<Value> {
    node.list(key)
        .iter()
        .filter_map(|branch| simplify(branch, is_absent))
        .collect()
}

/// `branch` without the parts that require an absent field, or `None` if it can't match without them.
fn simplify(branch: &Value, is_absent: &dyn Fn(&str) -> bool) -> Option<Value> {
    if branch.texts("required").any(is_absent) {
        return None;
    }
    let mut simple = branch.as_object()?.clone();
    for key in ["anyOf", "oneOf"]
        .into_iter()
        .filter(|key| !branch.list(key).is_empty())
    {
        let rest = Some(branches(branch, key, is_absent)).filter(|rest| !rest.is_empty())?;
        simple.insert(key.to_owned(), rest.into());
    }
    if let Some(not) = simple
        .remove("not")
        .and_then(|not| simplify(&not, is_absent))
    {
        simple.insert("not".to_owned(), not);
    }
    Some(simple.into())
}
