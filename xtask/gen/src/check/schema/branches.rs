//! The branches of `allOf`, `anyOf`, `oneOf` and `not`, which may only constrain what is declared
//! outside them.
//!
//! The walk goes down a branch and its subject together. The subject is the node outside the
//! branches that describes the same values. Below an undeclared field there is none.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::{Arg, Problem, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;

use super::{constraints, keywords};
use crate::check::finding::Findings;
use crate::check::releases;

/// Checks all the branches of `schema`, which is not itself in one.
pub(super) fn check(
    schema: &Schema,
    is_root: bool,
    pointer: &Pointer<'_>,
    findings: &mut Findings,
) {
    let mut walk = Walk {
        root: is_root.then_some(schema),
        findings,
    };
    walk.combinators(schema, Some(schema), Exempt::AnyOfAndFirstAllOf, pointer);
}

/// Where `anyOf: [{type: integer}, {type: string}]` may stand. It is the one way for a branch to
/// have a type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exempt {
    AnyOfAndFirstAllOf,
    AnyOf,
    Nothing,
}

struct Walk<'a> {
    /// The root, if the branches are its own. Only there does the server insist that fields are
    /// declared.
    root: Option<&'a Schema>,
    findings: &'a mut Findings,
}

impl Walk<'_> {
    fn combinators(
        &mut self,
        schema: &Schema,
        subject: Option<&Schema>,
        exempt: Exempt,
        pointer: &Pointer<'_>,
    ) {
        let all_of = pointer.key("allOf");
        for (index, branch) in schema.all_of.iter().flatten().enumerate() {
            let exempt = match exempt {
                Exempt::AnyOfAndFirstAllOf if index == 0 => Exempt::AnyOf,
                _ => Exempt::Nothing,
            };
            self.branch(branch, subject, exempt, &all_of.index(index));
        }

        let any_of = pointer.key("anyOf");
        let alternatives = schema.any_of.as_deref().unwrap_or_default();
        let may_have_types = exempt != Exempt::Nothing && is_int_or_string(alternatives);
        for (index, branch) in alternatives.iter().enumerate() {
            if may_have_types {
                self.check_supported(branch, &any_of.index(index));
            } else {
                self.branch(branch, subject, Exempt::Nothing, &any_of.index(index));
            }
        }

        let one_of = pointer.key("oneOf");
        for (index, branch) in schema.one_of.iter().flatten().enumerate() {
            self.branch(branch, subject, Exempt::Nothing, &one_of.index(index));
        }
        if let Some(branch) = &schema.not {
            self.branch(branch, subject, Exempt::Nothing, &pointer.key("not"));
        }
    }

    fn branch(
        &mut self,
        branch: &Schema,
        subject: Option<&Schema>,
        exempt: Exempt,
        pointer: &Pointer<'_>,
    ) {
        self.check_supported(branch, pointer);
        for key in keywords::declarations(branch) {
            let keyword = key.keyword();
            let message =
                format!("a branch may only constrain values, so it can't have `{keyword}`");
            let help = "state it outside the branches";
            self.refuse(&pointer.key(keyword), &message, help);
        }
        match subject {
            Some(subject) => {
                let is_root = self.root.is_some_and(|root| std::ptr::eq(root, subject));
                constraints::check(branch, subject, is_root, pointer, self.findings);
            }
            None => constraints::check(branch, &Schema::default(), false, pointer, self.findings),
        }
        self.combinators(branch, subject, exempt, pointer);
        if let Some(items) = branch.items() {
            self.items(items, subject, &pointer.key("items"));
        }
        let properties = pointer.key("properties");
        for (name, field) in branch.fields() {
            self.field(name, field, subject, &properties.key(name));
        }
    }

    fn check_supported(&mut self, branch: &Schema, pointer: &Pointer<'_>) {
        keywords::check_supported(branch, pointer, self.findings);
        releases::check_branch(branch, pointer, self.findings);
    }

    /// What a branch says of the items of `list`.
    fn items(&mut self, items: &Schema, list: Option<&Schema>, pointer: &Pointer<'_>) {
        let subject = list.and_then(Schema::items);
        if self.root.is_some() && list.is_some() && subject.is_none() {
            let message = "a branch constrains items that are not declared outside it";
            self.refuse(pointer, message, "remove them from the branch");
        }
        self.branch(items, subject, Exempt::Nothing, pointer);
    }

    /// What a branch says of a field of `object`.
    fn field(
        &mut self,
        name: &str,
        field: &Schema,
        object: Option<&Schema>,
        pointer: &Pointer<'_>,
    ) {
        if name == "metadata" {
            let message = "a branch can't constrain a field named `metadata`";
            self.refuse(pointer, message, "use a `rule`");
        } else if let Some(object) = object
            && object.field(name).is_none()
        {
            self.undeclared_field(name, object, pointer);
        }
        let subject = object.and_then(|object| object.child(name));
        self.branch(field, subject, Exempt::Nothing, pointer);
    }

    fn undeclared_field(&mut self, name: &str, object: &Schema, pointer: &Pointer<'_>) {
        let is_pruned =
            object.kind() == Kind::Object && !object.preserves_unknown() && !object.is_embedded();
        let problem = if self.root.is_some() {
            Problem::NotStructural
        } else if is_pruned {
            Problem::InapplicableConstraint
        } else {
            return;
        };
        let owner = Arg::Words("the object that this branch constrains");
        let nearest = self.findings.nearest_field(name, object);
        let failure = verdict::no_such_field(problem, owner, name, nearest);
        self.findings.failure(pointer, &failure);
    }

    fn refuse(&mut self, pointer: &Pointer<'_>, message: &str, help: &str) {
        let problem = Problem::NotStructural;
        self.findings.add(problem, pointer, message, help);
    }
}

fn is_int_or_string(branches: &[Schema]) -> bool {
    let [first, second] = branches else {
        return false;
    };
    has_only_type(first, "integer") && has_only_type(second, "string")
}

fn has_only_type(branch: &Schema, type_name: &str) -> bool {
    // In a branch, the server forgets `additionalProperties: false`.
    let is_harmless = |keyword: &str| {
        keyword == "type" || (keyword == "additionalProperties" && branch.forbids_other_fields())
    };
    branch.type_name() == type_name && keywords::effective(branch).all(is_harmless)
}
