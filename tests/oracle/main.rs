//! Our verdicts on CRDs, objects and rules, held to a real API server's.
//!
//! The random tests are seeded. `CRDSMITH_ORACLE_SEED` and `CRDSMITH_ORACLE_CASES` change the seed and the size, and
//! `CRDSMITH_ORACLE_SERVERS` the releases of Kubernetes.

mod cel;
mod claims;
mod compat;
mod corpus;
mod crds;
mod docs;
mod linked;
mod meaning;
mod objects;
mod older;
mod parsers;
mod problems;
mod random;
mod releases;
mod server;
mod terms;
mod updates;
mod validate;
mod warnings;
