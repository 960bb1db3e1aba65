//! What the controller, the webhook and `migrate-storage` share of the network.
//!
//! Every request goes over a [`Connection`], which gives it a deadline and waits out a 429. Every
//! object comes back as [`Stored`] text, and is decoded by itself, so that an odd one fails no
//! list, watch or write. [`Pages`] lists a [`Kind`], and [`follow`] watches one.
//!
//! Any release may change this crate. It logs under the target `crdsmith::client`.

mod backoff;
mod connection;
mod kind;
mod pages;
mod proxy;
#[cfg(feature = "serve")]
mod serve;
mod stored;
mod transport;
mod watch;

pub use self::backoff::Backoff;
pub use self::connection::{Built, Connection, has_code, if_found};
pub use self::kind::Kind;
pub use self::pages::{Page, Pages};
#[cfg(feature = "serve")]
pub use self::serve::{MAX_CONNECTIONS, serve};
pub use self::stored::Stored;
pub use self::transport::{Sighting, Terms};
pub use self::watch::{Event, follow};
