//! The procedural macros of crdsmith.
