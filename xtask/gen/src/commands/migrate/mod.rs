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
#[cfg(feature = "cluster")]
mod client;
#[cfg(feature = "cluster")]
mod command;
#[cfg(feature = "cluster")]
mod crd;
#[cfg(feature = "cluster")]
mod field_set;
#[cfg(feature = "cluster")]
mod merging;
#[cfg(feature = "cluster")]
mod objects;
#[cfg(feature = "cluster")]
mod owners;
#[cfg(feature = "cluster")]
mod stored_versions;
#[cfg(feature = "cluster")]
mod target;
#[cfg(not(feature = "cluster"))]
mod without_client;

pub use self::args::Args;
#[cfg(feature = "cluster")]
pub use self::command::run;
#[cfg(not(feature = "cluster"))]
pub use self::without_client::run;
