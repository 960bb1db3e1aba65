//! The API server's verdict on a CRD or an object, with no server. It follows Kubernetes 1.34.

mod branches;
mod cel;
mod coerce;
mod constraints;
mod finding;
mod follow;
mod keywords;
mod lists;
mod metadata;
mod names;
mod object;
mod schema;
mod values;
mod version;

use crdsmith_rules::Problem;
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

pub use self::coerce::{apply_defaults, prune};
pub use self::finding::Finding;
use self::finding::Findings;
pub use self::names::{Clash, together};
pub use self::object::object;

/// What etcd stores by default, in bytes.
const MAX_STORED: usize = 3 << 19;

/// Every reason why the server would refuse to create `crd`, as errors, and every slip that it would accept, as lints.
#[must_use]
pub fn crd(crd: &CustomResourceDefinition) -> Vec<Finding> {
    let mut out = Findings::default();
    names::check(crd, &mut out);
    let spec = Pointer::Root.key("spec");
    let versions = spec.key("versions");
    let mut weight = 0;
    for (index, version) in crd.spec.versions.iter().enumerate() {
        weight += version::check(version, &versions.index(index), &mut out);
    }
    // Measuring costs more than all the checks together, so only a CRD that may be near the limit is measured.
    if weight > MAX_STORED / 2 {
        let size = serde_json::to_vec(crd).map_or(0, |json| json.len());
        if size > MAX_STORED {
            let message = format!(
                "the CRD takes {} KiB, and etcd stores at most {}",
                size >> 10,
                MAX_STORED >> 10
            );
            let help = "put `max_desc_len = 0` on the fields that embed large types";
            out.add(
                Problem::CrdTooLarge,
                &spec.key("names").key("kind"),
                message,
                help,
            );
        }
    }
    out.into_vec()
}
