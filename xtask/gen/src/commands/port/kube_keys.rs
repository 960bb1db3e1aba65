//! The keys of `#[kube(..)]`.

use crdsmith_rules::markers::Key;
use crdsmith_rules::names::{default_plural, default_singular};
use serde_json::{Map, Value};

use super::entries::{Entry, find};
use super::literals;
use super::plan::Obstacle;
use crate::io::rust::marker::Marker;

/// The keys of a column and of the scale subresource, each as in a list and as in JSON.
const COLUMN_KEYS: [(&str, &str); 6] = [
    ("name", "name"),
    ("json_path", "jsonPath"),
    ("type_", "type"),
    ("format", "format"),
    ("description", "description"),
    ("priority", "priority"),
];
const SCALE_KEYS: [(&str, &str); 3] = [
    ("spec_replicas_path", "specReplicasPath"),
    ("status_replicas_path", "statusReplicasPath"),
    ("label_selector_path", "labelSelectorPath"),
];

/// What they say.
#[derive(Default)]
pub struct KubeKeys {
    pub group: String,
    pub version: String,
    pub kind: String,
    /// The struct's name, if it is not the kind.
    pub root: Option<String>,
    pub doc: Option<String>,
    pub status: Option<String>,
    pub is_namespaced: bool,
    pub has_no_spec: bool,
    pub has_cel: bool,
    /// `storage = false`.
    pub is_unstored: bool,
    pub has_manual_schema: bool,
    /// The entry `schema = "disabled"`.
    pub disabled_schema: Option<Entry>,
    /// The entry, and the marker in `subresource(..)`.
    pub scale: Option<(Entry, Marker)>,
    pub validations: Vec<Entry>,
    pub derives: Vec<String>,
    pub attributes: Vec<String>,
    /// The markers for the keys that stand for one each, in their order.
    pub markers: Vec<Marker>,
    crates: Vec<Entry>,
}

impl KubeKeys {
    /// Fails on a key that kube-derive refuses too, or a misspelt one. Unlike other obstacles, that
    /// stops `port`.
    pub fn of(entries: Vec<Entry>) -> Result<Self, Obstacle> {
        let mut keys = Self::default();
        for entry in entries {
            keys.read(entry)?;
        }
        Ok(keys)
    }

    fn read(&mut self, entry: Entry) -> Result<(), Obstacle> {
        let text = || entry.code().ok_or_else(|| malformed(&entry));
        match entry.key.as_str() {
            "group" => self.group = text()?,
            "version" => self.version = text()?,
            "kind" => self.kind = text()?,
            "root" => self.root = Some(text()?),
            "doc" => self.doc = Some(text()?),
            "status" => self.status = Some(text()?),
            "derive" => self.derives.push(text()?),
            "attr" => self.attributes.push(text()?),
            "namespaced" => self.is_namespaced = is_set(&entry),
            "no_spec" => self.has_no_spec = is_set(&entry),
            "cel" => self.has_cel = is_set(&entry),
            "storage" => self.is_unstored = !is_set(&entry),
            "schema" if text()? == "disabled" => self.disabled_schema = Some(entry),
            "schema" => self.has_manual_schema = text()? == "manual",
            "scale" => self.scale = Some((entry.clone(), scale(&entry)?)),
            "crates" => self.crates = entry.parts(),
            "validation" => self.validations.push(entry),
            "served" if is_set(&entry) => {}
            _ => {
                let marker = marker(&entry)?;
                if !self.markers.contains(&marker) {
                    self.markers.push(marker);
                }
            }
        }
        Ok(())
    }

    /// That of the root struct.
    pub fn name(&self) -> &str {
        self.root.as_deref().unwrap_or(&self.kind)
    }

    /// Such as `gateways.example.com`.
    pub fn crd_name(&self) -> String {
        let singular = self
            .stated(Key::Singular)
            .unwrap_or_else(|| default_singular(&self.kind));
        let plural = self
            .stated(Key::Plural)
            .unwrap_or_else(|| default_plural(&singular));
        format!("{plural}.{}", self.group)
    }

    /// The path that `crates(..)` gives this crate.
    pub fn path_of(&self, name: &str) -> Option<String> {
        find(&self.crates, name)?.code()
    }

    fn stated(&self, key: Key) -> Option<String> {
        let marker = self.markers.iter().find(|marker| marker.key == key)?;
        Some(marker.as_text()?.to_owned())
    }
}

fn is_set(entry: &Entry) -> bool {
    entry.code().as_deref() != Some("false")
}

fn marker(entry: &Entry) -> Result<Marker, Obstacle> {
    let with_text = |key: Key| {
        let text = entry.text().ok_or_else(|| malformed(entry))?;
        Ok(Marker::json(key, text))
    };
    match entry.key.as_str() {
        "plural" => with_text(Key::Plural),
        "singular" => with_text(Key::Singular),
        "category" => with_text(Key::Category),
        "shortname" => with_text(Key::ShortName),
        "selectable" => with_text(Key::SelectableField),
        "label" => pair(Key::Label, entry),
        "annotation" => pair(Key::Annotation, entry),
        "served" => Ok(Marker::flag(Key::UnservedVersion)),
        "deprecated" => Ok(Marker::deprecation(entry.text().as_deref())),
        "printcolumn" => {
            let parts = Marker::parts(Key::PrintColumn, &object(entry, &COLUMN_KEYS)?);
            Ok(Marker::group(Key::PrintColumn, parts))
        }
        key => Err(Obstacle::new(
            &entry.span,
            format!("`#[kube(..)]` has no key `{key}`"),
        )),
    }
}

fn pair(key: Key, entry: &Entry) -> Result<Marker, Obstacle> {
    match entry.parts().as_slice() {
        [name, value] => Ok(Marker::pair(key, &name.key, &value.key)),
        _ => Err(malformed(entry)),
    }
}

fn scale(entry: &Entry) -> Result<Marker, Obstacle> {
    let object = object(entry, &SCALE_KEYS)?;
    // kube-derive passes over a misspelt key in JSON, and the subresource then lacks its selector.
    for name in object.as_object().into_iter().flat_map(Map::keys) {
        if SCALE_KEYS.iter().all(|(_, known)| known != name) {
            return Err(unknown(entry, name, SCALE_KEYS.map(|(_, known)| known)));
        }
    }
    for (name, keyword) in &SCALE_KEYS[..2] {
        if object.get(keyword).is_none() {
            return Err(Obstacle::new(
                &entry.span,
                format!("`scale` needs `{name}`"),
            ));
        }
    }
    Ok(Marker::group(
        Key::Scale,
        Marker::parts(Key::Scale, &object),
    ))
}

/// An entry that has its keys in parentheses, or in a string of JSON.
fn object<const N: usize>(entry: &Entry, keys: &[(&str, &str); N]) -> Result<Value, Obstacle> {
    let mut object: Map<String, Value> = Map::new();
    if let Some(json) = entry.text() {
        let is_no_object =
            |error| Obstacle::new(&entry.span, format!("this is no JSON object: {error}"));
        object = serde_json::from_str(&json).map_err(is_no_object)?;
    }
    for part in entry.parts() {
        let Some((_, keyword)) = keys.iter().find(|(name, _)| *name == part.key) else {
            return Err(unknown(entry, &part.key, keys.map(|(name, _)| name)));
        };
        let value = part.expression().and_then(|it| literals::value(&it));
        object.insert(
            (*keyword).to_owned(),
            value.ok_or_else(|| malformed(&part))?,
        );
    }
    object.retain(|_, value| !value.is_null());
    Ok(object.into())
}

fn unknown<const N: usize>(entry: &Entry, name: &str, known: [&str; N]) -> Obstacle {
    let why = format!(
        "`{}` has no key `{name}`, only `{}`",
        entry.key,
        known.join("`, `")
    );
    Obstacle::new(&entry.span, why)
}

fn malformed(entry: &Entry) -> Obstacle {
    Obstacle::new(
        &entry.span,
        format!("can't read the value of `{}`", entry.key),
    )
}
