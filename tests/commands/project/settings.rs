//! The settings, the user's own files, and what `gen-deploy` refuses.

use serde_json::json;

use super::releases::{ORDERS, RELEASES};
use super::workspace::only;
use crate::support::{git, objects};

#[test]
fn a_faulty_setting_is_named_with_its_file_and_nothing_is_written() {
    let shop = RELEASES.first.checkout();
    let faults = [
        "imgae = 'a'",
        "colour = 1",
        "image = 'a b'",
        "namespace = 'My_Shop'",
        "formats = ['chart']",
        "replicas = -1",
        "env = [{ name = 'A', value = 1 }]",
        "env = [{ name = 'A', vaule = 'b' }]",
        "env = [{ value = 'b' }]",
        "env = [{ name = 'POD_NAMESPACE', value = 'b' }]",
        "args = ['--http-addr=:80']",
        "resources = { limits = { memory = 'lots' } }",
        "volumes = [{ name = 'a', hostPath = { path = '/' } }]",
        "volumes = [{ name = 'A', emptyDir = {} }]",
        "volume-mounts = [{ name = 'a', mountPath = '/a' }]",
        "pod-labels = { 'app.kubernetes.io/name' = 'a' }",
        "pod-labels = { team = 'a b' }",
        "external-crds = ['parcels.shop.example.com']",
        "manifests = ['missing.yaml']",
        "manifests = ['../config/samples']",
        "manifests = ['../config/kustomization.yaml']",
        "manifests = ['../config/rbac']",
    ];
    let mut printed = String::new();
    for settings in faults {
        shop.set(settings);
        let before = shop.files();
        let failed = shop.xtask("gen-deploy --format yaml");
        assert_eq!((failed.code, shop.files()), (2, before), "{settings}");
        printed += &format!("{settings}\n{}", failed.stderr.replace(&shop.path(""), ""));
    }
    insta::assert_snapshot!(printed);
}

#[test]
fn settings_that_nothing_reads_and_a_missing_feature_are_warned_of() {
    let shop = RELEASES.second.checkout();
    shop.edit(
        "api/Cargo.toml",
        "[dependencies]",
        "[package.metadata.crdsmith]\n[dependencies]",
    );
    shop.edit("operator/Cargo.toml", ", \"webhook\"", "");
    let denied = shop.xtask("gen-deploy --deny-warnings");
    assert!(
        denied.stderr.contains("api/Cargo.toml is not read"),
        "{}",
        denied.stderr
    );
    assert!(
        denied
            .stderr
            .contains("turn on crdsmith's feature `webhook`"),
        "{}",
        denied.stderr
    );
    assert_eq!((denied.code, shop.xtask("gen-deploy").code), (1, 0));
}

#[test]
fn a_flag_goes_before_a_setting_and_that_before_the_default() {
    let shop = RELEASES.first.checkout();
    let placed = |flags: &str| {
        let all = objects(
            shop.xtask(&format!("gen-deploy --format yaml --stdout{flags}"))
                .success(),
        );
        let deployment = only(&all, "Deployment");
        let image = &deployment["spec"]["template"]["spec"]["containers"][0]["image"];
        let mut namespace = only(&all, "Namespace")["metadata"].clone();
        namespace.as_object_mut().unwrap().remove("annotations");
        json!([namespace, deployment["metadata"]["namespace"], image])
    };
    let restricted = json!({ "pod-security.kubernetes.io/enforce": "restricted" });
    let own = json!({ "name": "my-shop-system", "labels": restricted });
    assert_eq!(
        placed(""),
        json!([own, "my-shop-system", "localhost/my-shop:0.1.0"])
    );

    // Another namespace may have pods that `restricted` would shut out.
    shop.set("namespace = 'a'\nimage = 'a:1'");
    assert_eq!(placed(""), json!([{ "name": "a" }, "a", "a:1"]));
    assert_eq!(
        placed(" --namespace 123 --image b:2"),
        json!([{ "name": "123" }, "123", "b:2"])
    );
    assert_eq!(shop.xtask("gen-deploy --namespace A").code, 2);
}

#[test]
fn the_users_own_files_stay_and_ours_go_when_nothing_needs_them() {
    let mut shop = RELEASES.second.checkout();
    shop.chart();
    let theirs = ["config/manager/mine.yaml", "dist/chart/templates/mine.tpl"];
    for path in theirs {
        shop.write(path, "theirs");
    }
    shop.switch_to(&RELEASES.first);
    shop.xtask("gen").success();
    assert!(theirs.iter().all(|path| shop.read(path) == "theirs"));
    let left = format!(
        "{:?}",
        shop.files()
            .iter()
            .filter(|(_, it)| it.is_some())
            .map(|(path, _)| path)
            .collect::<Vec<_>>()
    );
    for gone in [
        "admission.yaml",
        "service.yaml",
        "references.yaml",
        "manifests.yaml",
        "invoices.yaml",
    ] {
        assert!(!left.contains(gone), "{left}");
    }

    shop.write("config/kustomization.yaml", "theirs");
    shop.set("replicas = 3");
    let before = shop.files();
    let refused = shop.xtask("gen");
    assert!(
        refused
            .stderr
            .contains("did not write config/kustomization.yaml"),
        "{}",
        refused.stderr
    );
    assert_eq!((refused.code, shop.files()), (2, before));
    shop.set("formats = []");
    shop.xtask("gen").success();
    assert_eq!(shop.read("config/kustomization.yaml"), "theirs");
    shop.write("config/rbac/role.yaml", "theirs");
    assert_eq!(shop.xtask("gen").code, 2);
    assert_eq!(shop.read("config/rbac/role.yaml"), "theirs");
}

#[test]
fn a_version_that_is_new_and_stored_at_once_is_warned_of() {
    let warning = "warning[new_storage_version]";
    let elsewhere = ["--format helm", "--format yaml", "--out deploy"];
    let mut shop = RELEASES.first.checkout();
    for flags in elsewhere {
        shop.xtask(&format!("gen-deploy {flags}")).success();
    }
    shop.switch_to(&RELEASES.third);
    let denied = shop.xtask("gen-crds --deny-warnings");
    assert_eq!(denied.code, 1);
    insta::assert_snapshot!(denied.stderr);
    assert_eq!(shop.xtask("gen --check").stderr.matches(warning).count(), 1);

    // Each output knows what it had itself.
    shop.xtask("gen-crds").success();
    for flags in elsewhere {
        let command = format!("gen-deploy {flags}");
        assert!(shop.xtask(&command).stderr.contains(warning), "{flags}");
        assert!(!shop.xtask(&command).stderr.contains(warning), "{flags}");
    }

    // A tag knows it until the next one, whatever was generated in between.
    let mut shop = RELEASES.first.checkout();
    let release = |shop: &super::releases::Checkout, tag: &str| {
        git(&shop.folder, &["add", "."]);
        git(&shop.folder, &["commit", "--quiet", "--message", tag]);
        git(&shop.folder, &["tag", tag]);
    };
    git(&shop.folder, &["init", "--quiet"]);
    release(&shop, "one");
    shop.switch_to(&RELEASES.second);
    shop.xtask("gen --deny-warnings").success();
    shop.switch_to(&RELEASES.third);
    let stderr = shop.xtask("gen-crds --deny-warnings").stderr;
    assert!(
        stderr.contains(&format!(
            "`{ORDERS}` is stored as `v2`, which the tag `one` lacks"
        )),
        "{stderr}"
    );
    release(&shop, "two");
    shop.xtask("gen --deny-warnings").success();
}

#[test]
fn the_flag_takes_the_place_of_the_workspaces_kubernetes() {
    let shop = RELEASES.first.checkout();
    let setting = "\n[workspace.metadata.crdsmith]\nkubernetes = '1.29'\n";
    shop.write("Cargo.toml", shop.read("Cargo.toml") + setting);
    git(&shop.folder, &["init", "--quiet"]);
    git(&shop.folder, &["add", "."]);
    git(&shop.folder, &["commit", "--quiet", "--message", "Begin"]);
    for command in ["gen-docs --check", "check-compat --against HEAD"] {
        shop.xtask(command).assert_says(2, "1.29 is too old");
        shop.xtask(&format!("{command} --kubernetes 1.34"))
            .success();
    }
}

#[test]
fn the_workspaces_kubernetes_reaches_the_chart() {
    let shop = RELEASES.first.checkout();
    let chart = |flags: &str| {
        shop.xtask(&format!("gen-deploy --format helm --stdout{flags}"))
            .success()
    };
    assert!(!chart("").contains("kubeVersion"));
    let setting = "\n[workspace.metadata.crdsmith]\nkubernetes = '1.30'\n";
    shop.write("Cargo.toml", shop.read("Cargo.toml") + setting);
    assert!(chart("").contains(">=1.30.0-0"));
    assert!(chart(" --kubernetes 1.32").contains(">=1.32.0-0"));
    shop.xtask("gen-crds --check --deny-warnings").success();

    shop.set("kubernetes = '1.30'");
    let misplaced = shop.xtask("gen-deploy");
    assert!(
        misplaced
            .stderr
            .contains("move it to `[workspace.metadata.crdsmith]`")
    );
}
