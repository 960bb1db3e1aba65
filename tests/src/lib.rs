//! crdsmith's integration tests.
