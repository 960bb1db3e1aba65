//! Shared informers: one cache for each type, and more on request.
//!
//! The `factory` makes each `store`, and runs the `watch` that fills it. Informers, listers and
//! indexes are handles on a store. Its `feed` tells how far its watches have come, from which
//! `expect` tells when it shows a write, and `unsynced` keeps a pass from reading it too early.
//! `survey` answers what the rest of the runtime asks of all the stores together.

mod any_store;
mod entry;
mod expect;
mod factory;
mod feed;
mod index_table;
mod informer;
mod lister;
mod options;
mod received;
mod store;
mod survey;
mod unsynced;
mod watch;

pub(crate) use self::entry::{Entry, Notice};
pub(crate) use self::expect::{Expectation, Write};
pub use self::factory::InformerFactory;
pub use self::informer::Informer;
pub use self::lister::{Index, Lister};
pub use self::options::WatchOptions;
pub(crate) use self::survey::Lookup;
pub(crate) use self::unsynced::with_synced_caches;
