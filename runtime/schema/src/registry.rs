//! What the linked crates declare. The linker makes these lists, so they can't go stale.
#![allow(
    missing_docs,
    reason = "only generated code and crdsmith's own crates see these items"
)]

use crate::shape::{HasShape, Item, Ref};

#[derive(Debug)]
pub struct Names {
    pub group: &'static str,
    pub version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    pub singular: &'static str,
}

impl Names {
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
    const NAMES: &'static Names;
    const ROOT: Root = Root {
        names: Self::NAMES,
        shape: Self::SHAPE,
    };
}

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

/// A crate's `output_root!`.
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
