//! Trims a CRD's `status.storedVersions` to the storage version.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::ResourceExt;
use kube::api::{Api, Patch};
use serde_json::json;

use super::args::Args;
use super::client::{ATTEMPTS, CONFLICT, explain, get_crd, has_code};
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
    crds: &Api<CustomResourceDefinition>,
    at_start: &CustomResourceDefinition,
    storage: &str,
    args: &Args,
) -> Result<Trim, Error> {
    let name = at_start.name_any();
    let params = args.patch_params();
    for _ in 0..ATTEMPTS {
        let current = get_crd(crds, &name).await?;
        if current.uid() != at_start.uid() || current.spec.versions != at_start.spec.versions {
            break;
        }
        let patch = Patch::Merge(json!({
            "metadata": { "resourceVersion": current.resource_version() },
            "status": { "storedVersions": [storage] },
        }));
        match crds.patch_status(&name, &params, &patch).await {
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
