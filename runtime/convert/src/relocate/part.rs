//! A part of an object, such as a manager may own.

use crate::kept::keepable_name_in;

/// A part of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectPart {
    /// Object keys, and list indexes in decimal.
    pub path: Vec<String>,
    /// With all that is in it, not just the fact that it is there.
    pub is_whole: bool,
}

impl ObjectPart {
    pub(super) fn whole(path: Vec<String>) -> Self {
        let is_whole = true;
        Self { path, is_whole }
    }

    pub(super) fn annotation(key: &str) -> Self {
        Self::whole(extended(&[], ["metadata", "annotations", key]))
    }

    /// The annotation's key, if the part is an annotation that keeps a value.
    pub(super) fn kept_annotation(&self) -> Option<&str> {
        let [metadata, annotations, key] = self.path.as_slice() else {
            return None;
        };
        let is_annotation = metadata == "metadata" && annotations == "annotations";
        (is_annotation && keepable_name_in(key).is_some()).then_some(key)
    }
}

/// A copy of `path` with more steps.
pub(super) fn extended<'a>(
    path: &[String],
    steps: impl IntoIterator<Item = &'a str>,
) -> Vec<String> {
    let mut path = path.to_vec();
    path.extend(steps.into_iter().map(str::to_owned));
    path
}
