//! Lays out items, fields and doc comments as rustfmt does by default.

use crate::io::rust::literal::{INDENT, WIDTH};

/// The doc comment that has this text.
pub fn doc_comment(text: &str, indent: usize) -> String {
    let mut out = String::new();
    for line in text.lines() {
        let gap = if line.is_empty() { "" } else { " " };
        out += &format!("{:indent$}///{gap}{line}\n", "");
    }
    out
}

/// `head`, such as `pub struct Name`, and the lines of its `members` in braces.
pub fn braced(head: &str, members: &str, indent: usize) -> String {
    let pad = " ".repeat(indent);
    let opening = if indent + head.len() + " {".len() > WIDTH {
        format!("{pad}{head}\n{pad}{{")
    } else {
        format!("{pad}{head} {{")
    };
    if members.is_empty() {
        format!("{opening}}}\n")
    } else {
        format!("{opening}\n{members}{pad}}}\n")
    }
}

/// A field. A type that doesn't fit beside the name goes on the next line, if it fits there.
pub fn field(name: &str, rust_type: &str, indent: usize) -> String {
    let head = format!("{:indent$}pub {name}:", "");
    let start = head.len() + " ".len();
    let inner = indent + INDENT;
    if !fits(rust_type, start) && fits(rust_type, inner) {
        return format!("{head}\n{:inner$}{rust_type},\n", "");
    }
    format!("{head} {},\n", wrapped(rust_type, indent, start))
}

/// Whether a line has room for `rust_type` and a comma, from the column `start`.
fn fits(rust_type: &str, start: usize) -> bool {
    start + rust_type.len() < WIDTH
}

/// `rust_type` from the column `start` of a line at `indent`, with a line for each argument if it
/// doesn't fit.
fn wrapped(rust_type: &str, indent: usize, start: usize) -> String {
    if fits(rust_type, start) {
        return rust_type.to_owned();
    }
    let Some((name, mut arguments)) = split_generic(rust_type) else {
        return rust_type.to_owned();
    };
    let inner = indent + INDENT;
    let mut out = format!("{name}<\n");
    if let Some(value_type) = arguments.strip_prefix("String, ") {
        out += &format!("{:inner$}String,\n", "");
        arguments = value_type;
    }
    out += &format!("{:inner$}{},\n", "", wrapped(arguments, inner, inner));
    out + &format!("{:indent$}>", "")
}

/// A generic type's name and its arguments.
fn split_generic(rust_type: &str) -> Option<(&str, &str)> {
    rust_type.strip_suffix('>')?.split_once('<')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_type_moves_down_before_it_is_broken_up() {
        let long = "T".repeat(90);
        assert_eq!(field("a", &long, 0), format!("pub a: {long},\n"));
        assert_eq!(field("abcd", &long, 0), format!("pub abcd:\n    {long},\n"));
        assert_eq!(
            field("a", &format!("BTreeMap<String, {long}>"), 0),
            format!("pub a: BTreeMap<\n    String,\n    {long},\n>,\n")
        );
    }
}
