//! Comparing, searching and splitting strings in `const` code.
//!
//! There a slice pattern is far cheaper than a call of `len`, or than an index with its check.

/// Whether two strings are equal.
pub const fn eq(a: &str, b: &str) -> bool {
    let mut a = a.as_bytes();
    let mut b = b.as_bytes();
    while let [a_first, a_later @ ..] = a
        && let [b_first, b_later @ ..] = b
        && *a_first == *b_first
    {
        a = a_later;
        b = b_later;
    }
    matches!(a, []) && matches!(b, [])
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
pub const fn is_one_of(text: &str, mut list: &[&str]) -> bool {
    while let [candidate, later @ ..] = list {
        if eq(candidate, text) {
            return true;
        }
        list = later;
    }
    false
}

/// What comes before and after the first `separator`, which is ASCII.
pub const fn split_once(text: &str, separator: u8) -> Option<(&str, &str)> {
    let mut unread = text.as_bytes();
    while let [byte, later @ ..] = unread {
        if *byte == separator {
            let i = text.len() - unread.len();
            return Some((text.split_at(i).0, text.split_at(i + 1).1));
        }
        unread = later;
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
