//! Reads certificates and keys from PEM. An error is a sentence that names the file.

use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

use crate::tls;

/// The file with the certificate to serve, and any that lead from it to its authority.
pub(super) const CHAIN: &str = "tls.crt";
/// The file with that certificate's key.
pub(super) const KEY: &str = "tls.key";
/// The file with the certificate of its authority.
pub(super) const AUTHORITY: &str = "ca.crt";

/// What to serve, and what callers should trust.
pub(crate) struct Certificates {
    pub pair: Arc<CertifiedKey>,
    pub ca_bundle: Option<Vec<u8>>,
}

/// Reads the certificates in the PEM file `name`, of which there must be at least one.
pub(super) fn certificates(name: &str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, String> {
    let parsed: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    match parsed {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(format!("`{name}` is not a PEM certificate")),
    }
}

/// Reads a PEM chain and its key, and checks that they belong together.
pub(super) fn pair(chain: &[u8], key: &[u8]) -> Result<Arc<CertifiedKey>, String> {
    let chain = certificates(CHAIN, chain)?;
    let Ok(key) = PrivateKeyDer::from_pem_slice(key) else {
        return Err(format!("`{KEY}` is not a PEM private key"));
    };
    let pair = CertifiedKey::from_der(chain, key, &tls::provider())
        .map_err(|error| format!("`{CHAIN}` and `{KEY}` are not a usable pair: {error}"))?;
    Ok(Arc::new(pair))
}
