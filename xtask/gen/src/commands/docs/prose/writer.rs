//! Writes a parsed description again, with each block on one line.
//!
//! A paragraph stays Markdown. Lists, code blocks, quotations and tables can't be that on one line,
//! so they become HTML. Text is gathered until the next tag, and escaped for where it stands.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::disarm::{MARK, is_web_address};
use crate::commands::docs::markdown::{code, escape, escape_in_html};
use crate::io::markdown::bullet_offset;

/// A line that is indented this much more than its paragraph was laid out by hand.
const LAID_OUT: usize = 2;

/// One block of a description, on one line.
pub struct Block {
    /// Markdown for a paragraph, and else HTML.
    pub text: String,
    /// Whether it needs a break to stand apart from another paragraph.
    pub is_paragraph: bool,
}

/// The blocks of `source`, which is disarmed.
pub fn write(source: &str) -> Vec<Block> {
    let mut writer = Writer {
        source,
        ..Writer::default()
    };
    for (event, range) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        writer.event(event, range);
    }
    writer.blocks
}

/// What ends an element.
enum Closer<'a> {
    Tag(&'static str),
    /// The element is shown as it was written, and this is the rest of it.
    Text(&'a str),
}

#[derive(Default)]
struct Writer<'a> {
    source: &'a str,
    blocks: Vec<Block>,
    /// The block so far.
    out: String,
    /// Text that has yet to be escaped.
    text: String,
    /// The open elements, outermost first.
    open: Vec<Closer<'a>>,
    /// The block is HTML.
    is_html: bool,
    is_in_link: bool,
    is_in_table_head: bool,
    /// The column at which the text of the paragraph or the item starts, once it has.
    margin: Option<usize>,
    /// Where the last event that has text ended.
    text_end: usize,
}

impl<'a> Writer<'a> {
    fn event(&mut self, event: Event<'a>, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(&tag, range),
            Event::End(tag) => self.end(tag, range),
            Event::Code(text) => {
                self.note_text(range);
                let text = text.replace(MARK, "");
                if self.is_html {
                    self.markup(&format!("<code>{}</code>", escape_in_html(&text)));
                } else {
                    self.markup(&code(&text));
                }
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.note_text(range);
                self.text += &text;
            }
            Event::SoftBreak | Event::HardBreak => self.line_break(range.start),
            Event::Rule if self.open.is_empty() => {
                self.is_html = true;
                self.markup("<hr>");
                self.finish_block();
            }
            Event::Rule => self.markup("<hr>"),
            // No other extension is on.
            _ => {}
        }
    }

    fn note_text(&mut self, range: Range<usize>) {
        if self.margin.is_none() {
            self.margin = Some(width(self.line_before(range.start)));
        }
        self.text_end = range.end;
    }

    fn line_before(&self, offset: usize) -> &'a str {
        self.source[..offset]
            .rsplit('\n')
            .next()
            .unwrap_or_default()
    }

    fn start(&mut self, tag: &Tag<'a>, range: Range<usize>) {
        match tag {
            Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. } => {
                self.note_text(range.start..range.start);
                self.start_span(tag, range);
            }
            _ => self.start_block(tag),
        }
    }

    fn start_block(&mut self, tag: &Tag<'a>) {
        let is_outermost = self.open.is_empty();
        if is_outermost {
            self.is_html = !matches!(tag, Tag::Paragraph | Tag::Heading { .. });
        }
        self.margin = None;
        let (opening, closing) = match tag {
            Tag::Paragraph if is_outermost => ("", ""),
            Tag::Paragraph => ("<p>", "</p>"),
            // A real heading would break the page's outline.
            Tag::Heading { .. } => ("<strong>", "</strong>"),
            Tag::BlockQuote(_) => ("<blockquote>", "</blockquote>"),
            Tag::CodeBlock(_) => ("<pre><code>", "</code></pre>"),
            Tag::List(None) => ("<ul>", "</ul>"),
            Tag::List(Some(1)) => ("<ol>", "</ol>"),
            Tag::List(Some(first)) => (&*format!("<ol start=\"{first}\">"), "</ol>"),
            Tag::Item => ("<li>", "</li>"),
            Tag::Table(_) => ("<table>", "</table>"),
            Tag::TableHead | Tag::TableRow => ("<tr>", "</tr>"),
            Tag::TableCell if self.is_in_table_head => ("<th>", "</th>"),
            Tag::TableCell => ("<td>", "</td>"),
            _ => ("", ""),
        };
        self.is_in_table_head |= matches!(tag, Tag::TableHead);
        self.open_tag(opening, closing);
    }

    fn start_span(&mut self, tag: &Tag<'a>, range: Range<usize>) {
        let written = &self.source[range.clone()];
        match tag {
            Tag::Emphasis if self.is_meant(&range, 1) => self.open_tag("<em>", "</em>"),
            Tag::Strong if self.is_meant(&range, 2) => self.open_tag("<strong>", "</strong>"),
            Tag::Emphasis | Tag::Strong => {
                let delimiter = &written[..if *tag == Tag::Strong { 2 } else { 1 }];
                self.text += delimiter;
                self.open.push(Closer::Text(delimiter));
            }
            Tag::Link { dest_url, .. } if is_web_address(dest_url) => {
                self.open_tag(&anchor(&dest_url.replace(MARK, "")), "</a>");
                self.is_in_link = true;
            }
            // A page loads no image and leads to no script. Nor is `[a-z](-[a-z])` a link.
            _ => {
                self.text += if written.starts_with('!') { "![" } else { "[" };
                self.text_end = range.start + written.find('[').map_or(0, |at| at + 1);
                self.open.push(Closer::Text(""));
            }
        }
    }

    /// Whether emphasis is around whole words. That in `a*b*c`, `*/*` and `__name__` is not meant.
    fn is_meant(&self, range: &Range<usize>, delimiter_width: usize) -> bool {
        let written = &self.source[range.clone()];
        let inside = &written[delimiter_width..];
        let is_edge = |c: char| c.is_whitespace() || "*_([".contains(c);
        let before = self.source[..range.start].chars().next_back();
        let after = self.source[range.end..].chars().next();
        let is_identifier = written.starts_with("__") && !written.contains(' ');
        before.is_none_or(is_edge)
            && after.is_none_or(|c| !c.is_alphanumeric() && c != '/')
            && inside.starts_with(|c: char| c.is_alphanumeric() || "*_`[".contains(c))
            && !is_identifier
    }

    fn open_tag(&mut self, opening: &str, closing: &'static str) {
        self.markup(opening);
        self.open.push(Closer::Tag(closing));
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::CodeBlock => self.flush_code_block(),
            TagEnd::TableHead => self.is_in_table_head = false,
            _ => {}
        }
        match self.open.pop() {
            Some(Closer::Tag(closing)) => self.markup(closing),
            Some(Closer::Text("")) => {
                self.text += self
                    .source
                    .get(self.text_end..range.end)
                    .unwrap_or_default();
            }
            Some(Closer::Text(delimiter)) => self.text += delimiter,
            None => {}
        }
        self.text_end = range.end;
        self.is_in_link &= tag != TagEnd::Link;
        if self.open.is_empty() {
            self.finish_block();
        }
    }

    /// Joins two lines with a space, unless their author laid them out.
    fn line_break(&mut self, offset: usize) {
        let margin = self.margin.unwrap_or_default();
        let ending = self.line_before(offset);
        let next = self.source[offset..].lines().nth(1).unwrap_or_default();
        let depth = |line: &str| indentation(line).saturating_sub(margin);
        let is_apart = |line: &str| depth(line) >= LAID_OUT || unmarked(line) == "---";
        if is_apart(ending) || is_apart(next) || starts_an_entry(unmarked(next)) {
            self.markup(&format!("<br>{}", "&nbsp;".repeat(depth(next))));
        } else {
            self.text.push(' ');
        }
    }

    /// Adds what is escaped already.
    fn markup(&mut self, markup: &str) {
        let text = std::mem::take(&mut self.text).replace(MARK, "");
        for word in text.split_inclusive(' ') {
            self.word(word);
        }
        self.out += markup;
    }

    /// A renderer makes a link of a bare address, but with any escapes in it. So we do that first.
    fn word(&mut self, word: &str) {
        let escaped = if self.is_html { escape_in_html } else { escape };
        let address = word.trim_end_matches([' ', '.', ',', ';', ':', ')']);
        if is_web_address(address) && escaped(address) != address && !self.is_in_link {
            self.out += &format!("{}{}</a>", anchor(address), escaped(address));
            self.out += &word[address.len()..];
        } else {
            self.out += &escaped(word);
        }
    }

    fn flush_code_block(&mut self) {
        let text = std::mem::take(&mut self.text).replace(MARK, "");
        let lines = text
            .lines()
            .map(|line| escape_in_html(&line.replace('\t', "    ")));
        self.out += &lines.collect::<Vec<_>>().join("&#10;");
    }

    fn finish_block(&mut self) {
        self.markup("");
        let mut text = std::mem::take(&mut self.out);
        // Outside a table, a paragraph could begin a block again.
        if let Some(offset) = bullet_offset(&text) {
            text.insert(offset, '\\');
        } else if text.starts_with(['#', '-', '+', '=']) {
            text.insert(0, '\\');
        }
        let is_paragraph = !self.is_html;
        self.blocks.push(Block { text, is_paragraph });
    }
}

fn anchor(address: &str) -> String {
    format!("<a href=\"{}\">", escape_in_html(address))
}

fn unmarked(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', MARK])
}

/// Whether a line starts with a bullet that made no list, or is a footnote such as `[1]: ..`.
fn starts_an_entry(content: &str) -> bool {
    let is_footnote = content.starts_with('[') && content.contains(&format!("]{MARK}:"));
    bullet_offset(content).is_some() || is_footnote
}

fn indentation(line: &str) -> usize {
    let content = line.trim_start_matches([' ', '\t']);
    width(&line[..line.len() - content.len()])
}

fn width(text: &str) -> usize {
    text.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum()
}
