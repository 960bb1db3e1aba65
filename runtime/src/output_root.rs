//! The macro that moves a crate's generated files. It adds an entry to a list that the commands read.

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
