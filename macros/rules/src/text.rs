//! String helpers that `const` code can call, and "did you mean".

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

const fn matches_at(text: &str, at: usize, part: &str) -> bool {
    let (text, part) = (text.as_bytes(), part.as_bytes());
    let mut i = 0;
    while i < part.len() {
        if text[at + i] != part[i] {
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

/// The first character and the rest.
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
    let (mut i, mut count) = (0, 0);
    while i < bytes.len() {
        count += (bytes[i] & 0xC0 != 0x80) as usize;
        i += 1;
    }
    count
}

/// Names are compared up to this many bytes, which bounds the work in `const` code.
const COMPARED: usize = 48;

/// A name without its case and word separators, so that `max_items` and `MaxItems` are the same.
#[derive(Clone, Copy, Debug)]
struct Folded {
    bytes: [u8; COMPARED],
    len: usize,
}

impl Folded {
    const fn new(name: &str) -> Self {
        let name = name.as_bytes();
        let mut folded = Self {
            bytes: [0; COMPARED],
            len: 0,
        };
        let mut i = 0;
        while i < name.len() && folded.len < COMPARED {
            if !matches!(name[i], b'_' | b'-') {
                folded.bytes[folded.len] = name[i].to_ascii_lowercase();
                folded.len += 1;
            }
            i += 1;
        }
        folded
    }

    /// The edit distance, where swapping two neighbours is one edit, if it is at most `limit`.
    const fn distance(&self, other: &Self, limit: usize) -> Option<usize> {
        if self.len.abs_diff(other.len) > limit {
            return None;
        }
        let (a, b) = (&self.bytes, &other.bytes);
        let (mut older, mut old, mut row) =
            ([0; COMPARED + 1], [0; COMPARED + 1], [0; COMPARED + 1]);
        let mut i = 0;
        while i <= self.len {
            let (mut j, mut least) = (0, usize::MAX);
            while j <= other.len {
                let mut cost = i + j;
                if i > 0 && j > 0 {
                    cost = min(
                        min(old[j], row[j - 1]) + 1,
                        old[j - 1] + (a[i - 1] != b[j - 1]) as usize,
                    );
                    if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                        cost = min(cost, older[j - 2] + 1);
                    }
                }
                row[j] = cost;
                least = min(least, cost);
                j += 1;
            }
            if least > limit {
                return None;
            }
            (older, old) = (old, row);
            i += 1;
        }
        if old[other.len] <= limit {
            Some(old[other.len])
        } else {
            None
        }
    }
}

const fn min(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

/// Finds the name that was probably meant, among candidates that are offered one at a time.
#[derive(Clone, Copy, Debug)]
pub struct Nearest<'a> {
    wrong: Folded,
    /// A candidate must be nearer than this.
    beat: usize,
    best: Option<&'a str>,
}

impl<'a> Nearest<'a> {
    /// Starts a search for what `wrong` should have been. One edit is allowed for every three letters.
    pub const fn to(wrong: &str) -> Self {
        let wrong = Folded::new(wrong);
        Self {
            wrong,
            beat: min(wrong.len / 3, 4) + 1,
            best: None,
        }
    }

    /// Considers a candidate. Of two that are equally near, the first wins.
    pub const fn offer(&mut self, candidate: &'a str) {
        if self.beat > 0
            && let Some(distance) = self.wrong.distance(&Folded::new(candidate), self.beat - 1)
        {
            self.beat = distance;
            self.best = Some(candidate);
        }
    }

    /// The nearest candidate, if any was near enough.
    pub const fn best(&self) -> Option<&'a str> {
        self.best
    }
}

/// The candidate that `wrong` probably stands for.
pub const fn nearest<'a>(wrong: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let mut search = Nearest::to(wrong);
    let mut i = 0;
    while i < candidates.len() {
        search.offer(candidates[i]);
        i += 1;
    }
    search.best()
}

/// [`nearest`], for candidates that come from an iterator.
pub fn nearest_of<'a>(
    wrong: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let mut search = Nearest::to(wrong);
    candidates
        .into_iter()
        .for_each(|candidate| search.offer(candidate));
    search.best()
}

/// Whether two names differ at most in case and word separators, as a Rust name and its wire name do.
pub const fn same_words(a: &str, b: &str) -> bool {
    Folded::new(a).distance(&Folded::new(b), 0).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_near_names_only() {
        let fields = ["schedule", "clusterRoleName", "name", "id"];
        assert_eq!(nearest("shedule", &fields), Some("schedule"));
        assert_eq!(
            nearest("cluster_role_name", &fields),
            Some("clusterRoleName")
        );
        assert_eq!(nearest("nmae", &fields), Some("name"));
        assert_eq!(nearest("ID", &fields), Some("id"));
        assert_eq!(nearest("replicas", &fields), None);
        assert_eq!(nearest("", &fields), None);
        assert_eq!(nearest(&"é".repeat(100), &fields), None);
    }

    #[test]
    fn decodes_characters() {
        for text in ["a", "é!", "€", "😀b"] {
            assert_eq!(first_char(text).map(|(c, _)| c), text.chars().next());
            assert_eq!(char_count(text), text.chars().count());
        }
    }
}
