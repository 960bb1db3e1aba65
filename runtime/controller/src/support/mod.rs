//! Small things that several parts of the runtime share.

mod lock;
mod panics;
mod task;
mod text;

pub(crate) use self::lock::lock;
pub(crate) use self::panics::{Interrupted, contain, supervise};
pub(crate) use self::task::Task;
pub(crate) use self::text::shorten;
