//! Who a request is made as.
//!
//! Every user presents a token: its own, or the administrator's together with the name to act as.
//! The same credentials go into a kubeconfig file and into kube's `Config`, so that no kubeconfig
//! is ever read in this process.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use kube::{Client, Config};
use serde_json::{Value, json};

use crate::error::Error;

/// The administrator's user name.
pub(crate) const ADMIN: &str = "admin";
/// kube-controller-manager's user name.
pub(crate) const CONTROLLERS: &str = "system:kube-controller-manager";

/// Where the API server listens, and how to recognise it.
#[derive(Clone, Debug)]
pub(crate) struct Endpoint {
    pub(crate) port: u16,
    pub(crate) certificate: rcgen::Certificate,
    /// Holds the certificate as `server.crt`, and its key as `server.key`.
    pub(crate) folder: PathBuf,
}

impl Endpoint {
    pub(crate) fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }

    /// The settings of a client that presents no credentials.
    pub(crate) fn config(&self) -> Config {
        let url = self.url().parse().expect("a loopback URL is valid");
        let mut config = Config::new(url);
        config.root_cert = Some(vec![self.certificate.der().to_vec()]);
        config
    }

    /// Writes a new kubeconfig file whose user has these credentials, and gives its path.
    fn write_kubeconfig(&self, credentials: &Value) -> Result<PathBuf, Error> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);

        let cluster = json!({
            "server": self.url(),
            "certificate-authority": self.folder.join("server.crt"),
        });
        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "envtest",
            "clusters": [{"name": "envtest", "cluster": cluster}],
            "users": [{"name": "envtest", "user": credentials}],
            "contexts": [{"name": "envtest", "context": {"cluster": "envtest", "user": "envtest"}}],
        });
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        let path = self.folder.join(format!("kubeconfig-{number}"));
        fs::write(&path, format!("{kubeconfig:#}\n"))
            .map_err(Error::io(format!("write {}", path.display())))?;
        Ok(path)
    }
}

/// A user of one control plane: a client for this process, and a kubeconfig for others.
///
/// A test can see what the user was allowed, and each [`Request`](crate::Request) that it made:
///
/// ```
/// use crdsmith_envtest::{ControlPlane, eventually};
/// use k8s_openapi::api::core::v1::Secret;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() {
/// let Some(plane) = ControlPlane::start_or_skip() else {
///     return;
/// };
/// let ada = plane.user("ada", &["developers"]).unwrap();
///
/// // No role is bound to her, so the server refuses.
/// let secrets = kube::Api::<Secret>::namespaced(ada.client(), "default");
/// assert!(secrets.get("password").await.is_err());
///
/// let last_request = async || plane.requests(ada.name()).unwrap().pop();
/// let request = eventually("her request is in the audit log", last_request).await;
/// assert_eq!(request.resource, "secrets");
/// assert_eq!(request.code, 403);
/// assert!(!request.is_write());
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Identity {
    name: String,
    credentials: Value,
    config: Config,
    kubeconfig: PathBuf,
}

impl Identity {
    /// The user `name`, whose own token this is.
    pub(crate) fn with_token(endpoint: &Endpoint, name: &str, token: &str) -> Result<Self, Error> {
        Self::new(endpoint, name, json!({"token": token}))
    }

    /// The owner of `token`, acting as the user `name` in `groups`.
    pub(crate) fn impersonated(
        endpoint: &Endpoint,
        name: &str,
        groups: &[&str],
        token: &str,
    ) -> Result<Self, Error> {
        let credentials = json!({"token": token, "as": name, "as-groups": groups});
        Self::new(endpoint, name, credentials)
    }

    /// The same user, at another address.
    pub(crate) fn at(&self, endpoint: &Endpoint) -> Result<Self, Error> {
        Self::new(endpoint, &self.name, self.credentials.clone())
    }

    fn new(endpoint: &Endpoint, name: &str, credentials: Value) -> Result<Self, Error> {
        let kubeconfig = endpoint.write_kubeconfig(&credentials)?;
        let mut config = endpoint.config();
        config.auth_info =
            serde_json::from_value(credentials.clone()).expect("these are a kubeconfig's keys");
        Ok(Self {
            name: name.to_owned(),
            credentials,
            config,
            kubeconfig,
        })
    }

    /// The user name that RBAC and [`ControlPlane::requests`](crate::ControlPlane::requests) know.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A new client. It lives no longer than the current Tokio runtime, so each test makes its own.
    ///
    /// # Panics
    /// Outside a Tokio runtime, or if the name or a group cannot stand in an HTTP header.
    #[must_use]
    pub fn client(&self) -> Client {
        Client::try_from(self.config())
            .unwrap_or_else(|error| panic!("cannot make a client for {}: {error}", self.name))
    }

    /// The settings of [`client`](Self::client), for building one with changes.
    #[must_use]
    pub fn config(&self) -> Config {
        self.config.clone()
    }

    /// A kubeconfig file, which lasts as long as the control plane.
    #[must_use]
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }
}
