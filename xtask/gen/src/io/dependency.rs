//! Where a user's workspace gets crdsmith from.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::disk::failure;
use crate::error::Error;

/// The flags that say so. They are the group `source`.
#[derive(Debug, clap::Args)]
pub struct Origin {
    /// Depend on crdsmith in this checkout
    #[arg(long, value_name = "CRDSMITH_CHECKOUT", group = "source")]
    path: Option<PathBuf>,
    /// Depend on crdsmith in this git repository
    #[arg(long, value_name = "URL", group = "source")]
    git: Option<String>,
}

impl Origin {
    /// That of the crate in this folder of a checkout, as a key and a value of TOML, if a flag gives
    /// one. A JSON string is one of TOML's too.
    pub fn of(&self, folder: &str) -> Result<Option<String>, Error> {
        if let Some(checkout) = &self.path {
            return Ok(Some(format!(
                "path = {}",
                json!(crate_in(checkout, folder)?)
            )));
        }
        match &self.git {
            Some(url) if !url.contains("://") => Err(Error(format!(
                "--git: {url:?} is not a URL\n\
                 help: write `https://host/path`, `ssh://git@host/path` or `file:///path`"
            ))),
            url => Ok(url.as_ref().map(|url| format!("git = {}", json!(url)))),
        }
    }
}

/// The absolute path of a crate's folder.
fn crate_in(checkout: &Path, folder: &str) -> Result<String, Error> {
    let checkout = fs::canonicalize(checkout).map_err(|error| failure("find", checkout, &error))?;
    let path = checkout.join(folder);
    if !path.join("Cargo.toml").is_file() {
        let checkout = checkout.display();
        return Err(Error(format!(
            "--path: {checkout} is no checkout of crdsmith, as it has no crate in `{folder}`"
        )));
    }
    let text = path.into_os_string().into_string();
    text.map_err(|path| {
        Error(format!(
            "--path: a Cargo.toml can't hold {path:?}, which is not UTF-8"
        ))
    })
}
