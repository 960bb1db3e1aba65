//! The files that the release wrote for `program` still pass `--check`, as they must in a user's CI.
//! They differ from the release's only by the corrections that `docs/upgrading.md` lists.

use crate::support::{FIXTURES, UNLINKED, XTASK, command, exits};

#[test]
fn the_crds_are_the_same() {
    exits(0, &mut command(XTASK, &["gen-crds", "--check"]));
}

#[test]
fn the_roles_are_the_same() {
    exits(0, &mut command(XTASK, &["gen-rbac", "--check"]));
}

/// These are the RBAC operator's CRDs and pages, as released.
#[test]
fn the_pages_and_editor_schemas_are_the_same() {
    let mut check = command(UNLINKED, &["gen-docs", "crds", "--out", "api", "--check"]);
    exits(0, check.current_dir(format!("{FIXTURES}/documented")));
}
