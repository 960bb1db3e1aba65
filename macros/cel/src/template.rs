//! The template of `'..'.format([..])`, which both the checker and the evaluator read.

/// A part of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Text to copy.
    Text(&'a str),
    /// A placeholder, such as `%s` or `%.2f`.
    Placeholder {
        /// The `s` or the `f`.
        letter: char,
        /// The number after the dot.
        precision: Option<usize>,
    },
}

/// Splits a template, or says what is wrong with a placeholder.
pub fn pieces(template: &str) -> Result<Vec<Piece<'_>>, String> {
    let mut pieces = Vec::new();
    let mut unread = template;
    while let Some((text, after_percent)) = unread.split_once('%') {
        pieces.push(Piece::Text(text));
        let (piece, length) = placeholder(after_percent)?;
        pieces.push(piece);
        unread = &after_percent[length..];
    }
    pieces.push(Piece::Text(unread));
    Ok(pieces)
}

/// What a `%` before `text` stands for, and how many bytes of `text` belong to it.
fn placeholder(text: &str) -> Result<(Piece<'static>, usize), String> {
    let digits = text.strip_prefix('.').map(|after_dot| {
        let count = after_dot.bytes().take_while(u8::is_ascii_digit).count();
        &after_dot[..count]
    });
    let letter_start = digits.map_or(0, |digits| digits.len() + 1);
    let letter = text[letter_start..].chars().next();
    let precision = digits.map(str::parse).transpose();
    let piece = match (letter, precision) {
        (Some('%'), Ok(None)) => Piece::Text("%"),
        (Some(letter), Ok(precision)) if "sdfebxXo".contains(letter) => {
            Piece::Placeholder { letter, precision }
        }
        _ => {
            let written = &text[..letter_start + letter.map_or(0, char::len_utf8)];
            return Err(format!("`%{written}` is not a placeholder"));
        }
    };
    Ok((piece, letter_start + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_splits_at_its_placeholders() {
        let placeholder = Piece::Placeholder {
            letter: 'f',
            precision: Some(2),
        };
        let text = Piece::Text;
        let expected = [text("a "), placeholder, text(""), text("%"), text("!")];
        assert_eq!(pieces("a %.2f%%!").unwrap(), expected);
    }

    #[test]
    fn a_wrong_placeholder_is_quoted() {
        for wrong in ["%", "%é", "%.f", "%.2%", "%.2"] {
            let message = format!("`{wrong}` is not a placeholder");
            assert_eq!(pieces(wrong), Err(message));
        }
    }
}
