//! CEL that judges a value as Rust decodes it.
//!
//! The server's `==` and `has` see what is stored. Rust sees less: an `optional` field that is
//! `false` is one that is absent, and a quantity of `1024` is one of `"1024"`. An object that is
//! read and written back changes in just those ways, and must trip no rule of ours.
//!
//! A [`Node`] is a part of a schema with the trace's notes on it. A [`Writer`] walks nodes and
//! writes tests: `same` for two values, and `equals` for a value and a constant. Where the server's
//! own operator is exact it is used, so ordinary types get controller-gen's rules to the letter.
//! Where no test can be exact, the writer does its best and keeps a [`Doubt`].

mod doubt;
mod equals;
mod indices;
mod logic;
mod node;
mod same;
mod writer;

pub use self::doubt::Doubt;
pub use self::logic::{all, has};
pub use self::node::{Absence, Member, Node};
pub use self::writer::Writer;
