//! The branches of `allOf`, `anyOf`, `oneOf` and `not`, which may only constrain what is declared outside them.

use crdsmith_rules::facts::Kind;
use crdsmith_rules::{Arg, Problem, verdict};
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::Pointer;

use super::{Findings, constraints, keywords};

pub(super) fn check(schema: &Schema, root: bool, at: &Pointer<'_>, out: &mut Findings) {
    let mut walk = Walk {
        root: root.then_some(schema),
        out,
    };
    walk.combinators(schema, Some(schema), Exempt::AnyOfAndFirstAllOf, at);
}

/// Where `anyOf: [{type: integer}, {type: string}]` may stand. It is the one way for a branch to have a type.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exempt {
    AnyOfAndFirstAllOf,
    AnyOf,
    Nothing,
}

struct Walk<'a> {
    /// Only in the root's branches does the server insist that fields are declared.
    root: Option<&'a Schema>,
    out: &'a mut Findings,
}

impl Walk<'_> {
    /// `subject` is the node outside the branches that describes the same values, if there is one.
    fn combinators(
        &mut self,
        schema: &Schema,
        subject: Option<&Schema>,
        exempt: Exempt,
        at: &Pointer<'_>,
    ) {
        for (keyword, branches) in [
            ("allOf", &schema.all_of),
            ("anyOf", &schema.any_of),
            ("oneOf", &schema.one_of),
        ] {
            let Some(branches) = branches else { continue };
            if keyword == "anyOf" && exempt != Exempt::Nothing && is_int_or_string(branches) {
                for (i, branch) in branches.iter().enumerate() {
                    keywords::unsupported(branch, &at.key(keyword).index(i), self.out);
                }
                continue;
            }
            for (i, branch) in branches.iter().enumerate() {
                let first = keyword == "allOf" && i == 0 && exempt == Exempt::AnyOfAndFirstAllOf;
                self.branch(
                    branch,
                    subject,
                    if first {
                        Exempt::AnyOf
                    } else {
                        Exempt::Nothing
                    },
                    &at.key(keyword).index(i),
                );
            }
        }
        if let Some(branch) = &schema.not {
            self.branch(branch, subject, Exempt::Nothing, &at.key("not"));
        }
    }

    fn branch(
        &mut self,
        branch: &Schema,
        subject: Option<&Schema>,
        exempt: Exempt,
        at: &Pointer<'_>,
    ) {
        keywords::unsupported(branch, at, self.out);
        for keyword in keywords::declarations(branch) {
            let message =
                format!("a branch may only constrain values, so it can't have `{keyword}`");
            self.out.add(
                Problem::NotStructural,
                &at.key(keyword),
                message,
                "state it outside the branches",
            );
        }
        let at_root = self
            .root
            .zip(subject)
            .is_some_and(|(root, subject)| std::ptr::eq(root, subject));
        constraints::check(
            branch,
            subject.unwrap_or(&Schema::default()),
            at_root,
            at,
            self.out,
        );
        self.combinators(branch, subject, exempt, at);
        if let Some(items) = branch.items() {
            let declared = subject.and_then(Schema::items);
            if self.root.is_some() && subject.is_some() && declared.is_none() {
                let message = "a branch constrains items that are not declared outside it";
                self.out.add(
                    Problem::NotStructural,
                    &at.key("items"),
                    message,
                    "remove them from the branch",
                );
            }
            self.branch(items, declared, Exempt::Nothing, &at.key("items"));
        }
        let fields = at.key("properties");
        for (name, field) in branch.fields() {
            let at = fields.key(name);
            if name == "metadata" {
                self.out.add(
                    Problem::NotStructural,
                    &at,
                    "a branch can't constrain a field named `metadata`",
                    "use a `rule`",
                );
            } else if let Some(subject) = subject.filter(|subject| subject.field(name).is_none()) {
                self.undeclared(subject, name, &at);
            }
            self.branch(
                field,
                subject.and_then(|subject| subject.child(name)),
                Exempt::Nothing,
                &at,
            );
        }
    }

    fn undeclared(&mut self, subject: &Schema, name: &str, at: &Pointer<'_>) {
        let problem = match self.root {
            Some(_) => Problem::NotStructural,
            None if subject.kind() == Kind::Object
                && !subject.preserves_unknown()
                && !subject.is_embedded() =>
            {
                Problem::InapplicableConstraint
            }
            None => return,
        };
        let nearest = self.out.nearest_field(name, subject);
        self.out.failure(
            at,
            &verdict::no_such_field(
                problem,
                Arg::Words("the object that this branch constrains"),
                name,
                nearest,
            ),
        );
    }
}

fn is_int_or_string(branches: &[Schema]) -> bool {
    let is_only = |branch: &Schema, name: &str| {
        // In a branch, the server forgets `additionalProperties: false`.
        let harmless = |keyword: &String| {
            keyword == "type" || keyword == "additionalProperties" && branch.forbids_other_fields()
        };
        branch.type_.as_deref() == Some(name) && keywords::effective(branch).iter().all(harmless)
    };
    matches!(branches, [first, second] if is_only(first, "integer") && is_only(second, "string"))
}
