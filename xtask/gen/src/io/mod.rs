//! What commands read and write: CRDs from files or from linked types, YAML, generated files, and findings.

pub mod folders;
pub mod in_yaml;
pub mod input;
pub mod linked;
pub mod output;
pub mod report;
pub mod spelling;
pub mod wary;
pub mod yaml;
