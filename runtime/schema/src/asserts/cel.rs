//! What a CEL expression reads, against the types. The macro has worked out which kinds each read may have.

use crdsmith_cel::Kind as Cel;
use crdsmith_rules::Arg::{Text, Words};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict, ensure, verdict};

use super::At;
use super::path::no_such_field;
use crate::shape::follow::{Language, Step};
use crate::shape::view::{Lookup, View};

/// A path from `self` or `oldSelf`. Each shorter path is a read of its own.
pub struct Read {
    pub steps: &'static [Step],
    /// As the expression spells it.
    pub text: &'static str,
    /// Whether the expression allows for the last step's absence.
    pub guarded: bool,
    /// A bit for each kind that the value may have, and those kinds in words.
    pub kinds: u16,
    pub used_as: &'static str,
}

/// Two reads that meet in one operator, by their indexes.
pub struct Use {
    pub left: usize,
    pub right: usize,
    pub operator: &'static str,
    /// For each kind of the left, the bits of what the right may be.
    pub allowed: [u16; Cel::ALL.len()],
}

/// Whether a rule can stand here at all.
pub const fn place(at: &At, is_transition: bool) -> Verdict<'static> {
    ensure!(verdict::rule_place(!is_untyped(&at.view)));
    verdict::transition_place(!(is_transition && at.unkeyed))
}

/// CEL sees neither a value with no type, nor a field that holds one.
pub const fn is_untyped(view: &View) -> bool {
    matches!(view.kind(), Kind::Any) && !view.is_opaque()
}

pub const fn hidden_field(name: &'static str) -> Verdict<'static> {
    let message = "CEL can't see the field `{0}`, which has no type";
    fail(
        Problem::CelUnknownField,
        message,
        "give it one, as with `type = \"object\"`",
        &[Text(name)],
    )
}

pub const fn check(this: &View, reads: &[Read], mut uses: &[Use]) -> Verdict<'static> {
    let mut rest = reads;
    while let [read, tail @ ..] = rest {
        rest = tail;
        if let [Step::Field(first), Step::Field(second), ..] = read.steps
            && this.has(Key::Root)
            && eq(first, "metadata")
            && !(eq(second, "name") || eq(second, "generateName"))
        {
            let message =
                "a rule can't read `metadata.{0}`: it sees only `name` and `generateName` there";
            return fail(
                Problem::CelUnknownField,
                message,
                "check it in a ValidatingAdmissionPolicy",
                &[Text(second)],
            );
        }
        match follow(*this, read.steps) {
            (parent, Lookup::Missing) if let [.., Step::Field(name)] = read.steps => {
                return Err(no_such_field(Problem::CelUnknownField, &parent, name));
            }
            (_, Lookup::Found(view, _))
                if let ([.., Step::Field(name)], true) = (read.steps, is_untyped(&view)) =>
            {
                return hidden_field(name);
            }
            (_, Lookup::Found(view, _)) if matches!(kind(&view), Some(kind) if read.kinds & bit(kind) == 0) =>
            {
                let args = [Text(read.text), Words(noun(&view)), Words(read.used_as)];
                return fail(
                    Problem::CelType,
                    "`{0}` is {1}, but the expression uses it as {2}",
                    "",
                    &args,
                );
            }
            _ => {}
        }
    }
    while let [pair, rest @ ..] = uses {
        uses = rest;
        let (left, right) = (&reads[pair.left], &reads[pair.right]);
        if let (Lookup::Found(a, _), Lookup::Found(b, _)) =
            (follow(*this, left.steps).1, follow(*this, right.steps).1)
            && let (Some(first), Some(second)) = (kind(&a), kind(&b))
            && pair.allowed[first as usize] & bit(second) == 0
        {
            let args = [Text(pair.operator), Words(noun(&a)), Words(noun(&b))];
            let help = "convert one side, as with `int(..)`, `double(..)` or `string(..)`";
            return fail(
                Problem::CelType,
                "`{0}` can't take {1} on its left and {2} on its right",
                help,
                &args,
            );
        }
    }
    Ok(())
}

/// The lint on reading an optional field that may be absent.
pub const fn guards(this: &View, mut reads: &[Read]) -> Verdict<'static> {
    while let [read, rest @ ..] = reads {
        if let (false, [.., Step::Field(name)]) = (read.guarded, read.steps)
            && let (parent, Lookup::Found(view, presence)) = follow(*this, read.steps)
            && presence.is_optional()
            && !view.has(Key::Default)
            && !(parent.has(Key::Root) && eq(name, "metadata"))
        {
            let message = "`{0}` is optional, and the rule fails with an error when it is absent";
            return fail(
                Problem::UnguardedOptional,
                message,
                "write `!has({0}) || ..`",
                &[Text(read.text)],
            );
        }
        reads = rest;
    }
    Ok(())
}

/// What the last step finds, and where it starts from. A fault in an earlier step is that read's to report.
const fn follow(start: View, steps: &[Step]) -> (View, Lookup) {
    let end = start.follow(steps, Language::Cel);
    let is_cut_short = end.last_steps.len() > 1;
    (
        end.parent,
        if is_cut_short {
            Lookup::Unknown
        } else {
            end.found
        },
    )
}

const fn bit(kind: Cel) -> u16 {
    1 << kind as u16
}

const fn kind(view: &View) -> Option<Cel> {
    Some(match view.kind() {
        _ if view.is_opaque() => return None,
        Kind::Boolean => Cel::Bool,
        Kind::Integer => Cel::Int,
        Kind::Number => Cel::Double,
        Kind::Array => Cel::List,
        Kind::Map => Cel::Map,
        Kind::Object => Cel::Object,
        Kind::String => match view.text(Key::Format) {
            Some(format) if eq(format, "byte") => Cel::Bytes,
            Some(format) if eq(format, "duration") => Cel::Duration,
            Some(format) if eq(format, "date") || eq(format, "date-time") => Cel::Timestamp,
            _ => Cel::String,
        },
        Kind::Unknown | Kind::Any | Kind::IntOrString => return None,
    })
}

const fn noun(view: &View) -> &'static str {
    match kind(view) {
        Some(Cel::Bytes) => "bytes",
        Some(Cel::Duration) => "a duration",
        Some(Cel::Timestamp) => "a timestamp",
        _ => view.kind().noun(),
    }
}
