//! Which releases of Kubernetes can be installed.

use std::env;

use crate::error::Error;

/// The variable that asks every control plane for one release.
pub(crate) const VARIABLE: &str = "CRDSMITH_KUBERNETES";

/// Those that conda-forge has. The last one is the default.
pub(crate) const RELEASES: [Release; 5] = [
    Release("1.30.3"),
    Release("1.31.4"),
    Release("1.32.3"),
    Release("1.33.4"),
    Release("1.34.3"),
];

/// A release of Kubernetes, down to its patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Release(&'static str);

impl Release {
    pub(crate) const DEFAULT: Self = RELEASES[RELEASES.len() - 1];

    /// The one of a version such as `1.30`.
    pub(crate) fn named(version: &str) -> Result<Self, Error> {
        let bare = version.strip_prefix('v').unwrap_or(version);
        let mut releases = RELEASES.into_iter();
        let found = releases.find(|release| [release.version(), release.0].contains(&bare));
        found.ok_or_else(|| Error::Version {
            asked: version.to_owned(),
            known: RELEASES.map(Self::version).join(", "),
        })
    }

    /// The one that the variable asks for, if it is set.
    pub(crate) fn from_variable() -> Result<Option<Self>, Error> {
        let version = env::var(VARIABLE).ok().filter(|it| !it.is_empty());
        version.as_deref().map(Self::named).transpose()
    }

    /// Such as `1.30`.
    pub(crate) fn version(self) -> &'static str {
        self.0.rsplit_once('.').map_or(self.0, |(minor, _)| minor)
    }

    /// The conda-forge packages that hold the control plane's binaries.
    pub(crate) fn packages(self) -> [String; 3] {
        [
            format!("kubernetes-server={}", self.0),
            format!("kubernetes-client={}", self.0),
            "etcd".to_owned(),
        ]
    }

    /// The name of the folder in the cache that they are installed in.
    pub(crate) fn folder(self) -> String {
        if self == Self::DEFAULT {
            return "crdsmith-k8s".to_owned();
        }
        // No dot, as the names of its lock and of a partial install replace an extension.
        format!("crdsmith-k8s-{}", self.version().replace('.', "-"))
    }
}
