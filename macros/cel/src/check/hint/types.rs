//! Errors for a value of the wrong type.

use std::ops::Range;

use crdsmith_rules::Problem;

use crate::check::options::Expect;
use crate::error::Error;
use crate::library::{self, Overload};
use crate::syntax::ast::Call;
use crate::types::{QUANTITY, SEMVER, Type};

const TAKE_VALUE: &str =
    "take the optional's value with `.orValue(..)`, or test it with `.hasValue()`";
const TEST_PRESENCE: &str = "test that a field is set with `has(self.name)`";

pub(crate) fn mismatch(range: &Range<usize>, message: impl Into<String>, help: &str) -> Error {
    Error::new(Problem::CelType, range.clone(), message, help)
}

pub(crate) fn not_a_bool(found: &Type, range: &Range<usize>) -> Error {
    let message = format!("this must be a bool, but it is {}", found.noun());
    mismatch(range, message, make_bool(found))
}

pub(crate) fn wrong_result(expect: Expect, found: &Type, range: Range<usize>) -> Error {
    let demand = match expect {
        Expect::Bool => "a rule must give a bool",
        Expect::String => "a message expression must give a string",
    };
    let help = match expect {
        Expect::Bool => make_bool(found),
        Expect::String => "convert it with `string(..)`",
    };
    let message = format!("{demand}, but this gives {}", found.noun());
    Error::new(Problem::CelResultType, range, message, help)
}

fn make_bool(found: &Type) -> &'static str {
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

pub(crate) fn no_fields(owner: &Type, name: &str, range: Range<usize>) -> Error {
    let help = if matches!(name, "size" | "len" | "length") {
        "did you mean `size()`?"
    } else if matches!(owner, Type::List(_)) {
        &format!("reach the items with a macro, as in `.all(x, x.{name} ..)`")
    } else {
        "`self` is the value that the rule is on; to compare fields, put the rule on their struct"
    };
    mismatch(
        &range,
        format!("{} has no field `{name}`", owner.noun()),
        help,
    )
}

/// The error for a call that has no signature for `args`.
pub(crate) fn no_overload(call: &Call, args: &[Type], token: &Range<usize>) -> Error {
    if library::is_spelt(&call.name) {
        let message = format!(
            "there is no {}",
            signature(&call.name, call.is_method, args)
        );
        return mismatch(token, message, &function_help(call, args));
    }
    let message = operator_message(&call.name, args);
    mismatch(
        token,
        message,
        operator_help(&call.name, args).unwrap_or_default(),
    )
}

fn operator_message(operator: &str, args: &[Type]) -> String {
    let nouns: Vec<String> = args.iter().map(Type::noun).collect();
    match (operator, &nouns[..]) {
        ("?:", [_, a, b]) => format!("one branch gives {a} and the other {b}"),
        ("@insert", _) => "this macro must give a map for each element".to_owned(),
        ("@sortBy", _) => "`sortBy` needs a key that has an order".to_owned(),
        ("[]" | "[?]", _) if matches!(args[0], Type::Object(_)) => {
            "an object can't be indexed".to_owned()
        }
        ("[]" | "[?]", [a, b]) => format!("{a} can't be indexed by {b}"),
        ("in", [a, b]) => format!("`in` can't look for {a} in {b}"),
        ("==" | "!=" | "<" | "<=" | ">" | ">=", [a, b]) => {
            format!("`{operator}` can't compare {a} with {b}")
        }
        (_, [a, b]) => format!("`{operator}` can't take {a} and {b}"),
        _ => format!("`{operator}` can't take {}", nouns[0]),
    }
}

fn operator_help(operator: &str, args: &[Type]) -> Option<&'static str> {
    match (operator, args) {
        ("[]" | "[?]", [Type::Object(_), _]) => Some("write `.name`"),
        ("[]" | "[?]" | "@insert", _) => None,
        ("@sortBy", _) => Some("sort by a number, a string or a time"),
        ("in", [_, Type::String]) => Some("write `text.contains(part)`"),
        ("in", [_, Type::Object(_)]) => Some(TEST_PRESENCE),
        ("in", [_, Type::Optional(_)]) => Some(TAKE_VALUE),
        ("in", [wanted, collection]) => conversion(wanted, collection.params().first()?),
        ("!", [operand]) => Some(make_bool(operand)),
        ("?:", [_, left, right]) | (_, [left, right]) => conversion(left, right),
        _ => None,
    }
}

/// How to bring two operands to one type.
fn conversion(left: &Type, right: &Type) -> Option<&'static str> {
    conversion_in_order(left, right).or_else(|| conversion_in_order(right, left))
}

fn conversion_in_order(left: &Type, right: &Type) -> Option<&'static str> {
    Some(match (left, right) {
        (Type::Optional(_), _) => TAKE_VALUE,
        (Type::Null, _) => TEST_PRESENCE,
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
        (Type::Named(QUANTITY | SEMVER), _) => "use `isLessThan`, `isGreaterThan` or `compareTo`",
        (Type::List(_) | Type::Map(_), Type::Int) => "write `size(..)` for the number of items",
        (Type::String, Type::Int | Type::Double | Type::Bool) => {
            "convert one side with `string(..)` or `int(..)`, \
             or write `size(..)` for a string's length"
        }
        (Type::Object(_), Type::Object(_)) => {
            "objects in different places differ in type: compare their fields"
        }
        _ => return None,
    })
}

fn function_help(call: &Call, args: &[Type]) -> String {
    let name = call.name.as_str();
    let help = match args.first() {
        Some(Type::List(_) | Type::Map(_)) if name == "contains" => "write `x in self`",
        Some(Type::Optional(_)) if matches!(name, "orValue" | "or") => &all_signatures(call),
        Some(Type::Optional(_)) => TAKE_VALUE,
        Some(_) if matches!(name, "hasValue" | "value" | "orValue" | "or") => {
            "it needs an optional: `self.?name`, or `oldSelf` in a rule with `optional_old_self`"
        }
        _ => &all_signatures(call),
    };
    help.to_owned()
}

fn all_signatures(call: &Call) -> String {
    let overloads: &[Overload] = call.function.map_or(&[], |function| function.overloads);
    let mut signatures = Vec::new();
    for overload in overloads {
        let params: Vec<Type> = overload
            .params
            .iter()
            .map(|param| param.instantiate(0))
            .collect();
        signatures.push(signature(&call.name, overload.is_method, &params));
    }
    format!("there is {}", signatures.join(", "))
}

fn signature(name: &str, is_method: bool, params: &[Type]) -> String {
    let params: Vec<String> = params.iter().map(Type::to_string).collect();
    match &params[..] {
        [receiver, others @ ..] if is_method => {
            format!("`{receiver}.{name}({})`", others.join(", "))
        }
        _ => format!("`{name}({})`", params.join(", ")),
    }
}
