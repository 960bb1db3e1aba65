//! Names for one case's types, variants and fields. None is given twice, so nothing that is
//! flattened can clash.

use fastrand::Rng;

use crate::meaning::model::Name;

const WORDS: [&str; 8] = [
    "size", "host", "mode", "zone", "path", "user", "port", "plan",
];
const VARIANTS: [&str; 6] = ["Keep", "Drop", "Move", "Copy", "Wait", "Skip"];

pub struct Names {
    given: usize,
    /// Those that CEL must escape, or that differ between Rust and the wire.
    awkward: Vec<Name>,
}

impl Names {
    pub fn new() -> Self {
        let name = |rust: &str, wire: &str| Name {
            rust: rust.to_owned(),
            wire: wire.to_owned(),
        };
        let awkward = vec![
            name("namespace", "namespace"),
            name("r#in", "in"),
            name("dashed", "x-dashed"),
            name("dotted", "x.dotted"),
            name("two_words", "twoWords"),
        ];
        Self { given: 0, awkward }
    }

    fn numbered(&mut self, word: &str) -> String {
        self.given += 1;
        format!("{word}{}", self.given)
    }

    pub fn of_type(&mut self) -> String {
        self.numbered("T")
    }

    pub fn of_variant(&mut self) -> String {
        self.numbered(VARIANTS[self.given % VARIANTS.len()])
    }

    pub fn word(&mut self) -> String {
        self.numbered(WORDS[self.given % WORDS.len()])
    }

    /// An awkward name in `percent` of the calls, while they last.
    pub fn of_field(&mut self, rng: &mut Rng, percent: u8) -> Name {
        if !self.awkward.is_empty() && rng.u8(..100) < percent {
            return self.awkward.remove(rng.usize(..self.awkward.len()));
        }
        let rust = self.word();
        Name {
            wire: rust.clone(),
            rust,
        }
    }
}
