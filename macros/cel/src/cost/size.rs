//! Sizes, and the server's arithmetic on sizes and costs. It saturates.
//!
//! The evaluator charges the same base costs for the real sizes.

/// The cost of building a list.
pub const NEW_LIST: u64 = 10;
/// The cost of building a map.
pub const NEW_MAP: u64 = 30;

/// The least and the most that a value's length can be.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub min: u64,
    pub max: u64,
}

impl Size {
    pub const UNKNOWN: Self = Self::up_to(u64::MAX);

    pub const fn up_to(max: u64) -> Self {
        Self { min: 0, max }
    }

    pub const fn exactly(size: u64) -> Self {
        Self {
            min: size,
            max: size,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            min: self.min.saturating_add(other.min),
            max: self.max.saturating_add(other.max),
        }
    }

    pub fn times(self, other: Self) -> Self {
        Self {
            min: self.min.saturating_mul(other.min),
            max: self.max.saturating_mul(other.max),
        }
    }

    pub fn less_one(self) -> Self {
        Self {
            min: self.min.saturating_sub(1),
            max: self.max.saturating_sub(1),
        }
    }
}

pub(super) fn total(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

/// `size` times `factor`, rounded up. Even a factor of 1 rounds a large size, as on the server.
pub fn scale(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

/// The cost of going through a string once.
pub fn scan(size: u64) -> u64 {
    scale(size, 0.1)
}

/// The cost of searching a text for a pattern, by their sizes.
pub fn search(text: u64, pattern: u64) -> u64 {
    scan(text.saturating_add(1)).saturating_mul(scale(pattern, 0.25))
}
