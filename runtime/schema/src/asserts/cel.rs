//! What a CEL expression reads, against the types.
//!
//! The macro can parse an expression but can't see the types, and `const` code can't parse. So the
//! macro boils an expression down to its [`Read`]s and [`Use`]s, with the kinds that each would be
//! right for, and these checks look up the kinds that they really have.

use crdsmith_cel::Kind as CelKind;
use crdsmith_rules::Arg::{Text, Words};
use crdsmith_rules::facts::Kind;
use crdsmith_rules::markers::Key;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::eq;
use crdsmith_rules::{Problem, Verdict, ensure, verdict};

use super::cursor::Cursor;
use super::path::no_such_field;
use crate::shape::follow::{End, Language, Step};
use crate::shape::lookup::Lookup;
use crate::shape::view::View;

/// A value that an expression reads, by its path from `self` or `oldSelf`. Each shorter path is a
/// read of its own: `self.a.b` comes with `self.a`.
pub struct Read {
    /// The path.
    pub steps: &'static [Step],
    /// The path as the expression spells it.
    pub text: &'static str,
    /// Whether the expression allows for the last step's absence.
    pub guarded: bool,
    /// A bit for each of CEL's kinds that the value may have.
    pub kinds: u16,
    /// Those kinds in words.
    pub used_as: &'static str,
}

/// Two reads that meet in one operator, as in `self.min <= self.max`. Neither has a kind that is
/// wrong by itself, but the two must suit each other.
pub struct Use {
    /// The index of the read on the left.
    pub left: usize,
    /// The index of the read on the right.
    pub right: usize,
    /// The operator, for the message.
    pub operator: &'static str,
    /// For each kind of the left, the bits of what the right may be.
    pub allowed: [u16; CelKind::ALL.len()],
}

/// Whether a rule can stand here at all.
pub const fn can_stand(cursor: &Cursor, is_transition: bool) -> Verdict<'static> {
    ensure!(verdict::rule_is_typed(!is_untyped(&cursor.view)));
    verdict::old_self_is_correlated(!(is_transition && cursor.is_in_unkeyed_list))
}

/// CEL sees neither a value with no type, nor a field that holds one.
pub const fn is_untyped(view: &View) -> bool {
    matches!(view.kind(), Kind::Any) && !view.is_opaque()
}

/// The failure for a rule that reads such a field.
pub const fn hidden_field(name: &'static str) -> Verdict<'static> {
    fail(
        Problem::CelUnknownField,
        "CEL can't see the field `{0}`, which has no type",
        "give it one, as with `type = \"object\"`",
        &[Text(name)],
    )
}

/// Whether each read finds a value of a kind that it can use. `start` is what `self` stands for.
pub const fn check_reads(start: &View, mut reads: &[Read]) -> Verdict<'static> {
    while let [read, later @ ..] = reads {
        reads = later;
        if let [Step::Field(first), Step::Field(second), ..] = read.steps
            && start.has(Key::Root)
            && eq(first, "metadata")
            && !(eq(second, "name") || eq(second, "generateName"))
        {
            return fail(
                Problem::CelUnknownField,
                "a rule can't read `metadata.{0}`: it sees only `name` and `generateName` there",
                "check it in a ValidatingAdmissionPolicy",
                &[Text(second)],
            );
        }
        let end = follow(start, read);
        let view = match end.found {
            Lookup::Found(view, _) => view,
            Lookup::Missing if let [.., Step::Field(name)] = read.steps => {
                return Err(no_such_field(Problem::CelUnknownField, &end.parent, name));
            }
            Lookup::Missing | Lookup::Unknown => continue,
        };
        if let [.., Step::Field(name)] = read.steps
            && is_untyped(&view)
        {
            return hidden_field(name);
        }
        if let Some(kind) = cel_kind(&view)
            && read.kinds & bit(kind) == 0
        {
            return fail(
                Problem::CelType,
                "`{0}` is {1}, but the expression uses it as {2}",
                "",
                &[Text(read.text), Words(noun(&view)), Words(read.used_as)],
            );
        }
    }
    Ok(())
}

/// Whether each operator can take the two reads that meet in it.
pub const fn check_uses(start: &View, reads: &[Read], mut uses: &[Use]) -> Verdict<'static> {
    while let [pair, later @ ..] = uses {
        if let Lookup::Found(left, _) = follow(start, &reads[pair.left]).found
            && let Lookup::Found(right, _) = follow(start, &reads[pair.right]).found
            && let Some(left_kind) = cel_kind(&left)
            && let Some(right_kind) = cel_kind(&right)
            && pair.allowed[left_kind as usize] & bit(right_kind) == 0
        {
            return fail(
                Problem::CelType,
                "`{0}` can't take {1} on its left and {2} on its right",
                "convert one side, as with `int(..)`, `double(..)` or `string(..)`",
                &[Text(pair.operator), Words(noun(&left)), Words(noun(&right))],
            );
        }
        uses = later;
    }
    Ok(())
}

/// The lint on reading an optional field that may be absent.
pub const fn check_guards(start: &View, mut reads: &[Read]) -> Verdict<'static> {
    while let [read, later @ ..] = reads {
        if !read.guarded
            && let [.., Step::Field(name)] = read.steps
            && let End { parent, found, .. } = follow(start, read)
            && let Lookup::Found(view, presence) = found
            && presence.is_optional()
            // The presence of a field in a flattened `Option` doesn't show its default.
            && !view.has(Key::Default)
            && !(parent.has(Key::Root) && eq(name, "metadata"))
        {
            return fail(
                Problem::UnguardedOptional,
                "`{0}` is optional, and the rule fails with an error when it is absent",
                "write `!has({0}) || ..`",
                &[Text(read.text)],
            );
        }
        reads = later;
    }
    Ok(())
}

/// What a read's last step finds. A fault in an earlier step is the shorter read's to report.
const fn follow(start: &View, read: &Read) -> End<'static> {
    let mut end = start.follow(read.steps, Language::Cel);
    if let [_, _, ..] = end.last_steps {
        end.found = Lookup::Unknown;
    }
    end
}

const fn bit(kind: CelKind) -> u16 {
    1 << kind as u16
}

/// The kind that CEL gives a value, if it has just one and the shapes tell it.
const fn cel_kind(view: &View) -> Option<CelKind> {
    if view.is_opaque() {
        return None;
    }
    Some(match view.kind() {
        Kind::Boolean => CelKind::Bool,
        Kind::Integer => CelKind::Int,
        Kind::Number => CelKind::Double,
        Kind::Array => CelKind::List,
        Kind::Map => CelKind::Map,
        Kind::Object => CelKind::Object,
        Kind::String => match view.text(Key::Format) {
            Some(format) if eq(format, "byte") => CelKind::Bytes,
            Some(format) if eq(format, "duration") => CelKind::Duration,
            Some(format) if eq(format, "date") || eq(format, "date-time") => CelKind::Timestamp,
            _ => CelKind::String,
        },
        Kind::Unknown | Kind::Any | Kind::IntOrString => return None,
    })
}

const fn noun(view: &View) -> &'static str {
    match cel_kind(view) {
        Some(CelKind::Bytes) => "bytes",
        Some(CelKind::Duration) => "a duration",
        Some(CelKind::Timestamp) => "a timestamp",
        _ => view.kind().noun(),
    }
}
