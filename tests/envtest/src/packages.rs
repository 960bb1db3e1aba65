//! Which release of Kubernetes is installed.

/// The conda-forge packages that hold the control plane's binaries.
pub(crate) const PACKAGES: [&str; 3] = [
    "kubernetes-server=1.34.3",
    "kubernetes-client=1.34.3",
    "etcd",
];
