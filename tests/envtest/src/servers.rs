//! The servers' files and command lines.
//!
//! Ports, keys and tokens are chosen once, so a server that is started again is the same to its
//! clients. Every server runs in the control plane's folder, and its flags name files in there.

use std::io;
use std::path::Path;
use std::process::Command;

use rcgen::KeyPair;

use crate::error::Error;
use crate::folder::Folder;
use crate::identity::{ADMIN, CONTROLLERS, Endpoint, Identity};
use crate::packages::Release;
use crate::port::free_port;
use crate::process::Process;
use crate::{audit, binaries};

/// What one control plane's servers are started with.
#[derive(Debug)]
pub(crate) struct Servers {
    pub(crate) endpoint: Endpoint,
    pub(crate) folder: Folder,
    /// The release that was asked for, if any was.
    release: Option<Release>,
    etcd_url: String,
    /// The random part of each token in `tokens.csv`.
    secret: String,
    /// The caller's flags, which follow ours.
    api_server_flags: Vec<String>,
}

impl Servers {
    /// Picks ports, and writes the keys and settings into a new folder.
    pub(crate) fn prepare(
        release: Option<Release>,
        api_server_flags: &[&str],
    ) -> Result<Self, Error> {
        let port = free_port()?;
        let etcd_port = free_port()?;
        Self::write_files(release, port, etcd_port, api_server_flags)
            .map_err(Error::io("write the control plane's files"))
    }

    fn write_files(
        release: Option<Release>,
        port: u16,
        etcd_port: u16,
        api_server_flags: &[&str],
    ) -> io::Result<Self> {
        let hosts = ["127.0.0.1".to_owned()];
        let serving = rcgen::generate_simple_self_signed(hosts).map_err(io::Error::other)?;
        let accounts_key = new_key()?;
        let secret = random_secret()?;

        let folder = Folder::new()?;
        folder.write("server.crt", serving.cert.pem())?;
        folder.write("server.key", serving.signing_key.serialize_pem())?;
        folder.write("accounts.pub", accounts_key.public_key_pem())?;
        folder.write("accounts.key", accounts_key.serialize_pem())?;
        folder.write("audit-policy.json", audit::policy())?;

        let endpoint = Endpoint {
            port,
            certificate: serving.cert,
            folder: folder.path().to_owned(),
        };
        let servers = Self {
            endpoint,
            folder,
            release,
            etcd_url: format!("http://127.0.0.1:{etcd_port}"),
            secret,
            api_server_flags: api_server_flags.iter().map(ToString::to_string).collect(),
        };
        servers.folder.write("tokens.csv", servers.token_table())?;
        Ok(servers)
    }

    /// The users that the API server knows from the start: token, name, UID and group.
    fn token_table(&self) -> String {
        let row = |user| format!("{},{user},{user},system:masters\n", self.token(user));
        row(ADMIN) + &row(CONTROLLERS)
    }

    /// The token of a user in that table.
    pub(crate) fn token(&self, user: &str) -> String {
        format!("{}-{}", self.secret, user.replace(':', "-"))
    }

    /// The identity of a user in that table.
    pub(crate) fn identity(&self, user: &str) -> Result<Identity, Error> {
        Identity::with_token(&self.endpoint, user, &self.token(user))
    }

    pub(crate) fn spawn_etcd(&self) -> Result<Process, Error> {
        let flags = [
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            &format!("--listen-client-urls={}", self.etcd_url),
            &format!("--advertise-client-urls={}", self.etcd_url),
            "--listen-peer-urls=http://127.0.0.1:0",
        ];
        self.spawn("etcd", flags)
    }

    pub(crate) fn spawn_api_server(&self) -> Result<Process, Error> {
        let flags = self.api_server_arguments();
        self.spawn("kube-apiserver", flags.iter().map(String::as_str))
    }

    fn api_server_arguments(&self) -> Vec<String> {
        let folder_name = self.folder.path().file_name().unwrap_or_default();
        let ours = [
            &format!("--etcd-servers={}", self.etcd_url),
            // If another control plane's etcd won the race for the port, this keeps us out of its
            // keys.
            &format!("--etcd-prefix=/{}", folder_name.display()),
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
            // A webhook's Service is then reached by its endpoints, of which there are none.
            // Otherwise the server dials the Service's cluster IP, which is not on this machine.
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

    pub(crate) fn spawn_controllers(&self, kubeconfig: &Path) -> Result<Process, Error> {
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
        let mut command = Command::new(binaries::locate(program, self.release)?);
        command.args(flags).current_dir(self.folder.path());
        let log = self.folder.path().join(format!("{program}.log"));
        Process::spawn(&command, log)
    }
}

fn new_key() -> io::Result<KeyPair> {
    KeyPair::generate().map_err(io::Error::other)
}

fn random_secret() -> io::Result<String> {
    // A key that is then thrown away is the source of secure random bytes that is at hand.
    let key = new_key()?;
    let bytes = key.public_key_raw().iter().take(24);
    Ok(bytes.map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
mod tests {
    use super::Servers;

    #[test]
    fn the_api_server_never_dials_a_cluster_ip() {
        for extra in [&[][..], &["--v=2"]] {
            let arguments = Servers::prepare(None, extra)
                .unwrap()
                .api_server_arguments();
            let routing: Vec<_> = arguments
                .iter()
                .filter(|argument| argument.contains("aggregator-routing"))
                .collect();
            assert_eq!(routing, ["--enable-aggregator-routing"]);
        }
    }
}
