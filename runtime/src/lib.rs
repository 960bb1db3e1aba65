//! kubebuilder's markers for Rust: if it builds and gen-crds passes, the API server accepts it.

#[cfg(feature = "controller")]
pub mod controller;
mod convert;
#[cfg(feature = "__value")]
mod value;
#[cfg(feature = "webhook")]
pub mod webhook;

pub use convert::ConversionError;

/// For generated code and crdsmith's own crates. Any release may change it.
#[doc(hidden)]
pub mod __private {
    /// Conversion between versions.
    pub mod convert {
        pub use crate::convert::*;
    }

    /// Values against schemas.
    #[cfg(feature = "__value")]
    pub mod value {
        pub use crate::value::*;
    }
}
