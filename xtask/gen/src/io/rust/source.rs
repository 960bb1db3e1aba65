//! Edits a file of Rust in place. syn finds each place, and all other text stays as it is.

use std::ops::Range;
use std::path::Path;

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::Item;
use syn::spanned::Spanned;

use crate::error::Error;
use crate::io::report::Label;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// syn recurses for each pair of brackets, and must not overflow the stack.
const MAX_DEPTH: usize = 64;

/// A parsed file, and the edits that are wanted in it.
pub struct Source {
    /// For messages.
    pub name: String,
    pub syntax: syn::File,
    /// The byte order mark and the `#!` line, if it has them.
    prefix: String,
    /// All the rest, which is what spans count in.
    text: String,
    edits: Vec<(Range<usize>, String)>,
}

impl Source {
    pub fn parse(path: &Path, text: &str) -> Result<Self, Error> {
        let name = path.display().to_string();
        let (prefix, text) = split_prefix(text);
        let syntax = parse_shallow(text).map_err(|error| {
            let line = error.span().start().line;
            Error(format!("{name}:{line}: {error}"))
        })?;
        Ok(Self {
            name,
            syntax,
            prefix: prefix.to_owned(),
            text: text.to_owned(),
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

    /// Removes `old` and the blanks after it, or its whole line if nothing else is on that.
    pub fn remove_line(&mut self, old: Range<usize>) {
        let line_start = self.line_start(old.start);
        let after = self.text[old.end..].trim_start_matches([' ', '\t']);
        let next_line = after.trim_start_matches('\r').strip_prefix('\n');
        let (start, rest) = match next_line {
            Some(rest) if self.text[line_start..old.start].trim().is_empty() => (line_start, rest),
            _ => (old.start, after),
        };
        self.replace(start..self.text.len() - rest.len(), "");
    }

    /// Puts `lines` in place of `old`, each as far in as its line was. With none, `old` is removed.
    pub fn replace_with_lines(&mut self, old: Range<usize>, lines: &str) {
        let Some(last) = lines.lines().last() else {
            return self.remove_line(old);
        };
        let mut new = lines.strip_suffix('\n').unwrap_or(lines).to_owned();
        let rest_of_line = self.text[old.end..].lines().next().unwrap_or_default();
        // A comment would take in what follows it.
        if old.is_empty() || (last.starts_with("//") && !rest_of_line.trim().is_empty()) {
            new.push('\n');
        }
        let line_break = format!("\n{}", self.indentation(old.start));
        let indented = new.replace('\n', &line_break);
        self.replace(old, &indented.replace(&format!("{line_break}\n"), "\n\n"));
    }

    /// Adds an empty line and then `lines` after `item`, and after any comment that ends its line.
    pub fn insert_lines_after(&mut self, item: Range<usize>, lines: &str) {
        let indentation = self.indentation(item.start);
        let mut new = String::new();
        for line in lines.lines() {
            new += format!("\n{indentation}{line}").trim_end_matches([' ', '\t']);
        }
        if self.text[item.end..]
            .trim_start_matches([' ', '\t'])
            .starts_with("//")
        {
            self.insert_line_after(item.end, &new);
        } else {
            self.insert(item.end, &format!("\n{new}"));
        }
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |index| index + 1)
    }

    /// The blanks that start the line with this offset.
    fn indentation(&self, at: usize) -> &str {
        let line = &self.text[self.line_start(at)..at];
        &line[..line.len() - line.trim_start().len()]
    }

    /// The place of a span in the file as it was, for a message.
    pub fn label(&self, span: Span) -> Label {
        let (start, end) = (span.start(), span.end());
        let line = self.text.lines().nth(start.line - 1).unwrap_or_default();
        let end_column = if end.line == start.line {
            end.column
        } else {
            line.chars().count()
        };
        Label {
            file: self.name.clone(),
            line: start.line,
            column: start.column + 1,
            width: end_column.saturating_sub(start.column),
            source: Some(line.to_owned()),
            text: String::new(),
        }
    }

    /// Whether any edit is wanted.
    pub fn is_edited(&self) -> bool {
        !self.edits.is_empty()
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
        self.prefix + &self.text
    }
}

fn split_prefix(whole: &str) -> (&str, &str) {
    let mut text = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(whole);
    if text.starts_with("#!/") {
        text = &text[text.find('\n').unwrap_or(text.len())..];
    }
    whole.split_at(whole.len() - text.len())
}

fn parse_shallow(text: &str) -> syn::Result<syn::File> {
    let tokens: TokenStream = text.parse()?;
    let mut open = vec![tokens.clone().into_iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_DEPTH => {
                let message = format!("brackets nest more than {MAX_DEPTH} deep");
                return Err(syn::Error::new(group.span(), message));
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    syn::parse2(tokens)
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
