//! Where the webhook's certificates come from.
//!
//! Either someone else keeps them in a `folder`, or the webhook has `issued` them itself and shares
//! them through a `secret`. Both hold the files of a `kubernetes.io/tls` Secret, which `pem` reads.

pub(crate) mod folder;
mod issued;
mod pem;
mod secret;

pub(crate) use self::pem::Certificates;
pub(crate) use self::secret::SecretStore;
