//! `gen-crds` as its user runs it.

use std::fs;
use std::path::Path;
use std::process::Output;

const FILE: &str = "rbac.crdsmith.io_rolebindingtemplates.yaml";

fn gen_crds(args: &[&str]) -> Output {
    crate::xtask(&["gen-crds"]).args(args).output().unwrap()
}

fn text(bytes: &[u8]) -> &str {
    std::str::from_utf8(bytes).unwrap()
}

#[test]
fn check_fails_on_a_stale_missing_or_left_over_file_and_a_run_mends_it() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().to_str().unwrap();
    let path = |name: &str| folder.path().join(name);
    let check = || gen_crds(&["--out", out, "--check"]).status.code();
    assert_eq!((check(), fs::read_dir(out).unwrap().count()), (Some(1), 0));
    assert!(gen_crds(&["--out", out]).status.success());
    let committed = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../examples/rbac-operator/config/crd/bases")
        .join(FILE);
    let fresh = fs::read_to_string(path(FILE)).unwrap();
    assert_eq!(
        (check(), &fresh),
        (Some(0), &fs::read_to_string(committed).unwrap())
    );

    fs::write(path(FILE), fresh.replace("- rbt", "- stale")).unwrap();
    let stale = gen_crds(&["--out", out, "--check"]);
    assert!(format!("{}{}", text(&stale.stdout), text(&stale.stderr)).contains("-    - stale"));
    fs::write(path(FILE), &fresh).unwrap();
    fs::write(path("old.yaml"), &fresh).unwrap();
    fs::write(path("mine.yaml"), "kind: Mine\n").unwrap();
    assert_eq!((stale.status.code(), check()), (Some(1), Some(1)));
    assert!(gen_crds(&["--out", out]).status.success());
    assert_eq!(
        (
            check(),
            path("old.yaml").exists(),
            path("mine.yaml").exists()
        ),
        (Some(0), false, true)
    );
}

#[test]
fn descriptions_can_be_dropped_and_bad_usage_is_2() {
    let whole = gen_crds(&["--stdout"]);
    let bare = gen_crds(&["--stdout", "--max-desc-len", "0"]);
    assert!(
        text(&whole.stdout).contains("description:")
            && !text(&bare.stdout).contains("description:")
    );
    assert_eq!(gen_crds(&["--stdout", "--check"]).status.code(), Some(2));
}
