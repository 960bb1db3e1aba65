//! The paths by which the server looks up a value's size in the schema.
//!
//! It extends them with Go's `append`, so two paths with one parent can share their storage, and
//! the later step then overwrites the earlier. That changes the estimate of nested loops, so paths
//! here share storage in the same way.

use crate::escape::is_reserved;
use crate::types::{Field, Form, Schema};

/// Gives the most items, entries or bytes of a schema node.
pub(super) type Sizer<'a> = &'a mut dyn FnMut(&Schema) -> u64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part<'a> {
    /// A variable or a field, as it is spelt.
    Field(&'a str),
    /// A list's item or a map's value.
    Element,
    /// A map's key.
    Key,
    /// A list's index.
    Index,
}

/// The first `len` parts of a buffer.
#[derive(Clone, Copy, Default)]
pub(super) struct Path {
    buffer: usize,
    len: usize,
}

/// The storage of all paths.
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

    pub fn extend(&mut self, path: Path, part: Part<'a>) -> Path {
        let mut buffer = path.buffer;
        // Go doubles a full buffer.
        let is_full = path.len == 0 || path.len.is_power_of_two();
        if is_full {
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

    /// The size at `path`, or at the part `then` of it. The first part is taken for `self`,
    /// whatever it is.
    pub fn size(
        &self,
        root: &Schema,
        path: Path,
        then: Option<Part<'a>>,
        sizer: Sizer<'_>,
    ) -> Option<u64> {
        let (_variable, below) = self.parts(path).split_first()?;
        let mut parts = below.iter().copied().chain(then);
        let mut schema = root;
        while let Some(part) = parts.next() {
            schema = match (part, &schema.form) {
                (Part::Element, Form::List(element) | Form::Map(element)) => element,
                (Part::Key, Form::Map(_)) => return parts.next().is_none().then_some(0),
                // A reserved word compiles without its underscores, but has no size then.
                (Part::Field(name), _) if !is_reserved(name) => match schema.field(name)? {
                    Field::Visible { schema: field, .. } => field,
                    Field::Hidden(_) => return None,
                },
                _ => return None,
            };
        }
        Some(sizer(schema))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sibling_overwrites_a_path_only_in_a_buffer_with_room() {
        let last_part_after_a_sibling = |depth| {
            let mut paths = Paths::default();
            let mut parent = Path::default();
            for _ in 0..depth {
                parent = paths.extend(parent, Part::Element);
            }
            let first = paths.extend(parent, Part::Field("a"));
            paths.extend(parent, Part::Field("b"));
            paths.parts(first)[depth]
        };
        assert_eq!(last_part_after_a_sibling(2), Part::Field("a"));
        assert_eq!(last_part_after_a_sibling(3), Part::Field("b"));
    }
}
