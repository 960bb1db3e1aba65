//! Says in words the combinators that are about which fields are set.
//!
//! A branch that only requires some fields, rules some out or fixes their values is a *condition*.
//! A combinator of conditions becomes a sentence, such as "Exactly one of `a`, `b`".

use std::collections::BTreeSet;

use crdsmith_schema::openapi::{KEYWORDS, Keywords, Schema, SchemaExt, restate_int_or_string};

use super::markdown::code;

/// A demand on an object.
#[derive(PartialEq)]
pub struct Sentence<'a> {
    /// In Markdown.
    pub text: String,
    /// The fields that it names.
    pub fields: BTreeSet<&'a str>,
}

/// What a node's combinators come to.
#[derive(Default)]
pub struct Combined<'a> {
    /// Those that have words.
    pub sentences: Vec<Sentence<'a>>,
    /// A node with just the others.
    pub rest: Schema,
}

/// Reads the combinators of `schema`.
pub fn read(schema: &Schema) -> Combined<'_> {
    let mut combined = Combined::default();
    for branch in schema.all_of.iter().flatten() {
        match whole_branch(branch) {
            Some(sentences) => combined.sentences.extend(sentences),
            None => combined
                .rest
                .all_of
                .get_or_insert_default()
                .push(branch.clone()),
        }
    }
    if let Some(branches) = &schema.one_of {
        match exactly_one(branches) {
            Some(sentence) => combined.sentences.push(sentence),
            None => combined.rest.one_of = Some(branches.clone()),
        }
    }
    if let Some(branches) = &schema.any_of
        && !restate_int_or_string(branches)
    {
        match choice("At least one of", branches) {
            Some(sentence) => combined.sentences.push(sentence),
            None => combined.rest.any_of = Some(branches.clone()),
        }
    }
    if let Some(branch) = &schema.not {
        match negation(branch) {
            Some(sentence) => combined.sentences.push(sentence),
            None => combined.rest.not = Some(branch.clone()),
        }
    }
    combined
}

/// A branch of `allOf`, if all of it has words.
fn whole_branch(branch: &Schema) -> Option<Vec<Sentence<'_>>> {
    let combined = read(branch);
    let only_combinators = has_only(branch, &["allOf", "anyOf", "oneOf", "not"]);
    if only_combinators && combined.rest == Schema::default() {
        return Some(combined.sentences);
    }
    let condition = Condition::of(branch)?;
    Some(vec![condition.after("Needs")])
}

/// A further branch for "none of the others" makes it "at most one".
fn exactly_one(branches: &[Schema]) -> Option<Sentence<'_>> {
    let (negations, others): (Vec<_>, Vec<_>) = branches
        .iter()
        .partition(|branch| none_of(branch).is_some());
    if let [negation] = negations[..]
        && let Some(ruled_out) = none_of(negation)
        && ruled_out.len() == others.len()
        && others.iter().all(|branch| ruled_out.contains(branch))
    {
        return choice("At most one of", others);
    }
    choice("Exactly one of", branches)
}

/// The branches of a node that is just `not: {anyOf: [..]}`.
fn none_of(schema: &Schema) -> Option<&[Schema]> {
    alternatives(schema.not.as_ref()?).filter(|_| has_only(schema, &["not"]))
}

/// The branches of a node that is just an `anyOf`.
fn alternatives(schema: &Schema) -> Option<&[Schema]> {
    schema
        .any_of
        .as_deref()
        .filter(|_| has_only(schema, &["anyOf"]))
}

fn negation(branch: &Schema) -> Option<Sentence<'_>> {
    if let Some(branches) = alternatives(branch) {
        return choice("None of", branches);
    }
    let condition = Condition::of(branch)?;
    let lead_in = if condition.parts.len() > 1 {
        "Not together:"
    } else {
        "Not allowed:"
    };
    Some(condition.after(lead_in))
}

/// `lead_in`, and each branch as a condition.
fn choice<'a>(
    lead_in: &str,
    branches: impl IntoIterator<Item = &'a Schema>,
) -> Option<Sentence<'a>> {
    let mut texts = Vec::new();
    let mut fields = BTreeSet::new();
    for branch in branches {
        let condition = Condition::of(branch)?;
        texts.push(match &condition.parts[..] {
            [only] => only.clone(),
            parts => format!("({})", parts.join(" and ")),
        });
        fields.extend(condition.fields);
    }
    let text = format!("{lead_in} {}", texts.join(", "));
    (!texts.is_empty()).then_some(Sentence { text, fields })
}

/// What one branch asks of an object's fields.
#[derive(Default)]
struct Condition<'a> {
    /// In Markdown. All must hold.
    parts: Vec<String>,
    fields: BTreeSet<&'a str>,
}

impl<'a> Condition<'a> {
    /// That of `branch`, unless it asks for nothing, or for more than has words here.
    fn of(branch: &'a Schema) -> Option<Self> {
        if !has_only(branch, &["required", "properties", "not"]) {
            return None;
        }
        let mut condition = Self::default();
        for (name, field) in branch.fields() {
            if !has_only(field, &[]) {
                let is_required = branch.required().iter().any(|other| other == name);
                let unless_absent = if is_required { "" } else { " if set" };
                let values = fixed_values(field)?;
                condition.add(name, format!("{} is {values}{unless_absent}", code(name)));
            }
        }
        for name in branch.required() {
            if !condition.fields.contains(name.as_str()) {
                condition.add(name, code(name));
            }
        }
        if let Some(negated) = &branch.not {
            let only = std::slice::from_ref(&**negated);
            for ruled_out in alternatives(negated).unwrap_or(only) {
                let name = only_required(ruled_out)?;
                condition.add(name, format!("no {}", code(name)));
            }
        }
        (!condition.parts.is_empty()).then_some(condition)
    }

    fn add(&mut self, field: &'a str, part: String) {
        self.fields.insert(field);
        self.parts.push(part);
    }

    fn after(self, lead_in: &str) -> Sentence<'a> {
        Sentence {
            text: format!("{lead_in} {}", self.parts.join(" and ")),
            fields: self.fields,
        }
    }
}

/// The members of a node that is just an `enum`.
fn fixed_values(field: &Schema) -> Option<String> {
    let members = field.members().iter();
    let members: Vec<_> = members.map(|member| code(&member.0.to_string())).collect();
    (has_only(field, &["enum"]) && !members.is_empty()).then(|| members.join(" or "))
}

/// The field of a node that just requires one.
fn only_required(schema: &Schema) -> Option<&str> {
    let [name] = schema.required() else {
        return None;
    };
    let is_all = Condition::of(schema)?.parts == [code(name)];
    is_all.then_some(name)
}

/// Whether `schema` has no keyword besides these.
fn has_only(schema: &Schema, keywords: &[&str]) -> bool {
    let mut others = KEYWORDS.iter().filter(|other| !keywords.contains(other));
    !others.any(|other| schema.has_keyword(other))
}
