//! The syntax of Kubernetes' names and labels.

/// Whether it is a DNS subdomain, as a label key's prefix and the name of a template are.
pub fn is_subdomain(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.len() <= 253 && text.split('.').all(|part| is_word(part, is_plain, "-"))
}

/// Whether it is a name, with or without a subdomain and a slash before it.
pub fn is_label_key(text: &str) -> bool {
    match text.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix) && is_name(name),
        None => is_name(text),
    }
}

/// Whether it is a name, or empty.
pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || is_name(text)
}

fn is_name(text: &str) -> bool {
    text.len() <= 63 && is_word(text, |c| c.is_ascii_alphanumeric(), "-_.")
}

/// Made of the characters that `is_plain` takes, with `joiners` allowed anywhere but at its ends.
fn is_word(text: &str, is_plain: fn(char) -> bool, joiners: &str) -> bool {
    text.starts_with(is_plain)
        && text.ends_with(is_plain)
        && text.chars().all(|c| is_plain(c) || joiners.contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_has_at_most_one_prefix_and_that_in_lower_case() {
        for key in ["team", "Team_1.a", "example.com/Team"] {
            assert!(is_label_key(key), "{key}");
        }
        for key in [
            "",
            "-team",
            "/team",
            "Example.com/team",
            "a..b/team",
            "a/b/c",
        ] {
            assert!(!is_label_key(key), "{key}");
        }
    }

    #[test]
    fn a_value_may_be_empty_but_not_long() {
        assert!(is_label_value(""));
        assert!(is_label_value(&"a".repeat(63)));
        assert!(!is_label_value(&"a".repeat(64)));
    }
}
