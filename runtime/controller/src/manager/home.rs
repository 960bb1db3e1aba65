//! Chooses the namespace of the Lease and the Secret, when no flag names it.
//!
//! That is the pod's own. But the first release used `<name>-system` wherever the pod ran, and
//! `#[rbac(manager)]` grants the rights there. An operator that has them only there stays, with the
//! Lease and the certificates that its older replicas use.

use crdsmith_net::{Connection, Kind, has_code};
use crdsmith_schema::rbac::system_namespace;
use k8s_openapi::api::coordination::v1::Lease;

use super::options::Options;
use super::process::pod_namespace;
use crate::error::{Error, Result};

/// The system namespace of the operator `name`, or `None` outside a pod.
pub(super) async fn choose(
    name: &str,
    options: &Options,
    connection: &Connection,
) -> Result<Option<String>> {
    let Some(own) = pod_namespace() else {
        return Ok(None);
    };
    let usual = system_namespace(name);
    let Some((kind, kept)) = kept_object(name, options).filter(|_| own != usual) else {
        return Ok(Some(own));
    };
    let is_refused_in = async |namespace| match connection.get(&kind, Some(namespace), kept).await {
        Ok(_) => Ok(false),
        Err(error) if has_code(&error, 403) => Ok(true),
        Err(error) => Err(Error::from(error).context("can't choose a system namespace")),
    };
    let must_stay = is_refused_in(&own).await? && !is_refused_in(&usual).await?;
    Ok(Some(if must_stay { usual } else { own }))
}

/// The kind and the name of something that the manager keeps in its system namespace.
fn kept_object<'a>(name: &'a str, options: &'a Options) -> Option<(Kind, &'a str)> {
    if options.leader_elect {
        return Some((Kind::of::<Lease>(), name));
    }
    #[cfg(feature = "webhook")]
    // An operator with hooks alone is newer than the first release.
    if !options.no_webhook
        && !crdsmith_webhook::crd_names().is_empty()
        && options.webhook.cert_dir.is_none()
    {
        let kind = Kind::of::<k8s_openapi::api::core::v1::Secret>();
        return Some((kind, &options.webhook.secret));
    }
    None
}
