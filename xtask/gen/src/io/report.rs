//! The one printer: every error and warning is a [`Diagnostic`], and looks like one of rustc's.
//!
//! A diagnostic has no more to look up. Each [`Label`] holds its own line of source, and the order
//! of the fields makes diagnostics sort by file and line.

use std::fmt;
use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level as Severity, Origin, Renderer, Snippet};
use crdsmith_rules::Finding;
pub use crdsmith_rules::Level;

use crate::error::Outcome;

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
        if let Some(related) = finding.related {
            diagnostic.labels.extend(related.place);
        }
        let involved = finding.involved.into_iter().flatten();
        diagnostic.labels.extend(involved);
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

    /// Adds a place.
    #[must_use]
    pub fn label(mut self, label: Label) -> Self {
        self.labels.push(label);
        self
    }

    /// Adds a `help:` line, unless `help` is empty.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        let help = help.into();
        if !help.is_empty() {
            self.help.push(help);
        }
        self
    }

    /// Writes it to standard error, in colour on a terminal.
    pub fn print(&self) {
        // With standard error closed there is nowhere left to complain; the exit code still tells.
        let _ = writeln!(anstream::stderr(), "{}\n", self.render(&Renderer::styled()));
    }

    fn render(&self, renderer: &Renderer) -> String {
        let severity = if self.level.stops() {
            Severity::ERROR
        } else {
            Severity::WARNING
        };
        let mut title = severity.primary_title(&self.message);
        if let Some(name) = self.name {
            title = title.id(name);
        }

        let mut groups = Vec::new();
        let mut group = Group::with_title(title);
        let mut labels = self.labels.iter();
        if let Some(cause) = labels.next() {
            group = cause.add_to(group, &cause.text);
        }
        // A group of its own makes a second place show its `file:line` too.
        for related in labels {
            groups.push(group);
            let note = Group::with_title(Severity::NOTE.secondary_title(&related.text));
            group = related.add_to(note, "");
        }
        let help = self.help.iter().map(|help| Severity::HELP.message(help));
        groups.push(group.elements(help));
        renderer.render(&groups)
    }
}

/// What a command does with warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Warnings {
    /// It leaves them to the command that checks their subject.
    Skip,
    /// It prints them, and goes on.
    Print,
    /// It prints them, and fails.
    Deny,
}

impl Warnings {
    /// What `--deny-warnings`, or its absence, asks for.
    #[must_use]
    pub fn denied_if(is_denied: bool) -> Self {
        if is_denied { Self::Deny } else { Self::Print }
    }
}

/// Prints `diagnostics`, and tells whether the command must stop.
#[must_use]
pub fn report(diagnostics: &[Diagnostic], warnings: Warnings) -> Outcome {
    let mut outcome = Outcome::Success;
    for diagnostic in diagnostics {
        let stops = diagnostic.level.stops();
        if stops || warnings != Warnings::Skip {
            diagnostic.print();
        }
        if stops {
            outcome = Outcome::Findings;
        }
    }
    if warnings == Warnings::Deny && outcome == Outcome::Success {
        return deny_warnings(diagnostics);
    }
    outcome
}

/// `--deny-warnings`: if any of the `printed` is a warning, it says so and fails.
pub fn deny_warnings(printed: &[Diagnostic]) -> Outcome {
    let warnings = printed.iter().filter(|found| !found.level.stops());
    let message = match warnings.count() {
        0 => return Outcome::Success,
        1 => "there is 1 warning, and `--deny-warnings` is set".to_owned(),
        count => format!("there are {count} warnings, and `--deny-warnings` is set"),
    };
    Diagnostic::error(message).print();
    Outcome::Findings
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl Label {
    /// Adds the quoted line to `group`, with `caption` beside the underline.
    fn add_to<'a>(&'a self, group: Group<'a>, caption: &'a str) -> Group<'a> {
        let Some(source) = &self.source else {
            let origin = Origin::path(&self.file)
                .line(self.line)
                .char_column(self.column);
            return group.element(origin);
        };
        let start = self.column.saturating_sub(1);
        let end = start + self.width.max(1);
        let underline = AnnotationKind::Primary
            .span(byte_offset(source, start)..byte_offset(source, end))
            .label((!caption.is_empty()).then_some(caption));
        let snippet = Snippet::source(source)
            .line_start(self.line)
            .path(&self.file)
            .annotation(underline);
        group.element(snippet)
    }
}

/// Where the character with this index starts, or the end of `line`.
fn byte_offset(line: &str, char_index: usize) -> usize {
    match line.char_indices().nth(char_index) {
        Some((offset, _)) => offset,
        None => line.len(),
    }
}
