//! From an empty folder to a cluster: one project is made and built in several `releases`, and the tests ship those.

mod builds;
mod chart;
mod cluster;
mod formats;
mod lifecycle;
mod releases;
mod scaffold;
mod settings;
mod workspace;
mod xtask;
