//! One object, as the text that the server sent.
//!
//! The server stores more than Rust decodes: times past the year 9998, and values nested thousands
//! deep. Whoever may write an object can put both into its `managedFields`, whatever its kind. So
//! a part of the metadata that doesn't decode is left out, and the rest of the object still serves.

use crdsmith_schema::value::{Raw, Shallow};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::jiff::Timestamp;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::json;

/// An object that has not been decoded.
#[derive(Clone, Debug)]
pub struct Stored(String);

/// Why an object doesn't fit a type, and in which field.
pub type Misfit = serde_path_to_error::Error<serde_json::Error>;

/// An object, of which all but the metadata is passed over.
#[derive(serde::Deserialize)]
struct Head {
    metadata: ObjectMeta,
}

impl Stored {
    /// Takes the JSON of one object.
    ///
    /// # Errors
    ///
    /// When it is not JSON.
    pub fn new(text: String) -> serde_json::Result<Self> {
        Raw::new(&text)?;
        Ok(Self(text))
    }

    /// Takes a part of an answer that is known to be JSON.
    #[must_use]
    pub fn of_checked(text: &str) -> Self {
        Self(text.to_owned())
    }

    /// The object as a `K`, with the metadata that [`metadata`](Self::metadata) gives.
    ///
    /// # Errors
    ///
    /// When the rest doesn't fit `K`. The message names the field.
    pub fn decode<K: DeserializeOwned>(&self) -> serde_json::Result<K> {
        let mended = |_| self.decode_mended().map_err(serde_json::Error::custom);
        serde_json::from_str(&self.0).or_else(mended)
    }

    /// The slower half of [`decode`](Self::decode), for an object that is likely to be odd.
    ///
    /// # Errors
    ///
    /// When it doesn't fit `K`, its metadata aside.
    pub fn decode_mended<K: DeserializeOwned>(&self) -> Result<K, Misfit> {
        let metadata = json!(self.metadata()).to_string();
        let others = self.raw().fields().filter(|(name, _)| name != "metadata");
        let mended = object_of(others.chain([("metadata".to_owned(), &*metadata)]));
        let mut reader = serde_json::Deserializer::from_str(&mended);
        serde_path_to_error::deserialize(&mut reader)
    }

    /// All of its metadata that decodes. That includes its name, UID, labels, owners and
    /// finalizers, and whether it is being deleted.
    #[must_use]
    pub fn metadata(&self) -> ObjectMeta {
        if let Ok(Head { metadata }) = serde_json::from_str(&self.0) {
            return metadata;
        }
        let fields = self.raw().get("metadata").into_iter().flat_map(Raw::fields);
        let mut fields: Vec<(String, &str)> = fields.collect();
        let is_being_deleted = fields
            .iter()
            .any(|(name, time)| name == "deletionTimestamp" && *time != "null");

        fields.retain(|field| metadata_of([field.clone()]).is_some());
        let mut metadata = metadata_of(fields).unwrap_or_default();
        if is_being_deleted {
            let far_off = Time(Timestamp::MAX);
            metadata.deletion_timestamp.get_or_insert(far_off);
        }
        metadata
    }

    /// Its resource version.
    #[must_use]
    pub fn version(&self) -> Option<String> {
        let version = self.raw().get("metadata")?.get("resourceVersion")?;
        serde_json::from_str(version.text()).ok()
    }

    /// All of it, as a value that can be changed and written back.
    ///
    /// # Errors
    ///
    /// When it is no object.
    pub fn shallow(&self) -> serde_json::Result<Shallow<'_>> {
        Shallow::parse(&self.0)
    }

    fn raw(&self) -> Raw<'_> {
        Raw::of_checked(&self.0)
    }
}

/// Decodes these fields at the depth that they have in an object.
fn metadata_of<'a>(fields: impl IntoIterator<Item = (String, &'a str)>) -> Option<ObjectMeta> {
    let object = object_of([("metadata".to_owned(), &*object_of(fields))]);
    let head: Head = serde_json::from_str(&object).ok()?;
    Some(head.metadata)
}

/// The JSON of an object with these names and texts.
fn object_of<'a>(fields: impl IntoIterator<Item = (String, &'a str)>) -> String {
    let written = fields
        .into_iter()
        .map(|(name, text)| format!("{}:{text}", json!(name)));
    format!("{{{}}}", Vec::from_iter(written).join(","))
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::ConfigMap;

    use super::*;

    fn stored(metadata: &str, data: &str) -> Stored {
        let text = format!(r#"{{"metadata":{{"name":"a",{metadata}}},"data":{data}}}"#);
        Stored::new(text).unwrap()
    }

    #[test]
    fn managed_fields_of_any_depth_leave_the_object_readable() {
        for depth in [1, 123, 124, 125, 126, 127, 5000] {
            let set = format!("{}{{}}{}", r#"{"f:a":"#.repeat(depth), "}".repeat(depth));
            let metadata = format!(r#""managedFields":[{{"fieldsV1":{set}}}]"#);
            let map: ConfigMap = stored(&metadata, r#"{"k":"v"}"#).decode().unwrap();
            assert_eq!(map.data.unwrap()["k"], "v");
            assert_eq!(map.metadata.name.unwrap(), "a");
        }
    }

    #[test]
    fn a_far_off_deletion_is_still_a_deletion() {
        let going = stored(r#""deletionTimestamp":"12000-01-01T00:00:00Z""#, "{}");
        let map: ConfigMap = going.decode().unwrap();
        assert!(map.metadata.deletion_timestamp.is_some());
    }

    #[test]
    fn an_error_names_the_field_at_fault_and_not_the_metadata() {
        let metadata = r#""uid":"1","managedFields":[{"time":"9999-12-31T00:00:00Z"}]"#;
        let odd = stored(metadata, r#"{"k":7}"#);
        let error = odd.decode::<ConfigMap>().unwrap_err().to_string();
        assert!(error.starts_with("data.k: invalid type"), "{error}");
        assert_eq!(odd.metadata().uid.unwrap(), "1");
    }
}
