//! The program that has loaded the macro: rustc, or a tool that stands in for it.

use std::sync::LazyLock;

/// Whether its file's name starts with `prefix`.
pub fn is_named(prefix: &str) -> bool {
    static NAME: LazyLock<String> = LazyLock::new(|| {
        let program = std::env::current_exe().unwrap_or_default();
        let name = program.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    });
    NAME.starts_with(prefix)
}
