//! An API whose versions differ as much as those of real projects do.
//!
//! A `Worker` is a machine with a certificate. From `v1alpha1` its key and subject settings gather in
//! structs, as a certificate's did. From `v1beta1` its timeouts and status are regrouped, as a
//! machine's were.

mod life;
mod meaning;
mod properties;
mod server;
pub mod v1;
pub mod v1alpha1;
pub mod v1beta1;

pub const WORKERS: &str = "workers.convert.example.com";
