//! "Did you mean": the name that is the fewest edits from a wrong one.
//!
//! Case and word separators don't count. It runs in `const` code, so the rows of the edit distance
//! are arrays of a fixed size.

/// Names are compared up to this many bytes, which bounds the work in `const` code.
const COMPARED: usize = 48;

/// A name without its case and word separators, so that `max_items` and `MaxItems` are the same.
#[derive(Clone, Copy, Debug)]
struct Folded {
    bytes: [u8; COMPARED],
    len: usize,
}

impl Folded {
    const fn new(name: &str) -> Self {
        let name = name.as_bytes();
        let mut folded = Self {
            bytes: [0; COMPARED],
            len: 0,
        };
        let mut i = 0;
        while i < name.len() && folded.len < COMPARED {
            if !matches!(name[i], b'_' | b'-') {
                folded.bytes[folded.len] = name[i].to_ascii_lowercase();
                folded.len += 1;
            }
            i += 1;
        }
        folded
    }

    /// The edit distance, where swapping two neighbours is one edit, if it is at most `limit`.
    const fn distance(&self, other: &Self, limit: usize) -> Option<usize> {
        if self.len.abs_diff(other.len) > limit {
            return None;
        }
        let ours = &self.bytes;
        let theirs = &other.bytes;
        // Row `i` holds the distances from this name's first `i` bytes to each prefix of the other.
        let mut rows = Rows {
            before_last: [0; COMPARED + 1],
            last: [0; COMPARED + 1],
        };
        let mut row = [0; COMPARED + 1];
        let mut i = 0;
        while i <= self.len {
            let mut least = usize::MAX;
            let mut j = 0;
            while j <= other.len {
                row[j] = if i == 0 || j == 0 {
                    i + j
                } else {
                    let inserted_or_deleted = min(rows.last[j], row[j - 1]) + 1;
                    let replaced = rows.last[j - 1] + (ours[i - 1] != theirs[j - 1]) as usize;
                    let is_swap = i > 1
                        && j > 1
                        && ours[i - 1] == theirs[j - 2]
                        && ours[i - 2] == theirs[j - 1];
                    let swapped = if is_swap {
                        rows.before_last[j - 2] + 1
                    } else {
                        usize::MAX
                    };
                    min(min(inserted_or_deleted, replaced), swapped)
                };
                least = min(least, row[j]);
                j += 1;
            }
            if least > limit {
                return None;
            }
            rows.before_last = rows.last;
            rows.last = row;
            i += 1;
        }
        let distance = rows.last[other.len];
        if distance <= limit {
            Some(distance)
        } else {
            None
        }
    }
}

/// The two rows of the edit distance that the next one is made from.
struct Rows {
    before_last: [usize; COMPARED + 1],
    last: [usize; COMPARED + 1],
}

const fn min(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

/// Finds the name that was probably meant, among candidates that are offered one at a time.
#[derive(Clone, Copy, Debug)]
pub struct Nearest<'a> {
    wrong: Folded,
    /// A candidate must be nearer than this.
    beat: usize,
    best: Option<&'a str>,
}

impl<'a> Nearest<'a> {
    /// Starts a search for what `wrong` should have been. One edit is allowed for every three letters.
    pub const fn to(wrong: &str) -> Self {
        let wrong = Folded::new(wrong);
        Self {
            wrong,
            beat: min(wrong.len / 3, 4) + 1,
            best: None,
        }
    }

    /// Considers a candidate. Of two that are equally near, the first wins.
    pub const fn offer(&mut self, candidate: &'a str) {
        if self.beat > 0
            && let Some(distance) = self.wrong.distance(&Folded::new(candidate), self.beat - 1)
        {
            self.beat = distance;
            self.best = Some(candidate);
        }
    }

    /// The nearest candidate, if any was near enough.
    pub const fn best(&self) -> Option<&'a str> {
        self.best
    }
}

/// The candidate that `wrong` probably stands for.
pub const fn nearest<'a>(wrong: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let mut search = Nearest::to(wrong);
    let mut i = 0;
    while i < candidates.len() {
        search.offer(candidates[i]);
        i += 1;
    }
    search.best()
}

/// The help that suggests `meant` in place of a wrong name.
pub fn did_you_mean(meant: &str) -> String {
    format!("did you mean `{meant}`?")
}

/// [`nearest`], for candidates that come from an iterator.
pub fn nearest_of<'a>(
    wrong: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let mut search = Nearest::to(wrong);
    for candidate in candidates {
        search.offer(candidate);
    }
    search.best()
}

/// Whether two names differ at most in case and word separators, as a Rust name and its wire name do.
pub const fn same_words(a: &str, b: &str) -> bool {
    Folded::new(a).distance(&Folded::new(b), 0).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_near_names_only() {
        let fields = ["schedule", "clusterRoleName", "name", "id"];
        assert_eq!(nearest("shedule", &fields), Some("schedule"));
        assert_eq!(
            nearest("cluster_role_name", &fields),
            Some("clusterRoleName")
        );
        assert_eq!(nearest("nmae", &fields), Some("name"));
        assert_eq!(nearest("ID", &fields), Some("id"));
        assert_eq!(nearest("replicas", &fields), None);
        assert_eq!(nearest("", &fields), None);
        assert_eq!(nearest(&"é".repeat(100), &fields), None);
    }
}
