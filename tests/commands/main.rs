//! The commands that adopt and evolve CRDs, and the file handling that all commands share.

mod compat;
mod docs;
mod import;
mod input;
mod kubernetes;
mod output;
mod port;
mod project;
mod rendered;
mod support;
mod validate;
mod warnings;
mod yaml;
