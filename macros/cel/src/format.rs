//! The template of `'..'.format([..])`.

/// A part of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Text to copy.
    Text(&'a str),
    /// A placeholder: its letter, and its precision.
    Clause(char, Option<usize>),
}

/// Splits a template.
///
/// # Errors
/// What is wrong with a placeholder.
pub fn pieces(template: &str) -> Result<Vec<Piece<'_>>, String> {
    let (mut pieces, mut rest) = (Vec::new(), template);
    while let Some((text, clause)) = rest.split_once('%') {
        pieces.push(Piece::Text(text));
        let digits = clause
            .strip_prefix('.')
            .map(|after| after.bytes().take_while(u8::is_ascii_digit).count());
        let (precision, after) = clause.split_at(digits.map_or(0, |digits| digits + 1));
        let parsed = precision.get(1..).map(str::parse).transpose();
        pieces.push(match (after.chars().next(), parsed) {
            (Some('%'), Ok(None)) => Piece::Text("%"),
            (Some(letter @ ('s' | 'd' | 'f' | 'e' | 'b' | 'x' | 'X' | 'o')), Ok(digits)) => {
                Piece::Clause(letter, digits)
            }
            (letter, _) => {
                return Err(format!(
                    "`%{precision}{}` is not a placeholder",
                    String::from_iter(letter)
                ));
            }
        });
        rest = &after[1..];
    }
    pieces.push(Piece::Text(rest));
    Ok(pieces)
}
