//! The control plane's life, and what a test can ask of it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{panic, thread};

use k8s_openapi::api::authentication::v1::TokenRequest;
use k8s_openapi::api::core::v1::{Namespace, ServiceAccount};
use k8s_openapi::api::rbac::v1::ClusterRole;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{GetParams, ObjectMeta, PostParams};
use kube::{Api, Client};
use serde_json::json;

use crate::servers::{ADMIN, CONTROLLERS, Servers};
use crate::{Error, Identity, Process, Request, audit, binaries, crds, process, skip, wait};

/// etcd and kube-apiserver on free loopback ports, with RBAC on.
///
/// There are no nodes, so no pod runs. Methods that start a server block until it is ready, and may be called inside a
/// Tokio runtime or outside one.
#[derive(Debug)]
pub struct ControlPlane {
    // Dropped in this order: the processes, then their folder.
    running: Mutex<Running>,
    servers: Servers,
    admin: Identity,
    kubectl: PathBuf,
}

#[derive(Debug)]
struct Running {
    controllers: Option<Process>,
    api_server: Option<Process>,
    etcd: Process,
}

impl ControlPlane {
    /// Starts a control plane, installing its binaries first if need be.
    ///
    /// # Errors
    /// [`Error::NotInstalled`] if there are no binaries and no way to get them; otherwise what kept a server from starting.
    pub fn start() -> Result<Self, Error> {
        Self::start_with(&[])
    }

    /// Starts a control plane whose API server gets these flags after ours, such as `--feature-gates=..`.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn start_with(api_server_flags: &[&str]) -> Result<Self, Error> {
        let mut retries = 0..4;
        loop {
            match Self::start_once(api_server_flags) {
                // Another process took a port between our choosing it and the server's binding it.
                Err(Error::Program { output, .. })
                    if output.contains("address already in use") && retries.next().is_some() => {}
                result => return result,
            }
        }
    }

    fn start_once(api_server_flags: &[&str]) -> Result<Self, Error> {
        let kubectl = binaries::locate("kubectl")?;
        let servers = Servers::prepare(api_server_flags)?;
        let admin = Identity::new(&servers.endpoint, ADMIN, &servers.token(ADMIN), None)?;
        let running = Mutex::new(Running {
            controllers: None,
            api_server: None,
            etcd: servers.etcd()?,
        });
        let plane = Self {
            running,
            servers,
            admin,
            kubectl,
        };
        plane.start_api_server()?;
        Ok(plane)
    }

    /// Starts a control plane for one test. If there are no binaries, reports the test as skipped and gives `None`.
    ///
    /// # Panics
    /// On any other failure, and on missing binaries too when the variable `CI` is set.
    #[must_use]
    pub fn start_or_skip() -> Option<Self> {
        Self::start().inspect_err(skip::skip_or_fail).ok()
    }

    /// The one control plane that this process's tests share, started on first use. Each test keeps to names of its own.
    ///
    /// # Panics
    /// It skips and panics as [`start_or_skip`](Self::start_or_skip) does.
    #[must_use]
    pub fn shared() -> Option<&'static Self> {
        static SHARED: OnceLock<Result<ControlPlane, Error>> = OnceLock::new();
        SHARED
            .get_or_init(Self::start)
            .as_ref()
            .inspect_err(|error| skip::skip_or_fail(error))
            .ok()
    }

    /// Starts kube-controller-manager, unless it runs already. It collects garbage, finishes deleting namespaces, and
    /// fills the roles `admin`, `edit` and `view`.
    ///
    /// Install CRDs first: the garbage collector takes up to 30 seconds to notice a new kind.
    ///
    /// # Errors
    /// If its binary is missing or it does not start.
    pub fn start_controllers(&self) -> Result<(), Error> {
        let mut running = self.running();
        if running.controllers.is_none() {
            let user = Identity::new(
                &self.servers.endpoint,
                CONTROLLERS,
                &self.servers.token(CONTROLLERS),
                None,
            )?;
            let mut controllers = self.servers.controllers(user.kubeconfig())?;
            self.await_ready(&mut controllers, None, async |client| {
                let admin = Api::<ClusterRole>::all(client.clone()).get("admin").await;
                admin.is_ok_and(|role| {
                    role.rules
                        .iter()
                        .flatten()
                        .flat_map(|it| &it.resources)
                        .flatten()
                        .any(|it| it == "pods")
                })
            })?;
            running.controllers = Some(controllers);
        }
        Ok(())
    }

    /// Kills the API server, which breaks every open watch. etcd keeps the data.
    pub fn kill_api_server(&self) {
        self.running().api_server = None;
    }

    /// Starts the API server again, at the same address, unless it runs already.
    ///
    /// # Errors
    /// If it does not start.
    pub fn start_api_server(&self) -> Result<(), Error> {
        let mut running = self.running();
        if running.api_server.is_none() {
            let mut api_server = self.servers.api_server()?;
            self.await_ready(&mut api_server, Some(&mut running.etcd), async |client| {
                let readyz = kube::core::Request::new("")
                    .get("readyz", &GetParams::default())
                    .expect("a valid path");
                client.request_text(readyz).await.is_ok()
                    && Api::<Namespace>::all(client.clone())
                        .get("default")
                        .await
                        .is_ok()
            })?;
            running.api_server = Some(api_server);
        }
        Ok(())
    }

    /// The administrator, whom RBAC lets do anything.
    #[must_use]
    pub fn admin(&self) -> &Identity {
        &self.admin
    }

    /// A new client for the administrator; see [`Identity::client`].
    #[must_use]
    pub fn client(&self) -> Client {
        self.admin.client()
    }

    /// The administrator's kubeconfig file.
    #[must_use]
    pub fn kubeconfig(&self) -> &Path {
        self.admin.kubeconfig()
    }

    /// A user with only the rights that RBAC gives to this name and these groups. It works by impersonation.
    ///
    /// # Errors
    /// If its kubeconfig cannot be written.
    pub fn user(&self, name: &str, groups: &[&str]) -> Result<Identity, Error> {
        Identity::new(
            &self.servers.endpoint,
            name,
            &self.servers.token(ADMIN),
            Some(groups),
        )
    }

    /// A service account, with a real token that lasts a day. The account is created if it is missing.
    ///
    /// # Errors
    /// If the server refuses, as when the namespace does not exist.
    pub async fn service_account(&self, namespace: &str, name: &str) -> Result<Identity, Error> {
        let (api, params) = (
            Api::<ServiceAccount>::namespaced(self.client(), namespace),
            PostParams::default(),
        );
        let metadata = ObjectMeta {
            name: Some(name.to_owned()),
            ..ObjectMeta::default()
        };
        match api
            .create(
                &params,
                &ServiceAccount {
                    metadata,
                    ..ServiceAccount::default()
                },
            )
            .await
        {
            Err(kube::Error::Api(status)) if status.is_already_exists() => {}
            result => drop(result.map_err(Box::new)?),
        }
        let request = json!({"spec": {"expirationSeconds": 86_400}});
        let answer: TokenRequest = api
            .create_subresource("token", name, &params, &request)
            .await
            .map_err(Box::new)?;
        // The field is an `Option` in only some versions of k8s-openapi.
        let token = json!(answer.status)["token"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        Identity::new(
            &self.servers.endpoint,
            &format!("system:serviceaccount:{namespace}:{name}"),
            &token,
            None,
        )
    }

    /// Applies CRDs, and waits until each is established and served.
    ///
    /// # Errors
    /// [`Error::Crd`], with the server's reason, for the first that is refused.
    pub async fn install_crds(&self, crds: &[CustomResourceDefinition]) -> Result<(), Error> {
        crds::install(self.client(), crds).await
    }

    /// A kubectl command for the administrator. A later `--kubeconfig` or `--as` argument changes the user.
    #[must_use]
    pub fn kubectl_command(&self) -> Command {
        let mut command = Command::new(&self.kubectl);
        command
            .env("KUBECONFIG", self.kubeconfig())
            .env("KUBECACHEDIR", self.servers.folder.path().join("kubectl"));
        command.env("KUBERC", "off");
        command
    }

    /// Runs kubectl as the administrator with `stdin` as its input, and gives its standard output.
    ///
    /// # Errors
    /// [`Error::Program`], with all that it printed, if it fails.
    pub fn kubectl(&self, args: &[&str], stdin: &str) -> Result<String, Error> {
        process::output(self.kubectl_command().args(args), stdin)
    }

    /// Every request that `user` has made, oldest first, from the audit log. One appears just after its answer is sent.
    ///
    /// # Errors
    /// If the log cannot be read.
    pub fn requests(&self, user: &str) -> Result<Vec<Request>, Error> {
        audit::requests(&self.servers.folder.path().join(audit::FILE), user)
            .map_err(Error::io("read the audit log"))
    }

    fn running(&self) -> MutexGuard<'_, Running> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Polls `ready` until it holds, or `server` or what it `needs` has exited.
    fn await_ready(
        &self,
        server: &mut Process,
        mut needs: Option<&mut Process>,
        ready: impl AsyncFn(&Client) -> bool + Send,
    ) -> Result<(), Error> {
        let admin = &self.admin;
        let wait = move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build();
            let outcome = runtime
                .map_err(Error::io("start a Tokio runtime"))?
                .block_on(async {
                    let client = admin.client();
                    wait::poll(async || {
                        // Bounded, as whoever won a race for the port may never answer.
                        let ready = tokio::time::timeout(wait::DEADLINE / 10, ready(&client)).await
                            == Ok(true);
                        let mut processes = needs.as_deref_mut().into_iter().chain([&mut *server]);
                        let failure = processes
                            .find_map(|process| process.exit_status().map(|_| process.failure()));
                        failure.map(Err).or(ready.then_some(Ok(())))
                    })
                    .await
                });
            outcome.unwrap_or_else(|_| Err(server.failure()))
        };
        // On a thread of its own, as the caller may be inside a runtime already.
        thread::scope(|scope| scope.spawn(wait).join())
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}
