//! Starts a proxy, and changes its weather.
//!
//! It runs on a thread of its own, so that a test may block, as on kubectl, while it works.

use std::net::Ipv4Addr;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{oneshot, watch};

use super::gateway::Gateway;
use super::weather::Weather;
use super::wire;
use crate::error::Error;
use crate::identity::{Endpoint, Identity};

/// How many bytes may wait between a connection's two stages.
const BUFFER_BYTES: usize = 64 << 10;

/// A proxy on loopback that can stall, cut and throttle the way to the API server. It stops when it
/// is dropped. It carries no upgraded connection, such as that of `kubectl exec`.
///
/// ```
/// use std::time::Duration;
///
/// use crdsmith_envtest::ControlPlane;
/// use tokio::time::timeout;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let Some(plane) = ControlPlane::start_or_skip() else {
///     return Ok(());
/// };
/// let proxy = plane.proxy()?;
/// let admin = proxy.through(plane.admin())?;
///
/// proxy.stall();
/// let patience = Duration::from_millis(200);
/// assert!(timeout(patience, admin.client().apiserver_version()).await.is_err());
///
/// proxy.resume();
/// assert_eq!(admin.client().apiserver_version().await?.major, "1");
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Proxy {
    endpoint: Endpoint,
    weather: watch::Sender<Weather>,
    _stop_on_drop: oneshot::Sender<()>,
}

/// What the proxy's thread runs.
struct Service {
    runtime: Runtime,
    listener: TcpListener,
    gateway: Gateway,
    weather: watch::Sender<Weather>,
}

impl Proxy {
    pub(crate) fn start(server: &Endpoint) -> io::Result<Self> {
        let weather = watch::Sender::default();
        let (stop, stopped) = oneshot::channel();
        let (report, started) = mpsc::channel();
        let (target, shared) = (server.clone(), weather.clone());
        thread::spawn(move || match Service::bind(&target, shared) {
            Ok(service) => {
                let _ = report.send(service.listener.local_addr());
                service.run_until(stopped);
            }
            Err(error) => _ = report.send(Err(error)),
        });
        let addr = started.recv().map_err(io::Error::other)??;
        Ok(Self {
            endpoint: Endpoint {
                port: addr.port(),
                ..server.clone()
            },
            weather,
            _stop_on_drop: stop,
        })
    }

    /// The same user, with a client and a kubeconfig that go through this proxy.
    ///
    /// # Errors
    /// If the kubeconfig cannot be written.
    pub fn through(&self, user: &Identity) -> Result<Identity, Error> {
        user.at(&self.endpoint)
    }

    /// Silences every open connection, and each that is made before [`resume`](Self::resume). They
    /// stay open and never speak again, as behind a load balancer that has forgotten them.
    pub fn stall(&self) {
        self.weather.send_modify(|weather| {
            weather.is_stalled = true;
            weather.stalls += 1;
        });
    }

    /// Closes every open connection, stalled or not.
    pub fn cut(&self) {
        self.weather.send_modify(|weather| weather.cuts += 1);
    }

    /// Answers each new request with a 429 and this `Retry-After`, rounded up to seconds, until
    /// [`resume`](Self::resume). Open watches go on.
    pub fn throttle(&self, retry_after: Duration) {
        self.weather
            .send_modify(|weather| weather.retry_after = Some(retry_after));
    }

    /// How many requests have got a 429.
    #[must_use]
    pub fn throttled(&self) -> usize {
        self.weather.borrow().throttled
    }

    /// Serves new connections and requests again.
    pub fn resume(&self) {
        self.weather.send_modify(|weather| {
            weather.is_stalled = false;
            weather.retry_after = None;
        });
    }
}

impl Service {
    fn bind(server: &Endpoint, weather: watch::Sender<Weather>) -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let gateway = runtime.block_on(async { Gateway::new(server, weather.clone()) })?;
        Ok(Self {
            runtime,
            listener,
            gateway,
            weather,
        })
    }

    fn run_until(self, stopped: oneshot::Receiver<()>) {
        self.runtime.block_on(async {
            tokio::select! {
                () = self.accept_all() => {}
                _ = stopped => {}
            }
        });
    }

    async fn accept_all(&self) {
        while let Ok((client, _)) = self.listener.accept().await {
            // It only makes small answers quicker.
            let _ = client.set_nodelay(true);
            let (near, far) = tokio::io::duplex(BUFFER_BYTES);
            tokio::spawn(wire::carry(client, near, self.weather.subscribe()));
            tokio::spawn(self.gateway.clone().serve(far));
        }
    }
}
