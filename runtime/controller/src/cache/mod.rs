//! Shared informers: one watch and one cache for each type.
//!
//! The `factory` makes a `store` for each Rust type, and runs the `watch` that feeds it. Informers,
//! listers and indexes are handles on a store. A store also publishes how far it has come, from
//! which `expect` tells when it shows a write.

mod any_store;
mod entry;
mod expect;
mod factory;
mod index_table;
mod informer;
mod lister;
mod options;
mod received;
mod store;
mod watch;

pub(crate) use self::entry::{Entry, Notice};
pub(crate) use self::expect::{Expectation, Write};
pub use self::factory::InformerFactory;
pub use self::informer::Informer;
pub use self::lister::{Index, Lister};
pub use self::options::WatchOptions;
