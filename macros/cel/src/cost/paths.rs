//! The paths by which the server looks up a value's size in the schema.
//!
//! It extends them with Go's `append`, so two paths with one parent can share their storage, and the later step then
//! overwrites the earlier. That changes the estimate of nested loops, so paths here share storage in the same way.

use super::Sizer;
use crate::{Field, Form, Schema, unescape};

#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    /// A variable or a field, as it is spelt.
    Field(&'a str),
    /// A list's item or a map's value.
    Element,
    Key,
    Position,
}

/// The first `len` parts of a buffer.
#[derive(Clone, Copy, Default)]
pub(super) struct Path {
    buffer: usize,
    len: usize,
}

#[derive(Default)]
pub(super) struct Paths<'a> {
    buffers: Vec<Vec<Part<'a>>>,
}

impl<'a> Paths<'a> {
    fn parts(&self, path: Path) -> &[Part<'a>] {
        self.buffers
            .get(path.buffer)
            .map_or(&[], |buffer| &buffer[..path.len])
    }

    pub(super) fn extend(&mut self, path: Path, part: Part<'a>) -> Path {
        let mut buffer = path.buffer;
        // Go doubles a full buffer.
        if path.len == 0 || path.len.is_power_of_two() {
            let mut parts = self.parts(path).to_vec();
            parts.resize((2 * path.len).max(1), part);
            self.buffers.push(parts);
            buffer = self.buffers.len() - 1;
        }
        self.buffers[buffer][path.len] = part;
        Path {
            buffer,
            len: path.len + 1,
        }
    }

    /// The size at `path`, or at the part `then` of it. The first part is taken for `self`, whatever it is.
    pub(super) fn size(
        &self,
        root: &Schema,
        path: Path,
        then: Option<Part<'a>>,
        sizer: Sizer<'_>,
    ) -> Option<u64> {
        let mut node = root;
        let mut parts = self.parts(path).get(1..)?.iter().copied().chain(then);
        while let Some(part) = parts.next() {
            node = match (part, &node.form) {
                (Part::Element, Form::List(element) | Form::Map(element)) => element,
                (Part::Key, Form::Map(_)) => return parts.next().is_none().then_some(0),
                // A reserved word compiles without its underscores, but has no size then.
                (Part::Field(name), Form::Object(fields)) if !crate::escape::is_reserved(name) => {
                    let Field::Visible { schema: field, .. } = fields.get(&unescape(name)?)? else {
                        return None;
                    };
                    field
                }
                _ => return None,
            };
        }
        Some(sizer(node))
    }
}
