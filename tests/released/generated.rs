//! The files that the release wrote for `program` still pass `--check`, as they must in a user's CI.

use crate::support::{XTASK, command, exits};

#[test]
fn the_crds_are_the_same() {
    exits(0, &mut command(XTASK, &["gen-crds", "--check"]));
}

#[test]
fn the_roles_are_the_same() {
    exits(0, &mut command(XTASK, &["gen-rbac", "--check"]));
}
