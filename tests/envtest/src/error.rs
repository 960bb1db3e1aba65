//! What can go wrong.

use std::fmt::Display;
use std::io;

/// Why the control plane could not do what was asked.
///
/// ```
/// use std::io::ErrorKind;
/// use std::process::Command;
///
/// use crdsmith_envtest::{Error, Process};
///
/// let folder = tempfile::tempdir()?;
/// let log = folder.path().join("missing/log");
///
/// let error = Process::spawn(&Command::new("true"), log).unwrap_err();
/// assert!(error.to_string().starts_with("cannot start true with the log"));
/// assert!(matches!(error, Error::Io { cause, .. } if cause.kind() == ErrorKind::NotFound));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This binary is nowhere, and there is no tool to install it with.
    #[error(
        "`{0}` was not found: put micromamba, mamba or conda on PATH, to have it installed from \
         conda-forge, or set KUBEBUILDER_ASSETS to a folder that has it"
    )]
    NotInstalled(&'static str),
    /// A version of Kubernetes was asked for that can't be installed.
    #[error("there is no control plane of Kubernetes `{asked}`, only of {known}")]
    #[non_exhaustive]
    Version {
        /// As it was written.
        asked: String,
        /// Those that there are, with commas between them.
        known: String,
    },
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
    /// The server does not call an operator's admission hooks.
    #[error("the hooks of {operator} are not called: {reason}")]
    #[non_exhaustive]
    Webhooks {
        /// The operator's name.
        operator: String,
        /// Why not.
        reason: String,
    },
    /// No process can stand in for a Deployment's pod.
    #[error("cannot run the Deployment {name}: {reason}")]
    #[non_exhaustive]
    Deployment {
        /// Its name.
        name: String,
        /// Why not.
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
    /// For `map_err`. A `From` for this would be public.
    pub(crate) fn api(error: kube::Error) -> Self {
        Self::Api(Box::new(error))
    }

    /// For `map_err`: names the action that failed.
    pub(crate) fn io(action: impl Display) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io {
            action: action.to_string(),
            cause,
        }
    }
}
