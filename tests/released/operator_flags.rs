//! The example operators' flags and exit codes. `stored/operators.rs` has the 0 after SIGTERM.

use crate::manager_flags::{MANAGER, WEBHOOK};
use crate::support::{BACKUP_OPERATOR, RBAC_OPERATOR, command, exits, takes};

#[test]
fn each_takes_its_flags() {
    takes(
        BACKUP_OPERATOR,
        &format!("--store file:///backups {MANAGER}"),
    );
    takes(
        RBAC_OPERATOR,
        &format!("--allow-unguarded {MANAGER} {WEBHOOK}"),
    );
    for operator in [BACKUP_OPERATOR, RBAC_OPERATOR] {
        for flag in ["-h", "-V", "--version"] {
            exits(0, &mut command(operator, &[flag]));
        }
    }
}

#[test]
fn bad_usage_is_2() {
    exits(2, &mut command(BACKUP_OPERATOR, &[]));
    exits(2, &mut command(RBAC_OPERATOR, &["--no-such-flag"]));
}

#[test]
fn a_failure_to_start_is_1() {
    exits(
        1,
        &mut command(BACKUP_OPERATOR, &["--store", "file:///backups"]),
    );
    exits(1, &mut command(RBAC_OPERATOR, &[]));
}
