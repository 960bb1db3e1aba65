//! What is linked into this program: the CRDs of its types, checked, with each finding on its line
//! of Rust; the same for its admission `hooks`; its `roles`; and the `batches` of files that hold
//! them.
//!
//! Each root registers itself when its crate is linked, so an xtask needs no list of them.

mod batches;
mod flags;
mod generate;
mod hooks;
mod roles;
mod rollback;
mod size;

pub(crate) use self::batches::{CRD_FOLDER, HOOK_FOLDER, ROLE_FOLDER};
pub(crate) use self::batches::{crd_batch, crd_file, hook_batch, role_batch, usual_batches};
pub(crate) use self::flags::CrdFlags;
pub use self::generate::{Generated, Rendered, generate, generate_for, linked, module};
pub(crate) use self::hooks::usual_configurations;
pub use self::hooks::{diagnose_hooks, hook_documents};
pub use self::roles::roles;
pub(crate) use self::rollback::{Release, rollback_warnings, versions_of};
pub(crate) use self::size::Load;
