//! Names the types of a group.
//!
//! A type is named for what its description or Kubernetes calls it, or else for its field. Where
//! that is vague or taken, the names of the fields around it go in front, as few as will do.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::model::{Body, Group, Id, Item, Shape, Use};
use super::words::{LONGEST, Scope, capitalised, is_among, is_pascal, pascal, split};

/// What a module's types must not hide: the prelude, and what any module may import.
const RESERVED: &str = "Self String Option Some None Result Ok Err Vec Box Clone Copy Debug \
    Default Eq PartialEq Ord PartialOrd Hash Send Sync Sized Drop Fn From Into Iterator Extend \
    Future ToString Serialize Deserialize BTreeMap Value Time Quantity IntOrString ByteString \
    ObjectMeta";

/// Field names that say nothing without their parent's.
const VAGUE: &str = "Spec Status Type Kind Name Metadata Config Item Data Ref From To Key Mode \
    Template Source Target";

/// The verbs that follow a type's name in a Go doc comment.
const VERBS: &str =
    "is defines describes represents contains specifies holds identifies configures provides";

/// Words that stand before those verbs, and are no type's name.
const PRONOUNS: &str = "This It Each Here There";

/// The most fields whose names go into one type's.
const MOST_STEPS: usize = 5;

/// The most letters that two fields' names may have together, for a struct to be named after them.
const LONGEST_PAIR: usize = 16;

/// The name of each item.
pub fn assign(group: &Group) -> Vec<String> {
    let reserved = reserved(group);
    let mut names = vec![String::new(); group.items.len()];
    for version in 0..group.versions.len() {
        let mut waiting = Vec::new();
        for (id, item) in group.items.iter().enumerate() {
            if item.home == version {
                waiting.push(Unnamed::new(id, item));
            }
        }
        // Roots choose first, then their fields, and so on down.
        waiting.sort_by_key(|unnamed| unnamed.depth);

        let mut suitors = HashMap::<&str, usize>::new();
        for name in waiting.iter().flat_map(|unnamed| &unnamed.candidates) {
            *suitors.entry(name).or_default() += 1;
        }
        let mut scope = Scope::new(reserved.iter().copied());
        for unnamed in &waiting {
            let best = unnamed.best(&scope, &suitors);
            names[unnamed.id] = scope.take(best);
        }
    }
    names
}

/// The names that no item may have.
fn reserved(group: &Group) -> HashSet<&str> {
    let mut names: HashSet<_> = RESERVED.split_whitespace().collect();
    for item in &group.items {
        for field in item.definition.body.fields() {
            if let Shape::Extern(path) = field.slot.leaf() {
                names.extend(path.rsplit("::").next());
            }
        }
    }
    names
}

/// An item that waits for its name.
struct Unnamed {
    id: Id,
    /// How many fields lead from a root to its first use.
    depth: usize,
    /// Whether it is a root or a root's field, which takes a name that others would like too.
    has_right_of_way: bool,
    /// The names that would suit it, best first. There is at least one.
    candidates: Vec<String>,
}

impl Unnamed {
    fn new(id: Id, item: &Item) -> Self {
        let depth = item.uses[0].trail.len() - 1;
        Self {
            id,
            depth,
            has_right_of_way: item.root.is_some() || depth == 1,
            candidates: candidates(item),
        }
    }

    /// The first free name, or better one that would suit no other item. `suitors` counts those.
    fn best(&self, scope: &Scope, suitors: &HashMap<&str, usize>) -> &str {
        let mut free = self.candidates.iter().filter(|name| !scope.has(name));
        let is_uncontested = |name: &&String| self.has_right_of_way || suitors[name.as_str()] == 1;
        let uncontested = free.clone().find(is_uncontested);
        uncontested.or(free.next()).unwrap_or(&self.candidates[0])
    }
}

/// The names that would suit `item`, best first: the one in its description, that of the Kubernetes
/// type that it copies, its field's, and then its field's with more and more parents in front.
fn candidates(item: &Item) -> Vec<String> {
    let mut uses: Vec<_> = item.uses.iter().collect();
    uses.retain(|used| used.version == item.home);
    let trail = &uses[0].trail;
    let kind = if is_pascal(&trail[0]) {
        trail[0].clone()
    } else {
        pascal(&trail[0])
    };
    if item.root.is_some() {
        return vec![kind.clone(), kind + "Resource"];
    }

    let field_names = field_names(&uses);
    let is_shared = field_names.len() > 1;
    let mut names = Vec::new();
    names.extend(uses.iter().find_map(|used| described_name(used)));
    if is_shared || names.is_empty() {
        names.extend(item.resembles.map(str::to_owned));
    }

    let body = &item.definition.body;
    let mut name = last_part(body, &field_names);
    let is_one_word_enum = matches!(body, Body::Enum(_)) && split(&name).len() == 1;
    if stands_alone(&name) && !is_one_word_enum {
        names.push(name.clone());
    }
    for parent in parents(&trail[1..]).chain([kind]) {
        if name.starts_with(&parent) && stands_alone(&name) {
            continue;
        }
        name = parent + &name;
        let joined = name.replace('_', "");
        if is_pascal(&joined) {
            names.push(joined);
        }
    }
    if names.is_empty() {
        names.push(name.replace('_', ""));
    }

    let mut seen = HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    names
}

/// Whether `name` can be a type's with no parent in front.
fn stands_alone(name: &str) -> bool {
    is_pascal(name) && !is_among(name, VAGUE)
}

/// The names that may go in front of that of the last of `fields`, nearest first.
fn parents(fields: &[String]) -> impl Iterator<Item = String> {
    let outer = fields.iter().rev().skip(1);
    let telling = outer.filter(|field| *field != "spec");
    telling.take(MOST_STEPS - 1).map(|field| pascal(field))
}

/// The names of the fields that hold an item, in PascalCase, and how often each does.
fn field_names(uses: &[&Use]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for field in uses.iter().filter_map(|used| used.trail.last()) {
        *counts.entry(pascal(field)).or_default() += 1;
    }
    counts
}

/// The last part of an item's name: the words that the names of its fields all end with.
fn last_part(body: &Body, field_names: &BTreeMap<String, usize>) -> String {
    let commonest = field_names.iter().rev().max_by_key(|(_, count)| **count);
    let commonest = commonest.map_or("", |(name, _)| name);
    let mut ending = split(commonest);
    for name in field_names.keys() {
        let words = split(name);
        while !words.ends_with(&ending) {
            ending.remove(0);
        }
    }
    if !ending.is_empty() {
        return ending.into_iter().map(capitalised).collect();
    }
    // Fields with nothing in common are no guide, but a small struct's own fields are.
    if field_names.len() > 1
        && let Some(name) = name_by_content(body)
    {
        return name;
    }
    if commonest.is_empty() {
        return "Field".to_owned();
    }
    commonest.to_owned()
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

/// The Go type's name, from a description such as "HTTPRouteRule defines ..". That of a field
/// begins with the field's name instead, so only a bare use tells.
fn described_name(used: &Use) -> Option<String> {
    let mut words = used.description.split_whitespace();
    let name = words.next()?;
    let verb = words.next()?;
    let is_name = stands_alone(name) && name.len() < LONGEST && !is_among(name, PRONOUNS);
    (used.is_bare && is_name && is_among(verb, VERBS)).then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_item_is_named_for_what_its_fields_end_with() {
        let body = Body::Struct {
            fields: Vec::new(),
            keeps_others: false,
        };
        let named = |fields: [&str; 2]| last_part(&body, &fields.map(|f| (f.to_owned(), 1)).into());
        assert_eq!(named(["CaSecretRef", "TokenSecretRef"]), "SecretRef");
        assert_eq!(named(["SecretRef", "Ref"]), "Ref");
        assert_eq!(named(["Ingress", "Gateway"]), "Empty");
    }
}
