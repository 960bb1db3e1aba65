//! What the controller, the webhook and `migrate-storage` share of the network.
//!
//! Every request goes over a [`Connection`], which gives it a deadline and waits out a 429. Every
//! object comes back as [`Stored`] text, and is decoded by itself, so that an odd one fails no
//! list, watch or write. [`Pages`] lists a [`Kind`], and [`follow`] watches one. [`carry()`] lays a
//! change to a Rust value onto what is stored.
//!
//! Any release may change this crate. It logs under the target `crdsmith::client`.

mod backoff;
mod carry;
mod connection;
mod kind;
mod pages;
mod pairing;
mod panics;
mod proxy;
#[cfg(feature = "serve")]
mod serve;
mod stored;
mod transport;
mod watch;

pub use self::backoff::Backoff;
pub use self::carry::{Remains, carry};
pub use self::connection::{Built, Connection, has_code, if_found};
pub use self::kind::Kind;
pub use self::pages::{Page, Pages};
pub use self::panics::panic_text;
#[cfg(feature = "serve")]
pub use self::serve::{MAX_CONNECTIONS, serve};
pub use self::stored::{Misfit, Stored};
pub use self::transport::{Sighting, Terms};
pub use self::watch::{Event, follow};
