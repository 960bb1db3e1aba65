//! The macro that moves a crate's generated files. It adds an entry to a list that the commands
//! read.

/// Directs this crate's generated files to a folder of its own.
///
/// The commands write to `config/crd/bases`, `config/rbac` and `docs/api` in the workspace's root.
/// With this macro anywhere in a crate, its kinds and roles go to those folders in the crate's own
/// folder. `--out` overrides it.
///
/// ```
/// // This crate's CRDs go to `config/crd/bases`, beside its `Cargo.toml`.
/// crdsmith::output_root!();
/// # let roots = Vec::from_iter(crdsmith::__private::registry::output_roots());
/// # assert!(roots.iter().any(|root| root.relative.is_empty()));
/// ```
///
/// An argument names another folder, relative to the crate's own.
///
/// ```
/// // This crate's CRDs go to `../deploy/config/crd/bases`.
/// crdsmith::output_root!("../deploy");
/// # let roots = Vec::from_iter(crdsmith::__private::registry::output_roots());
/// # let root = roots.iter().find(|root| root.relative == "../deploy").unwrap();
/// # assert_eq!(root.manifest_dir, env!("CARGO_MANIFEST_DIR"));
/// ```
#[macro_export]
macro_rules! output_root {
    () => {
        $crate::output_root!("");
    };
    ($relative:literal) => {
        $crate::__private::register!($crate::__private::registry::Entry::OutputRoot(
            $crate::__private::registry::OutputRoot {
                module: ::core::module_path!(),
                manifest_dir: ::core::env!("CARGO_MANIFEST_DIR"),
                relative: $relative,
            }
        ));
    };
}
