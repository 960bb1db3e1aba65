//! Finds a condition whose reason the server would refuse, and with it the whole status.
//!
//! Many kinds take any reason, so only a root's own schema may refuse one. It is built only once a
//! reason looks wrong.

use crdsmith_schema::build::Builder;
use crdsmith_schema::openapi::SchemaExt;
use crdsmith_schema::registry::{self, Root};
use crdsmith_schema::value;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::object::Object;

/// The most that Kubernetes' `Condition` takes.
const MAX_LENGTH: usize = 1024;

/// Checks the conditions that an edit of a `K` has added or changed.
pub(super) fn check<K: Object>(before: &Value, after: &Value) -> Result<()> {
    let mut suspects = Vec::new();
    find_suspects(before, after, &mut Vec::new(), &mut suspects);
    let is_refused = |(path, condition): &(Vec<&str>, &Value)| {
        root_of::<K>().is_some_and(|root| refuses(root, path, &condition["reason"]))
    };
    let Some((_, condition)) = suspects.into_iter().find(is_refused) else {
        return Ok(());
    };
    Err(Error::new(format!(
        "the condition {} has the reason {}, which the server would refuse: use one CamelCase \
         word, and put the rest into the message",
        condition["type"], condition["reason"]
    )))
}

/// Adds each condition whose reason is no plain word, with the keys that lead to its list.
fn find_suspects<'a>(
    before: &Value,
    after: &'a Value,
    path: &mut Vec<&'a str>,
    suspects: &mut Vec<(Vec<&'a str>, &'a Value)>,
) {
    for (key, field) in after.as_object().into_iter().flatten() {
        path.push(key);
        find_suspects(&before[key], field, path, suspects);
        path.pop();
    }
    for item in after.as_array().into_iter().flatten() {
        let is_odd = item["reason"]
            .as_str()
            .is_some_and(|reason| !is_word(reason));
        if is_odd
            && item["type"].is_string()
            && !before.as_array().is_some_and(|old| old.contains(item))
        {
            suspects.push((path.clone(), item));
        }
        path.push("");
        find_suspects(&Value::Null, item, path, suspects);
        path.pop();
    }
}

fn is_word(reason: &str) -> bool {
    reason.len() <= MAX_LENGTH
        && reason.starts_with(|first: char| first.is_ascii_alphabetic())
        && reason.chars().all(|letter| letter.is_ascii_alphanumeric())
}

fn root_of<K: Object>() -> Option<&'static Root> {
    registry::roots().find(|root| {
        let names = root.names;
        names.kind == K::kind(&())
            && names.group == K::group(&())
            && names.version == K::version(&())
    })
}

/// Whether the root's schema refuses `reason` in an item of the list at `path`.
fn refuses(root: &Root, path: &[&str], reason: &Value) -> bool {
    let schema = Builder::default().shape(root.shape).schema;
    let mut steps = path.iter().chain(&["", "reason"]);
    let node = steps.try_fold(&schema, |node, step| {
        node.items().or_else(|| node.child(step))
    });
    node.is_some_and(|node| !value::check(node, reason).findings.is_empty())
}
