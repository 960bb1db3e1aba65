//! Where something stands in its source file.

/// A line, a column and a width, packed into one literal to keep expansions small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site(pub u64);

impl Site {
    /// Counts from 1.
    pub const fn line(self) -> usize {
        (self.0 >> 32) as usize
    }

    /// Counts characters from 1.
    pub const fn column(self) -> usize {
        (self.0 >> 16) as u16 as usize
    }

    /// In characters.
    pub const fn width(self) -> usize {
        self.0 as u16 as usize
    }
}
