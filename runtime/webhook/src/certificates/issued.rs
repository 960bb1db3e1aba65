//! One self-made certificate: how it is made, how it is stored, and how long it is used.
//!
//! A certificate gets its successor at four sixths of its life and is served until five sixths, so
//! every API server trusts the successor long before it meets it, and replicas need not agree on
//! the moment.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::ByteString;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use rustls::sign::CertifiedKey;
use serde::{Deserialize, Serialize};

use super::pem::{self, AUTHORITY, CHAIN, KEY};

/// The file with the certificate's [`Terms`].
const TERMS: &str = "terms.json";
/// How far the API server's clock may be behind ours.
const SKEW: Duration = Duration::from_hours(1);

/// A Secret's data.
pub(super) type Data = BTreeMap<String, ByteString>;

/// What a certificate is good for. Kept beside it, which saves parsing X.509. Times are in seconds.
#[derive(Deserialize, Serialize)]
pub(super) struct Terms {
    pub hosts: BTreeSet<String>,
    pub issued: u64,
    pub lifetime: u64,
}

impl Terms {
    /// Whether it is time to issue the next certificate.
    pub fn need_successor(&self, hosts: &BTreeSet<String>, now: u64) -> bool {
        !self.fit(hosts, now, 4)
    }

    /// Whether the certificate is still served, although it has a successor.
    pub fn still_serve(&self, hosts: &BTreeSet<String>, now: u64) -> bool {
        self.fit(hosts, now, 5)
    }

    /// Whether it names all of `hosts` and has used less than `sixths` of its life.
    fn fit(&self, hosts: &BTreeSet<String>, now: u64, sixths: u64) -> bool {
        let span = self.lifetime.saturating_mul(sixths) / 6;
        hosts.is_subset(&self.hosts) && now < self.issued.saturating_add(span)
    }
}

/// A certificate with its key and its authority. The authority signs nothing else, so its key is
/// not kept.
pub(super) struct Issued {
    pub terms: Terms,
    pub pair: Arc<CertifiedKey>,
    files: Files,
}

/// A certificate as it is stored.
struct Files {
    chain: Vec<u8>,
    key: Vec<u8>,
    authority: Vec<u8>,
    terms: Vec<u8>,
}

impl Issued {
    /// Makes a new authority, and has it sign a certificate on these terms.
    pub fn make(terms: &Terms) -> Result<Self, Box<dyn Error>> {
        let authority_name = format!("conversion webhook authority {}", terms.issued);
        let mut authority = certificate_params(terms, Vec::new(), &authority_name)?;
        authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

        let hosts = terms.hosts.iter().cloned().collect();
        let mut leaf = certificate_params(terms, hosts, "conversion webhook")?;
        leaf.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        leaf.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let certificate = leaf.signed_by(&key, &authority)?;

        Self::from_files(Files {
            chain: certificate.pem().into_bytes(),
            key: key.serialize_pem().into_bytes(),
            authority: authority.pem().into_bytes(),
            terms: serde_json::to_vec(terms)?,
        })
    }

    /// Reads the files whose names start with `prefix`. `None` when any is missing or damaged.
    pub fn read(data: &Data, prefix: &str) -> Option<Self> {
        let file = |name: &str| Some(data.get(&format!("{prefix}{name}"))?.0.clone());
        let files = Files {
            chain: file(CHAIN)?,
            key: file(KEY)?,
            authority: file(AUTHORITY)?,
            terms: file(TERMS)?,
        };
        Self::from_files(files).ok()
    }

    /// Adds its files to `data`, with `prefix` before their names.
    pub fn write(&self, data: &mut Data, prefix: &str) {
        let mut add = |name: &str, content: &[u8]| {
            data.insert(format!("{prefix}{name}"), ByteString(content.to_vec()));
        };
        add(CHAIN, &self.files.chain);
        add(KEY, &self.files.key);
        add(AUTHORITY, &self.files.authority);
        add(TERMS, &self.files.terms);
    }

    /// The authority's certificate, as PEM.
    pub fn authority(&self) -> &[u8] {
        &self.files.authority
    }

    fn from_files(files: Files) -> Result<Self, Box<dyn Error>> {
        pem::certificates(AUTHORITY, &files.authority)?;
        let terms = serde_json::from_slice(&files.terms)?;
        let pair = pem::pair(&files.chain, &files.key)?;
        Ok(Self { terms, pair, files })
    }
}

/// What a certificate and its authority are both made from.
fn certificate_params(
    terms: &Terms,
    hosts: Vec<String>,
    name: &str,
) -> Result<CertificateParams, rcgen::Error> {
    let mut params = CertificateParams::new(hosts)?;
    let issued = rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs(terms.issued);
    params.not_before = issued - SKEW;
    params.not_after = issued + Duration::from_secs(terms.lifetime);
    params.distinguished_name.push(DnType::CommonName, name);
    Ok(params)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms() -> Terms {
        Terms {
            hosts: ["a.svc".into()].into(),
            issued: 1000,
            lifetime: 60,
        }
    }

    #[test]
    fn a_successor_comes_a_sixth_of_a_life_before_it_is_served() {
        let terms = terms();
        assert!(!terms.need_successor(&terms.hosts, 1039));
        assert!(terms.need_successor(&terms.hosts, 1040));
        assert!(terms.still_serve(&terms.hosts, 1049));
        assert!(!terms.still_serve(&terms.hosts, 1050));
    }

    #[test]
    fn a_new_host_ends_a_certificate_at_once() {
        let hosts = ["a.svc".into(), "b.svc".into()].into();
        assert!(terms().need_successor(&hosts, 1000));
        assert!(!terms().still_serve(&hosts, 1000));
    }

    #[test]
    fn it_is_read_back_only_when_it_is_whole() {
        let issued = Issued::make(&terms()).unwrap();
        let mut data = Data::new();
        issued.write(&mut data, "old.");
        let names = ["old.ca.crt", "old.terms.json", "old.tls.crt", "old.tls.key"];
        assert_eq!(Vec::from_iter(data.keys()), names);
        let stored_terms = br#"{"hosts":["a.svc"],"issued":1000,"lifetime":60}"#;
        assert_eq!(data["old.terms.json"].0, stored_terms);

        let read = Issued::read(&data, "old.").unwrap();
        assert_eq!(read.pair.cert, issued.pair.cert);
        assert!(Issued::read(&data, "").is_none());

        let other_key = Issued::make(&terms()).unwrap().files.key;
        data.insert("old.tls.key".into(), ByteString(other_key));
        assert!(Issued::read(&data, "old.").is_none());
    }
}
