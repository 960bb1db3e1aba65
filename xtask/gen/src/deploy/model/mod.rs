//! The Kubernetes objects that install an operator.
//!
//! An `install` has the names that differ from one to the next. Under those, `sections` lists every
//! object: the CRDs and the webhook configurations, the account's `access`, the `workload`, and the
//! user's `own`. Some are `lasting`.

mod access;
mod install;
mod lasting;
mod own;
mod sections;
mod workload;

pub use self::install::Install;
pub use self::own::is_cluster_wide;
pub use self::sections::{FOLDERS, Part, Section, objects, require_distinct, sections};
