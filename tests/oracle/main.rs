//! Our verdicts on CRDs, objects and rules, held to a real API server's.

mod corpus;
