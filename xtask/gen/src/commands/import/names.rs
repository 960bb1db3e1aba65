//! Names the types of a group.
//!
//! A type is named for what its description or Kubernetes calls it, or else for its field. Where
//! that is vague or taken, the names of the fields around it go in front, as few as will do. Each
//! part of a name must be true of every field that holds the type.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::model::{Body, Group, Id, Item, Shape, Use};
use super::sharing;
use super::words::{LONGEST, Scope, is_among, is_pascal, pascal, split};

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
    if item.root.is_some() {
        let kind = kind_name(&item.uses[0].trail[0]);
        return vec![kind.clone(), kind + "Resource"];
    }

    let kinds = item.uses.iter().map(|used| kind_name(&used.trail[0]));
    let kind = sharing::common_name(&kinds.collect()).unwrap_or_else(|| "Shared".to_owned());
    let is_shared = sharing::field_names(item).len() > 1;
    let mut names = Vec::from_iter(agreed_name(item));
    if is_shared || names.is_empty() {
        names.extend(item.resembles.map(str::to_owned));
    }

    let fallback = || item.resembles.unwrap_or("Field").to_owned();
    let mut name = sharing::last_part(item).unwrap_or_else(fallback);
    let is_one_word_enum = matches!(item.definition.body, Body::Enum(_)) && split(&name).len() == 1;
    if stands_alone(&name) && !is_one_word_enum {
        names.push(name.clone());
    }
    for parent in shared_parents(item).chain([kind]) {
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

fn kind_name(kind: &str) -> String {
    if is_pascal(kind) {
        kind.to_owned()
    } else {
        pascal(kind)
    }
}

/// Whether `name` can be a type's with no parent in front.
fn stands_alone(name: &str) -> bool {
    is_pascal(name) && !is_among(name, VAGUE)
}

/// The names that may go in front of an item's, nearest first. Each is true of all its uses.
fn shared_parents(item: &Item) -> impl Iterator<Item = String> {
    let of_uses = item.uses.iter().map(|used| parents(&used.trail[1..]));
    let of_uses: Vec<Vec<_>> = of_uses.map(Iterator::collect).collect();
    let depth = of_uses.iter().map(Vec::len).min().unwrap_or_default();
    (0..depth).filter_map(move |step| {
        let names = of_uses.iter().map(|parents| parents[step].clone());
        sharing::common_name(&names.collect())
    })
}

/// The names that may go in front of that of the last of `fields`, nearest first.
fn parents(fields: &[String]) -> impl Iterator<Item = String> {
    let outer = fields.iter().rev().skip(1);
    let telling = outer.filter(|field| *field != "spec");
    telling.take(MOST_STEPS - 1).map(|field| pascal(field))
}

/// The name in an item's descriptions, unless they differ on it.
fn agreed_name(item: &Item) -> Option<String> {
    let at_home = item.uses.iter().filter(|used| used.version == item.home);
    let mut names: BTreeSet<_> = at_home.filter_map(described_name).collect();
    names.pop_first().filter(|_| names.is_empty())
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
