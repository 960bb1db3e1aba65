//! Types that mean on a real server what they say in Rust, and the warnings for those that can't.

mod admitted;
mod defaults;
mod immutable;
mod numbers_or_text;
mod still_builds;
mod trial;
mod warnings;
