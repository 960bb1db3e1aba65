//! Decides whether one pattern matches all that another does, by searching for a string that tells them apart.

use std::collections::{HashSet, VecDeque};

use crdsmith_rules::pattern::to_rust;
use regex_automata::Input;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};

/// The search gives up after this many states.
const MAX_STATES: usize = 20_000;
/// A longer minimum length is taken as this, which only makes the answer more careful.
const MAX_MIN_LENGTH: u64 = 16;

/// Whether a pattern matches all of some strings.
#[derive(PartialEq)]
pub enum Inclusion {
    Included,
    /// Here is one that it doesn't match.
    Refused(String),
    /// The pattern is invalid, or the question is too hard.
    Unknown,
}

/// Whether `pattern` matches each of `texts`.
pub fn match_all<'a>(mut texts: impl Iterator<Item = &'a str>, pattern: &str) -> Inclusion {
    let Some(regex) = to_rust(pattern)
        .ok()
        .and_then(|pattern| regex::Regex::new(&pattern).ok())
    else {
        return Inclusion::Unknown;
    };
    texts
        .find(|text| !regex.is_match(text))
        .map_or(Inclusion::Included, |text| {
            Inclusion::Refused(text.to_owned())
        })
}

/// Whether `new` matches every string of at least `min_length` characters that `old` matches.
pub fn includes(old: &str, min_length: u64, new: &str) -> Inclusion {
    // This one also keeps the search to valid UTF-8.
    let long_enough = format!("^(?s:.){{{},}}$", min_length.min(MAX_MIN_LENGTH));
    let machines = || {
        Some([
            Machine::new(&long_enough)?,
            Machine::new(old)?,
            Machine::new(new)?,
        ])
    };
    machines().and_then(search).unwrap_or(Inclusion::Unknown)
}

/// Breadth first, for the shortest string that the first two machines accept and the third doesn't.
fn search(mut machines: [Machine; 3]) -> Option<Inclusion> {
    // One byte for each class that the machines can tell apart, the most readable one.
    let mut classes = HashSet::new();
    let bytes = (b'a'..=b'z')
        .chain(b'0'..=b'9')
        .chain(b'!'..=b'~')
        .chain(0..=u8::MAX);
    let alphabet: Vec<_> = bytes
        .filter(|byte| classes.insert(machines.each_ref().map(|m| m.dfa.byte_classes().get(*byte))))
        .collect();

    let [a, b, c] = &mut machines;
    let start = [a.start()?, b.start()?, c.start()?];
    let mut seen = HashSet::from([start]);
    let mut queue = VecDeque::from([(start, Vec::new())]);
    while let Some((states, text)) = queue.pop_front() {
        if a.accepts(states[0])? && b.accepts(states[1])? && !c.accepts(states[2])? {
            return Some(Inclusion::Refused(String::from_utf8(text).ok()?));
        }
        for &byte in &alphabet {
            let next = [
                a.step(states[0], byte)?,
                b.step(states[1], byte)?,
                c.step(states[2], byte)?,
            ];
            let is_hopeless = next[..2]
                .iter()
                .any(|state| state.is_some_and(|id| id.is_dead()))
                || next[2].is_none();
            if !is_hopeless && seen.insert(next) {
                queue.push_back((next, [text.as_slice(), &[byte]].concat()));
            }
        }
        if seen.len() > MAX_STATES {
            return None;
        }
    }
    Some(Inclusion::Included)
}

/// `None` once the pattern has matched: it may match anywhere, so what follows no longer matters.
type State = Option<LazyStateID>;

struct Machine {
    dfa: DFA,
    cache: Cache,
}

impl Machine {
    fn new(pattern: &str) -> Option<Self> {
        // Clearing the cache would void the states that the search holds, so a full one is an error.
        let config = DFA::config()
            .cache_capacity(64 << 20)
            .minimum_cache_clear_count(Some(0));
        let size = regex_automata::nfa::thompson::Config::new().nfa_size_limit(Some(8 << 20));
        let dfa = DFA::builder()
            .configure(config)
            .thompson(size)
            .build(&to_rust(pattern).ok()?)
            .ok()?;
        Some(Self {
            cache: dfa.create_cache(),
            dfa,
        })
    }

    fn start(&mut self) -> Option<State> {
        self.dfa
            .start_state_forward(&mut self.cache, &Input::new(""))
            .ok()
            .map(Some)
    }

    fn step(&mut self, state: State, byte: u8) -> Option<State> {
        let Some(state) = state else {
            return Some(None);
        };
        let next = self.dfa.next_state(&mut self.cache, state, byte).ok()?;
        Some((!next.is_match()).then_some(next))
    }

    fn accepts(&mut self, state: State) -> Option<bool> {
        state.map_or(Some(true), |state| {
            Some(
                self.dfa
                    .next_eoi_state(&mut self.cache, state)
                    .ok()?
                    .is_match(),
            )
        })
    }
}
