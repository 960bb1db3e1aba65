//! What the linked crates declare. The linker makes the list, so it can't go stale.
//!
//! An expansion adds an [`Entry`] with [`register!`](crate::register), and whoever links that crate
//! finds it in [`entries`]. WebAssembly's linker makes no such list, so there it is empty.

use std::any::Any;

use crdsmith_rules::markers::Key;
#[doc(hidden)]
pub use linkme;

use crate::rbac::Marker;
use crate::shape::{self, HasShape, Item, Ref, find};

/// One thing that a crate declares.
pub enum Entry {
    /// A `#[custom_resource(root)]`.
    Root(Root),
    /// An `output_root!`.
    OutputRoot(OutputRoot),
    /// An `#[rbac]`.
    Rbac(Marker),
    /// A `#[validator]` or a `#[defaulter]`. Its type is that of `admission`, which reads this list.
    Hook(&'static (dyn Any + Sync)),
    /// A root's conversion to its hub, whose type is `crdsmith-convert`'s.
    Link(&'static (dyn Any + Sync)),
}

#[cfg(not(target_family = "wasm"))]
include!(concat!(env!("OUT_DIR"), "/entries.rs"));

#[cfg(target_family = "wasm")]
static ENTRIES: [Entry; 0] = [];

/// Adds an [`Entry`](crate::registry::Entry) to the program's list.
#[macro_export]
macro_rules! register {
    ($entry:expr) => {
        const _: () = {
            #[cfg_attr(target_family = "wasm", used)]
            #[cfg_attr(
                        not(target_family = "wasm"),
                        $crate::registry::linkme::distributed_slice($crate::registry::ENTRIES),
                        linkme(crate = $crate::registry::linkme)
                    )]
            static __CRDSMITH_ENTRY: $crate::registry::Entry = $entry;
        };
    };
}

/// Every entry in the program, in no fixed order.
pub fn entries() -> &'static [Entry] {
    &ENTRIES
}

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
    /// Such as `example.com/v1`.
    pub fn api_version(&self) -> String {
        format!("{}/{}", self.group, self.version)
    }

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
    /// Its entry in [`roots`].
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

    /// The part of its `subresource` markers that has this key.
    pub fn subresource(&self, key: Key) -> Option<&'static shape::Marker> {
        let markers = self.item().markers.iter();
        markers
            .filter(|marker| marker.key == Key::Subresource)
            .find_map(|marker| find(marker.parts(), key))
    }
}

/// Every root in the program, in no fixed order.
pub fn roots() -> impl Iterator<Item = &'static Root> {
    entries().iter().filter_map(|entry| match entry {
        Entry::Root(root) => Some(root),
        _ => None,
    })
}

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
pub fn output_roots() -> impl Iterator<Item = &'static OutputRoot> {
    entries().iter().filter_map(|entry| match entry {
        Entry::OutputRoot(root) => Some(root),
        _ => None,
    })
}

/// Every `#[rbac]` marker in the program.
pub fn rbac_markers() -> impl Iterator<Item = &'static Marker> {
    entries().iter().filter_map(|entry| match entry {
        Entry::Rbac(marker) => Some(marker),
        _ => None,
    })
}

/// The crate's name in a `module_path!()`.
pub fn crate_of(module: &str) -> &str {
    module.split("::").next().unwrap_or(module)
}
