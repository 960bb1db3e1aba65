//! How a property's name is spelt in a rule.
//!
//! A rule can only name an identifier, so the server spells a reserved word and a few characters
//! with double underscores.

const RESERVED: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];

/// Each text and its spelling. The underscores come first, since the other spellings have some.
const ESCAPES: [(&str, &str); 4] = [
    ("__", "__underscores__"),
    (".", "__dot__"),
    ("-", "__dash__"),
    ("/", "__slash__"),
];

pub(crate) fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

/// The name by which a rule selects the property `wire`, or `None` if no rule can.
///
/// ```
/// assert_eq!(crdsmith_cel::escape("x-ray").as_deref(), Some("x__dash__ray"));
/// assert_eq!(crdsmith_cel::escape("in").as_deref(), Some("__in__"));
/// assert_eq!(crdsmith_cel::escape("2fa"), None);
/// ```
pub fn escape(wire: &str) -> Option<String> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-/".contains(&byte);
    if wire.bytes().next()?.is_ascii_digit() || !wire.bytes().all(allowed) {
        return None;
    }
    if is_reserved(wire) {
        return Some(format!("__{wire}__"));
    }
    let mut name = wire.to_owned();
    for (plain, spelling) in ESCAPES {
        name = name.replace(plain, spelling);
    }
    Some(name)
}

/// The property that `name` selects, or `None` if it is the spelling of no property.
///
/// A reserved word selects the property of that name, with or without its underscores.
pub fn unescape(name: &str) -> Option<String> {
    let bare = name
        .strip_prefix("__")
        .and_then(|inner| inner.strip_suffix("__"))
        .unwrap_or(name);
    if is_reserved(bare) {
        return Some(bare.to_owned());
    }
    let mut wire = String::new();
    let mut unread = name;
    while let Some(next) = unread.chars().next() {
        if let Some((plain, spelling)) = ESCAPES.iter().find(|pair| unread.starts_with(pair.1)) {
            wire.push_str(plain);
            unread = &unread[spelling.len()..];
        } else {
            wire.push(next);
            unread = &unread[next.len_utf8()..];
        }
    }
    (escape(&wire)? == name).then_some(wire)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_escape_and_come_back() {
        for (wire, spelt) in [
            ("a", "a"),
            ("a___b", "a__underscores___b"),
            ("_-./", "___dash____dot____slash__"),
            ("if", "__if__"),
        ] {
            assert_eq!(escape(wire).as_deref(), Some(spelt));
            assert_eq!(unescape(spelt).as_deref(), Some(wire));
        }
        assert_eq!(unescape("namespace").as_deref(), Some("namespace"));
        assert_eq!(
            [
                escape(""),
                escape("a b"),
                unescape("a__b"),
                unescape("__x__")
            ],
            [None, None, None, None]
        );
    }
}
