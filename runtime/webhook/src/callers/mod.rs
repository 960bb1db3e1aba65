//! What has the API server call the webhook: the installed CRDs and webhook configurations.
//!
//! This is about watching each `caller`, the `address` that it sends reviews to, the `patch` that
//! puts it right, and the `rivalry` that holds that back.

mod address;
mod caller;
mod patch;
mod rivalry;
mod watch;

pub(crate) use self::address::{service_host, url_host};
pub(crate) use self::caller::{Caller, Id, Settings, Wanted};
pub(crate) use self::patch::next_patch;
pub(crate) use self::rivalry::Rivalry;
pub(crate) use self::watch::{Sighting, watch};
