//! Compares `allOf`, `anyOf`, `oneOf` and `not`. A change narrows unless it plainly does not.
//!
//! No valid object had a field that is new, so a branch that requires one never applies to them.
//! Such branches are dropped from both sides, and those that are left are compared as sets.

use crdsmith_rules::markers::Key;
use crdsmith_schema::openapi::{Schema, SchemaExt, restate_int_or_string};

/// The combinators of `new` that may refuse what `old` accepts. `could_have` tells whether a valid
/// value could pass for having a field that `old` doesn't name.
pub fn narrowed(old: &Schema, new: &Schema, could_have: &dyn Fn(&str) -> bool) -> Vec<Key> {
    let pair = Pair {
        old,
        new,
        could_have,
    };
    let mut found = vec![Key::AllOf, Key::AnyOf, Key::OneOf];
    found.retain(|key| !pair.is_safe(*key));
    if let Some(negated) = pair.negated(new)
        && Some(negated) != pair.negated(old)
    {
        found.push(Key::Not);
    }
    found
}

/// A node as it was and as it is.
struct Pair<'a> {
    old: &'a Schema,
    new: &'a Schema,
    could_have: &'a dyn Fn(&str) -> bool,
}

impl Pair<'_> {
    /// Whether the new `allOf`, `anyOf` or `oneOf` accepts all that was valid.
    fn is_safe(&self, key: Key) -> bool {
        let old_branches = branches(self.old, key);
        let new_branches = branches(self.new, key);
        let restates_type = self.new.is_int_or_string() && restate_int_or_string(new_branches);
        if new_branches.is_empty() || old_branches == new_branches || restates_type {
            return true;
        }
        let before = self.applicable(old_branches);
        let after = self.applicable(new_branches);
        let are_kept = |branches: &[Schema]| !branches.is_empty() && is_subset(branches, &after);
        match key {
            Key::AllOf => after.len() == new_branches.len() && is_subset(&after, &before),
            // What matched exactly one branch matches at least one.
            Key::AnyOf => {
                are_kept(&before) || are_kept(&self.applicable(branches(self.old, Key::OneOf)))
            }
            // In a `oneOf`, a further branch could be a second match.
            _ => {
                let count =
                    |among: &[Schema], it| among.iter().filter(|other| *other == it).count();
                let is_as_often = |branch| count(&before, branch) == count(&after, branch);
                are_kept(&before) && after.iter().all(is_as_often)
            }
        }
    }

    /// Whether no valid object had this field, and no default gives it one.
    fn is_absent(&self, name: &str) -> bool {
        let new_field = self.new.field(name);
        let is_defaulted = new_field.is_some_and(|field| field.default.is_some());
        !(self.could_have)(name) && self.old.field(name).is_none() && !is_defaulted
    }

    /// Those of `branches` that a valid object could match, simplified.
    fn applicable(&self, branches: &[Schema]) -> Vec<Schema> {
        let simplified = branches.iter().map(|branch| self.simplified(branch));
        simplified.flatten().collect()
    }

    /// The `not` of `schema`, simplified, if a valid object could match it.
    fn negated(&self, schema: &Schema) -> Option<Schema> {
        self.simplified(schema.not.as_ref()?)
    }

    /// `branch` without the parts that require an absent field, or `None` if it can't match without
    /// them.
    fn simplified(&self, branch: &Schema) -> Option<Schema> {
        if branch.required().iter().any(|name| self.is_absent(name)) {
            return None;
        }
        let mut simple = branch.clone();
        let choices = simple.any_of.iter_mut().chain(&mut simple.one_of);
        for alternatives in choices.filter(|alternatives| !alternatives.is_empty()) {
            *alternatives = self.applicable(alternatives);
            if alternatives.is_empty() {
                return None;
            }
        }
        simple.not = self.negated(branch).map(Box::new);
        Some(simple)
    }
}

/// Those of its `allOf`, `anyOf` or `oneOf`.
fn branches(schema: &Schema, key: Key) -> &[Schema] {
    let branches = match key {
        Key::AllOf => &schema.all_of,
        Key::AnyOf => &schema.any_of,
        _ => &schema.one_of,
    };
    branches.as_deref().unwrap_or_default()
}

fn is_subset(part: &[Schema], whole: &[Schema]) -> bool {
    part.iter().all(|branch| whole.contains(branch))
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_branch_for_a_new_field_is_safe_only_if_no_object_could_have_it() {
        let old = json!({"properties": {"a": {}}, "oneOf": [{"required": ["a"]}]});
        let new = json!({"oneOf": [{"required": ["a"]}, {"required": ["b"]}]});
        let old = from_value(old).unwrap();
        let new = from_value(new).unwrap();
        assert_eq!(narrowed(&old, &new, &|_| false), []);
        assert_eq!(narrowed(&old, &new, &|_| true), [Key::OneOf]);
    }
}
