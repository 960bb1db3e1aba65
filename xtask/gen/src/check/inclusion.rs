//! Decides whether one pattern matches all that another does.
//!
//! Both run side by side as lazy DFAs, over every string at once, shortest first. The search ends
//! with a string that tells them apart, or when there is no new pair of states left to reach.

use std::collections::{HashSet, VecDeque};

use crdsmith_rules::pattern::to_rust;
use regex_automata::Input;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;

/// The search gives up after this many states.
const MAX_STATES: usize = 20_000;
/// To build one state of a machine takes about as long as this many steps.
const STEPS_TO_BUILD: usize = 30;
/// A longer minimum length is taken as this, which only makes the answer more careful.
const MAX_MIN_LENGTH: u64 = 16;

/// Whether a pattern matches all of some strings.
#[derive(Clone, Debug, PartialEq)]
pub enum Inclusion {
    /// It does.
    Included,
    /// Here is one that it doesn't match.
    Refused(String),
    /// The pattern is invalid, or the question is too hard.
    Unknown,
}

/// Whether `pattern` matches each of `texts`.
pub fn match_all<'a>(mut texts: impl Iterator<Item = &'a str>, pattern: &str) -> Inclusion {
    let Ok(regex) = crdsmith_patterns::regex(pattern) else {
        return Inclusion::Unknown;
    };
    match texts.find(|text| !regex.is_match(text)) {
        Some(text) => Inclusion::Refused(text.to_owned()),
        None => Inclusion::Included,
    }
}

/// Whether `new` matches every string of at least `min_length` characters that `old` matches.
pub fn includes(old: &str, min_length: u64, new: &str) -> Inclusion {
    let mut unlimited = usize::MAX;
    includes_within(old, min_length, new, &mut unlimited)
}

/// Like [`includes`], but it takes from `steps_left`, and gives up once there are none.
pub fn includes_within(old: &str, min_length: u64, new: &str, steps_left: &mut usize) -> Inclusion {
    if *steps_left == 0 {
        return Inclusion::Unknown;
    }
    let Some(machines) = Machines::new(old, min_length, new) else {
        // It may have been built up to the limit of its size.
        *steps_left = steps_left.saturating_sub(MAX_STATES * STEPS_TO_BUILD);
        return Inclusion::Unknown;
    };
    let size = machines.old.size() + machines.new.size();
    *steps_left = steps_left.saturating_sub(size * STEPS_TO_BUILD);
    machines.search(steps_left).unwrap_or(Inclusion::Unknown)
}

/// The machines that run together. Throughout, `None` says that one of them gave up.
struct Machines {
    /// It accepts what is long enough, and also keeps the search to valid UTF-8.
    length: Machine,
    old: Machine,
    new: Machine,
}

/// Where each of the [`Machines`] is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct States {
    length: State,
    old: State,
    new: State,
}

impl States {
    /// Whether no string that goes on from here can tell the patterns apart.
    fn is_hopeless(self) -> bool {
        self.length.is_dead() || self.old.is_dead() || self.new == State::Matched
    }
}

impl Machines {
    fn new(old: &str, min_length: u64, new: &str) -> Option<Self> {
        let long_enough = format!("^(?s:.){{{},}}$", min_length.min(MAX_MIN_LENGTH));
        Some(Self {
            length: Machine::new(&long_enough)?,
            old: Machine::new(old)?,
            new: Machine::new(new)?,
        })
    }

    /// Breadth first, for the shortest string that was valid and that the new pattern refuses.
    fn search(mut self, steps_left: &mut usize) -> Option<Inclusion> {
        let alphabet = self.alphabet();
        let start = self.start()?;
        let mut seen = HashSet::from([start]);
        let mut queue = VecDeque::from([(start, Vec::new())]);
        while let Some((states, text)) = queue.pop_front() {
            if self.tell_apart(states)? {
                return Some(Inclusion::Refused(String::from_utf8(text).ok()?));
            }
            *steps_left = steps_left.saturating_sub(alphabet.len());
            for &byte in &alphabet {
                let next = self.step(states, byte)?;
                if !next.is_hopeless() && seen.insert(next) {
                    queue.push_back((next, [text.as_slice(), &[byte]].concat()));
                }
            }
            if seen.len() > MAX_STATES || *steps_left == 0 {
                return None;
            }
        }
        Some(Inclusion::Included)
    }

    /// One byte for each class that the machines can tell apart, the most readable one.
    fn alphabet(&self) -> Vec<u8> {
        let machines = [&self.length, &self.old, &self.new];
        let class_of = |byte| machines.map(|machine| machine.dfa.byte_classes().get(byte));
        let bytes = (b'a'..=b'z')
            .chain(b'0'..=b'9')
            .chain(b'!'..=b'~')
            .chain(0..=u8::MAX);
        let mut seen = HashSet::new();
        bytes.filter(|byte| seen.insert(class_of(*byte))).collect()
    }

    fn start(&mut self) -> Option<States> {
        Some(States {
            length: self.length.start()?,
            old: self.old.start()?,
            new: self.new.start()?,
        })
    }

    fn step(&mut self, states: States, byte: u8) -> Option<States> {
        Some(States {
            length: self.length.step(states.length, byte)?,
            old: self.old.step(states.old, byte)?,
            new: self.new.step(states.new, byte)?,
        })
    }

    /// Whether a string that ends in these states was valid, and no longer is.
    fn tell_apart(&mut self, states: States) -> Option<bool> {
        let was_valid = self.length.accepts(states.length)? && self.old.accepts(states.old)?;
        Some(was_valid && !self.new.accepts(states.new)?)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    Running(LazyStateID),
    /// A pattern may match anywhere, so what follows no longer matters.
    Matched,
}

impl State {
    fn is_dead(self) -> bool {
        matches!(self, Self::Running(id) if id.is_dead())
    }
}

/// One pattern, as a lazy DFA.
struct Machine {
    dfa: DFA,
    cache: Cache,
}

impl Machine {
    fn new(pattern: &str) -> Option<Self> {
        // Clearing the cache would void the states that the search holds, so a full one is an
        // error.
        let config = DFA::config()
            .cache_capacity(64 << 20)
            .minimum_cache_clear_count(Some(0));
        let size_limit = thompson::Config::new().nfa_size_limit(Some(8 << 20));
        let dfa = DFA::builder()
            .configure(config)
            .thompson(size_limit)
            .build(&to_rust(pattern).ok()?)
            .ok()?;
        Some(Self {
            cache: dfa.create_cache(),
            dfa,
        })
    }

    /// How many states its NFA has.
    fn size(&self) -> usize {
        self.dfa.get_nfa().states().len()
    }

    fn start(&mut self) -> Option<State> {
        let input = Input::new("");
        let id = self.dfa.start_state_forward(&mut self.cache, &input).ok()?;
        Some(State::Running(id))
    }

    fn step(&mut self, state: State, byte: u8) -> Option<State> {
        let State::Running(id) = state else {
            return Some(State::Matched);
        };
        let next = self.dfa.next_state(&mut self.cache, id, byte).ok()?;
        if next.is_match() {
            Some(State::Matched)
        } else {
            Some(State::Running(next))
        }
    }

    /// Whether it matches a string that ends in this state.
    fn accepts(&mut self, state: State) -> Option<bool> {
        let State::Running(id) = state else {
            return Some(true);
        };
        let end = self.dfa.next_eoi_state(&mut self.cache, id).ok()?;
        Some(end.is_match())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_is_the_shortest_string_that_was_valid() {
        let refused = |text: &str| Inclusion::Refused(text.to_owned());
        assert_eq!(includes("^[a-z]+$", 0, "^[a-z0-9]+$"), Inclusion::Included);
        assert_eq!(includes("^[a-z]+$", 0, "^[a-z]{1,2}$"), refused("aaa"));
        assert_eq!(includes("^a*$", 0, "a"), refused(""));
        assert_eq!(includes("^a*$", 1, "a"), Inclusion::Included);
        assert_eq!(includes("a", 0, "("), Inclusion::Unknown);
    }
}
