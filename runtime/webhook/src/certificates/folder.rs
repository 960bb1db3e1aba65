//! Certificates that someone else keeps in a folder, as cert-manager does through a mounted Secret.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::pem::{self, AUTHORITY, CHAIN, Certificates, KEY};

/// Reads `tls.crt`, `tls.key` and, if it is there, `ca.crt`.
pub(crate) fn read(dir: &Path) -> Result<Certificates, String> {
    let chain = read_file(&dir.join(CHAIN))?;
    let key = read_file(&dir.join(KEY))?;
    let pair = pem::pair(&chain, &key).map_err(|fault| unusable(dir, &fault))?;
    let ca_bundle = read_authority(dir)?;
    Ok(Certificates { pair, ca_bundle })
}

fn read_authority(dir: &Path) -> Result<Option<Vec<u8>>, String> {
    let path = dir.join(AUTHORITY);
    let bundle = match fs::read(&path) {
        Ok(bundle) => bundle,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(unreadable(&path, &error)),
    };
    // Public issuers leave it empty.
    if bundle.is_empty() {
        return Ok(None);
    }
    pem::certificates(AUTHORITY, &bundle).map_err(|fault| unusable(dir, &fault))?;
    Ok(Some(bundle))
}

fn read_file(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| unreadable(path, &error))
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("can't read {}: {error}", path.display())
}

fn unusable(dir: &Path, fault: &str) -> String {
    format!("in {}, {fault}", dir.display())
}
