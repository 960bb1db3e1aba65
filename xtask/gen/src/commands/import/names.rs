//! Names the types of a group.
//!
//! A type is named for what its description or Kubernetes calls it, or else for its field. Where that is vague or taken,
//! the names of the fields around it go in front, as few as will do.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::model::{Body, Group, Id, Item, Shape, Use};
use super::words::{Scope, capitalised, is_pascal, pascal, split};

/// What a module's types must not hide: the prelude, and what any module may import.
const RESERVED: &str = "Self String Option Some None Result Ok Err Vec Box Clone Copy Debug Default Eq PartialEq Ord \
    PartialOrd Hash Send Sync Sized Drop Fn From Into Iterator Extend Future ToString Serialize Deserialize BTreeMap \
    Value Time Quantity IntOrString ByteString ObjectMeta";

/// Field names that say nothing without their parent's.
const VAGUE: &str = "Spec Status Type Kind Name Metadata Config Item Data Ref From To Key Mode Template Source Target";

/// The verbs that follow a type's name in a Go doc comment.
const VERBS: &str =
    "is defines describes represents contains specifies holds identifies configures provides";

/// The most fields whose names go into one type's.
const MOST_STEPS: usize = 5;

fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|other| other == word)
}

/// The name of each item.
pub fn assign(group: &Group) -> Vec<String> {
    let fields = group
        .items
        .iter()
        .flat_map(|item| item.definition.body.fields());
    let imported = fields.filter_map(|(_, slot)| match slot.leaf() {
        Shape::Extern(path) => path.rsplit("::").next(),
        _ => None,
    });
    let mut reserved: Vec<_> = RESERVED.split_whitespace().chain(imported).collect();
    reserved.sort_unstable();
    reserved.dedup();

    let mut modules = BTreeMap::<usize, Vec<Id>>::new();
    for (id, item) in group.items.iter().enumerate() {
        modules.entry(item.home).or_default().push(id);
    }
    let mut names = vec![String::new(); group.items.len()];
    for ids in modules.into_values() {
        let mut scope = Scope::new(reserved.iter().copied());
        let mut waiting: Vec<_> = ids
            .into_iter()
            .map(|id| (id, candidates(&group.items[id])))
            .collect();
        // Roots choose first, then their fields, and so on down.
        waiting.sort_by_key(|(id, _)| group.items[*id].uses[0].trail.len());
        let mut rivals = HashMap::<&str, usize>::new();
        for name in waiting.iter().flat_map(|(_, candidates)| candidates) {
            *rivals.entry(name).or_default() += 1;
        }
        for (id, candidates) in &waiting {
            let item = &group.items[*id];
            let mut free = candidates.iter().filter(|name| !scope.has(name));
            let has_right_of_way = item.root.is_some() || item.uses[0].trail.len() == 2;
            let best = free
                .clone()
                .find(|name| has_right_of_way || rivals[name.as_str()] == 1)
                .or_else(|| free.next());
            names[*id] = scope.take(best.unwrap_or(&candidates[0]));
        }
    }
    names
}

/// The names that would suit `item`, best first. There is at least one.
fn candidates(item: &Item) -> Vec<String> {
    let uses: Vec<_> = item
        .uses
        .iter()
        .filter(|used| used.version == item.home)
        .collect();
    let (kind, fields) = uses[0]
        .trail
        .split_first()
        .expect("a trail starts with the kind");
    let kind = if is_pascal(kind) {
        kind.clone()
    } else {
        pascal(kind)
    };
    if item.root.is_some() {
        return vec![kind.clone(), kind + "Resource"];
    }
    let is_enum = matches!(item.definition.body, Body::Enum(_));
    let (own, is_shared) = own_name(item, &uses);
    let mut names: Vec<_> = uses
        .iter()
        .find_map(|used| described_name(used))
        .into_iter()
        .collect();
    names.extend(
        item.resembles
            .filter(|_| is_shared || names.is_empty())
            .map(str::to_owned),
    );

    let is_vague = is_among(&own, VAGUE) || (is_enum && split(&own).len() == 1) || !is_pascal(&own);
    names.extend((!is_vague).then(|| own.clone()));
    let parents = fields
        .iter()
        .rev()
        .skip(1)
        .filter(|field| *field != "spec")
        .map(|field| pascal(field));
    let mut name = own;
    for parent in parents.take(MOST_STEPS - 1).chain([kind]) {
        if !name.starts_with(&parent) || !is_pascal(&name) || is_among(&name, VAGUE) {
            name = parent + &name;
            names.extend(Some(name.replace('_', "")).filter(|name| is_pascal(name)));
        }
    }
    if names.is_empty() {
        names.push(name.replace('_', ""));
    }
    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    names
}

/// The last part of its name, and whether fields of several names share it.
fn own_name(item: &Item, uses: &[&Use]) -> (String, bool) {
    let mut counts = BTreeMap::<String, usize>::new();
    for field in uses.iter().filter_map(|used| used.trail.last()) {
        *counts.entry(pascal(field)).or_default() += 1;
    }
    let is_shared = counts.len() > 1;
    let commonest = counts
        .iter()
        .rev()
        .max_by_key(|(_, count)| **count)
        .map_or("", |(name, _)| name);
    let mut ending = split(commonest);
    for name in counts.keys() {
        let alike = split(name)
            .iter()
            .rev()
            .zip(ending.iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        ending.drain(..ending.len() - alike);
    }
    let name = match &item.definition.body {
        _ if !ending.is_empty() => ending.into_iter().map(capitalised).collect(),
        // Fields with nothing in common are no guide, but a small struct's own fields are.
        Body::Struct { fields, .. } if is_shared && fields.is_empty() => "Empty".to_owned(),
        Body::Struct { fields, .. }
            if is_shared && matches!(&fields[..], [a, b] if a.0.len() + b.0.len() <= 16) =>
        {
            fields
                .iter()
                .map(|(name, _)| pascal(name))
                .collect::<Vec<_>>()
                .join("And")
        }
        _ if commonest.is_empty() => "Field".to_owned(),
        _ => commonest.to_owned(),
    };
    (name, is_shared)
}

/// The Go type's name, from an item's description such as "HTTPRouteRule defines ..". A field's begins with the field's.
fn described_name(used: &Use) -> Option<String> {
    let mut words = used.description.split_whitespace();
    let (name, verb) = (words.next()?, words.next()?);
    let is_name = is_pascal(name)
        && name.len() < 60
        && !is_among(name, "This It Each Here There")
        && !is_among(name, VAGUE);
    (used.is_bare && is_name && is_among(verb, VERBS)).then(|| name.to_owned())
}
