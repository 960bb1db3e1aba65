//! Comparing, searching and splitting strings in `const` code.

/// Whether two strings are equal.
pub const fn eq(a: &str, b: &str) -> bool {
    a.len() == b.len() && matches_at(a, 0, b)
}

/// Whether `text` starts with `prefix`.
pub const fn starts_with(text: &str, prefix: &str) -> bool {
    text.len() >= prefix.len() && matches_at(text, 0, prefix)
}

/// Whether `text` ends with `suffix`.
pub const fn ends_with(text: &str, suffix: &str) -> bool {
    text.len() >= suffix.len() && matches_at(text, text.len() - suffix.len(), suffix)
}

const fn matches_at(text: &str, start: usize, part: &str) -> bool {
    let text = text.as_bytes();
    let part = part.as_bytes();
    let mut i = 0;
    while i < part.len() {
        if text[start + i] != part[i] {
            return false;
        }
        i += 1;
    }
    true
}

/// Whether `list` holds `text`.
pub const fn is_one_of(text: &str, list: &[&str]) -> bool {
    let mut i = 0;
    while i < list.len() {
        if eq(list[i], text) {
            return true;
        }
        i += 1;
    }
    false
}

/// What comes before and after the first `separator`, which is ASCII.
pub const fn split_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let mut i = 0;
    while i < bytes.len() {
        if bytes[i] == separator {
            return Some((text.split_at(i).0, text.split_at(i + 1).1));
        }
        i += 1;
    }
    None
}

/// What comes before and after the last `separator`, which is ASCII.
pub const fn rsplit_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let mut i = text.len();
    while i > 0 {
        i -= 1;
        if text.as_bytes()[i] == separator {
            return Some((text.split_at(i).0, text.split_at(i + 1).1));
        }
    }
    None
}

/// What comes before and after the first `separator`; without one, the whole text and nothing.
pub const fn cut(text: &str, separator: u8) -> (&str, &str) {
    match split_once(text, separator) {
        Some(parts) => parts,
        None => (text, ""),
    }
}

/// Whether `text` holds the ASCII character `byte`.
pub const fn contains(text: &str, byte: u8) -> bool {
    split_once(text, byte).is_some()
}

/// The first character and what follows it.
pub const fn first_char(text: &str) -> Option<(char, &str)> {
    let bytes = text.as_bytes();
    let (len, mut code) = match bytes {
        [] => return None,
        [b @ ..0x80, ..] => (1, *b as u32),
        [b @ ..0xE0, ..] => (2, *b as u32 & 0x1F),
        [b @ ..0xF0, ..] => (3, *b as u32 & 0x0F),
        [b, ..] => (4, *b as u32 & 0x07),
    };
    let mut i = 1;
    while i < len {
        code = code << 6 | bytes[i] as u32 & 0x3F;
        i += 1;
    }
    match char::from_u32(code) {
        Some(c) => Some((c, text.split_at(len).1)),
        None => None,
    }
}

/// A string's length as `min_length` and `max_length` count it: in characters.
pub const fn char_count(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut count = 0;
    let mut i = 0;
    while i < bytes.len() {
        count += (bytes[i] & 0xC0 != 0x80) as usize;
        i += 1;
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_characters() {
        for text in ["a", "é!", "€", "😀b"] {
            assert_eq!(first_char(text).map(|(c, _)| c), text.chars().next());
            assert_eq!(char_count(text), text.chars().count());
        }
    }
}
