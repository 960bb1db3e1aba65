//! Declares the linker's list, under a name that no other copy of this crate has.
//!
//! The linker joins lists of one name, and linkme then panics. So two versions of crdsmith can be in
//! one program only if their lists are named apart.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

/// In a checkout of git, the third folder from the end is named after the commit.
const TELLING_FOLDERS: usize = 3;

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).iter().rev();
    for folder in folders.take(TELLING_FOLDERS) {
        folder.hash(&mut hasher);
    }
    let name = format!("CRDSMITH_{:016X}", hasher.finish());
    let source = format!(
        "#[doc(hidden)] #[linkme::distributed_slice] pub static {name}: [Entry];\n\
         #[doc(hidden)] pub use {name} as ENTRIES;\n"
    );

    println!("cargo::rerun-if-changed=build.rs");
    let out = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out).join("entries.rs"), source)
}
