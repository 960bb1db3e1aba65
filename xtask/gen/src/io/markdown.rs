//! Recognizes a Markdown list item, in a description that goes into a page or a doc comment.

/// The offset of the punctuation that makes `line` a list item.
pub fn bullet_offset(line: &str) -> Option<usize> {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let punctuation: &[char] = if digits == 0 {
        &['-', '*', '+']
    } else {
        &['.', ')']
    };
    let after = line[digits..].strip_prefix(punctuation)?;
    (after.is_empty() || after.starts_with(' ')).then_some(digits)
}

/// The width of the bullet or number that starts `line`, with the space after it.
pub fn bullet_width(line: &str) -> Option<usize> {
    let with_space = bullet_offset(line)? + "- ".len();
    Some(with_space.min(line.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bullet_needs_a_space_or_the_end_of_the_line() {
        let lines = ["- a", "12) a", "*", "-a", "1- a", "1.5 a", ""];
        let offsets = [Some(0), Some(2), Some(0), None, None, None, None];
        let widths = [Some(2), Some(4), Some(1), None, None, None, None];
        assert_eq!(lines.map(bullet_offset), offsets);
        assert_eq!(lines.map(bullet_width), widths);
    }
}
