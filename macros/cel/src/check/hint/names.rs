//! Errors for a variable, a function or a field that is not there, with a guess at what was meant.

use std::ops::Range;

use crdsmith_rules::Problem;
use crdsmith_rules::text::{did_you_mean, nearest_of};

use crate::error::Error;
use crate::escape::escape;
use crate::library;
use crate::syntax::ast::{Ast, Call, Expr, Id};
use crate::syntax::macros;
use crate::types::{Field, Form, Schema, Type};

/// The most fields that a help lists.
const MAX_LISTED: usize = 12;

/// How to ask that a list's items differ, on any server.
pub(crate) const NO_DUPLICATES: &str =
    "use `list_type = \"set\"`, or write `self.all(a, self.exists_one(b, a == b))`";

/// `variables` are those in scope, with `self` first, or `object` in a match condition.
pub(crate) fn unknown_variable(
    name: &str,
    range: Range<usize>,
    variables: &[(&str, Type)],
) -> Error {
    let (subject, self_type) = &variables[0];
    let is_field = matches!(self_type, Type::Object(Some(schema)) if schema.field(name).is_some());
    let help = match meant_variable(name, variables) {
        Some(meant) if !is_field => did_you_mean(meant),
        _ => format!("write `{subject}.{name}` for a field, or `'{name}'` for a string"),
    };
    let message = format!("there is no variable `{name}`");
    Error::new(Problem::CelUnknownName, range, message, help)
}

fn meant_variable<'v>(name: &str, variables: &[(&'v str, Type)]) -> Option<&'v str> {
    match name {
        "this" | "it" | "value" | "object" | "self" => Some(variables[0].0),
        "old" | "oldObject" | "oldValue" | "oldSelf" => Some(variables[1].0),
        "None" | "nil" => Some("null"),
        "duration" => Some("google.protobuf.Duration"),
        "timestamp" => Some("google.protobuf.Timestamp"),
        _ => {
            let known = variables.iter().map(|(known, _)| *known);
            let spellable = known.filter(|known| !known.starts_with('@'));
            nearest_of(name, spellable.chain(["true", "false", "null"]))
        }
    }
}

pub(crate) fn unknown_function(ast: &Ast, id: Id, call: &Call) -> Error {
    let name = call.name.as_str();
    let range = ast[id].token.clone();
    if let Some(usage) = macros::usage(name) {
        let message = format!("`{name}` is not called like this");
        return Error::new(Problem::CelUnknownName, range, message, usage);
    }
    let help = match replacement(name) {
        Some(help) => help.to_owned(),
        None => meant_function(ast, call)
            .map(did_you_mean)
            .unwrap_or_default(),
    };
    let message = format!("Kubernetes' CEL has no function `{name}`");
    Error::new(Problem::CelUnknownName, range, message, help)
}

/// The nearest function. A misspelt `sets.contains` arrives as a method of the variable `sets`.
fn meant_function(ast: &Ast, call: &Call) -> Option<&'static str> {
    let receiver = call.args.first().filter(|_| call.is_method);
    let full_name = match receiver.map(|receiver| &ast[*receiver].expr) {
        Some(Expr::Name(namespace)) => format!("{namespace}.{}", call.name),
        _ => call.name.clone(),
    };
    let known = || library::function_names().chain(macros::names());
    let dotted = known().filter(|known| known.contains('.'));
    nearest_of(&full_name, dotted).or_else(|| nearest_of(&call.name, known()))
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
        "unique" => NO_DUPLICATES,
        _ => return None,
    })
}

pub(crate) fn unknown_field(object: &Schema, name: &str, range: Range<usize>) -> Error {
    if let Some(Field::Hidden(reason)) = object.field(name) {
        let message = format!("a rule can't read `{name}`");
        return Error::new(Problem::CelUnknownField, range, message, *reason);
    }
    let wires = visible_fields(object);
    let help = match meant_field(name, &wires).and_then(escape) {
        Some(meant) if name.contains('_') => {
            format!("rules use wire names: {}", did_you_mean(&meant))
        }
        Some(meant) => did_you_mean(&meant),
        None => list_fields(&wires),
    };
    let message = format!("this object has no field `{name}`");
    Error::new(Problem::CelUnknownField, range, message, help)
}

/// The wire names of the fields that are not hidden.
fn visible_fields(object: &Schema) -> Vec<&str> {
    let Form::Object(fields) = &object.form else {
        return Vec::new();
    };
    fields
        .iter()
        .filter(|(_, field)| matches!(field, Field::Visible { .. }))
        .map(|(wire, _)| wire.as_str())
        .collect()
}

fn meant_field<'w>(name: &str, wires: &[&'w str]) -> Option<&'w str> {
    // `self.x-y` is read as a subtraction, so only `x` arrives here.
    for wire in wires {
        if let Some(ending) = wire.strip_prefix(name)
            && ending.starts_with(['-', '.', '/'])
        {
            return Some(wire);
        }
    }
    nearest_of(name, wires.iter().copied())
}

fn list_fields(wires: &[&str]) -> String {
    let names: Vec<String> = wires.iter().copied().filter_map(escape).collect();
    match names.len() {
        0 => "a rule sees only the fields that the schema declares".to_owned(),
        1..=MAX_LISTED => format!("its fields are `{}`", names.join("`, `")),
        _ => format!("its fields include `{}`", names[..MAX_LISTED].join("`, `")),
    }
}

/// The lint for reading `path`, whose last field is at `field` and may not be there.
pub(crate) fn unguarded(source: &str, path: &str, field: Range<usize>) -> Error {
    let name = &source[field.clone()];
    let message =
        format!("`{name}` is optional, and the rule can fail on an object that leaves it out");
    let help = format!("test it first, as in `!has({path}) || ..`, or give it a default");
    Error::new(Problem::UnguardedOptional, field, message, help)
}
