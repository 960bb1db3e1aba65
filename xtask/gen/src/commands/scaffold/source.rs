//! Edits a file of Rust in place. syn finds each place, and all other text stays as it is.

use std::ops::Range;
use std::path::Path;

use syn::Item;
use syn::spanned::Spanned;

use crate::error::Error;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A parsed file, and the edits that are wanted in it.
pub(super) struct Source {
    /// For messages.
    pub name: String,
    pub syntax: syn::File,
    /// Without a byte order mark, as syn counts.
    text: String,
    has_mark: bool,
    edits: Vec<(Range<usize>, String)>,
}

impl Source {
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let name = path.display().to_string();
        let syntax = syn::parse_file(text).map_err(|error| {
            let line = error.span().start().line;
            Error(format!("{name}:{line}: {error}"))
        })?;
        Ok(Self {
            name,
            syntax,
            text: text.trim_start_matches(BYTE_ORDER_MARK).to_owned(),
            has_mark: text.starts_with(BYTE_ORDER_MARK),
            edits: Vec::new(),
        })
    }

    /// No two edits may overlap. A line break in `new` becomes the file's own.
    pub fn replace(&mut self, old: Range<usize>, new: &str) {
        let line_break = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        self.edits.push((old, new.replace('\n', line_break)));
    }

    pub fn insert(&mut self, at: usize, new: &str) {
        self.replace(at..at, new);
    }

    /// Removes `old` with the blanks before it, so that no empty line is left.
    pub fn remove_line(&mut self, old: Range<usize>) {
        let start = self.text[..old.start].trim_end().len();
        self.replace(start..old.end, "");
    }

    /// Adds a line after the one that has this offset, which may end in a comment.
    fn insert_line_after(&mut self, at: usize, line: &str) {
        let to_end = self.text[at..].find(['\r', '\n']);
        let end = to_end.map_or(self.text.len(), |length| at + length);
        self.insert(end, &format!("\n{line}"));
    }

    /// Adds `mod name;`, where rustfmt would sort it.
    pub fn declare_module(&mut self, visibility: &str, name: &str) -> Result<(), Error> {
        let mut declared = Vec::new();
        for item in &self.syntax.items {
            match item {
                Item::Mod(module) if module.ident == name => {
                    return Err(Error(format!(
                        "{} has a module `{name}` already",
                        self.name
                    )));
                }
                Item::Mod(module) if module.content.is_none() => declared.push(module),
                _ => {}
            }
        }
        let line = format!("{visibility}mod {name};");
        let earlier = declared
            .iter()
            .rfind(|module| module.ident.to_string().as_str() < name);
        let first_item = self.syntax.items.first().map(Spanned::span);
        match (earlier, declared.first(), first_item) {
            (Some(module), ..) => self.insert_line_after(module.span().byte_range().end, &line),
            (None, Some(module), _) => {
                self.insert(module.span().byte_range().start, &format!("{line}\n"))
            }
            (None, None, Some(item)) => {
                self.insert(item.byte_range().start, &format!("{line}\n\n"))
            }
            (None, None, None) => self.insert(self.text.len(), &format!("\n{line}\n")),
        }
        Ok(())
    }

    /// Adds a statement to the function `name`: last, or before the value that it ends in.
    pub fn add_statement(&mut self, name: &str, statement: &str) -> Result<(), Error> {
        let found = self.syntax.items.iter().find_map(|item| match item {
            Item::Fn(function) if function.sig.ident == name => Some(function),
            _ => None,
        });
        let Some(function) = found else {
            return Err(Error(format!(
                "{} has no function `{name}` to put `{statement}` into\n\
                 help: add `fn {name}(manager: &mut Manager) {{}}`, and call it",
                self.name
            )));
        };
        let brace = function.block.brace_token.span.close().byte_range().start;
        if let Some(syn::Stmt::Expr(last, None)) = function.block.stmts.last() {
            let range = last.span().byte_range();
            if matches!(function.sig.output, syn::ReturnType::Type(..)) {
                self.insert(range.start, &format!("{statement}\n    "));
                return Ok(());
            }
            if !self.text[..range.end].ends_with('}') {
                self.insert(range.end, ";");
            }
        }
        let last_text = self.text[..brace].trim_end().len();
        self.replace(last_text..brace, &format!("\n    {statement}\n"));
        Ok(())
    }

    /// The text after the edits.
    pub fn edited(mut self) -> String {
        self.edits
            .sort_by_key(|(range, _)| (range.start, range.end));
        for (old, new) in self.edits.into_iter().rev() {
            self.text.replace_range(old, &new);
        }
        let mark = if self.has_mark { BYTE_ORDER_MARK } else { "" };
        format!("{mark}{}", self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, edit: impl FnOnce(&mut Source) -> Result<(), Error>) -> String {
        let mut source = Source::parse(Path::new("lib.rs"), text).unwrap();
        edit(&mut source).map_or_else(|error| error.0, |()| source.edited())
    }

    #[test]
    fn a_module_goes_where_it_sorts_and_takes_no_neighbours_comment() {
        let with_b = |text| edited(text, |source| source.declare_module("", "b"));
        assert_eq!(
            with_b("mod a; // ü\nmod c;\n"),
            "mod a; // ü\nmod b;\nmod c;\n"
        );
        assert_eq!(with_b("/// C\nmod c;"), "mod b;\n/// C\nmod c;");
        assert_eq!(
            with_b("//! Top\n\nuse x;\n"),
            "//! Top\n\nmod b;\n\nuse x;\n"
        );
        assert_eq!(with_b("//! Top\n"), "//! Top\n\nmod b;\n");
        assert_eq!(with_b("mod b {}"), "lib.rs has a module `b` already");
        assert_eq!(with_b("\u{feff}mod a;\r\n"), "\u{feff}mod a;\r\nmod b;\r\n");
    }

    #[test]
    fn a_statement_goes_last_but_before_the_result() {
        let with_b = |text| edited(text, |source| source.add_statement("f", "b();"));
        assert_eq!(with_b("fn f() {}"), "fn f() {\n    b();\n}");
        assert_eq!(
            with_b("fn f() {\r\n    a(); // x\r\n}"),
            "fn f() {\r\n    a(); // x\r\n    b();\r\n}"
        );
        assert_eq!(
            with_b("fn f() -> R {\n    Ok(())\n}"),
            "fn f() -> R {\n    b();\n    Ok(())\n}"
        );
        assert_eq!(with_b("fn f() { a() }"), "fn f() { a();\n    b();\n}");
        assert_eq!(with_b("fn f() { a()}"), "fn f() { a();\n    b();\n}");
        assert!(with_b("fn g() {}").starts_with("lib.rs has no function `f`"));
    }
}
