//! Where two JSON objects differ, found in their texts.
//!
//! It is made for two texts of one writer, which spells equal values alike and keeps its order of
//! fields. It then scans the first text once, and only as far as the last difference.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::raw::{Raw, name_of};

/// Objects that are nested deeper are compared whole.
const MAX_DEPTH: usize = 128;

/// The fields that differ, by name.
pub type Differences<'a> = BTreeMap<Cow<'a, str>, Difference<'a>>;

/// How one field differs.
#[derive(Debug)]
pub enum Difference<'a> {
    /// It is an object in both.
    Within {
        /// The later one.
        after: Raw<'a>,
        /// Never empty.
        fields: Differences<'a>,
    },
    /// It is anything else.
    Whole(Change<'a>),
}

/// The text of one field in two objects; `None` in one that lacks it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change<'a> {
    /// In the earlier.
    pub before: Option<&'a str>,
    /// In the later.
    pub after: Option<&'a str>,
}

/// The fields that the objects `before` and `after` spell differently.
#[must_use]
pub fn differences<'a>(before: Raw<'a>, after: Raw<'a>) -> Differences<'a> {
    Walk { before, after }.objects(0)
}

/// What has changed in one item of a list.
#[derive(Debug)]
pub struct ItemEdit<'a> {
    /// Its place in both lists.
    pub index: usize,
    /// The item as it was.
    pub before: Raw<'a>,
    /// Never empty.
    pub fields: Differences<'a>,
}

/// The differences of two lists, place by place. `None` unless they have one length, and differ only
/// within objects.
#[must_use]
pub fn item_edits<'a>(before: Raw<'a>, after: Raw<'a>) -> Option<Vec<ItemEdit<'a>>> {
    let mut walk = Walk { before, after };
    walk.before.step_over('[');
    walk.after.step_over('[');
    let mut edits = Vec::new();
    let mut index = 0;
    while !walk.before.is_at_end() && !walk.after.is_at_end() {
        let before = walk.before;
        match walk.values(0) {
            Some(Difference::Within { fields, .. }) => edits.push(ItemEdit {
                index,
                before,
                fields,
            }),
            Some(Difference::Whole(_)) => return None,
            None => {}
        }
        index += 1;
    }
    (walk.before.is_at_end() && walk.after.is_at_end()).then_some(edits)
}

/// A place in each text, at one depth.
struct Walk<'a> {
    before: Raw<'a>,
    after: Raw<'a>,
}

impl<'a> Walk<'a> {
    /// Moves past an object in each.
    fn objects(&mut self, depth: usize) -> Differences<'a> {
        self.before.step_over('{');
        self.after.step_over('{');
        let mut found = Differences::new();
        // The fields that are not at the same place in both.
        let mut strays = BTreeMap::<&str, Change<'_>>::new();
        loop {
            match (self.before.peek(), self.after.peek()) {
                (None, None) => break,
                (Some(key), Some(other)) if key == other => {
                    self.before.take();
                    self.after.take();
                    let Some(difference) = self.values(depth) else {
                        continue;
                    };
                    found.extend(name_of(key).map(|name| (name, difference)));
                }
                (Some(key), other) if other.is_none() || self.has_more_before() => {
                    self.before.take();
                    strays.entry(key).or_default().before = self.before.take();
                }
                _ => {
                    let key = self.after.take().unwrap_or_default();
                    strays.entry(key).or_default().after = self.after.take();
                }
            }
            self.end_if_the_rest_is_alike();
        }
        self.before.step_over('}');
        self.after.step_over('}');

        for (key, change) in strays {
            found.extend(name_of(key).zip(difference_of(change, depth)));
        }
        found
    }

    /// Moves past a value in each.
    fn values(&mut self, depth: usize) -> Option<Difference<'a>> {
        let after = self.after;
        if self.before.is_object() && after.is_object() && depth < MAX_DEPTH {
            let fields = self.objects(depth + 1);
            return (!fields.is_empty()).then_some(Difference::Within { after, fields });
        }
        let before = self.before.take();
        if before.is_some_and(|text| self.after.take_if_it_is(text)) {
            return None;
        }
        let after = self.after.take();
        Some(Difference::Whole(Change { before, after }))
    }

    /// Where two fields meet that are not the same one, the longer text most likely has one more.
    fn has_more_before(&self) -> bool {
        self.before.onwards().len() > self.after.onwards().len()
    }

    fn end_if_the_rest_is_alike(&mut self) {
        if self.before.onwards() == self.after.onwards() {
            self.before = Raw::of_checked("");
            self.after = self.before;
        }
    }
}

fn difference_of(change: Change<'_>, depth: usize) -> Option<Difference<'_>> {
    let Some((before, after)) = change.before.zip(change.after) else {
        return Some(Difference::Whole(change));
    };
    let before = Raw::of_checked(before);
    let after = Raw::of_checked(after);
    Walk { before, after }.values(depth)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(fields: &Differences<'_>) -> String {
        let spell = |(name, difference): (&Cow<'_, str>, &Difference<'_>)| match difference {
            Difference::Within { fields, .. } => format!("{name}({})", spelt(fields)),
            Difference::Whole(Change { before, after }) => {
                format!("{name}:{}>{}", before.unwrap_or(""), after.unwrap_or(""))
            }
        };
        Vec::from_iter(fields.iter().map(spell)).join(" ")
    }

    fn between(before: &str, after: &str) -> String {
        spelt(&differences(
            Raw::of_checked(before),
            Raw::of_checked(after),
        ))
    }

    #[test]
    fn only_fields_that_differ_are_found_in_whatever_order_they_stand() {
        let before = r#"{"a":[1],"gone":0,"b":{"x":1,"y":2},"c":{},"n":1}"#;
        let after = r#"{ "a": [1], "c": {}, "new": {}, "b": {"y": 3, "x": 1}, "n": 12 }"#;
        assert_eq!(between(before, after), "b(y:2>3) gone:0> n:1>12 new:>{}");
        assert_eq!(between(before, before), "");
    }

    #[test]
    fn objects_of_any_depth_are_compared() {
        let nested = |leaf| format!("{}{leaf}{}", r#"{"a":"#.repeat(50_000), "}".repeat(50_000));
        assert_eq!(between(&nested(1), &nested(1)), "");
        assert_ne!(between(&nested(1), &nested(2)), "");
    }
}
