//! The commands that adopt and evolve CRDs, and the file handling that all commands share.

mod input;
mod output;
mod yaml;
