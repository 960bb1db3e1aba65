//! The marker language, from Rust source to a real server.

mod consts;
mod deep_clone;
mod diagnostics;
mod dialect;
mod enums;
mod every_row;
mod foreign;
mod hygiene;
mod imports;
mod linking;
mod log_targets;
mod markers;
mod meaning;
mod phantom;
mod random;
mod reference;
mod roots;
mod serde_parity;
mod server;
mod support;
mod warnings;
mod wire;

#[test]
fn each_mistake_is_a_compile_error_on_its_token() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
