//! Who a request is made as.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use kube::{Client, Config};
use serde_json::json;

use crate::Error;

/// Where the API server listens, and how to recognise it.
#[derive(Debug)]
pub(crate) struct Endpoint {
    pub port: u16,
    pub certificate: rcgen::Certificate,
    /// Holds the certificate as `server.crt`.
    pub folder: PathBuf,
}

impl Endpoint {
    pub(crate) fn url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }
}

/// A user of one control plane: a client for this process, and a kubeconfig for others.
#[derive(Clone, Debug)]
pub struct Identity {
    name: String,
    config: Config,
    kubeconfig: PathBuf,
}

impl Identity {
    /// With `groups`, the token's owner acts as `name`; without, the token is `name`'s own.
    pub(crate) fn new(
        endpoint: &Endpoint,
        name: &str,
        token: &str,
        groups: Option<&[&str]>,
    ) -> Result<Self, Error> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let user = match groups {
            None => json!({"token": token}),
            Some(groups) => json!({"token": token, "as": name, "as-groups": groups}),
        };
        let cluster = json!({"server": endpoint.url(), "certificate-authority": endpoint.folder.join("server.crt")});
        let file = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "envtest",
            "clusters": [{"name": "envtest", "cluster": cluster}],
            "users": [{"name": "envtest", "user": user}],
            "contexts": [{"name": "envtest", "context": {"cluster": "envtest", "user": "envtest"}}],
        });
        let kubeconfig = endpoint.folder.join(format!(
            "kubeconfig-{}",
            COUNT.fetch_add(1, Ordering::Relaxed)
        ));
        fs::write(&kubeconfig, format!("{file:#}\n"))
            .map_err(Error::io(format!("write {}", kubeconfig.display())))?;

        let mut config = Config::new(endpoint.url().parse().expect("a loopback URL is valid"));
        config.root_cert = Some(vec![endpoint.certificate.der().to_vec()]);
        config.auth_info = serde_json::from_value(user).expect("these are a kubeconfig's keys");
        Ok(Self {
            name: name.to_owned(),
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
