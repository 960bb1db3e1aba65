//! Which Rust source gave which part of a schema or a CRD.

use crdsmith_rules::{Failure, Problem};

use crate::shape::{Field, Item, Site};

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

/// A mistake that shows while the schema is built, and so is not in it.
#[derive(Clone)]
pub struct Fault {
    pub problem: Problem,
    pub message: String,
    pub help: String,
    /// Unknown inside a foreign type, until the field that holds it is reached.
    pub origin: Option<Origin>,
    /// The other side of a conflict, and what to say there.
    pub related: Option<(Origin, &'static str)>,
}

impl Fault {
    pub fn new(problem: Problem, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            problem,
            message: message.into(),
            help: help.into(),
            origin: None,
            related: None,
        }
    }

    #[must_use]
    pub fn at(self, origin: Origin) -> Self {
        Self {
            origin: Some(origin),
            ..self
        }
    }

    #[must_use]
    pub fn against(self, origin: Origin, text: &'static str) -> Self {
        Self {
            related: Some((origin, text)),
            ..self
        }
    }
}

impl From<Failure<'_>> for Fault {
    fn from(failure: Failure<'_>) -> Self {
        Self::new(
            failure.problem,
            failure.message().as_str(),
            failure.help().as_str(),
        )
    }
}

#[derive(Clone, Copy)]
enum Note {
    /// A type or a marker gave this part.
    Source(Origin),
    /// A field did. What is lifted around the field ends here.
    Field(Origin),
    Allow(&'static str),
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
            .for_each(|fault| _ = fault.origin.get_or_insert(origin));
    }

    pub fn allow(&mut self, pointer: impl Into<String>, name: &'static str) {
        self.notes.push((pointer.into(), Note::Allow(name)));
    }

    pub fn fault(&mut self, fault: impl Into<Fault>) {
        self.faults.push(fault.into());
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
            depth >= field && matches!(note, Note::Allow(name) if name == problem.name())
        };
        problem.is_lint() && self.above(pointer).any(lifts)
    }
}

/// The pointer from a schema to one of its properties.
pub fn property_pointer(name: &str) -> String {
    format!("/properties/{}", escape(name))
}

/// A key, as one step of a JSON pointer.
pub fn escape(key: &str) -> std::borrow::Cow<'_, str> {
    if key.contains(['~', '/']) {
        key.replace('~', "~0").replace('/', "~1").into()
    } else {
        key.into()
    }
}
