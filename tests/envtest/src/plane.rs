//! The control plane's life, and what a test can ask of it.
//!
//! `servers` knows how to start each server, and `ready` when it is up. The running processes are
//! behind a lock, so that a shared control plane can start and kill them too.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::{Api, Client};

use crate::audit::{self, Request};
use crate::error::Error;
use crate::identity::{ADMIN, CONTROLLERS, Identity};
use crate::packages::{RELEASES, Release};
use crate::pod::{Pod, Template};
use crate::process::Process;
use crate::proxy::Proxy;
use crate::servers::Servers;
use crate::{accounts, binaries, command, crds, ready, skip, webhooks};

/// How often a start is tried again after it lost a port.
const RETRIES: u32 = 4;

/// etcd and kube-apiserver on free loopback ports, with RBAC on.
///
/// There are no nodes, so no pod runs. Methods that start a server block until it is ready, and may
/// be called inside a Tokio runtime or outside one.
///
/// The [crate's front page](crate) has an example, and [`Identity`] has one with a second user.
#[derive(Debug)]
pub struct ControlPlane {
    // Dropped in this order: the processes, then their folder.
    running: Mutex<Running>,
    servers: Servers,
    admin: Identity,
    kubectl: PathBuf,
}

/// The servers, in the order in which they are killed.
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
    /// [`Error::NotInstalled`] if there are no binaries and no way to get them; otherwise what kept
    /// a server from starting.
    pub fn start() -> Result<Self, Error> {
        Self::start_with(&[])
    }

    /// Starts a control plane whose API server gets these flags after ours, such as
    /// `--feature-gates=..`.
    ///
    /// # Errors
    /// As for [`start`](Self::start).
    pub fn start_with(api_server_flags: &[&str]) -> Result<Self, Error> {
        Self::start_release(Release::from_variable()?, api_server_flags)
    }

    /// Starts a control plane of one version of Kubernetes, from `1.30` to `1.34`. The variable
    /// `CRDSMITH_KUBERNETES` does the same for those that are started without a version.
    ///
    /// # Errors
    /// [`Error::Version`] for any other version; otherwise as for [`start`](Self::start).
    pub fn start_version(version: &str) -> Result<Self, Error> {
        Self::start_release(Some(Release::named(version)?), &[])
    }

    fn start_release(release: Option<Release>, api_server_flags: &[&str]) -> Result<Self, Error> {
        for _ in 0..RETRIES {
            match Self::start_once(release, api_server_flags) {
                Err(error) if is_lost_port(&error) => continue,
                result => return result,
            }
        }
        Self::start_once(release, api_server_flags)
    }

    fn start_once(release: Option<Release>, api_server_flags: &[&str]) -> Result<Self, Error> {
        let kubectl = binaries::locate("kubectl", release)?;
        let servers = Servers::prepare(release, api_server_flags)?;
        let admin = servers.identity(ADMIN)?;
        let running = Running {
            controllers: None,
            api_server: None,
            etcd: servers.spawn_etcd()?,
        };
        let plane = Self {
            running: Mutex::new(running),
            servers,
            admin,
            kubectl,
        };
        plane.start_api_server()?;
        Ok(plane)
    }

    /// Starts a control plane for one test. If there are no binaries, reports the test as skipped
    /// and gives `None`.
    ///
    /// # Panics
    /// On any other failure, and on missing binaries too when the variable `CI` is set.
    #[must_use]
    pub fn start_or_skip() -> Option<Self> {
        Self::start().inspect_err(skip::skip_or_fail).ok()
    }

    /// The one control plane that this process's tests share, started on first use. Each test keeps
    /// to names of its own.
    ///
    /// # Panics
    /// It skips and panics as [`start_or_skip`](Self::start_or_skip) does.
    #[must_use]
    pub fn shared() -> Option<&'static Self> {
        static SHARED: OnceLock<Result<ControlPlane, Error>> = OnceLock::new();

        let started = SHARED.get_or_init(Self::start).as_ref();
        started.inspect_err(|error| skip::skip_or_fail(error)).ok()
    }

    /// Like [`shared`](Self::shared), with one control plane for each
    /// [version](Self::start_version).
    ///
    /// # Panics
    /// As `shared` does, and on a version that there is none of.
    #[must_use]
    pub fn shared_version(version: &str) -> Option<&'static Self> {
        type Slot = OnceLock<Result<ControlPlane, Error>>;
        static SHARED: [Slot; RELEASES.len()] = [const { OnceLock::new() }; RELEASES.len()];

        let release = Release::named(version)
            .inspect_err(skip::skip_or_fail)
            .ok()?;
        let (_, slot) = RELEASES
            .iter()
            .zip(&SHARED)
            .find(|(it, _)| **it == release)?;
        let started = slot.get_or_init(|| Self::start_version(version)).as_ref();
        started.inspect_err(|error| skip::skip_or_fail(error)).ok()
    }

    /// Starts kube-controller-manager, unless it runs already. It collects garbage, finishes
    /// deleting namespaces, and fills the roles `admin`, `edit` and `view`.
    ///
    /// Install CRDs first: the garbage collector takes up to 30 seconds to notice a new kind.
    ///
    /// # Errors
    /// If its binary is missing or it does not start.
    pub fn start_controllers(&self) -> Result<(), Error> {
        let mut running = self.running();
        if running.controllers.is_none() {
            let user = self.servers.identity(CONTROLLERS)?;
            let mut controllers = self.servers.spawn_controllers(user.kubeconfig())?;
            ready::await_controllers(&self.admin, &mut controllers)?;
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
            let mut api_server = self.servers.spawn_api_server()?;
            ready::await_api_server(&self.admin, &mut api_server, &mut running.etcd)?;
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

    /// A user with only the rights that RBAC gives to this name and these groups. It works by
    /// impersonation.
    ///
    /// # Errors
    /// If its kubeconfig cannot be written.
    pub fn user(&self, name: &str, groups: &[&str]) -> Result<Identity, Error> {
        let token = self.servers.token(ADMIN);
        Identity::impersonated(&self.servers.endpoint, name, groups, &token)
    }

    /// A service account, with a real token that lasts a day. The account is created if it is
    /// missing.
    ///
    /// # Errors
    /// If the server refuses, as when the namespace does not exist.
    pub async fn service_account(&self, namespace: &str, name: &str) -> Result<Identity, Error> {
        let api = Api::namespaced(self.client(), namespace);
        accounts::ensure(&api, name).await?;
        let token = accounts::token(&api, name).await?;
        let user = format!("system:serviceaccount:{namespace}:{name}");
        Identity::with_token(&self.servers.endpoint, &user, &token)
    }

    /// Starts a proxy in front of the API server, for a test of a faulty network.
    ///
    /// # Errors
    /// If it cannot listen.
    pub fn proxy(&self) -> Result<Proxy, Error> {
        Proxy::start(&self.servers.endpoint).map_err(Error::io("start a proxy"))
    }

    /// Applies CRDs, and waits until each is established and served.
    ///
    /// # Errors
    /// [`Error::Crd`], with the server's reason, for the first that is refused.
    pub async fn install_crds(&self, crds: &[CustomResourceDefinition]) -> Result<(), Error> {
        crds::install(self.client(), crds).await
    }

    /// Waits until every CRD is established, after kubectl or Helm has installed them.
    /// `kubectl wait` fails on one that has no status yet.
    ///
    /// # Errors
    /// [`Error::Crd`], with the server's reason, for the first that is refused.
    pub async fn await_crds(&self) -> Result<(), Error> {
        crds::await_all(self.client()).await
    }

    /// Applies the webhook configurations of the linked hooks of `operator`, and points them at this
    /// port on loopback. The operator gives them their `caBundle` once it runs.
    ///
    /// # Errors
    /// [`Error::Webhooks`] if it has no hook, or the server's refusal.
    pub async fn install_webhooks(&self, operator: &str, port: u16) -> Result<(), Error> {
        webhooks::install(&self.client(), operator, port).await
    }

    /// Waits until the API server calls the hooks of the configurations with this name, which is
    /// their operator's. `docs/admission.md` in the repository has an example.
    ///
    /// # Errors
    /// [`Error::Webhooks`] if there are none, or no operator serves them on a URL.
    pub async fn await_webhooks(&self, name: &str) -> Result<(), Error> {
        webhooks::await_called(&self.client(), name).await
    }

    /// Runs `program` in the place of a pod of an installed Deployment: under its account, and with
    /// its arguments and variables, moved to loopback. [`Pod`] has an example, and the details.
    ///
    /// # Errors
    /// [`Error::Deployment`] if its account is missing or an argument needs a variable that is not
    /// set; otherwise the server's refusal, as when there is no such Deployment.
    pub async fn start_pod(
        &self,
        namespace: &str,
        deployment: &str,
        program: &Command,
    ) -> Result<Pod, Error> {
        let template = Template::read(self.client(), namespace, deployment).await?;
        let account = self.service_account(namespace, template.account()).await?;
        Pod::start(&template, program, &account, self.client())
    }

    /// A kubectl command for the administrator. A later `--kubeconfig` or `--as` argument changes
    /// the user.
    #[must_use]
    pub fn kubectl_command(&self) -> Command {
        let mut command = Command::new(&self.kubectl);
        command.env("KUBECONFIG", self.kubeconfig());
        command.env("KUBECACHEDIR", self.servers.folder.path().join("kubectl"));
        command.env("KUBERC", "off");
        command
    }

    /// Runs kubectl as the administrator with `stdin` as its input, and gives its standard output.
    ///
    /// # Errors
    /// [`Error::Program`], with all that it printed, if it fails.
    pub fn kubectl(&self, args: &[&str], stdin: &str) -> Result<String, Error> {
        command::output(self.kubectl_command().args(args), stdin)
    }

    /// Every request that `user` has made, oldest first, from the audit log. One appears just after
    /// its answer is sent.
    ///
    /// # Errors
    /// If the log cannot be read.
    pub fn requests(&self, user: &str) -> Result<Vec<Request>, Error> {
        let log = self.servers.folder.path().join(audit::FILE);
        audit::requests(&log, user).map_err(Error::io("read the audit log"))
    }

    fn running(&self) -> MutexGuard<'_, Running> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether another process took a port between our choosing it and the server's binding it.
fn is_lost_port(error: &Error) -> bool {
    matches!(error, Error::Program { output, .. } if output.contains("address already in use"))
}
