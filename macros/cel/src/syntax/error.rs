//! Syntax errors, and what to write instead of the habits of other languages.

use std::ops::Range;

use crdsmith_rules::Problem;

use crate::error::Error;

/// The error is boxed, to keep the parser's stack frames small.
pub(super) type Parsed<T> = Result<T, Box<Error>>;

/// The cure for an expression that is too long or too deep.
pub(super) const SPLIT_IT: &str = "split it into several rules";

pub(super) fn syntax_error(
    range: Range<usize>,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Box<Error> {
    Box::new(Error::new(Problem::CelSyntax, range, message, help))
}

pub(super) fn too_large(range: Range<usize>) -> Box<Error> {
    syntax_error(range, "this number does not fit in 64 bits", "")
}

pub(super) fn reserved(word: &str, range: Range<usize>) -> Box<Error> {
    let help = match word {
        "if" | "else" => "write `condition ? a : b`",
        "return" => "a rule is one expression: drop `return`",
        "for" | "while" => "write `self.all(x, ..)` or `self.exists(x, ..)`",
        _ => &format!("choose another name for a variable, or write `self.{word}` for a field"),
    };
    syntax_error(range, format!("`{word}` is a reserved word in CEL"), help)
}

/// Help for a character that starts no token. It may be empty.
pub(super) fn help_for_character(wrong: char) -> &'static str {
    match wrong {
        '=' => "write `==`",
        '&' => "write `&&`",
        '|' => "write `||`; a macro takes its variable first, as in `self.all(x, x > 0)`",
        '`' => {
            "in a field's name, write `__dash__`, `__dot__` and `__slash__` for `-`, `.` and `/`"
        }
        '‘' | '’' | '“' | '”' => "write a plain `'`",
        ';' => "a rule is one expression: join conditions with `&&`",
        _ => "",
    }
}

/// Help for the token `found`, which can't come after the token `before`. It may be empty.
pub(super) fn help_for_token(before: &str, found: &str) -> String {
    let help = match (before, &*found.to_ascii_lowercase()) {
        (".", "in" | "true" | "false" | "null") => {
            &format!("write `__{found}__` for a field of that name")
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
        _ => return help_for_unit(before, found).unwrap_or_default(),
    };
    help.to_owned()
}

/// Help for `5m` or `1Gi`, if that is what the two tokens are.
fn help_for_unit(number: &str, unit: &str) -> Option<String> {
    let is_number = number.starts_with(|first: char| first.is_ascii_digit());
    if !is_number || !unit.starts_with(char::is_alphabetic) {
        return None;
    }
    let function = if unit.starts_with(char::is_uppercase) {
        "quantity"
    } else {
        "duration"
    };
    Some(format!(
        "a number has no unit: write `{function}('{number}{unit}')`"
    ))
}
