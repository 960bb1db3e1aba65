//! Prints the model as a chart.
//!
//! The model is built for a `release`, whose names and knobs are `holes`, and each hole then becomes a
//! template action. The `chart` adds the `values`, and the `templates` that are written by hand, for
//! what only a chart has. `size` tells whether Helm can store a release of it.

mod chart;
mod holes;
mod release;
mod size;
mod values;

pub(super) use self::chart::{TEMPLATES, files, release_of};
pub(super) use self::size::diagnose_size;
