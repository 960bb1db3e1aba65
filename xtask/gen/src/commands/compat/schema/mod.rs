//! Compares two schemas: does the new one take, and keep, all that the old one did?
//!
//! The [`walk`] goes down both, one [`side`] of each at a time, and reports at a [`site`]. A node
//! can break an object in two ways. Its own constraints may refuse more, which `check::narrowing`,
//! [`combinators`] and [`rules`] judge. Or the server may make another value of the same manifest,
//! as when a default changes. Such a [`shift`] is carried up to the root, and at each node on the
//! way the [`watchers`] and the rules that can see it have their say. Values that are known
//! get a [`trial`].

mod combinators;
mod fields;
mod rules;
mod shift;
mod side;
mod site;
mod trial;
mod walk;
mod watchers;

pub use self::rules::Write;
pub use self::side::Side;
pub use self::walk::compare;
