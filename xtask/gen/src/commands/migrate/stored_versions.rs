//! Trims a CRD's `status.storedVersions` to the storage version.

use crdsmith_net::{Connection, Kind, has_code};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::ResourceExt;
use kube::api::Patch;
use serde_json::json;

use super::args::Args;
use super::client::{ATTEMPTS, CONFLICT, explain, patch_params};
use super::crd::get_crd;
use crate::error::Error;

#[derive(PartialEq, Eq)]
pub(super) enum Trim {
    Done,
    /// Nothing was written. The CRD's versions changed, so objects may have been stored in another
    /// meanwhile, or else it changed in some other way at every attempt.
    CrdChanged,
}

/// Trims it only while the CRD has the versions of `at_start`, as the run found it.
pub(super) async fn trim(
    connection: &Connection,
    at_start: &CustomResourceDefinition,
    storage: &str,
    args: &Args,
) -> Result<Trim, Error> {
    let name = at_start.name_any();
    let params = patch_params(args);
    let kind = Kind::of::<CustomResourceDefinition>();
    let requests = kind.requests(None);
    for _ in 0..ATTEMPTS {
        let current = get_crd(connection, &name).await?;
        if current.uid() != at_start.uid() || current.spec.versions != at_start.spec.versions {
            break;
        }
        let patch = Patch::Merge(json!({
            "metadata": { "resourceVersion": current.resource_version() },
            "status": { "storedVersions": [storage] },
        }));
        let request = requests.patch_subresource("status", &name, &params, &patch);
        match connection.send(&kind, request).await {
            Ok(_) => return Ok(Trim::Done),
            Err(error) if has_code(&error, CONFLICT) => {}
            Err(error) => {
                let message = format!("can't trim storedVersions of {name}: {}", explain(&error));
                return Err(Error(message));
            }
        }
    }
    Ok(Trim::CrdChanged)
}
