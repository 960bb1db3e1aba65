//! Diagnostics that look like rustc's.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Origin, Renderer, Snippet};
use crdsmith_rules::Finding;
pub use crdsmith_rules::Level;

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    /// The path to show.
    pub file: String,
    /// Counts from 1.
    pub line: usize,
    /// Counts characters from 1.
    pub column: usize,
    /// How many characters to underline.
    pub width: usize,
    /// The text of that line, when the file can be read.
    pub source: Option<String>,
    /// What to say under the place; may be empty.
    pub text: String,
}

/// One message for the user.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    /// The first is the cause; any others are what it conflicts with.
    pub labels: Vec<Label>,
    /// Error or warning.
    pub level: Level,
    /// The problem's stable name, if it has one.
    pub name: Option<&'static str>,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Vec<String>,
}

impl Diagnostic {
    /// A finding that has reached the user's files, under its problem's stable name.
    pub fn of<Kind>(name: &'static str, finding: Finding<Option<Label>, Kind>) -> Self {
        let mut diagnostic = if finding.level.stops() {
            Self::error(finding.message)
        } else {
            Self::warning(finding.message)
        };
        diagnostic.name = Some(name);
        diagnostic.labels.extend(finding.place);
        diagnostic
            .labels
            .extend(finding.related.and_then(|related| related.place));
        diagnostic.help(finding.help)
    }

    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            labels: Vec::new(),
            level: Level::Error,
            name: None,
            message: message.into(),
            help: Vec::new(),
        }
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self {
            level: Level::Warning,
            ..Self::error(message)
        }
    }

    /// Adds a `help:` line, unless `help` is empty.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help
            .extend(Some(help.into()).filter(|help| !help.is_empty()));
        self
    }

    /// Writes it to standard error, in colour on a terminal.
    pub fn print(&self) {
        // With standard error closed there is nowhere left to complain; the exit code still tells.
        let _ = writeln!(anstream::stderr(), "{}\n", self.render(&Renderer::styled()));
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.level {
            Level::Error | Level::Lint => annotate_snippets::Level::ERROR,
            Level::Warning => annotate_snippets::Level::WARNING,
        };
        let mut title = level.primary_title(&self.message);
        if let Some(name) = self.name {
            title = title.id(name);
        }
        let mut groups = Vec::new();
        let mut group = Group::with_title(title);
        for (index, label) in self.labels.iter().enumerate() {
            // A group of its own makes the second place show its `file:line` too.
            if index > 0 {
                groups.push(group);
                group =
                    Group::with_title(annotate_snippets::Level::NOTE.secondary_title(&label.text));
            }
            group = label.add_to(group, index == 0);
        }
        groups.push(
            group.elements(
                self.help
                    .iter()
                    .map(|help| annotate_snippets::Level::HELP.message(help)),
            ),
        );
        renderer.render(&groups)
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl Label {
    fn add_to<'a>(&'a self, group: Group<'a>, with_text: bool) -> Group<'a> {
        let Some(source) = &self.source else {
            return group.element(
                Origin::path(&self.file)
                    .line(self.line)
                    .char_column(self.column),
            );
        };
        let offset = |chars: usize| {
            source
                .char_indices()
                .nth(chars)
                .map_or(source.len(), |(at, _)| at)
        };
        let start = self.column.saturating_sub(1);
        let text = Some(self.text.as_str()).filter(|text| with_text && !text.is_empty());
        let underline = AnnotationKind::Primary
            .span(offset(start)..offset(start + self.width.max(1)))
            .label(text);
        group.element(
            Snippet::source(source)
                .line_start(self.line)
                .path(&self.file)
                .annotation(underline),
        )
    }
}
