//! Starts a pod's stand-in, and waits until it is ready.

use std::net::Ipv4Addr;
use std::process::Command;

use kube::Client;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::template::Template;
use crate::error::Error;
use crate::identity::Identity;
use crate::port::free_port;
use crate::process::Process;
use crate::{wait, webhooks};

/// An operator's binary, run as its Deployment would run it. It is killed on drop.
///
/// - `--http-addr` and `--webhook-addr` get free ports on loopback, and the second brings
///   `--webhook-url`. The command's own arguments follow the Deployment's.
/// - Variables from Secrets and ConfigMaps are not read: set them on the command, or in this process.
/// - No volume is mounted, and no limit or security setting holds.
///
/// ```no_run
/// use std::process::Command;
///
/// use crdsmith_envtest::{ControlPlane, Error};
///
/// async fn run_as_installed(plane: &ControlPlane) -> Result<(), Error> {
///     plane.kubectl(&["apply", "--server-side", "--kustomize", "config"], "")?;
///     let program = Command::new("target/debug/shop");
///     let mut pod = plane.start_pod("shop-system", "shop", &program).await?;
///     pod.ready().await?;
///     assert_eq!(pod.process().exit_status(), None);
///     Ok(())
/// }
/// ```
pub struct Pod {
    process: Process,
    http_port: Option<u16>,
    /// The name of its webhook configurations.
    configuration: Option<String>,
    admin: Client,
}

impl std::fmt::Debug for Pod {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Pod").field(&self.process).finish()
    }
}

impl Pod {
    pub(crate) fn start(
        template: &Template,
        program: &Command,
        account: &Identity,
        admin: Client,
    ) -> Result<Self, Error> {
        let variables = template.variables(program);
        let mut arguments = template.arguments(&variables)?;
        let http_port = move_to_loopback(&mut arguments, "--http-addr")?;
        if let Some(port) = move_to_loopback(&mut arguments, "--webhook-addr")? {
            arguments.push(format!("--webhook-url=https://127.0.0.1:{port}/convert"));
        }
        let configuration = value_of(&mut arguments, "--webhook-configuration").cloned();

        let mut command = Command::new(program.get_program());
        command.args(&arguments).args(program.get_args());
        command.envs(variables);
        for (name, _) in program.get_envs().filter(|(_, value)| value.is_none()) {
            command.env_remove(name);
        }
        command.env("KUBECONFIG", account.kubeconfig());
        if let Some(folder) = program.get_current_dir() {
            command.current_dir(folder);
        }
        let log = account.kubeconfig().with_extension("log");
        Ok(Self {
            process: Process::spawn(&command, log)?,
            http_port,
            configuration,
            admin,
        })
    }

    /// Waits until `/readyz` answers 200, and the API server calls its hooks. With no `--http-addr`
    /// there is no probe to wait for.
    ///
    /// # Errors
    /// [`Error::Program`], with the end of its log, if it exits or is not ready in three minutes.
    pub async fn ready(&mut self) -> Result<(), Error> {
        let port = self.http_port;
        let process = &mut self.process;
        let look = async || match (process.exit_status(), port) {
            (Some(_), _) => Some(false),
            (None, Some(port)) => is_ready(port).await.then_some(true),
            (None, None) => Some(true),
        };
        if wait::poll(look).await != Ok(true) {
            return Err(self.process.failure());
        }
        match &self.configuration {
            Some(name) => webhooks::await_obeyed(&self.admin, name).await,
            None => Ok(()),
        }
    }

    /// Its process, which has its log.
    pub fn process(&mut self) -> &mut Process {
        &mut self.process
    }
}

/// Gives `flag` a free port on loopback, if it is among the arguments.
fn move_to_loopback(arguments: &mut Vec<String>, flag: &str) -> Result<Option<u16>, Error> {
    let Some(address) = value_of(arguments, flag) else {
        return Ok(None);
    };
    let port = free_port()?;
    *address = format!("127.0.0.1:{port}");
    Ok(Some(port))
}

/// The value of `flag`, which becomes an argument of its own if it was joined by `=`.
fn value_of<'a>(arguments: &'a mut Vec<String>, flag: &str) -> Option<&'a mut String> {
    let index = arguments
        .iter()
        .position(|it| it.split('=').next() == Some(flag))?;
    if let Some((_, value)) = arguments[index].clone().split_once('=') {
        arguments.splice(index..=index, [flag.to_owned(), value.to_owned()]);
    }
    arguments.get_mut(index + 1)
}

async fn is_ready(port: u16) -> bool {
    let mut answer = String::new();
    let ask = async {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
        stream.write_all(b"GET /readyz HTTP/1.0\r\n\r\n").await?;
        stream.read_to_string(&mut answer).await
    };
    ask.await.is_ok() && answer.split(' ').nth(1) == Some("200")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_moves_in_either_spelling_and_no_other_argument_does() {
        let mut arguments = Vec::from(["--a=:1", "--a-b=:2", "--b", ":3"].map(String::from));
        let [a, b, c] =
            ["--a", "--b", "--c"].map(|flag| move_to_loopback(&mut arguments, flag).unwrap());
        let [a, b] = [a, b].map(|port| format!("127.0.0.1:{}", port.unwrap()));
        assert_eq!(arguments, ["--a", &a, "--a-b=:2", "--b", &b]);
        assert_eq!(c, None);
    }
}
