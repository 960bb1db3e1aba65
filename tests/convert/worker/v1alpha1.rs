//! The version before the key and the subject had structs of their own.

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::v1;

#[custom_resource(root, group = "convert.example.com", version = "v1alpha1")]
#[cr(subresource(status), convert(hub = v1::Worker))]
pub struct Worker {
    pub metadata: ObjectMeta,
    pub spec: Spec,
    pub status: Option<Status>,
}

#[custom_resource(convert(hub = v1::Spec, hub_only(zones, args, scaling.surge, deletion)))]
pub struct Spec {
    #[cr(convert(rename = cluster_name))]
    pub cluster: String,
    #[cr(convert(or = "metal"))]
    pub provider: String,
    #[cr(convert(spoke_fields(server, port), rename = address, with = address))]
    #[cr(convert(fallback(spoke = [null, 0])))]
    pub server: Option<String>,
    #[cr(optional)]
    pub port: u16,
    #[cr(convert(first_of = hosts))]
    pub host: Option<String>,
    #[cr(optional, convert(first_of = images))]
    pub image: String,
    #[cr(optional, convert(rename = email_addresses))]
    #[serde(rename = "emailSANs")]
    pub email_sans: Vec<String>,
    #[cr(optional, convert(rename = uris))]
    #[serde(rename = "uriSANs")]
    pub uri_sans: Vec<String>,
    #[cr(convert(rename = renew_before_seconds, with = duration, fallback(hub = null)))]
    pub renew_before: Option<String>,
    #[cr(optional, convert(rename = subject.organizations))]
    pub organization: Vec<String>,
    pub subject: Option<Subject>,
    #[cr(convert(rename = private_key.algorithm))]
    pub key_algorithm: Option<Algorithm>,
    #[cr(convert(rename = private_key.encoding))]
    pub key_encoding: Option<Encoding>,
    #[cr(convert(rename = private_key.size, widen))]
    pub key_size: Option<i32>,
    pub private_key: Option<PrivateKey>,
    #[cr(convert(rename = scaling.replicas))]
    pub replicas: Option<i32>,
    #[cr(convert(rename = bootstrap.config_name))]
    pub config: Option<String>,
    #[cr(convert(rename = bootstrap.secret_name))]
    pub secret_name: Option<String>,
    #[cr(convert(widen))]
    pub min_ready_seconds: Option<u16>,
}

#[custom_resource(convert(hub = v1::Subject, elsewhere(organizations)))]
pub struct Subject {
    #[cr(optional)]
    pub countries: Vec<String>,
    pub serial_number: Option<String>,
}

#[custom_resource(convert(hub = v1::PrivateKey, elsewhere(algorithm, encoding, size)))]
pub struct PrivateKey {
    #[cr(convert(rename = rotation))]
    pub rotation_policy: Option<v1::Rotation>,
}

#[custom_resource(convert(hub = v1::Algorithm, hub_only(Ed25519 = Ecdsa)))]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    Rsa,
    Ecdsa,
}

#[custom_resource(convert(hub = v1::Encoding))]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    Pkcs1,
    Pkcs8,
}

#[custom_resource(convert(hub = v1::Status, hub_only(conditions, initialization.secret_created)))]
pub struct Status {
    #[cr(optional, convert(rename = initialization.provisioned))]
    pub ready: bool,
    #[cr(convert(rename = node_name))]
    pub node: Option<String>,
    #[cr(convert(widen))]
    pub observed_generation: Option<i32>,
    pub failure: Option<Failure>,
    #[cr(optional, convert(rename = deprecated.v1beta1.conditions))]
    pub history: Vec<v1::Condition>,
}

#[custom_resource(convert(within = v1::Status))]
pub struct Failure {
    #[cr(convert(rename = deprecated.v1beta1.failure_reason))]
    pub reason: Option<String>,
    #[cr(convert(rename = deprecated.v1beta1.failure_message))]
    pub message: Option<String>,
}

mod address {
    use std::convert::Infallible;
    use std::num::ParseIntError;

    pub fn to_hub((server, port): (Option<String>, u16)) -> Result<Option<String>, Infallible> {
        Ok(server.map(|server| format!("{server}:{port}")))
    }

    pub fn from_hub(address: Option<String>) -> Result<(Option<String>, u16), ParseIntError> {
        let Some(address) = address else {
            return Ok((None, 0));
        };
        let (server, port) = address.rsplit_once(':').unwrap_or((&address, ""));
        Ok((Some(server.to_owned()), port.parse()?))
    }
}

mod duration {
    use std::convert::Infallible;
    use std::num::ParseIntError;

    pub fn to_hub(text: Option<String>) -> Result<Option<u32>, ParseIntError> {
        text.map(|text| text.trim_end_matches('s').parse())
            .transpose()
    }

    pub fn from_hub(seconds: Option<u32>) -> Result<Option<String>, Infallible> {
        Ok(seconds.map(|seconds| format!("{seconds}s")))
    }
}
