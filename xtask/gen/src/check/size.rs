//! Whether etcd can store a CRD.

use crdsmith_rules::Problem;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::finding::Findings;

/// The largest object that etcd stores by default, in bytes.
pub(super) const MAX_STORED: usize = 3 << 19;

/// Reports a CRD that is too large. `rough_size` is an estimate of its schemas' bytes.
pub(super) fn check(crd: &CustomResourceDefinition, rough_size: usize, findings: &mut Findings) {
    // Measuring costs more than all the checks together, so only a CRD that may be near the limit
    // is measured.
    if rough_size <= MAX_STORED / 2 {
        return;
    }
    let size = serde_json::to_vec(crd).map_or(0, |json| json.len());
    if size > MAX_STORED {
        let message = format!(
            "the CRD takes {} KiB, and etcd stores at most {}",
            size >> 10,
            MAX_STORED >> 10
        );
        let help = "put `max_desc_len = 0` on the fields that embed large types";
        findings.add(Problem::CrdTooLarge, &"/spec/names/kind", message, help);
    }
}
