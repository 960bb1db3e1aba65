//! The marker language, from Rust source to a real server.
