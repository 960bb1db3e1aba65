//! What the linked crates declare. The linker makes these lists, so they can't go stale.
//!
//! An expansion adds an entry to a list with `linkme`, and whoever links that crate finds it there.

use crate::shape::{HasShape, Item, Ref};

/// What Kubernetes calls one version of one kind.
#[derive(Debug)]
pub struct Names {
    /// Such as `example.com`.
    pub group: &'static str,
    /// Such as `v1`.
    pub version: &'static str,
    /// Such as `Gateway`.
    pub kind: &'static str,
    /// Such as `gateways`.
    pub plural: &'static str,
    /// Such as `gateway`.
    pub singular: &'static str,
}

impl Names {
    /// Such as `gateways.example.com`.
    pub fn crd_name(&self) -> String {
        format!("{}.{}", self.plural, self.group)
    }
}

/// A type under `#[custom_resource(root)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a root",
    note = "add `#[custom_resource(root, ..)]` to it"
)]
pub trait IsRoot: HasShape {
    /// Its names.
    const NAMES: &'static Names;
    /// Its entry in [`CRDSMITH_ROOTS`].
    const ROOT: Root = Root {
        names: Self::NAMES,
        shape: Self::SHAPE,
    };
}

/// One version of one kind.
pub struct Root {
    /// Its names.
    pub names: &'static Names,
    /// The shape of its root type.
    pub shape: Ref,
}

impl Root {
    /// The declaration of its root type.
    pub fn item(&self) -> &'static Item {
        self.shape.get().item().expect("only items are roots")
    }
}

/// Every root in the program, in no fixed order.
#[linkme::distributed_slice]
pub static CRDSMITH_ROOTS: [Root];

/// A crate's `output_root!`.
pub struct OutputRoot {
    /// `module_path!()`.
    pub module: &'static str,
    /// `CARGO_MANIFEST_DIR`.
    pub manifest_dir: &'static str,
    /// The folder that it names, from `manifest_dir`.
    pub relative: &'static str,
}

/// Every `output_root!` in the program.
#[linkme::distributed_slice]
pub static CRDSMITH_OUTPUT_ROOTS: [OutputRoot];

/// The crate's name in a `module_path!()`.
pub fn crate_of(module: &str) -> &str {
    module.split("::").next().unwrap_or(module)
}
