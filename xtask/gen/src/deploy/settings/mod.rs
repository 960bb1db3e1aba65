//! What `[package.metadata.crdsmith]` says of an operator's deployment.
//!
//! `table` reads it. Most of its keys are `knobs`: fields of the pod, which a chart also has as
//! values. `pod` refuses those that the server or the manager would, and `image` splits a reference.

mod image;
mod knobs;
mod pod;
mod table;

pub use self::image::Image;
pub use self::knobs::{Holder, KNOBS, Knob};
pub use self::pod::{NAME_LABEL, NAMESPACE_VARIABLE};
pub use self::table::{Overrides, Settings, table_of};
