//! Tells which item of one list is which of another, with no schema to name their keys.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde_json::Value;

/// The fields that Kubernetes' lists are most often keyed by.
const USUAL_KEYS: [&str; 2] = ["name", "type"];
/// How far from its own place an item that has changed is looked for.
const REACH: usize = 32;

/// For each of `targets`, the index of the one of `sources` that it is a version of, if any.
pub(crate) fn pair(sources: &[Value], targets: &[Value]) -> Vec<Option<usize>> {
    let key = USUAL_KEYS
        .into_iter()
        .find(|key| is_key(key, sources) && is_key(key, targets));
    match key {
        Some(key) => by_equality(sources, targets, |item| &item[key]),
        None => {
            let mut pairs = by_equality(sources, targets, |item| item);
            add_likest(&mut pairs, sources, targets);
            pairs
        }
    }
}

fn is_key(field: &str, items: &[Value]) -> bool {
    let mut values: Vec<&str> = items
        .iter()
        .filter_map(|item| item[field].as_str())
        .collect();
    values.sort_unstable();
    values.dedup();
    values.len() == items.len()
}

/// Pairs the items whose `identity` is equal, in their order.
fn by_equality<'a>(
    sources: &'a [Value],
    targets: &'a [Value],
    identity: impl Fn(&'a Value) -> &'a Value,
) -> Vec<Option<usize>> {
    let mut free = HashMap::<&Value, Vec<usize>>::new();
    for (index, source) in sources.iter().enumerate().rev() {
        free.entry(identity(source)).or_default().push(index);
    }
    let claim = |target| free.get_mut(identity(target))?.pop();
    targets.iter().map(claim).collect()
}

/// Pairs the rest, first those with the most fields alike. With none alike, an item is still the one
/// that had its place, unless the length has changed.
fn add_likest(pairs: &mut [Option<usize>], sources: &[Value], targets: &[Value]) {
    let mut is_taken = vec![false; sources.len()];
    for source in pairs.iter().flatten() {
        is_taken[*source] = true;
    }
    let mut candidates = Vec::new();
    for target in (0..targets.len()).filter(|target| pairs[*target].is_none()) {
        let near = target.saturating_sub(REACH)..sources.len().min(target + REACH);
        for source in near.filter(|source| !is_taken[*source]) {
            let alike = fields_alike(&sources[source], &targets[target]);
            if alike > 0 || (source == target && sources.len() == targets.len()) {
                candidates.push((Reverse(alike), source.abs_diff(target), target, source));
            }
        }
    }
    candidates.sort_unstable();
    for (_, _, target, source) in candidates {
        if pairs[target].is_none() && !is_taken[source] {
            pairs[target] = Some(source);
            is_taken[source] = true;
        }
    }
}

/// How many fields have one value in both, at any depth.
fn fields_alike(source: &Value, target: &Value) -> usize {
    let Some((source, target)) = source.as_object().zip(target.as_object()) else {
        return usize::from(source == target);
    };
    let common = target
        .iter()
        .filter_map(|(name, field)| Some((source.get(name)?, field)));
    common
        .map(|(source, target)| fields_alike(source, target))
        .sum()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pairs(sources: &Value, targets: &Value) -> Vec<Option<usize>> {
        pair(sources.as_array().unwrap(), targets.as_array().unwrap())
    }

    #[test]
    fn an_item_with_another_name_is_another_item() {
        let sources = json!([{ "name": "a", "port": 1 }, { "name": "b", "port": 2 }]);
        let targets = json!([{ "name": "c", "port": 1 }, { "name": "a", "port": 2 }]);
        assert_eq!(pairs(&sources, &targets), [None, Some(0)]);
    }

    #[test]
    fn with_no_key_the_likest_wins_over_the_nearest() {
        let sources = json!([{ "host": "a", "port": 1, "up": true }]);
        let targets =
            json!([{ "host": "b", "port": 2, "up": true }, { "host": "a", "port": 3, "up": true }]);
        assert_eq!(pairs(&sources, &targets), [None, Some(0)]);
    }

    #[test]
    fn an_item_that_has_changed_in_everything_is_known_by_its_place() {
        assert_eq!(
            pairs(&json!([{ "n": 1 }, 5]), &json!([{ "n": 2 }, 5])),
            [Some(0), Some(1)]
        );
        assert_eq!(
            pairs(&json!([{ "n": 1 }]), &json!([{ "n": 2 }, 5])),
            [None, None]
        );
    }
}
