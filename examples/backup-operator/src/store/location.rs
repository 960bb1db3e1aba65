//! The store's URL, and each Yedek's prefix in it.

use std::path::PathBuf;
use std::str::FromStr;

use crdsmith::controller::{Key, Result};
use url::Url;

#[cfg(feature = "s3")]
use super::bucket::Bucket;
use super::folder;

/// A folder or a bucket, with a prefix for each Yedek: `<store>/<namespace>/<name>/`.
#[derive(Clone, Debug)]
pub struct Store(Url);

impl FromStr for Store {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = Url::parse(text)
            .map_err(|error| format!("{error}; write file:///folder or s3://bucket/path"))?;
        // The URL is shown to every Yedek's reader, and paths are appended to it.
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        if has_credentials || url.query().is_some() || url.fragment().is_some() {
            return Err("the URL must have no credentials, query or fragment".into());
        }
        if url.scheme() == "s3" && !cfg!(feature = "s3") {
            return Err("this build has no S3: build it with `--features s3`".into());
        }
        if !matches!(
            (url.scheme(), url.has_host()),
            ("file", false) | ("s3", true)
        ) {
            return Err("expected file:///folder, with three slashes, or s3://bucket/path".into());
        }
        Ok(Self(url))
    }
}

impl Store {
    /// The prefix of one Yedek's backups. Kubernetes' names need no escaping, and are never `..`.
    #[must_use]
    pub fn url(&self, yedek: &Key) -> String {
        let store = self.0.as_str();
        let store = store.strip_suffix('/').unwrap_or(store);
        format!("{store}/{yedek}/")
    }

    /// Leaves a sign that a folder is the real store, for a Yedek that never gets a backup.
    pub(crate) async fn prepare(&self, yedek: &Key) -> Result<()> {
        match self.folder() {
            Some(root) => folder::prepare(root, yedek.clone()).await,
            None => Ok(()),
        }
    }

    /// Deletes everything under the Yedek's prefix. Prefixes match whole segments, so `db` doesn't
    /// cover `db-2`.
    ///
    /// # Errors
    ///
    /// When anything may be left, as when the store's own folder is missing or empty because a
    /// volume isn't mounted.
    pub async fn delete(&self, yedek: &Key) -> Result<()> {
        let deleted = match self.folder() {
            Some(root) => folder::delete(root, yedek.clone()).await,
            None => self.delete_objects(yedek).await,
        };
        deleted.map_err(|error| error.context(format!("could not delete {}", self.url(yedek))))
    }

    #[cfg(feature = "s3")]
    async fn delete_objects(&self, yedek: &Key) -> Result<()> {
        let prefix = Url::parse(&self.url(yedek))?;
        Bucket::at(&self.0).await?.delete_under(&prefix).await
    }

    #[cfg(not(feature = "s3"))]
    async fn delete_objects(&self, _: &Key) -> Result<()> {
        Err(crdsmith::controller::Error::new("this build has no S3"))
    }

    fn folder(&self) -> Option<PathBuf> {
        let path = self.0.to_file_path().ok();
        path.filter(|_| self.0.scheme() == "file")
    }
}
