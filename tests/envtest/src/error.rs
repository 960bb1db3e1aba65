//! What can go wrong.

use std::{fmt::Display, io};

use crate::binaries::PACKAGES;

/// Why the control plane could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This binary is nowhere, and there is no tool to install it with.
    #[error(
        "`{0}` was not found: put micromamba, mamba or conda on PATH, to have {packages} installed from conda-forge, \
         or set KUBEBUILDER_ASSETS to a folder that has it",
        packages = PACKAGES.join(", ")
    )]
    NotInstalled(&'static str),
    /// A program failed, or did not become ready.
    #[error("{program} failed:\n{output}")]
    #[non_exhaustive]
    Program {
        /// Its name.
        program: String,
        /// What it printed last.
        output: String,
    },
    /// A CRD was refused, or is not served.
    #[error("the CRD {name} is not served: {reason}")]
    #[non_exhaustive]
    Crd {
        /// Its name.
        name: String,
        /// What the server said.
        reason: String,
    },
    /// A request to the API server failed.
    #[error(transparent)]
    Api(#[from] Box<kube::Error>),
    /// A file, a port or a process could not be used.
    #[error("cannot {action}: {cause}")]
    #[non_exhaustive]
    Io {
        /// What was tried.
        action: String,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// For `map_err`: names the action that failed.
    pub(crate) fn io(action: impl Display) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            action: action.to_string(),
            cause,
        }
    }
}
