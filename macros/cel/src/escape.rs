//! How a property's name is spelt in a rule.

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
    Some(
        ESCAPES
            .iter()
            .fold(wire.to_owned(), |name, (plain, escaped)| {
                name.replace(plain, escaped)
            }),
    )
}

/// The property that `name` selects, or `None` if it is the spelling of no property. A reserved word selects the
/// property of that name, with or without its underscores.
pub fn unescape(name: &str) -> Option<String> {
    let bare = name
        .strip_prefix("__")
        .and_then(|rest| rest.strip_suffix("__"))
        .unwrap_or(name);
    if is_reserved(bare) {
        return Some(bare.to_owned());
    }
    let (mut wire, mut rest) = (String::new(), name);
    while let Some(next) = rest.chars().next() {
        let letter = &rest[..next.len_utf8()];
        let (plain, spelt) = *ESCAPES
            .iter()
            .find(|(_, spelt)| rest.starts_with(spelt))
            .unwrap_or(&(letter, letter));
        wire.push_str(plain);
        rest = &rest[spelt.len()..];
    }
    (escape(&wire)? == name).then_some(wire)
}
