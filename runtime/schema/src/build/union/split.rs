//! Splits the schemas that several alternatives give one value into a skeleton and branches.
//!
//! The constraints of each go to its branch, and its fields and items are split in their turn. What
//! is left must be the same in all, since a branch can't hold it.

use std::collections::BTreeMap;
use std::mem;

use super::branches::{hoist, take_constraints};
use crate::build::describe::same_but_for_docs;
use crate::build::guard::keep_out;
use crate::openapi::{Schema, SchemaExt, SchemaMut};

/// What one alternative says of the value that is being split.
pub struct Part {
    /// The alternative's index in the whole union.
    pub alternative: usize,
    pub schema: Schema,
}

/// What some parts are split into.
pub struct Split {
    pub skeleton: Schema,
    /// One for each part, in their order.
    pub branches: Vec<Schema>,
    /// What the skeleton admits for some part's sake, and no branch can refuse in the others.
    pub leak: Option<Clash>,
}

/// Why two alternatives can't share a schema.
pub struct Clash {
    /// The index of the one to blame, which is the later one if they differ.
    pub alternative: usize,
    /// From the top of the union, such as `.ports[].name`.
    pub path: String,
    /// What differs there.
    pub what: &'static str,
}

impl Clash {
    fn under(mut self, path: &str) -> Self {
        self.path.insert_str(0, path);
        self
    }
}

/// A field that some of the parts have.
#[derive(Default)]
struct SharedField {
    /// The indexes of those parts, and so of their branches.
    owners: Vec<usize>,
    /// What each of them says of the field.
    parts: Vec<Part>,
}

/// Splits the parts, or tells of the first clash between them.
pub fn split(mut parts: Vec<Part>, denies_unknown_fields: bool) -> Result<Split, Clash> {
    let is_like_first = |part: &Part| same_but_for_docs(&part.schema, &parts[0].schema);
    if parts.iter().all(is_like_first) {
        let branches = vec![Schema::default(); parts.len()];
        let first = parts.into_iter().next();
        let skeleton = first.map(|part| part.schema).unwrap_or_default();
        return Ok(Split {
            skeleton,
            branches,
            leak: None,
        });
    }

    let fields = take_fields(&mut parts);
    let leak = leak(&parts);
    let items = take_items(&mut parts);
    let mut branches = Vec::new();
    // The branches whose values hold no fields but their own.
    let mut closed = Vec::new();
    for (index, part) in parts.iter_mut().enumerate() {
        branches.push(take_constraints(&mut part.schema));
        if !part.schema.preserves_unknown() {
            closed.push(index);
        }
    }
    let skeleton = agree(parts)?;
    let mut whole = Split {
        skeleton,
        branches,
        leak,
    };

    if items.len() == whole.branches.len() {
        let items = split(items, denies_unknown_fields).map_err(|clash| clash.under("[]"))?;
        whole.set_items(items);
    }
    let mut forbidden = vec![Vec::new(); whole.branches.len()];
    for (name, SharedField { owners, parts }) in fields {
        let path = format!(".{name}");
        let first_owner = parts[0].alternative;
        let field = split(parts, denies_unknown_fields).map_err(|clash| clash.under(&path))?;
        for &stranger in closed.iter().filter(|index| !owners.contains(index)) {
            forbidden[stranger].push(name.clone());
            // The server gives a default to every variant.
            if field.skeleton.default.is_some() && denies_unknown_fields {
                return Err(Clash {
                    alternative: first_owner,
                    path,
                    what: "a default, which `deny_unknown_fields` would refuse in the others,",
                });
            }
        }
        whole.set_field(&name, field, &owners);
    }

    hoist(&mut whole.skeleton, &mut whole.branches);
    // A field of another variant would be stored, and then dropped by the first write from Rust.
    for (branch, names) in whole.branches.iter_mut().zip(forbidden) {
        keep_out(branch, &whole.skeleton, &names);
    }
    Ok(whole)
}

impl Split {
    fn note_leak(&mut self, leak: Option<Clash>, path: &str) {
        if self.leak.is_none() {
            self.leak = leak.map(|leak| leak.under(path));
        }
    }

    fn set_items(&mut self, items: Self) {
        self.note_leak(items.leak, "[]");
        self.skeleton.set_items(items.skeleton);
        for (branch, constraints) in self.branches.iter_mut().zip(items.branches) {
            if constraints != Schema::default() {
                branch.set_items(constraints);
            }
        }
    }

    /// `owners` has, for each of the field's branches, the index of the one that it belongs in.
    fn set_field(&mut self, name: &str, field: Self, owners: &[usize]) {
        self.note_leak(field.leak, &format!(".{name}"));
        self.skeleton.set_field(name, field.skeleton);
        for (&owner, constraints) in owners.iter().zip(field.branches) {
            if constraints != Schema::default() {
                self.branches[owner].set_field(name, constraints);
            }
        }
    }
}

fn take_fields(parts: &mut [Part]) -> BTreeMap<String, SharedField> {
    let mut fields = BTreeMap::<String, SharedField>::new();
    for (index, part) in parts.iter_mut().enumerate() {
        for (name, schema) in part.schema.take_fields() {
            let field = fields.entry(name).or_default();
            field.owners.push(index);
            field.parts.push(Part {
                alternative: part.alternative,
                schema,
            });
        }
    }
    fields
}

/// What only some of the parts admit, and the skeleton then admits for all.
fn leak(parts: &[Part]) -> Option<Clash> {
    let leak_of = |admits: fn(&Schema) -> bool, what| {
        let refusing = parts.iter().find(|part| !admits(&part.schema))?;
        parts
            .iter()
            .any(|part| admits(&part.schema))
            .then(|| Clash {
                alternative: refusing.alternative,
                path: String::new(),
                what,
            })
    };
    leak_of(Schema::is_nullable, "a null")
        .or_else(|| leak_of(Schema::preserves_unknown, "unknown fields"))
}

/// The items of those parts that are lists.
fn take_items(parts: &mut [Part]) -> Vec<Part> {
    let mut taken = Vec::new();
    for part in parts {
        if let Some(items) = part.schema.items_mut() {
            taken.push(Part {
                alternative: part.alternative,
                schema: mem::take(items),
            });
        }
    }
    taken
}

/// The one schema that is left of all the parts. It admits null, or keeps unknown fields, if any of
/// them does.
fn agree(parts: Vec<Part>) -> Result<Schema, Clash> {
    let mut parts = parts.into_iter();
    let mut first = parts.next().map(|part| part.schema).unwrap_or_default();
    for mut part in parts {
        let other = &mut part.schema;
        share(&mut first.nullable, &mut other.nullable);
        share(
            &mut first.x_kubernetes_preserve_unknown_fields,
            &mut other.x_kubernetes_preserve_unknown_fields,
        );
        if !same_but_for_docs(&first, other) {
            return Err(Clash {
                alternative: part.alternative,
                path: String::new(),
                what: difference(&first, other),
            });
        }
    }
    Ok(first)
}

/// Gives both the first flag that is stated.
fn share(first: &mut Option<bool>, second: &mut Option<bool>) {
    *first = first.or(*second);
    *second = *first;
}

fn difference(a: &Schema, b: &Schema) -> &'static str {
    if a.type_ != b.type_ {
        "type"
    } else if a.default != b.default {
        "their defaults"
    } else if a.x_kubernetes_validations != b.x_kubernetes_validations {
        "their rules"
    } else if a.additional_properties != b.additional_properties {
        "their maps' values"
    } else {
        "how they are merged"
    }
}
