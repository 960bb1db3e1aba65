//! Lays out the generated lists, which rustfmt would give a line for each of thousands of names.

/// The most characters in a line.
pub const WIDTH: usize = 120;

/// Joins `items` with commas, on lines that begin with `indent` and fit the width.
pub fn wrap(indent: &str, items: impl IntoIterator<Item = String>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + 3 <= WIDTH => *line += &format!(", {item}"),
            _ => lines.push(format!("{indent}{item}")),
        }
    }
    lines.join(",\n")
}
