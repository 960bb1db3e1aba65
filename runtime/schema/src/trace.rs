//! Which Rust source gave which part of a schema or a CRD.

use crdsmith_rules::{Finding, Problem};

use crate::shape::{Field, Item, Marker, Site, allows, find};
use crdsmith_rules::markers::Key;

/// A place in the user's source, and what is declared there.
#[derive(Clone, Copy)]
pub struct Origin {
    pub item: &'static Item,
    pub field: Option<&'static Field>,
    pub site: Site,
}

impl Origin {
    pub fn of(item: &'static Item) -> Self {
        Self {
            item,
            field: None,
            site: item.site,
        }
    }

    pub fn of_field(item: &'static Item, field: &'static Field) -> Self {
        Self {
            item,
            field: Some(field),
            site: field.site,
        }
    }

    #[must_use]
    pub fn at(self, site: Site) -> Self {
        Self { site, ..self }
    }

    /// Such as `GatewaySpec::hosts`.
    pub fn owner(&self) -> String {
        match self
            .field
            .filter(|field| !field.rust.starts_with(|first: char| first.is_ascii_digit()))
        {
            Some(field) => format!("{}::{}", self.item.name, field.rust),
            None => self.item.name.to_owned(),
        }
    }
}

/// A finding in the user's Rust, such as one that shows while the schema is built and so is not in
/// it. Inside a foreign type its place is unknown, until the field that holds that type is reached.
pub type Fault = Finding<Option<Origin>>;

#[derive(Clone, Copy)]
enum Note {
    /// A type or a marker gave this part.
    Source(Origin),
    /// A field did. What is lifted around the field ends here.
    Field(Origin),
    /// This problem is lifted from here down.
    Allow(Problem),
}

/// Notes by JSON pointer, relative to the schema or the CRD that the trace belongs to.
#[derive(Clone, Default)]
pub struct Trace {
    notes: Vec<(String, Note)>,
    faults: Vec<Fault>,
}

impl Trace {
    pub fn source(&mut self, pointer: impl Into<String>, origin: Origin) {
        self.notes.push((pointer.into(), Note::Source(origin)));
    }

    /// Says that the whole of this is a field's.
    pub(crate) fn field(&mut self, origin: Origin) {
        self.notes.push((String::new(), Note::Field(origin)));
        self.place_faults(origin);
    }

    pub(crate) fn place_faults(&mut self, origin: Origin) {
        self.faults
            .iter_mut()
            .for_each(|fault| _ = fault.place.get_or_insert(origin));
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

    pub fn fault(&mut self, fault: impl Into<Fault>) {
        self.faults.push(fault.into());
    }

    /// Whether a fault stops `gen-crds`. The schema may then have stand-ins.
    pub fn has_failed(&self) -> bool {
        self.faults.iter().any(|fault| fault.level.stops())
    }

    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter()
    }

    /// Takes in the trace of what is at `prefix`.
    pub fn nest(&mut self, prefix: &str, mut inner: Self) {
        inner
            .notes
            .iter_mut()
            .for_each(|(pointer, _)| pointer.insert_str(0, prefix));
        self.notes.append(&mut inner.notes);
        self.faults.append(&mut inner.faults);
    }

    /// Takes in the trace of a schema that was merged into this one's, its rules to the indexes in `rules`. The whole
    /// stays this one's.
    pub(crate) fn merge(&mut self, mut other: Self, rules: &[usize]) {
        const RULES: &str = "/x-kubernetes-validations/";
        other
            .notes
            .retain(|(pointer, note)| !pointer.is_empty() || matches!(note, Note::Allow(_)));
        for (pointer, _) in &mut other.notes {
            let Some(rest) = pointer.strip_prefix(RULES) else {
                continue;
            };
            let (index, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            if let Some(index) = index.parse().ok().and_then(|index: usize| rules.get(index)) {
                *pointer = format!("{RULES}{index}{rest}");
            }
        }
        self.nest("", other);
    }

    fn above<'a>(&'a self, pointer: &'a str) -> impl Iterator<Item = (usize, Note)> + 'a {
        let is_above = |own: &str| {
            pointer
                .strip_prefix(own)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.notes
            .iter()
            .filter(move |(own, _)| is_above(own))
            .map(|(own, note)| (own.len(), *note))
    }

    /// The nearest source at or above `pointer`. Of several at one place, the last was applied last.
    pub fn origin(&self, pointer: &str) -> Option<Origin> {
        let sources = self.above(pointer).filter_map(|(depth, note)| match note {
            Note::Source(origin) | Note::Field(origin) => Some((depth, origin)),
            Note::Allow(_) => None,
        });
        sources
            .max_by_key(|(depth, _)| *depth)
            .map(|(_, origin)| origin)
    }

    /// Whether `problem` is a lint that the field at `pointer`, its type, or the type that it is in lifts.
    pub fn allows(&self, pointer: &str, problem: Problem) -> bool {
        let fields = self
            .above(pointer)
            .filter(|(_, note)| matches!(note, Note::Field(_)));
        let field = fields.map(|(depth, _)| depth).max().unwrap_or(0);
        let lifts = |(depth, note)| {
            depth >= field && matches!(note, Note::Allow(lifted) if lifted == problem)
        };
        self.above(pointer).any(lifts)
    }
}
