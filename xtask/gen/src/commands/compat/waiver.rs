//! `--allow NAME[=PLACE]`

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
    pub fn covers(&self, crd: &str, finding: &Finding) -> bool {
        let Some(mut rest) = self.place.as_deref() else {
            return self.change == finding.change;
        };
        for part in [crd, &finding.version, &finding.path]
            .into_iter()
            .filter(|part| !part.is_empty())
        {
            rest = match rest.strip_prefix(part) {
                Some("") => return self.change == finding.change,
                after => after
                    .and_then(|after| after.strip_prefix('/'))
                    .unwrap_or(rest),
            };
        }
        false
    }

    /// The waiver for this finding alone.
    pub fn only(crd: &str, finding: &Finding) -> Self {
        let parts: Vec<_> = [crd, &finding.version, &finding.path]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect();
        Self {
            change: finding.change,
            place: Some(parts.join("/")),
        }
    }
}

impl FromStr for Waiver {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, place) = text
            .split_once('=')
            .map_or((text, None), |(name, place)| (name, Some(place.to_owned())));
        let Some(&change) = Change::ALL.iter().find(|change| change.name() == name) else {
            let names: Vec<_> = Change::ALL.iter().map(|change| change.name()).collect();
            return Err(format!(
                "no finding is named `{name}`; the names are {}",
                names.join(", ")
            ));
        };
        Ok(Self { change, place })
    }
}

impl fmt::Display for Waiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.change.name())?;
        self.place
            .as_ref()
            .map_or(Ok(()), |place| write!(f, "={place}"))
    }
}
