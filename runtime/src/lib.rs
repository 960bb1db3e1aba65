//! kubebuilder's markers for Rust: if it builds and gen-crds passes, the API server accepts it.
