//! Tells a Yedek that someone has deleted from one that goes because its CRD does.
//!
//! The server deletes every object of a CRD that is deleted, and their finalizers then run as usual.
//! Uninstalling the operator must not take the backups along.

use crdsmith::controller::{Context, Key, PartialObjectMeta, Result};
use crdsmith::kube::CustomResourceExt;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::api::Yedek;

/// Whether this Yedek, which is being deleted, may be so only because of its CRD.
#[crdsmith::rbac(resource = CustomResourceDefinition, resource_names = ["yedeks.ornek.com"], verbs(get))]
pub async fn is_to_blame(yedek: &ObjectMeta, ctx: &Context) -> Result<bool> {
    let key = Key::cluster(Yedek::crd_name());
    let crd = ctx
        .get::<PartialObjectMeta<CustomResourceDefinition>>(&key)
        .await?;
    Ok(crd.is_none_or(|crd| goes_with(yedek, &crd.metadata)))
}

/// A CRD whose own finalizer was taken off leaves its objects in etcd, half deleted, for the next.
fn goes_with(yedek: &ObjectMeta, crd: &ObjectMeta) -> bool {
    let installed = &crd.creation_timestamp;
    let is_left_over =
        yedek.creation_timestamp < *installed && yedek.deletion_timestamp <= *installed;
    crd.deletion_timestamp.is_some() || is_left_over
}

#[cfg(test)]
mod tests {
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
    use k8s_openapi::jiff::Timestamp;

    use super::*;

    fn lived(created: i64, deleted: Option<i64>) -> ObjectMeta {
        let time = |second| Time(Timestamp::from_second(second).unwrap());
        ObjectMeta {
            creation_timestamp: Some(time(created)),
            deletion_timestamp: deleted.map(time),
            ..ObjectMeta::default()
        }
    }

    #[test]
    fn only_a_deletion_under_this_very_crd_is_someone_s_own() {
        let crd = lived(5, None);
        assert!(!goes_with(&lived(5, Some(5)), &crd));
        assert!(!goes_with(&lived(1, Some(6)), &crd));
        assert!(goes_with(&lived(1, Some(5)), &crd));
        assert!(goes_with(&lived(6, Some(7)), &lived(5, Some(8))));
    }
}
