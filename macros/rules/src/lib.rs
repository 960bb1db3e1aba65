//! The marker table and the rules that crdsmith's macro, const checks and generator share.
