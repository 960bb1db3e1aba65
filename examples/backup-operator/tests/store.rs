//! Deleting from a folder: all under the prefix, and nothing else.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;

use backup_operator::Store;
use crdsmith::controller::{Key, Result};

async fn delete(store: &Path) -> Result<()> {
    let store: Store = format!("file://{}", store.display()).parse().unwrap();
    store.delete(&Key::namespaced("shop", "db")).await
}

#[tokio::test]
async fn no_name_keeps_a_file() {
    let store = tempfile::tempdir().unwrap();
    let prefix = store.path().join("shop/db");
    fs::create_dir_all(&prefix).unwrap();
    for name in [&b"line\nbreak"[..], b"\xff\xfe", b"\x01", b"%2e%2e", b"a#1"] {
        fs::write(prefix.join(OsStr::from_bytes(name)), "backup").unwrap();
    }
    delete(store.path()).await.unwrap();
    assert!(!prefix.exists());
}

#[tokio::test]
async fn a_namespace_s_folder_that_is_a_link_is_not_followed() {
    let store = tempfile::tempdir().unwrap();
    let theirs = store.path().join("bank/db/1.tar");
    fs::create_dir_all(theirs.parent().unwrap()).unwrap();
    fs::write(&theirs, "backup").unwrap();
    symlink(store.path().join("bank"), store.path().join("shop")).unwrap();

    let error = delete(store.path()).await.unwrap_err().to_string();
    assert!(error.contains("is a link") && theirs.exists(), "{error}");
}

#[tokio::test]
async fn an_empty_mount_point_is_not_called_clean() {
    let store = tempfile::tempdir().unwrap();
    let error = delete(store.path()).await.unwrap_err().to_string();
    assert!(error.contains("may not be mounted"), "{error}");

    fs::create_dir(store.path().join("bank")).unwrap();
    delete(store.path()).await.unwrap();
}
