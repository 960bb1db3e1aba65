//! How an admission marker learns what the server calls its handler's kind.

use crdsmith_schema::admission::Target;
use kube::Resource;

/// The names of `K`.
pub fn target<K: Resource<DynamicType = ()>>() -> Target {
    Target {
        group: K::group(&()).into(),
        version: K::version(&()).into(),
        kind: K::kind(&()).into(),
        plural: K::plural(&()).into(),
    }
}
