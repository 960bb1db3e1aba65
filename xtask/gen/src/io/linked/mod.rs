//! The CRDs of the types that are linked into this program, checked, with each finding on its line
//! of Rust. The same for its admission hooks.
//!
//! Each root registers itself when its crate is linked, so an xtask needs no list of them.

mod generate;
mod hooks;
mod size;

pub(crate) use self::generate::FOLDER;
pub use self::generate::{Generated, Rendered, generate, linked, module};
pub(crate) use self::hooks::{HOOKS_FILE, HOOKS_FOLDER};
pub use self::hooks::{diagnose_hooks, hook_documents};
