//! `migrate-storage`: makes a CRD's storage version the only one that its objects depend on.
//!
//! `command` waits until the server stores the `target` version, has it write each of the `objects`
//! again, and trims the `stored_versions`. With each write, `owners` moves the object's
//! `managedFields` to that version too. Those hold a `field_set`, whose form depends on the
//! `merging` that the schema asks for. `client` connects and reads the server's errors, and `crd`
//! reads the CRD.
//!
//! Each write stands alone and is guarded by the object's `resourceVersion`, and `storedVersions`
//! is trimmed last. So a run can stop anywhere, and the next starts afresh.

mod args;
mod client;
mod command;
mod crd;
mod field_set;
mod merging;
mod objects;
mod owners;
mod stored_versions;
mod target;

pub use self::args::Args;
pub use self::command::run;
