//! The generator's commands and flags.

use crate::support::{UNLINKED, command, exits, takes};

const LINES: &[&str] = &[
    "validate --crd a --crd b c d -",
    "import --reuse-k8s-types a b -",
    "check-compat old new --format text",
    "check-compat --against HEAD path --format json",
    "check-compat --allow field_removed --waive field_removed=v1/.spec.a",
    "gen-docs a b --out dir --check",
    "gen-crds --out dir --check --max-desc-len 0",
    "gen-crds --stdout",
    "gen-rbac --out dir --check",
    "gen-rbac --stdout",
    "migrate-storage name --dry-run --page-size 1 --kubeconfig file --context name",
];

/// What `check-compat --allow` takes.
const CHANGES: &[&str] = &[
    "crd_removed",
    "scope_changed",
    "kind_changed",
    "version_removed",
    "version_unserved",
    "conversion_removed",
    "subresource_removed",
    "field_removed",
    "field_renamed",
    "field_required",
    "unknown_fields_dropped",
    "unknown_field_typed",
    "type_changed",
    "nullable_removed",
    "bound_tightened",
    "enum_narrowed",
    "pattern_narrowed",
    "format_changed",
    "rule_added",
    "combinator_changed",
    "list_key_changed",
    "type_widened",
    "default_changed",
    "merge_changed",
    "status_subresource_added",
    "name_removed",
    "unserved_version_removed",
];

#[test]
fn each_command_takes_its_flags() {
    for line in LINES {
        takes(UNLINKED, line);
        let name = line.split(' ').next().unwrap();
        exits(0, &mut command(UNLINKED, &[name, "-h"]));
    }
}

#[test]
fn each_change_can_be_waived_by_name() {
    for change in CHANGES {
        takes(UNLINKED, &format!("check-compat --allow {change}"));
    }
}

#[test]
fn it_has_help_and_a_version() {
    for flag in ["help", "-h", "--help", "-V", "--version"] {
        let output = exits(0, &mut command(UNLINKED, &[flag]));
        assert!(output.contains("crdsmith"), "{output}");
    }
}

#[test]
fn the_defaults_are_the_same() {
    let defaults = [
        ("check-compat", "text"),
        ("gen-docs", "docs/api"),
        ("migrate-storage", "500"),
    ];
    for (name, default) in defaults {
        let help = exits(0, &mut command(UNLINKED, &[name, "-h"]));
        assert!(help.contains(&format!("[default: {default}]")), "{help}");
    }
}
