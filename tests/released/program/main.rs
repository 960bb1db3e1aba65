//! A user's xtask, written for release 0.1.0. `fixtures/generated` has what that release wrote for it.

#![allow(dead_code)]

mod field_types;
mod lints;
mod markers;
mod roles;
mod serde_keys;
mod versions;

crdsmith::output_root!("released/fixtures/generated");

fn main() -> std::process::ExitCode {
    crdsmith_gen::main()
}
