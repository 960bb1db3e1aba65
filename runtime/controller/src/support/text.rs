//! Keeps text within the server's limits.

/// Cuts `text` to at most `limit` bytes, and shows that it did.
pub(crate) fn shorten(mut text: String, limit: usize) -> String {
    const MARK: &str = "...";
    if text.len() > limit {
        let end = text.floor_char_boundary(limit - MARK.len());
        text.truncate(end);
        text.push_str(MARK);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_counts_and_no_character_is_split() {
        assert_eq!(shorten("abcdef".into(), 6), "abcdef");
        assert_eq!(shorten("abcdefg".into(), 6), "abc...");
        assert_eq!(shorten("éééé".into(), 6), "é...");
    }
}
