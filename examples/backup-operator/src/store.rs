//! Where backups are kept.
//!
//! The Jobs write the backups, so the operator only names a prefix and, in the end, deletes what is
//! under it. object_store does that for a bucket and a folder alike. A folder needs a little more
//! work before and after.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fs};

use crdsmith::controller::{Error, Key, Result};
use futures::{StreamExt, TryStreamExt};
use object_store::ObjectStoreScheme;
use url::Url;
use walkdir::{DirEntry, WalkDir};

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
        if !matches!(url.scheme(), "file" | "s3") || ObjectStoreScheme::parse(&url).is_err() {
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

    /// Deletes everything under the Yedek's prefix. Prefixes match whole segments, so `db` doesn't
    /// cover `db-2`.
    ///
    /// # Errors
    ///
    /// When anything may be left, as when the store's own folder is missing because a volume isn't
    /// mounted.
    pub async fn delete(&self, yedek: &Key) -> Result<()> {
        let url = self.url(yedek);
        self.delete_under(&url)
            .await
            .map_err(|error| error.context(format!("could not delete {url}")))
    }

    async fn delete_under(&self, url: &str) -> Result<()> {
        let url = Url::parse(url.trim_end_matches('/'))?;
        match url.to_file_path() {
            Ok(folder) if url.scheme() == "file" => self.delete_folder(&url, folder).await,
            _ => delete_objects(&url).await,
        }
    }

    async fn delete_folder(&self, url: &Url, folder: PathBuf) -> Result<()> {
        if let Ok(root) = self.0.to_file_path() {
            let readable = blocking(move || fs::read_dir(root).map(drop)).await;
            readable.map_err(|error| error.context("the store is unreadable"))?;

            let folder = folder.clone();
            blocking(move || remove_links(&folder)).await?;
        }
        delete_objects(url).await?;
        // A file system also has folders, and unfinished uploads that no listing shows.
        blocking(move || unless_missing(fs::remove_dir_all(folder))).await
    }
}

/// Deletes every object that the store lists under `url`.
async fn delete_objects(url: &Url) -> Result<()> {
    let (store, prefix) = object_store::parse_url_opts(url, aws_settings())?;
    let objects = store.list(Some(&prefix));
    let locations = objects.map_ok(|object| object.location).boxed();
    let mut deletions = store.delete_stream(locations);
    while let Some(deleted) = deletions.next().await {
        deleted?;
    }
    Ok(())
}

/// S3 takes its settings from the usual `AWS_` variables.
fn aws_settings() -> Vec<(String, String)> {
    let mut settings = Vec::new();
    // Not `env::vars`, which panics if any variable is not Unicode.
    for (name, value) in env::vars_os() {
        if let Ok(name) = name.into_string()
            && let Ok(value) = value.into_string()
            && name.starts_with("AWS_")
        {
            settings.push((name, value));
        }
    }
    settings
}

/// object_store follows symbolic links, so one in a backup would have it delete files outside the
/// prefix.
fn remove_links(folder: &Path) -> io::Result<()> {
    for entry in WalkDir::new(folder).follow_root_links(false) {
        unless_missing(remove_if_link(entry))?;
    }
    Ok(())
}

fn remove_if_link(entry: walkdir::Result<DirEntry>) -> io::Result<()> {
    match entry {
        Ok(entry) if entry.file_type().is_symlink() => fs::remove_file(entry.path()),
        Ok(_) => Ok(()),
        Err(error) => Err(error.into_io_error().expect("only a followed link loops")),
    }
}

/// What is gone already needs no deleting.
fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result,
    }
}

/// Runs file system calls where they hold up no other pass.
async fn blocking(work: impl FnOnce() -> io::Result<()> + Send + 'static) -> Result<()> {
    let result = tokio::task::spawn_blocking(work).await?;
    result.map_err(Error::from)
}
