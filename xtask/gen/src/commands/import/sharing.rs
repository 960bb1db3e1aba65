//! What to call an item that several fields hold, and when they had better have a type each.
//!
//! A name must be true of every field: `deny: Allow` is not. So a shared item is named for what the
//! fields' names end with, for its own content, or for both fields. If it can't be, it is copied.

use std::collections::{BTreeMap, BTreeSet};

use crdsmith_rules::case::capitalised;

use super::model::{Body, Group, Id, Item, Shape, Use};
use super::words::{pascal, singular, split};

/// The most letters that two fields' names may have together, for a struct to be named after them.
const LONGEST_PAIR: usize = 16;

/// The most letters of a name such as `AllowOrDeny`.
const LONGEST_CHOICE: usize = 32;

/// The last part of an item's name, if one fits all the fields that hold it.
pub fn last_part(item: &Item) -> Option<String> {
    let names = field_names(item);
    shared_ending(&names)
        .or_else(|| name_by_content(&item.definition.body))
        .or_else(|| either(&names))
}

/// A name that stands for each of `names`, which are in PascalCase.
pub fn common_name(names: &BTreeSet<String>) -> Option<String> {
    shared_ending(names).or_else(|| either(names))
}

/// The names of the fields that hold an item, in PascalCase.
pub fn field_names(item: &Item) -> BTreeSet<String> {
    item.uses.iter().map(field_name).collect()
}

fn field_name(used: &Use) -> String {
    pascal(used.trail.last().map_or("", String::as_str))
}

/// The words that all of `names` end with.
fn shared_ending(names: &BTreeSet<String>) -> Option<String> {
    let mut ending = split(names.first()?);
    for name in names {
        let words = split(name);
        while !words.ends_with(&ending) {
            ending.remove(0);
        }
    }
    let ending: String = ending.into_iter().map(capitalised).collect();
    (!ending.is_empty()).then_some(ending)
}

/// Such as `AllowOrDeny`.
fn either(names: &BTreeSet<String>) -> Option<String> {
    let [first, second] = Vec::from_iter(names)[..] else {
        return None;
    };
    let name = format!("{first}Or{second}");
    (!first.is_empty() && name.len() <= LONGEST_CHOICE).then_some(name)
}

/// A name from a struct's own fields, such as `NameAndValue`.
fn name_by_content(body: &Body) -> Option<String> {
    let Body::Struct { fields, .. } = body else {
        return None;
    };
    match fields.as_slice() {
        [] => Some("Empty".to_owned()),
        [first, second] if first.wire_name.len() + second.wire_name.len() <= LONGEST_PAIR => {
            Some(pascal(&first.wire_name) + "And" + &pascal(&second.wire_name))
        }
        _ => None,
    }
}

/// Gives a copy of each item that no name fits to the fields whose names end in one word.
pub fn separate(group: &mut Group) {
    // By the item that is copied, and the last word of a field's name.
    let mut copies = BTreeMap::<(Id, String), Id>::new();
    for id in 0..group.items.len() {
        let item = &mut group.items[id];
        if item.root.is_some() || item.resembles.is_some() || last_part(item).is_some() {
            continue;
        }
        let mut by_word = BTreeMap::<String, Vec<Use>>::new();
        for used in item.uses.drain(..) {
            let word = last_word(&field_name(&used));
            by_word.entry(word).or_default().push(used);
        }
        let definition = item.definition.clone();
        for (index, (word, uses)) in by_word.into_iter().enumerate() {
            let copy = Item {
                definition: definition.clone(),
                home: uses[0].version,
                uses,
                resembles: None,
                root: None,
            };
            if index == 0 {
                group.items[id] = copy;
            } else {
                copies.insert((id, word), group.items.len());
                group.items.push(copy);
            }
        }
    }

    let bodies = group.items.iter_mut().map(|item| &mut item.definition.body);
    for field in bodies.flat_map(Body::fields_mut) {
        let name = match field.slot.shape {
            Shape::List(_) | Shape::Map(_) => singular(&field.wire_name),
            _ => field.wire_name.clone(),
        };
        if let Shape::Item(id) = &mut field.slot.innermost_mut().shape
            && let Some(copy) = copies.get(&(*id, last_word(&pascal(&name))))
        {
            *id = *copy;
        }
    }
}

fn last_word(name: &str) -> String {
    split(name).pop().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_name_is_true_of_each() {
        let common = |names: &str| common_name(&names.split(' ').map(str::to_owned).collect());
        assert_eq!(common("CaSecretRef TokenSecretRef").unwrap(), "SecretRef");
        assert_eq!(common("SecretRef Ref").unwrap(), "Ref");
        assert_eq!(common("Deny Allow").unwrap(), "AllowOrDeny");
        assert_eq!(common("Deny Allow Audit"), None);
    }
}
