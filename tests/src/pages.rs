//! The README and the pages of `docs/`, whose Rust is compiled and run as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        /// The pages that have Rust, by their paths from the root.
        pub const WITH_RUST: &[&str] = &[$($path),*];

        $(#[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {})*
    };
}

pages! {
    readme: "README.md",
    admission: "docs/admission.md",
    backup_operator: "docs/backup-operator.md",
    caches: "docs/caches.md",
    cel: "docs/cel.md",
    controllers: "docs/controllers.md",
    conversion: "docs/conversion.md",
    from_kube_derive: "docs/from-kube-derive.md",
    gen_crds: "docs/gen-crds.md",
    helpers: "docs/helpers.md",
    markers: "docs/markers.md",
    rbac: "docs/rbac.md",
    reshaping: "docs/reshaping.md",
    testing: "docs/testing.md",
    tutorial: "docs/tutorial.md",
    versions: "docs/versions.md",
    webhook: "docs/webhook.md",
}
