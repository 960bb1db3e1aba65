//! Where backups are kept.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::str::FromStr;
use std::{env, fs};

use crdsmith::controller::{Error, Key, Result};
use futures::{StreamExt, TryStreamExt};
use object_store::ObjectStoreScheme;
use url::Url;

/// A folder or a bucket, with a prefix for each Yedek: `<store>/<namespace>/<name>/`.
#[derive(Clone, Debug)]
pub struct Store(Url);

impl FromStr for Store {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let url = Url::parse(text)
            .map_err(|error| format!("{error}; write file:///folder or s3://bucket/path"))?;
        // The URL is shown to every Yedek's reader, and paths are appended to it.
        if !url.username().is_empty()
            || url.password().is_some()
            || url.query().is_some()
            || url.fragment().is_some()
        {
            return Err("the URL must have no credentials, query or fragment".into());
        }
        match (url.scheme(), ObjectStoreScheme::parse(&url)) {
            ("s3", _) if !cfg!(feature = "s3") => {
                Err("this build has no S3: build it with `--features s3`".into())
            }
            ("file" | "s3", Ok(_)) => Ok(Self(url)),
            _ => Err("expected file:///folder, with three slashes, or s3://bucket/path".into()),
        }
    }
}

impl Store {
    /// The prefix of one Yedek's backups. Kubernetes' names need no escaping, and are never `..`.
    #[must_use]
    pub fn url(&self, yedek: &Key) -> String {
        let store = self.0.as_str();
        format!("{}/{yedek}/", store.strip_suffix('/').unwrap_or(store))
    }

    /// Deletes everything under the Yedek's prefix. Prefixes match whole segments, so `db` doesn't cover `db-2`.
    ///
    /// # Errors
    ///
    /// When anything may be left, as when the store's own folder is missing because a volume isn't mounted.
    pub async fn delete(&self, yedek: &Key) -> Result<()> {
        let url = self.url(yedek);
        self.delete_under(&url)
            .await
            .map_err(|error| error.context(format!("could not delete {url}")))
    }

    async fn delete_under(&self, url: &str) -> Result<()> {
        let url = Url::parse(url.trim_end_matches('/'))?;
        let folder = url.to_file_path().ok().filter(|_| url.scheme() == "file");
        if let (Some(folder), Ok(root)) = (folder.clone(), self.0.to_file_path()) {
            blocking(move || fs::read_dir(root).map(drop))
                .await
                .map_err(|e| e.context("the store is unreadable"))?;
            blocking(move || unless_missing(remove_links(&folder))).await?;
        }
        // S3 takes its settings from the usual `AWS_` variables.
        let settings = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let (store, prefix) = object_store::parse_url_opts(
            &url,
            settings.filter(|(name, _)| name.starts_with("AWS_")),
        )?;
        let objects = store
            .list(Some(&prefix))
            .map_ok(|object| object.location)
            .boxed();
        store
            .delete_stream(objects)
            .try_for_each(async |_| Ok(()))
            .await?;
        if let Some(folder) = folder {
            // A file system also has folders, and unfinished uploads that no listing shows.
            blocking(move || unless_missing(fs::remove_dir_all(folder))).await?;
        }
        Ok(())
    }
}

/// object_store follows symbolic links, so one in a backup would have it delete files outside the prefix.
fn remove_links(path: &Path) -> io::Result<()> {
    let kind = fs::symlink_metadata(path)?.file_type();
    if kind.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| unless_missing(remove_links(&entry?.path())))
    } else if kind.is_symlink() {
        fs::remove_file(path)
    } else {
        Ok(())
    }
}

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| {
        if error.kind() == ErrorKind::NotFound {
            Ok(())
        } else {
            Err(error)
        }
    })
}

async fn blocking(work: impl FnOnce() -> io::Result<()> + Send + 'static) -> Result<()> {
    tokio::task::spawn_blocking(work)
        .await?
        .map_err(Error::from)
}
