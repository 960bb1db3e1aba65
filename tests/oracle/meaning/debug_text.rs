//! `Debug` text in a form that is the same for equal values.
//!
//! Values of two programs, or of two versions, are compared by this text. What stands in braces is
//! sorted, since hash maps have no order. A `Time` loses its fraction, which the wire never keeps.

use std::str::Chars;

pub fn normalize(text: &str) -> String {
    entries(&mut text.chars()).join(", ")
}

/// The comma-separated entries up to the next closing bracket.
fn entries(chars: &mut Chars) -> Vec<String> {
    let mut done = Vec::new();
    let mut entry = String::new();
    while let Some(next) = chars.next() {
        match next {
            '"' | '\'' => copy_quoted(next, chars, &mut entry),
            '(' => {
                let mut inside = entries(chars).join(", ");
                let is_time = entry.rsplit(' ').next() == Some("Time");
                if is_time && let Some((whole, _)) = inside.split_once('.') {
                    inside = format!("{whole}Z");
                }
                entry += &format!("({inside})");
            }
            '[' => entry += &format!("[{}]", entries(chars).join(", ")),
            '{' => {
                let mut inside = entries(chars);
                inside.sort();
                entry += &format!("{{{}}}", inside.join(", "));
            }
            ')' | ']' | '}' => break,
            ',' => done.push(std::mem::take(&mut entry).trim().to_owned()),
            other => entry.push(other),
        }
    }
    done.push(entry.trim().to_owned());
    done
}

fn copy_quoted(quote: char, chars: &mut Chars, entry: &mut String) {
    entry.push(quote);
    while let Some(next) = chars.next() {
        entry.push(next);
        if next == '\\' {
            entry.extend(chars.next());
        } else if next == quote {
            return;
        }
    }
}

#[test]
fn only_the_order_in_braces_and_a_times_fraction_are_lost() {
    let text = r#"A { y: [2, 1], x: {"b,}": Time(0.5Z), "a": MicroTime(0.5Z)} }"#;
    let expected = r#"A {x: {"a": MicroTime(0.5Z), "b,}": Time(0Z)}, y: [2, 1]}"#;
    assert_eq!(normalize(text), expected);
}
