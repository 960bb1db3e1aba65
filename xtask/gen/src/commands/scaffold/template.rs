//! Reads the files in `templates/`. Their names end in `.in`, or cargo would take some for crates.

/// The text of a template.
macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("templates/", $name, ".in"))
    };
}
pub(super) use template;
