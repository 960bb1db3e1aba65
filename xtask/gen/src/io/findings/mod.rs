//! Findings on their way to the printer.
//!
//! A check knows only a JSON pointer. [`in_yaml`] looks that up in the file that the CRD or the
//! object was read from, and [`in_rust`] in the trace of the types that the CRD was built from.
//! Each gives a [`Diagnostic`](crate::io::report::Diagnostic).

pub mod in_rust;
pub mod in_yaml;
mod underline;
mod yaml_markers;
mod yaml_terms;
