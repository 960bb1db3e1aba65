//! Puts a description into the page so that it renders as its author meant, and as nothing more.
//!
//! Authors write Markdown, or Go's comments, or plain text with `<placeholders>` and regular
//! expressions in it. So [`disarm`] first marks what is text though Markdown would take it for
//! markup. A parser then finds the blocks, and the [`writer`] puts each on one line, as a table's
//! cell needs. Every tag in the result is the writer's own.

mod disarm;
mod writer;

use self::writer::Block;

/// A description on one line.
pub fn prose(text: &str) -> String {
    let mut out = String::new();
    let mut follows_paragraph = false;
    for Block { text, is_paragraph } in blocks(text) {
        if follows_paragraph && is_paragraph {
            out += "<br><br>";
        }
        out += &text;
        follows_paragraph = is_paragraph;
    }
    out
}

/// A description with a line for each block, since Markdown ends where a line starts with a tag.
pub fn outside_a_table(text: &str) -> String {
    let blocks = blocks(text);
    if blocks.iter().all(|block| block.is_paragraph) {
        return prose(text);
    }
    let lines: Vec<_> = blocks.into_iter().map(|block| block.text).collect();
    lines.join("\n\n")
}

fn blocks(text: &str) -> Vec<Block> {
    writer::write(&disarm::disarm(text))
}
