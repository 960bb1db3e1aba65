//! A release of Kubernetes, by which a verdict may differ.

use std::fmt;
use std::str::FromStr;

/// A minor release, such as 1.34.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kubernetes {
    minor: u16,
}

impl Kubernetes {
    /// The oldest that is supported.
    pub const OLDEST: Self = Self::v1(30);
    /// The newest that the tests run, and the one that is meant where none is named.
    pub const DEFAULT: Self = Self::v1(34);
    /// The newest whose source was read. A later one gets the same verdicts.
    pub const NEWEST: Self = Self::v1(37);

    /// The release `1.minor`.
    pub const fn v1(minor: u16) -> Self {
        Self { minor }
    }

    /// The releases after this one, up to the [default](Self::DEFAULT).
    pub fn later_ones(self) -> impl Iterator<Item = Self> {
        (self.minor..=Self::DEFAULT.minor).skip(1).map(Self::v1)
    }
}

impl Default for Kubernetes {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl fmt::Display for Kubernetes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}

/// It takes what `kubectl version` prints too, such as `v1.31.4-eks-2d5f260`.
impl FromStr for Kubernetes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut numbers = text.strip_prefix('v').unwrap_or(text).split('.');
        let is_of_the_first_major = numbers.next() == Some("1");
        let minor = numbers.next().and_then(|minor| minor.parse().ok());
        let Some(release) = minor.filter(|_| is_of_the_first_major).map(Self::v1) else {
            return Err(format!(
                "{text:?} is not a version of Kubernetes, such as \"{}\"",
                Self::OLDEST
            ));
        };
        if release < Self::OLDEST {
            return Err(format!(
                "Kubernetes {release} is too old: crdsmith supports {} and later",
                Self::OLDEST
            ));
        }
        Ok(release)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_read_as_people_write_it() {
        for text in ["1.31", "v1.31", "1.31.4", "v1.31.4-eks-2d5f260"] {
            assert_eq!(text.parse(), Ok(Kubernetes::v1(31)));
        }
        for text in ["", "1", "31", "2.31", "1.x", "1.99999", "latest"] {
            let error = text.parse::<Kubernetes>().unwrap_err();
            assert!(error.contains("is not a version"), "{error}");
        }
        let error = "1.29".parse::<Kubernetes>().unwrap_err();
        assert!(error.contains("1.30 and later"), "{error}");
    }

    #[test]
    fn the_later_releases_end_with_the_default() {
        let later = Vec::from_iter(Kubernetes::v1(32).later_ones());
        assert_eq!(later, [Kubernetes::v1(33), Kubernetes::DEFAULT]);
        assert_eq!(Kubernetes::DEFAULT.later_ones().count(), 0);
        assert_eq!(Kubernetes::v1(u16::MAX).later_ones().count(), 0);
    }
}
