//! The words of errors: what is wrong, and what to write instead.

use std::ops::Range;

use crdsmith_rules::Problem;
use crdsmith_rules::text::nearest_of;

use crate::ast::{ACCUMULATOR, Ast, Call, Expr, Id};
use crate::error;
use crate::library::{self, Overload};
use crate::{Error, Expect, Field, Form, Schema, Type, escape, macros};

const TAKE_VALUE: &str =
    "take the optional's value with `.orValue(..)`, or test it with `.hasValue()`";

fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}

/// Help for the token `found`, which can't come after the token `before`.
pub(crate) fn syntax(before: &str, found: &str) -> Option<String> {
    let help = match (before, &*found.to_ascii_lowercase()) {
        (".", "in" | "true" | "false" | "null") => {
            return Some(format!("write `__{found}__` for a field of that name"));
        }
        (_, "and") => "write `&&`",
        (_, "or") => "write `||`",
        (_, "not") => "write `!(a in b)`",
        ("not" | "NOT", _) => "write `!` for `not`",
        (_, "is" | "eq") => "write `==`; to test that a field is set, write `has(self.name)`",
        ("<", ">") => "write `!=`",
        ("?", ".") => "write `.?` before the field's name",
        (_, "as") => "convert with a function, such as `int(..)` or `string(..)`",
        (_, "{") => "a rule can't build objects; compare their fields",
        (_, "?") => "put parentheses around a conditional inside another",
        _ if before.starts_with(|c: char| c.is_ascii_digit())
            && found.starts_with(char::is_alphabetic) =>
        {
            let function = if found.starts_with(char::is_uppercase) {
                "quantity"
            } else {
                "duration"
            };
            return (!found.starts_with('_'))
                .then(|| format!("a number has no unit: write `{function}('{before}{found}')`"));
        }
        _ => return None,
    };
    Some(help.to_owned())
}

pub(crate) fn reserved(word: &str, range: Range<usize>) -> Box<Error> {
    let help = match word {
        "if" | "else" => "write `condition ? a : b`".to_owned(),
        "return" => "a rule is one expression: drop `return`".to_owned(),
        "for" | "while" => "write `self.all(x, ..)` or `self.exists(x, ..)`".to_owned(),
        _ => format!("choose another name for a variable, or write `self.{word}` for a field"),
    };
    error::syntax(
        range,
        format!("`{word}` is a reserved word in CEL"),
        Some(&help),
    )
}

pub(crate) fn make_bool(found: &Type) -> &'static str {
    match found {
        Type::Int | Type::Uint | Type::Double => "compare it, as in `.. > 0`",
        Type::String => "compare it, as in `.. != ''`",
        Type::List(_) | Type::Map(_) => {
            "test its size, as in `size(..) > 0`, or its items, with `all` or `exists`"
        }
        Type::Optional(_) => TAKE_VALUE,
        Type::Dyn => "compare it, as in `.. == true`",
        _ => "compare it with something, or test that a field is set with `has(..)`",
    }
}

pub(crate) fn result(expect: Expect, found: &Type, range: Range<usize>) -> Error {
    let (what, help) = match expect {
        Expect::Bool => ("a rule must give a bool", make_bool(found)),
        Expect::String => (
            "a message expression must give a string",
            "convert it with `string(..)`",
        ),
    };
    error::new(
        Problem::CelResultType,
        range,
        format!("{what}, but this gives {}", found.noun()),
    )
    .with_help(Some(help))
}

pub(crate) fn unknown_variable(
    name: &str,
    range: Range<usize>,
    variables: &[(&str, Type)],
) -> Error {
    let is_field =
        matches!(&variables[0].1, Type::Object(Some(schema)) if schema.field(name).is_some());
    let known = variables
        .iter()
        .map(|(known, _)| *known)
        .filter(|known| *known != ACCUMULATOR);
    let meant = match name {
        _ if is_field => None,
        "this" | "it" | "value" | "object" => Some("self"),
        "old" | "oldObject" | "oldValue" => Some("oldSelf"),
        "None" | "nil" => Some("null"),
        "duration" => Some("google.protobuf.Duration"),
        "timestamp" => Some("google.protobuf.Timestamp"),
        _ => nearest_of(name, known.chain(["true", "false", "null"])),
    };
    let help = meant.map_or_else(
        || format!("write `self.{name}` for a field, or `'{name}'` for a string"),
        did_you_mean,
    );
    error::new(
        Problem::CelUnknownName,
        range,
        format!("there is no variable `{name}`"),
    )
    .with_help(Some(help))
}

/// What to write for a function of another language, or of a CEL library that the server lacks.
fn replacement(name: &str) -> Option<&'static str> {
    Some(match &*name.replace('_', "").to_ascii_lowercase() {
        "len" | "length" | "count" => "did you mean `size()`?",
        "isempty" | "empty" => "write `size() == 0`",
        "issome" | "isnone" | "isset" => "test that a field is set with `has(self.name)`",
        "any" | "some" => "write it like `self.exists(x, x > 0)`",
        "every" | "foreach" => "write it like `self.all(x, x > 0)`",
        "containskey" | "includes" => "write `x in self`",
        "tolowercase" | "tolower" | "lower" => "did you mean `lowerAscii()`?",
        "touppercase" | "toupper" | "upper" => "did you mean `upperAscii()`?",
        "tostring" | "str" => "write `string(..)`",
        "float" => "did you mean `double`?",
        "unwrapor" => "did you mean `orValue`?",
        "ismatch" | "regex" => "did you mean `matches`?",
        "iter" | "keys" | "values" | "chars" => {
            "use a macro on the list or map itself, as in `self.all(k, v, v > 0)`"
        }
        "now" => "a rule can't read the clock",
        "distinct" | "unique" => {
            "use `list_type = \"set\"`, or write `self.all(a, self.exists_one(b, a == b))`"
        }
        "sort" | "sortby" | "flatten" | "slice" | "reverse" | "range" => {
            "Kubernetes 1.34 does not yet allow CEL's list extensions in new rules"
        }
        _ => return None,
    })
}

pub(crate) fn unknown_function(ast: &Ast, id: Id, call: &Call) -> Error {
    let (name, range) = (call.name.as_str(), ast[id].token.clone());
    if let Some(usage) = macros::usage(name) {
        let message = format!("`{name}` is not called like this");
        return error::new(Problem::CelUnknownName, range, message).with_help(Some(usage));
    }
    let full = match call.args.first().map(|receiver| &ast[*receiver].expr) {
        Some(Expr::Name(space)) if call.method => format!("{space}.{name}"),
        _ => name.to_owned(),
    };
    let known = || {
        library::function_names()
            .chain(macros::METHODS.map(|(name, _)| name))
            .chain(["has"])
    };
    let help = replacement(name).map(str::to_owned).or_else(|| {
        nearest_of(&full, known().filter(|known| known.contains('.')))
            .or_else(|| nearest_of(name, known()))
            .map(did_you_mean)
    });
    error::new(
        Problem::CelUnknownName,
        range,
        format!("Kubernetes' CEL has no function `{name}`"),
    )
    .with_help(help)
}

pub(crate) fn unknown_field(schema: &Schema, name: &str, range: Range<usize>) -> Error {
    let error = |message| error::new(Problem::CelUnknownField, range, message);
    if let Some(Field::Hidden(reason)) = schema.field(name) {
        return error(format!("a rule can't read `{name}`")).with_help(Some(*reason));
    }
    let mut wires = Vec::new();
    if let Form::Object(fields) = &schema.form {
        wires.extend(
            fields
                .iter()
                .filter(|(_, field)| matches!(field, Field::Visible { .. }))
                .map(|(wire, _)| &**wire),
        );
    }
    // `self.x-y` is read as a subtraction, so only `x` arrives here.
    let cut_short = |wire: &&str| {
        wire.strip_prefix(name)
            .is_some_and(|rest| rest.starts_with(['-', '.', '/']))
    };
    let meant = wires
        .iter()
        .copied()
        .find(cut_short)
        .or_else(|| nearest_of(name, wires.iter().copied()));
    let spelt: Vec<String> = wires.iter().filter_map(|wire| escape(wire)).collect();
    let help = match meant.and_then(escape) {
        Some(meant) if name.contains('_') => {
            format!("rules use wire names: {}", did_you_mean(&meant))
        }
        Some(meant) => did_you_mean(&meant),
        None if spelt.is_empty() => {
            "a rule sees only the fields that the schema declares".to_owned()
        }
        None if spelt.len() > 12 => format!("its fields include `{}`", spelt[..12].join("`, `")),
        None => format!("its fields are `{}`", spelt.join("`, `")),
    };
    error(format!("this object has no field `{name}`")).with_help(Some(help))
}

pub(crate) fn no_fields(owner: &Type, name: &str, range: Range<usize>) -> Error {
    let help = match owner {
        _ if matches!(name, "size" | "len" | "length") => "did you mean `size()`?".to_owned(),
        Type::List(_) => format!("reach the items with a macro, as in `.all(x, x.{name} ..)`"),
        _ => "`self` is the value that the rule is on; to compare fields, put the rule on their struct".to_owned(),
    };
    error::new(
        Problem::CelType,
        range,
        format!("{} has no field `{name}`", owner.noun()),
    )
    .with_help(Some(help))
}

/// The lint for the read at `read`, whose last field is at `field`.
pub(crate) fn unguarded(source: &str, read: Range<usize>, field: Range<usize>) -> Error {
    let (path, name) = (&source[read], &source[field.clone()]);
    let message =
        format!("`{name}` is optional, and the rule fails on any object that leaves it out");
    let help = format!("test it first, as in `!has({path}) || ..`, or give it a default");
    error::new(Problem::UnguardedOptional, field, message).with_help(Some(help))
}

fn signature(name: &str, method: bool, params: &[Type]) -> String {
    let params: Vec<String> = params.iter().map(Type::to_string).collect();
    match &params[..] {
        [receiver, rest @ ..] if method => format!("`{receiver}.{name}({})`", rest.join(", ")),
        all => format!("`{name}({})`", all.join(", ")),
    }
}

/// How to bring two operands to one type.
fn conversion(left: &Type, right: &Type) -> Option<&'static str> {
    let ordered = |left: &Type, right: &Type| {
        Some(match (left, right) {
            (Type::Optional(_), _) => TAKE_VALUE,
            (Type::Null, _) => "test that a field is set with `has(self.name)`",
            (Type::Double, Type::Int | Type::Uint) => {
                "write `1.0` for `1`, or convert with `double(..)`"
            }
            (Type::Uint, Type::Int) => {
                "a schema's integers are all `int`: drop the `u`, or convert with `int(..)`"
            }
            (Type::Duration, Type::String | Type::Int) => "write a duration like `duration('1h')`",
            (Type::Timestamp, Type::String) => {
                "write a timestamp like `timestamp('2030-01-31T12:00:00Z')`"
            }
            (Type::Named(library::QUANTITY | library::SEMVER), _) => {
                "use `isLessThan`, `isGreaterThan` or `compareTo`"
            }
            (Type::List(_) | Type::Map(_), Type::Int) => "write `size(..)` for the number of items",
            (Type::String, Type::Int | Type::Double | Type::Bool) => {
                "convert one side with `string(..)` or `int(..)`, or write `size(..)` for a string's length"
            }
            (Type::Object(_), Type::Object(_)) => {
                "objects in different places differ in type: compare their fields"
            }
            _ => return None,
        })
    };
    ordered(left, right).or_else(|| ordered(right, left))
}

pub(crate) fn no_overload(ast: &Ast, id: Id, call: &Call, args: &[Type]) -> Error {
    let name = call.name.as_str();
    let (message, help) = match (name, args) {
        _ if library::is_spelt(name) => return no_signature(ast, id, call, args),
        ("?:", [_, a, b]) => (
            format!("one branch gives {} and the other {}", a.noun(), b.noun()),
            conversion(a, b),
        ),
        ("@insert", _) => (
            "this macro must give a map for each element".to_owned(),
            None,
        ),
        ("[]" | "[?]", [Type::Object(_), _]) => (
            "an object can't be indexed".to_owned(),
            Some("write `.name`"),
        ),
        ("[]" | "[?]", [a, b]) => (
            format!("{} can't be indexed by {}", a.noun(), b.noun()),
            None,
        ),
        ("in", [a, b]) => {
            let help = match b {
                Type::String => Some("write `text.contains(part)`"),
                Type::Object(_) => Some("test that a field is set with `has(self.name)`"),
                Type::Optional(_) => Some(TAKE_VALUE),
                _ => b
                    .params()
                    .first()
                    .and_then(|element| conversion(a, element)),
            };
            (
                format!("`in` can't look for {} in {}", a.noun(), b.noun()),
                help,
            )
        }
        ("==" | "!=" | "<" | "<=" | ">" | ">=", [a, b]) => (
            format!("`{name}` can't compare {} with {}", a.noun(), b.noun()),
            conversion(a, b),
        ),
        (_, [a, b]) => (
            format!("`{name}` can't take {} and {}", a.noun(), b.noun()),
            conversion(a, b),
        ),
        _ => (
            format!("`{name}` can't take {}", args[0].noun()),
            (name == "!").then(|| make_bool(&args[0])),
        ),
    };
    error::new(Problem::CelType, ast[id].token.clone(), message).with_help(help)
}

fn no_signature(ast: &Ast, id: Id, call: &Call, args: &[Type]) -> Error {
    let name = call.name.as_str();
    let describe = |overload: &Overload| {
        let params: Vec<Type> = overload
            .params
            .iter()
            .map(|param| param.instantiate(0))
            .collect();
        signature(name, overload.method, &params)
    };
    let help = match (name, args.first()) {
        ("contains", Some(Type::List(_) | Type::Map(_))) => "write `x in self`".to_owned(),
        ("hasValue" | "value" | "orValue" | "or", Some(found))
            if !matches!(found, Type::Optional(_)) =>
        {
            "it needs an optional: `self.?name`, or `oldSelf` in a rule with `optional_old_self`"
                .to_owned()
        }
        (_, Some(Type::Optional(_))) if !matches!(name, "orValue" | "or") => TAKE_VALUE.to_owned(),
        _ => {
            let all: Vec<String> = call
                .function
                .iter()
                .flat_map(|function| function.overloads)
                .map(describe)
                .collect();
            format!("there is {}", all.join(", "))
        }
    };
    let message = format!("there is no {}", signature(name, call.method, args));
    error::new(Problem::CelType, ast[id].token.clone(), message).with_help(Some(help))
}
