//! The manager and its options.

use std::fmt::Debug;
use std::net::SocketAddr;
use std::time::Duration;

use crdsmith::controller::prometheus_client::registry::Registry;
use crdsmith::controller::{
    Client, Context, Controller, InformerFactory, Manager, Options, Reconciler, Result,
    WatchOptions,
};

use super::{Portable, any, gives, is, sends};

implements!(Manager: Debug + Send + Unpin + 'static);
const _: fn(&str, Options, Client) -> Result<Manager> = Manager::with_client;
const _: fn(&Manager) -> &Client = Manager::client;
const _: fn(&Manager) -> &InformerFactory = Manager::informers;
const _: fn(&Manager) -> String = Manager::system_namespace;
const _: fn(&Manager) -> Option<SocketAddr> = Manager::http_addr;
const _: fn(&mut Manager) -> &mut Registry = Manager::registry;

fn running(name: &str, shutdown: impl Future<Output = ()>) {
    sends::<Result<Manager>>(Manager::new(name, any::<Options>()));
    sends::<Result<()>>(any::<Manager>().run());
    gives::<Result<()>>(any::<Manager>().run_until(shutdown));
    sends::<Result<()>>(any::<Manager>().run_until(async {}));
}

fn work<R: Reconciler, F: Future<Output = Result<()>> + Send>(
    manager: &mut Manager,
    name: &str,
    task: impl Future<Output = Result<()>> + Send + 'static,
    periodic: impl Fn(Context) -> F + Send + Sync + 'static,
) {
    is::<fn(&mut Manager, Controller<R>) -> &mut Manager>(Manager::add::<R>);
    is::<&mut Manager>(manager.add_task(name, task));
    is::<&mut Manager>(manager.add_periodic_task::<F>(name, Duration::ZERO, periodic));
}

fn checks<Check: Fn() -> Result<()> + Send + Sync + 'static>(manager: &mut Manager, name: &str) {
    is::<&mut Manager>(manager.add_ready_check(name, any::<Check>()));
    is::<&mut Manager>(manager.add_health_check(name, any::<Check>()));
}

implements!(Options: Clone + Debug + Default + clap::Args + clap::FromArgMatches + Portable);

fn options(options: Options) {
    is::<Option<SocketAddr>>(options.http_addr);
    is::<Option<String>>(options.system_namespace);
    is::<bool>(options.leader_elect);
    is::<Duration>(options.leader_elect_lease_duration);
    is::<Duration>(options.leader_elect_renew_deadline);
    is::<Duration>(options.leader_elect_retry_period);
    is::<Duration>(options.graceful_shutdown_timeout);
    is::<bool>(options.no_webhook);
    is::<crdsmith::webhook::Options>(options.webhook);
    is::<WatchOptions>(options.watch);
}
