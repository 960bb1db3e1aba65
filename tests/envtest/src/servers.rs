//! The servers' files and command lines.

use std::io;
use std::path::Path;
use std::process::Command;

use rcgen::{CertifiedKey, KeyPair};

use crate::identity::Endpoint;
use crate::process::Folder;
use crate::{Error, Process, audit, binaries};

pub(crate) const ADMIN: &str = "admin";
pub(crate) const CONTROLLERS: &str = "system:kube-controller-manager";

/// What one control plane's servers are started with.
#[derive(Debug)]
pub(crate) struct Servers {
    pub endpoint: Endpoint,
    pub folder: Folder,
    etcd_url: String,
    secret: String,
    api_server_flags: Vec<String>,
}

impl Servers {
    /// Picks ports, and writes the keys and settings into a new folder.
    pub(crate) fn prepare(api_server_flags: &[&str]) -> Result<Self, Error> {
        let (port, etcd_port) = (crate::free_port()?, crate::free_port()?);
        Self::write(
            port,
            etcd_port,
            api_server_flags
                .iter()
                .map(|&flag| flag.to_owned())
                .collect(),
        )
        .map_err(Error::io("write the control plane's files"))
    }

    fn write(port: u16, etcd_port: u16, api_server_flags: Vec<String>) -> io::Result<Self> {
        let new_key = || KeyPair::generate().map_err(io::Error::other);
        let CertifiedKey { cert, signing_key } =
            rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()])
                .map_err(io::Error::other)?;
        let accounts = new_key()?;
        // A key that is then thrown away is the source of secure random bytes that is at hand.
        let secret = new_key()?
            .public_key_raw()
            .iter()
            .take(24)
            .map(|byte| format!("{byte:02x}"))
            .collect();

        let folder = Folder::new()?;
        folder.write("server.crt", cert.pem())?;
        folder.write("server.key", signing_key.serialize_pem())?;
        folder.write("accounts.pub", accounts.public_key_pem())?;
        folder.write("accounts.key", accounts.serialize_pem())?;
        folder.write("audit-policy.json", audit::policy())?;
        let endpoint = Endpoint {
            port,
            certificate: cert,
            folder: folder.path().to_owned(),
        };
        let servers = Self {
            endpoint,
            folder,
            etcd_url: format!("http://127.0.0.1:{etcd_port}"),
            secret,
            api_server_flags,
        };
        let line = |user| format!("{},{user},{user},system:masters\n", servers.token(user));
        servers
            .folder
            .write("tokens.csv", line(ADMIN) + &line(CONTROLLERS))?;
        Ok(servers)
    }

    pub(crate) fn token(&self, user: &str) -> String {
        format!("{}-{}", self.secret, user.replace(':', "-"))
    }

    pub(crate) fn etcd(&self) -> Result<Process, Error> {
        let flags = [
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            &format!("--listen-client-urls={}", self.etcd_url),
            &format!("--advertise-client-urls={}", self.etcd_url),
            "--listen-peer-urls=http://127.0.0.1:0",
        ];
        self.spawn("etcd", flags)
    }

    pub(crate) fn api_server(&self) -> Result<Process, Error> {
        self.spawn(
            "kube-apiserver",
            self.api_server_arguments().iter().map(String::as_str),
        )
    }

    fn api_server_arguments(&self) -> Vec<String> {
        let ours = [
            &format!("--etcd-servers={}", self.etcd_url),
            // If another control plane's etcd won the race for the port, this keeps us out of its keys.
            &format!(
                "--etcd-prefix=/{}",
                self.folder.path().file_name().unwrap_or_default().display()
            ),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            &format!("--secure-port={}", self.endpoint.port),
            "--endpoint-reconciler-type=none",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--service-account-key-file=accounts.pub",
            "--service-account-signing-key-file=accounts.key",
            &format!("--service-account-issuer={}", self.endpoint.url()),
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.0.0.0/24",
            // A webhook's Service is then reached by its endpoints, of which there are none. Otherwise the server dials
            // the Service's cluster IP, which is not on this machine.
            "--enable-aggregator-routing",
            "--disable-admission-plugins=ServiceAccount",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            "--audit-policy-file=audit-policy.json",
            &format!("--audit-log-path={}", audit::FILE),
            // In megabytes: the log is never rotated.
            "--audit-log-maxsize=1000000",
        ];
        let mut arguments = Vec::from(ours.map(str::to_owned));
        arguments.extend_from_slice(&self.api_server_flags);
        arguments
    }

    pub(crate) fn controllers(&self, kubeconfig: &Path) -> Result<Process, Error> {
        let flags = [
            &format!("--kubeconfig={}", kubeconfig.display()),
            "--leader-elect=false",
            "--secure-port=0",
            "--controllers=garbagecollector,namespace,clusterrole-aggregation",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        ];
        self.spawn("kube-controller-manager", flags)
    }

    fn spawn<'a>(
        &self,
        program: &'static str,
        flags: impl IntoIterator<Item = &'a str>,
    ) -> Result<Process, Error> {
        let mut command = Command::new(binaries::locate(program)?);
        command.args(flags).current_dir(self.folder.path());
        Process::spawn(&command, self.folder.path().join(format!("{program}.log")))
    }
}

#[cfg(test)]
mod tests {
    use super::Servers;

    #[test]
    fn the_api_server_never_dials_a_cluster_ip() {
        for extra in [&[][..], &["--v=2"]] {
            let arguments = Servers::prepare(extra).unwrap().api_server_arguments();
            let routing: Vec<_> = arguments
                .iter()
                .filter(|it| it.contains("aggregator-routing"))
                .collect();
            assert_eq!(routing, ["--enable-aggregator-routing"]);
        }
    }
}
