//! Where kubectl's YAML is not the standard's, and the parser has no option to follow it.
//!
//! What only kubectl takes is an error here, which gets a cure. What kubectl refuses or reads
//! otherwise is read by the standard, and gets a warning. `docs/input.md` lists them all.

use granit_parser::ErrorKind;

/// The cure for a syntax error that may be none to kubectl.
pub(super) fn cure(error: &ErrorKind) -> Option<&'static str> {
    match error {
        ErrorKind::CommentNotSeparated => Some("put a space before the `#`"),
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => Some("put the `-` in quotes"),
        ErrorKind::UnknownQuotedScalarEscape => {
            Some(r"in double quotes, write `\\` for a backslash, and `'` without one")
        }
        _ => None,
    }
}

/// How kubectl differs on `text`, which stands in brackets or braces with no quotes, before `rest`.
pub(super) fn doubt_in_flow(text: &str, rest: &str) -> Option<&'static str> {
    let after_colon = rest.strip_prefix(':').unwrap_or_default();
    if text.starts_with('?') {
        Some("in brackets or braces, kubectl takes this `?` for the mark of a key")
    } else if text.contains('?') {
        Some("in brackets or braces, kubectl refuses a `?` in text that has no quotes")
    } else if text.starts_with(':') {
        Some("in brackets or braces, kubectl refuses text that starts with `:` and has no quotes")
    } else if after_colon.starts_with([',', ']', '}']) {
        Some("kubectl takes the `:` after this for a part of the text, and here it ends a key")
    } else {
        None
    }
}
