//! kube's rules and merge strategies, which are expressions of its own types.

use crdsmith_rules::markers::Key;
use serde_json::{Value, json};
use syn::Expr;

use super::entries::Entry;
use super::literals;
use super::plan::{Obstacle, Portable};
use crate::io::rust::marker::Marker;

/// What the entries of `#[x_kube(..)]` come to.
#[derive(Default)]
pub struct Extras {
    pub markers: Vec<Marker>,
    /// The entries that never reached the CRD.
    pub unreached: Vec<Entry>,
}

pub fn of_x_kube(entries: Vec<Entry>) -> Portable<Extras> {
    let mut extras = Extras::default();
    for entry in entries {
        match entry.key.as_str() {
            "validation" => extras.markers.push(rule(&entry)?),
            "merge_strategy" => {
                let markers = entry.expression().and_then(|it| merge_strategy(&it));
                let markers = markers.ok_or_else(|| Obstacle::computed(entry.span))?;
                if markers.is_empty() {
                    extras.unreached.push(entry);
                }
                extras.markers.extend(markers);
            }
            "crates" => {}
            _ => return Err(Obstacle::new(&entry.span, "no marker stands for this")),
        }
    }
    Ok(extras)
}

/// The marker for a `validation = ..`.
pub fn rule(entry: &Entry) -> Portable<Marker> {
    let keywords = entry.expression().and_then(|it| keywords(&it));
    let keywords = keywords.ok_or_else(|| Obstacle::computed(entry.span))?;
    Ok(Marker::group(
        Key::Rule,
        Marker::parts(Key::Rule, &keywords),
    ))
}

/// The rule as a CRD has it.
fn keywords(expression: &Expr) -> Option<Value> {
    if let Some(text) = literals::text(expression) {
        return Some(json!({"rule": text}));
    }
    match expression {
        Expr::Tuple(pair) if pair.elems.len() == 2 => {
            let rule = literals::text(&pair.elems[0])?;
            Some(json!({"rule": rule, "message": literals::text(&pair.elems[1])?}))
        }
        Expr::MethodCall(call) if call.args.len() == 1 => {
            let mut rule = keywords(&call.receiver)?;
            let (keyword, value) = setting(&call.method.to_string(), &call.args[0])?;
            // kube's rule has one message, of either sort.
            if keyword.starts_with("message") {
                rule.as_object_mut()?
                    .retain(|other, _| !other.starts_with("message"));
            }
            rule[keyword] = value;
            Some(rule)
        }
        _ => match literals::call(expression)? {
            (path, only) if path.iter().rev().nth(1)? == "Rule" => keywords(only),
            _ => None,
        },
    }
}

/// What one of `Rule`'s methods sets.
fn setting(method: &str, argument: &Expr) -> Option<(&'static str, Value)> {
    let plain = || literals::value(argument);
    match method {
        "field_path" => Some(("fieldPath", plain()?)),
        "optional_old_self" => Some(("optionalOldSelf", plain()?)),
        "reason" => {
            let name = literals::path(argument)?.pop()?;
            name.starts_with("FieldValue")
                .then(|| ("reason", name.into()))
        }
        "message" if let Some(text) = plain() => Some(("message", text)),
        "message" => {
            let (path, text) = literals::call(argument)?;
            let keyword = match path.last()?.as_str() {
                "Expression" => "messageExpression",
                "Message" => "message",
                _ => return None,
            };
            Some((keyword, literals::value(text)?))
        }
        _ => None,
    }
}

/// It has none for a struct's, whose keyword no CRD has.
fn merge_strategy(expression: &Expr) -> Option<Vec<Marker>> {
    let (path, keys) = match literals::call(expression) {
        Some((path, keys)) => (path, literals::value(keys)?),
        None => (literals::path(expression)?, json!([])),
    };
    let [.., owner, variant] = path.as_slice() else {
        return None;
    };
    let key = match owner.as_str() {
        "ListMerge" => Key::ListType,
        "MapMerge" => Key::MapType,
        "StructMerge" => return Some(Vec::new()),
        _ => return None,
    };
    let mut markers = vec![Marker::json(key, variant.to_lowercase())];
    for name in keys.as_array()? {
        markers.push(Marker::json(Key::ListMapKey, name.clone()));
    }
    Some(markers)
}
