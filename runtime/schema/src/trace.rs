//! Which Rust source gave which part of a schema or a CRD.
//!
//! A trace is a list of notes, each at a JSON pointer. It is built from the leaves up with its
//! schema: when a schema becomes a part of another, so does its trace, under a prefix. A question
//! about a pointer is answered from the notes at and above it.

use crdsmith_rules::markers::Key;
use crdsmith_rules::{Finding, Problem};

use crate::pointer::{RULES, is_within};
use crate::reading::{Choice, Frozen, Reading, Wanted};
use crate::shape::{Field, Item, Marker, Site, allows, find};

/// A place in the user's source, and what is declared there.
#[derive(Clone, Copy)]
pub struct Origin {
    /// The type that it is in.
    pub item: &'static Item,
    /// The field that it is on, if any.
    pub field: Option<&'static Field>,
    /// The token to point at, in the item's file.
    pub site: Site,
}

impl Origin {
    /// The declaration of a type.
    pub fn of(item: &'static Item) -> Self {
        Self {
            item,
            field: None,
            site: item.site,
        }
    }

    /// The declaration of one of its fields.
    pub fn of_field(item: &'static Item, field: &'static Field) -> Self {
        Self {
            item,
            field: Some(field),
            site: field.site(),
        }
    }

    /// Another token of the same declaration, such as one of its markers.
    #[must_use]
    pub fn at(self, site: Site) -> Self {
        Self { site, ..self }
    }

    /// What is declared, such as `GatewaySpec::hosts`. A field with no name goes by its type's.
    pub fn owner(&self) -> String {
        match self.field {
            Some(field) if !field.rust.starts_with(|first: char| first.is_ascii_digit()) => {
                format!("{}::{}", self.item.name, field.rust)
            }
            _ => self.item.name.to_owned(),
        }
    }
}

/// A finding in the user's Rust, such as one that shows while the schema is built and so is not in
/// it. Inside a foreign type its place is unknown, until the field that holds that type is reached.
pub type Fault = Finding<Option<Origin>>;

#[derive(Clone)]
enum Note {
    /// A type or a marker gave this part.
    Source(Origin),
    /// A field did. What is lifted around the field ends here.
    Field(Origin),
    /// This problem is lifted from here down.
    Allow(Problem),
    /// Rust reads this node so.
    Reading(Reading),
    /// `immutable` wrote this rule.
    Frozen(Frozen),
    /// A one-of marker did.
    Choice(Choice),
    /// This node should get a rule, for the sake of what is declared there.
    Wanted(Wanted, Option<Origin>),
}

/// Where the parts of a schema or a CRD came from, and what went wrong while it was built.
#[derive(Clone, Default)]
pub struct Trace {
    /// By JSON pointer from the top of what the trace belongs to, in the order of their making.
    notes: Vec<(String, Note)>,
    faults: Vec<Fault>,
}

impl Trace {
    /// Notes that `origin` gave what is at `pointer`.
    pub fn source(&mut self, pointer: impl Into<String>, origin: Origin) {
        self.notes.push((pointer.into(), Note::Source(origin)));
    }

    /// Notes that the whole of this is a field's.
    pub(crate) fn field(&mut self, origin: Origin) {
        self.notes.push((String::new(), Note::Field(origin)));
        self.place_faults(origin);
    }

    /// Gives a place to each fault that has none yet.
    pub(crate) fn place_faults(&mut self, origin: Origin) {
        for fault in &mut self.faults {
            fault.place.get_or_insert(origin);
            weigh(fault);
        }
    }

    /// Lifts, for the whole of this, what the `allow`s among `markers` name.
    pub fn allow(&mut self, markers: &'static [Marker]) {
        if find(markers, Key::Allow).is_none() {
            return;
        }
        for &problem in Problem::ALL {
            if allows(markers, problem) {
                self.lift("", problem);
            }
        }
    }

    /// Lifts `problem` at `pointer` and below.
    pub(crate) fn lift(&mut self, pointer: impl Into<String>, problem: Problem) {
        self.notes.push((pointer.into(), Note::Allow(problem)));
    }

    /// Drops the warnings so far that the `allow`s among `markers` name.
    pub(crate) fn lift_warnings(&mut self, markers: &[Marker]) {
        self.faults
            .retain(|fault| fault.level.stops() || !allows(markers, fault.problem));
    }

    /// Notes how Rust reads the node at `pointer`.
    pub(crate) fn read_as(&mut self, pointer: impl Into<String>, reading: Reading) {
        self.notes.push((pointer.into(), Note::Reading(reading)));
    }

    /// Notes what the rule at `pointer` binds, in place of any earlier note of that.
    pub(crate) fn freeze(&mut self, pointer: String, frozen: Frozen) {
        self.notes
            .retain(|(other, note)| *other != pointer || !matches!(note, Note::Frozen(_)));
        self.notes.push((pointer, Note::Frozen(frozen)));
    }

    /// How Rust reads the node at `pointer`.
    pub(crate) fn readings(&self, pointer: &str) -> impl Iterator<Item = Reading> {
        self.at(pointer).filter_map(|note| match note {
            Note::Reading(reading) => Some(*reading),
            _ => None,
        })
    }

    /// The fields whose property is at `pointer`. Several variants may share one.
    pub(crate) fn fields(&self, pointer: &str) -> impl Iterator<Item = Origin> {
        self.at(pointer).filter_map(|note| match note {
            Note::Field(origin) => Some(*origin),
            _ => None,
        })
    }

    /// What the rule at `pointer` binds, if `immutable` wrote it.
    pub(crate) fn frozen(&self, pointer: &str) -> Option<Frozen> {
        let notes = self.at(pointer).filter_map(|note| match note {
            Note::Frozen(frozen) => Some(frozen.clone()),
            _ => None,
        });
        notes.reduce(Frozen::and)
    }

    /// Notes what the rule at `pointer` counts.
    pub(crate) fn choose(&mut self, pointer: String, choice: Choice) {
        self.notes.push((pointer, Note::Choice(choice)));
    }

    /// What the rule at `pointer` counts, if a one-of marker wrote it.
    pub(crate) fn choice(&self, pointer: &str) -> Option<&Choice> {
        self.at(pointer).find_map(|note| match note {
            Note::Choice(choice) => Some(choice),
            _ => None,
        })
    }

    /// Asks for a rule on the whole of this.
    pub(crate) fn want(&mut self, rule: Wanted, origin: Option<Origin>) {
        self.notes.push((String::new(), Note::Wanted(rule, origin)));
    }

    /// The rules that were asked for, each with the pointer of its node.
    pub(crate) fn wanted(&self) -> impl Iterator<Item = (&str, &Wanted, Option<Origin>)> {
        self.notes.iter().filter_map(|(pointer, note)| match note {
            Note::Wanted(rule, origin) => Some((pointer.as_str(), rule, *origin)),
            _ => None,
        })
    }

    /// Records a mistake.
    pub fn fault(&mut self, fault: impl Into<Fault>) {
        let mut fault = fault.into();
        weigh(&mut fault);
        self.faults.push(fault);
    }

    /// Takes the places and the warnings of `like`, the trace of a schema that this one is taken to
    /// hold. Its own warnings are those over again, with no place.
    pub(crate) fn take_places(&mut self, like: Self) {
        let is_a_place = |note: &Note| note.origin().is_some() || matches!(note, Note::Allow(_));
        let places = like.notes.into_iter().filter(|(_, note)| is_a_place(note));
        self.notes.extend(places);
        self.faults.retain(|fault| fault.level.stops());
        let warnings = like.faults.into_iter().filter(|fault| !fault.level.stops());
        self.faults.extend(warnings);
    }

    /// Takes what `other`, the trace of another schema for the same type, says of how Rust reads it.
    pub(crate) fn take_readings(&mut self, other: Self) {
        let notes = other.notes.into_iter();
        let readings = notes.filter(|(_, note)| matches!(note, Note::Reading(_)));
        self.notes.extend(readings);
    }

    /// Whether a fault stops `gen-crds`. The schema may then have stand-ins.
    pub fn has_failed(&self) -> bool {
        self.faults.iter().any(|fault| fault.level.stops())
    }

    /// Every mistake, in the order that they were found in.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter()
    }

    /// Takes in the trace of what is at `prefix`.
    pub fn nest(&mut self, prefix: &str, mut inner: Self) {
        for (pointer, _) in &mut inner.notes {
            pointer.insert_str(0, prefix);
        }
        self.notes.append(&mut inner.notes);
        self.faults.append(&mut inner.faults);
    }

    /// Takes in the trace of a schema that was merged into this one's, whose rules now have the
    /// indexes in `rule_indexes`. The whole stays this one's.
    pub(crate) fn merge(&mut self, mut other: Self, rule_indexes: &[usize]) {
        let claims_the_whole =
            |(pointer, note): &(String, Note)| pointer.is_empty() && note.is_of_the_whole();
        other.notes.retain(|entry| !claims_the_whole(entry));
        for (pointer, _) in &mut other.notes {
            if let Some(moved) = renumber_rule(pointer, rule_indexes) {
                *pointer = moved;
            }
        }
        self.nest("", other);
    }

    /// The nearest source at or above `pointer`. Of several at one pointer, the last was applied
    /// last.
    pub fn origin(&self, pointer: &str) -> Option<Origin> {
        let notes = self.at_or_above(pointer);
        let sources = notes.filter_map(|(depth, note)| Some((depth, note.origin()?)));
        let (_, nearest) = sources.max_by_key(|(depth, _)| *depth)?;
        Some(nearest)
    }

    /// Whether `problem` is a lint that is lifted by the field at `pointer`, by its type, or by the
    /// type that it is in.
    pub fn allows(&self, pointer: &str, problem: Problem) -> bool {
        let mut field_depth = 0;
        let mut lifted_depth = None;
        for (depth, note) in self.at_or_above(pointer) {
            match note {
                Note::Field(_) => field_depth = field_depth.max(depth),
                Note::Allow(lifted) if *lifted == problem => {
                    lifted_depth = lifted_depth.max(Some(depth));
                }
                _ => {}
            }
        }
        lifted_depth.is_some_and(|depth| depth >= field_depth)
    }

    fn at<'t>(&'t self, pointer: &str) -> impl Iterator<Item = &'t Note> {
        let here = self.notes.iter().filter(move |(other, _)| other == pointer);
        here.map(|(_, note)| note)
    }

    /// The notes on the way to `pointer`, each with the length of its own pointer as its depth.
    fn at_or_above<'a>(&'a self, pointer: &'a str) -> impl Iterator<Item = (usize, &'a Note)> {
        let on_the_way = self
            .notes
            .iter()
            .filter(|(outer, _)| is_within(pointer, outer));
        on_the_way.map(|(outer, note)| (outer.len(), note))
    }
}

impl Note {
    fn origin(&self) -> Option<Origin> {
        match self {
            Self::Source(origin) | Self::Field(origin) => Some(*origin),
            _ => None,
        }
    }

    /// Whether it stops being true once its node is merged with others.
    fn is_of_the_whole(&self) -> bool {
        self.origin().is_some() || matches!(self, Self::Reading(Reading::Closed))
    }
}

/// The type that a fault is in has a say in its level.
fn weigh(fault: &mut Fault) {
    if let Some(origin) = fault.place {
        fault.level = origin.item.weigh(fault.level);
    }
}

/// If `pointer` leads into one of the top node's rules, the same with that rule's new index.
fn renumber_rule(pointer: &str, new_indexes: &[usize]) -> Option<String> {
    let in_rules = pointer.strip_prefix(RULES)?;
    let index_end = in_rules.find('/').unwrap_or(in_rules.len());
    let (old_index, below) = in_rules.split_at(index_end);
    let new_index = new_indexes.get(old_index.parse::<usize>().ok()?)?;
    Some(format!("{RULES}{new_index}{below}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pointer::rule_pointer;
    use crate::shape::samples::structure;

    fn origin(site: u64) -> Origin {
        Origin::of(structure("Spec", vec![]).get().item().unwrap()).at(Site(site))
    }

    fn site(trace: &Trace, pointer: &str) -> Option<u64> {
        Some(trace.origin(pointer)?.site.0)
    }

    #[test]
    fn the_nearest_source_answers_and_of_two_the_later() {
        let mut trace = Trace::default();
        trace.source("/a", origin(1));
        trace.source("/a", origin(2));
        trace.source("", origin(3));
        assert_eq!(site(&trace, "/a/b"), Some(2));
        assert_eq!(site(&trace, "/ab"), Some(3));
    }

    #[test]
    fn what_is_lifted_around_a_field_ends_at_it() {
        let lint = Problem::UnguardedOptional;
        let mut field = Trace::default();
        field.field(origin(1));
        let mut trace = Trace::default();
        trace.nest("/properties/a", field);
        trace.lift("", lint);
        assert!(trace.allows("/items", lint));
        assert!(!trace.allows("/properties/a", lint));
        trace.lift("/properties/a", lint);
        assert!(trace.allows("/properties/a/items", lint));
    }

    #[test]
    fn a_merged_trace_follows_its_rules_and_gives_up_the_whole() {
        let mut inner = Trace::default();
        inner.source("", origin(1));
        inner.source(rule_pointer(0) + "/message", origin(2));
        let mut trace = Trace::default();
        trace.merge(inner, &[4]);
        assert_eq!(site(&trace, &(rule_pointer(4) + "/message")), Some(2));
        assert_eq!(site(&trace, &(rule_pointer(0) + "/message")), None);
    }
}
