//! What the linked crates declare. The linker makes these lists, so they can't go stale.
#![allow(
    missing_docs,
    reason = "only generated code and crdsmith's own crates see these items"
)]

use crate::resource::Names;
use crate::shape::{Item, Ref};

/// One version of one kind.
pub struct Root {
    pub names: &'static Names,
    pub shape: Ref,
}

impl Root {
    pub fn item(&self) -> &'static Item {
        self.shape.get().item().expect("only items are roots")
    }
}

#[linkme::distributed_slice]
pub static CRDSMITH_ROOTS: [Root];

/// A crate's [`output_root!`](crate::output_root).
pub struct OutputRoot {
    pub module: &'static str,
    pub manifest_dir: &'static str,
    pub relative: &'static str,
}

#[linkme::distributed_slice]
pub static CRDSMITH_OUTPUT_ROOTS: [OutputRoot];

/// The crate's name in a `module_path!()`.
pub fn crate_of(module: &str) -> &str {
    module.split("::").next().unwrap_or(module)
}

/// Directs this crate's generated files to a folder of its own.
///
/// The commands write to `config/crd/bases`, `config/rbac` and `docs/api` in the workspace's root. With this macro
/// anywhere in a crate, its kinds and roles go to those folders in the crate's own folder, or in the given folder,
/// which is relative to that. `--out` overrides it.
///
/// ```
/// crdsmith::output_root!();
/// ```
#[macro_export]
macro_rules! output_root {
    () => {
        $crate::output_root!("");
    };
    ($relative:literal) => {
        const _: () = {
            #[$crate::__private::linkme::distributed_slice(
                $crate::__private::registry::CRDSMITH_OUTPUT_ROOTS
            )]
            #[linkme(crate = $crate::__private::linkme)]
            static OUTPUT_ROOT: $crate::__private::registry::OutputRoot =
                $crate::__private::registry::OutputRoot {
                    module: ::core::module_path!(),
                    manifest_dir: ::core::env!("CARGO_MANIFEST_DIR"),
                    relative: $relative,
                };
        };
    };
}
