//! The API server's verdict on a CRD or an object, with no server.
//!
//! Each check reads finished JSON, so it serves linked types and files alike. It adds what it finds
//! to one list, each on the JSON pointer of the smallest wrong part, and prints nothing.
//!
//! - [`crd`] checks `names`, each `version` and the `conversion` webhook. A version has a `schema`,
//!   with its `cel` rules, and `paths` to `follow` through that schema. Then come the `size`
//!   and, if there is no error, the `warnings`.
//! - Its verdict is that of the oldest server to support. `releases` adds what later ones say.
//! - `versions` finds where they disagree, with the help of `narrowing`. For linked types that
//!   convert, [`converted`] does so field by field.
//! - [`together`] finds the `clashes` among several CRDs.
//! - [`hook`] is the exception: it reads the declaration of an admission hook.
//! - [`object()`] does as the server does on creation: `prune`, `defaults`, `object_meta`, the
//!   schema, `embedded` resources, and then the rules. [`written`] does so beside a `stored` object.

pub(crate) mod cel;
mod clashes;
mod conversion;
mod defaults;
mod embedded;
mod finding;
mod follow;
mod hooks;
mod inclusion;
mod names;
pub(crate) mod narrowing;
pub(crate) mod object;
mod object_meta;
mod paths;
mod prune;
mod releases;
mod schema;
mod size;
mod stored;
mod version;
mod versions;
mod warnings;

use crdsmith_rules::Kubernetes;
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

pub use self::clashes::{Clash, together};
pub use self::defaults::apply_defaults;
pub use self::finding::Finding;
use self::finding::Findings;
pub use self::hooks::hook;
pub use self::object::{object, written};
pub use self::prune::prune;
pub(crate) use self::schema::has_sound_members;
pub use self::stored::needs_webhook;
pub use self::versions::converted;

/// [`crd_for`] the default release.
#[must_use]
pub fn crd(crd: &CustomResourceDefinition) -> Vec<Finding> {
    crd_for(crd, Kubernetes::DEFAULT)
}

/// Every reason why a server of the release `oldest` would refuse to create `crd`, as errors, and
/// every slip that it would accept, as lints and warnings.
#[must_use]
pub fn crd_for(crd: &CustomResourceDefinition, oldest: Kubernetes) -> Vec<Finding> {
    let mut findings = without_search(crd, oldest);
    for later in oldest.later_ones() {
        releases::compare(&mut findings, oldest, later, errors(crd, later));
    }
    if !findings.iter().any(Finding::is_error) {
        let warnings = warnings::check(crd, &findings);
        findings.extend(warnings);
    }
    findings
}

/// Just the errors of [`crd_for`], which take less work to find.
#[must_use]
pub fn errors(crd: &CustomResourceDefinition, kubernetes: Kubernetes) -> Vec<Finding> {
    let mut findings = without_search(crd, kubernetes);
    findings.retain(Finding::is_error);
    findings
}

/// The findings that need no search for `warnings`.
fn without_search(crd: &CustomResourceDefinition, kubernetes: Kubernetes) -> Vec<Finding> {
    let mut findings = Findings::on(kubernetes);
    let spec = Pointer::Root.key("spec");
    let versions = spec.key("versions");

    names::check(crd, &mut findings);
    version::check_list(&crd.spec, &versions, &mut findings);
    if let Some(conversion) = &crd.spec.conversion {
        conversion::check(conversion, &spec.key("conversion"), &mut findings);
    }
    let mut rough_size = 0;
    for (index, version) in crd.spec.versions.iter().enumerate() {
        rough_size += version::check(version, &versions.index(index), &mut findings);
    }
    size::check(crd, rough_size, &mut findings);
    findings.into_vec()
}
