//! `crdsmith::webhook`.

use std::fmt::{Debug, Display};
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use axum::routing::MethodRouter;
use crdsmith::webhook::{Error, Options, Readiness, Server, crd_names, handler, serve};
use kube::Client;

use super::{Portable, any, gives, is, sends};

const _: fn() -> Vec<String> = crd_names;

fn mounting<S: Clone + Send + Sync + 'static>() {
    is::<fn() -> MethodRouter<S>>(handler::<S>);
}

implements!(Server: Debug + Portable);
const _: fn(&Server) -> SocketAddr = Server::local_addr;
const _: fn(&Server) -> Readiness = Server::readiness;

fn serving<Shutdown: Future<Output = ()>>(namespace: &str, options: &Options) {
    gives::<Result<(), Error>>(serve(
        any::<Client>(),
        namespace,
        options,
        any::<Shutdown>(),
    ));
    sends::<Result<(), Error>>(serve(any::<Client>(), namespace, options, async {}));
    sends::<Result<Server, Error>>(Server::bind(any::<Client>(), namespace, options));
    gives::<()>(any::<Server>().run(any::<Shutdown>()));
    sends::<()>(any::<Server>().run(async {}));
}

implements!(Readiness: Clone + Debug + Portable);
const _: fn(&Readiness) -> bool = Readiness::is_ready;

fn waiting(readiness: &Readiness) {
    sends::<bool>(readiness.wait());
}

implements!(Options: Clone + Debug + Default + clap::Args + clap::FromArgMatches + Portable);

fn options(options: Options) {
    is::<SocketAddr>(options.addr);
    is::<Option<String>>(options.url);
    is::<Option<PathBuf>>(options.cert_dir);
    is::<String>(options.secret);
    is::<Duration>(options.cert_lifetime);
}

implements!(Error: Debug + Display + std::error::Error + Portable);

/// A user can build each variant, so none may gain a field.
fn errors(addr: SocketAddr, cause: io::Error, url: String, fault: &'static str) {
    is::<Error>(Error::Listen { addr, cause });
    is::<Error>(Error::Url { url, fault });
    is::<fn(String) -> Error>(Error::Certificate);
}
