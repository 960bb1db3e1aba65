//! A reference to a container image.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

/// `repository:tag@digest`, in the parts that a chart has as values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// With its registry, if it has one.
    pub repository: String,
    /// May be empty.
    pub tag: String,
    /// May be empty.
    pub digest: String,
}

impl Image {
    /// The pattern of a repository. The registry is the part that may have capitals and a port.
    pub const REPOSITORY: &str = r"(?:[A-Za-z0-9.-]+(?::[0-9]+)?/)?[a-z0-9][a-z0-9._/-]*";
    /// The pattern of a tag.
    pub const TAG: &str = r"[A-Za-z0-9_][A-Za-z0-9._-]{0,127}";
    /// The pattern of a digest.
    pub const DIGEST: &str = r"[a-z0-9]+:[0-9a-f]{32,}";

    /// What podman calls an image that was built here. A bare name would be pulled from a public
    /// registry, where it may be anyone's.
    pub fn local(operator: &str, version: &str) -> Self {
        Self {
            repository: format!("localhost/{operator}"),
            tag: version.replace('+', "_"),
            digest: String::new(),
        }
    }
}

impl FromStr for Image {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = format!(
                "^({})(?::({}))?(?:@({}))?$",
                Image::REPOSITORY,
                Image::TAG,
                Image::DIGEST
            );
            Regex::new(&pattern).expect("the patterns are valid")
        });
        let Some(parts) = REFERENCE.captures(text) else {
            return Err(format!(
                "{text:?} is not an image's name, such as `example.com/team/operator:1.2.0`"
            ));
        };
        let part = |index| parts.get(index).map_or("", |it| it.as_str()).to_owned();
        Ok(Self {
            repository: part(1),
            tag: part(2),
            digest: part(3),
        })
    }
}

impl fmt::Display for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.repository)?;
        if !self.tag.is_empty() {
            write!(f, ":{}", self.tag)?;
        }
        if !self.digest.is_empty() {
            write!(f, "@{}", self.digest)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_is_no_tag_and_each_reference_is_written_back() {
        let digest = format!("sha256:{}", "0a".repeat(32));
        let pinned = format!("Example.com:5000/a/b:1.0@{digest}");
        let cases = [
            ("shop", ["shop", "", ""]),
            ("shop:5000", ["shop", "5000", ""]),
            ("localhost:5000/shop", ["localhost:5000/shop", "", ""]),
            (&pinned, ["Example.com:5000/a/b", "1.0", &digest]),
        ];
        for (text, parts) in cases {
            let image: Image = text.parse().unwrap();
            assert_eq!([&image.repository, &image.tag, &image.digest], parts);
            assert_eq!(image.to_string(), text);
        }
    }

    #[test]
    fn what_no_registry_has_is_refused() {
        for text in [
            "",
            "Shop",
            "a b",
            "a:",
            "a:b:c",
            "a@b",
            "a\n",
            "https://a/b",
        ] {
            assert!(text.parse::<Image>().is_err(), "{text}");
        }
        assert_eq!(
            Image::local("a", "1.0.0+b").to_string(),
            "localhost/a:1.0.0_b"
        );
    }
}
