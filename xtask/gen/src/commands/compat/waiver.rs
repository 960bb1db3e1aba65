//! `--allow NAME[=PLACE]`, by which users accept a change.
//!
//! A finding's place has up to three parts: its CRD, its version and its field's path. A waiver
//! names any of them, in that order, and covers each finding that has all that it names.

use std::fmt;
use std::str::FromStr;

use super::change::{Change, Finding};

/// Which findings the user accepts.
#[derive(Clone, Debug)]
pub struct Waiver {
    change: Change,
    /// A CRD's name, a version and a field's path, or some of those, with `/` between them.
    place: Option<String>,
}

impl Waiver {
    /// The waiver for this finding alone.
    pub fn only(crd: &str, finding: &Finding) -> Self {
        Self {
            change: finding.problem.reported_as(),
            place: Some(parts_of_place(crd, finding).join("/")),
        }
    }

    /// Whether it accepts this finding in the CRD of this name.
    pub fn covers(&self, crd: &str, finding: &Finding) -> bool {
        if self.change != finding.problem && self.change != finding.problem.reported_as() {
            return false;
        }
        let Some(mut unmatched) = self.place.as_deref() else {
            return true;
        };
        // A path may have a `/` of its own, so the waiver can't be split beforehand.
        for part in parts_of_place(crd, finding) {
            match unmatched.strip_prefix(part) {
                Some("") => return true,
                Some(after) => unmatched = after.strip_prefix('/').unwrap_or(unmatched),
                None => {}
            }
        }
        false
    }
}

fn parts_of_place<'a>(crd: &'a str, finding: &'a Finding) -> Vec<&'a str> {
    let mut parts = vec![crd, &finding.place.version, &finding.place.path];
    parts.retain(|part| !part.is_empty());
    parts
}

impl FromStr for Waiver {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, place) = match text.split_once('=') {
            Some((name, place)) => (name, Some(place.to_owned())),
            None => (text, None),
        };
        let Some(&change) = Change::ALL.iter().find(|change| change.name() == name) else {
            let names: Vec<_> = Change::ALL.iter().map(|change| change.name()).collect();
            let names = names.join(", ");
            return Err(format!(
                "no finding is named `{name}`; the names are {names}"
            ));
        };
        Ok(Self { change, place })
    }
}

impl fmt::Display for Waiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.change.name())?;
        if let Some(place) = &self.place {
            write!(f, "={place}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::compat::change::Place;

    #[test]
    fn a_waiver_names_whole_parts_in_their_order() {
        let place = Place {
            version: "v1".to_owned(),
            path: r#".spec["a/b"]"#.to_owned(),
            pointer: String::new(),
        };
        let finding = Change::FieldRemoved.at(place, String::new());
        let covers = |text: &str| text.parse::<Waiver>().unwrap().covers("as.b.io", &finding);
        assert!(covers("field_removed"));
        assert!(covers("field_removed=v1"));
        assert!(covers(r#"field_removed=as.b.io/.spec["a/b"]"#));
        assert!(covers(&Waiver::only("as.b.io", &finding).to_string()));
        assert!(!covers("field_renamed"));
        assert!(!covers("field_removed=.spec"));
        assert!(!covers("field_removed=v1/as.b.io"));
    }
}
