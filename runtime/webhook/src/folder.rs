//! Certificates that someone else keeps in a folder, as cert-manager does through a mounted Secret.

use std::io::ErrorKind;
use std::path::Path;

use crate::keeper::Certificates;
use crate::tls;

/// Reads `tls.crt`, `tls.key` and, if it is there, `ca.crt`.
pub(crate) fn read(dir: &Path) -> Result<Certificates, String> {
    let unreadable =
        |name: &str, error| format!("can't read {}: {error}", dir.join(name).display());
    let file = |name: &str| std::fs::read(dir.join(name)).map_err(|error| unreadable(name, error));
    let in_dir = |fault: String| format!("in {}, {fault}", dir.display());
    let pair = tls::pair(&file("tls.crt")?, &file("tls.key")?).map_err(in_dir)?;
    let ca_bundle = match std::fs::read(dir.join("ca.crt")) {
        // Public issuers leave it empty.
        Ok(pem) if pem.is_empty() => None,
        Ok(pem) => Some(
            tls::certificates("ca.crt", &pem)
                .map(|_| pem)
                .map_err(in_dir)?,
        ),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(unreadable("ca.crt", error)),
    };
    Ok(Certificates { pair, ca_bundle })
}
