//! Shared informers: one watch and one cache for each type.

mod expect;
mod factory;
mod informer;
mod lister;
mod options;
mod store;
mod watch;

pub(super) use self::expect::{Expectation, Write};
pub use self::factory::InformerFactory;
pub use self::informer::Informer;
pub use self::lister::{Index, Lister};
pub use self::options::WatchOptions;
pub(super) use self::store::{Entry, Notice};
