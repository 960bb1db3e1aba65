//! The project's own commands and tests, through cargo.

use crdsmith_envtest::__private::binaries_or_skip;
use crdsmith_envtest::{Process, eventually};

use super::releases::{Checkout, RELEASES, turn_to_build};
use super::workspace::TARGET;
use crate::support::run;

#[test]
fn after_each_add_the_project_is_formatted_and_fresh_and_passes_its_tests() {
    if !binaries_or_skip() {
        return;
    }
    let _turn = turn_to_build();
    let shop = RELEASES.second.checkout();
    shop.cargo("fmt --all --check").success();
    for command in ["gen", "gen-crds", "gen-webhooks", "gen-deploy"] {
        shop.xtask(&format!("{command} --check --deny-warnings"))
            .success();
    }
    let report = shop.cargo("test --locked --workspace").success();
    let passed = [
        "orders::the_sample_gets_ready_and_has_its_config_map ... ok",
        "invoices::the_sample_gets_ready_and_has_its_config_map ... ok",
        "orders::v2::tests::no_conversion_loses_a_value ... ok",
    ];
    assert!(passed.iter().all(|line| report.contains(line)), "{report}");
}

#[test]
fn an_add_that_does_not_generate_is_taken_back() {
    let _turn = turn_to_build();
    let shop = RELEASES.first.checkout();
    shop.write("config/webhook", "a file, where a folder is needed");
    let before = shop.files();
    let failed = shop.crdsmith("add webhook");
    assert!(
        failed.stderr.contains("every change was taken back"),
        "{}",
        failed.stderr
    );
    assert_eq!((failed.code, shop.files()), (2, before));
}

#[test]
fn gen_keeps_each_generators_files_and_each_format_in_use_fresh() {
    let shop = RELEASES.second.checkout();
    shop.chart();
    let fresh = shop.files();
    let generated = [
        ("config/crd/bases/shop.example.com_orders.yaml", "gen-crds"),
        ("config/rbac/role.yaml", "gen-rbac"),
        ("config/webhook/manifests.yaml", "gen-webhooks"),
        ("config/manager/deployment.yaml", "gen-deploy"),
        ("dist/chart/templates/NOTES.txt", "gen-deploy --format helm"),
        ("docs/api/shop.example.com_orders.md", "gen-docs"),
    ];
    for (path, command) in generated {
        shop.write(path, shop.read(path) + "stale\n");
        for command in [command, "gen"] {
            let check = shop.xtask(&format!("{command} --check"));
            assert!(
                check.stderr.contains(&format!("{path} is stale")),
                "{}",
                check.stderr
            );
            assert_eq!(check.code, 1);
        }
        shop.xtask("gen").success();
    }
    assert_eq!(shop.files(), fresh);
    assert_eq!(
        RELEASES
            .first
            .checkout()
            .xtask("gen-webhooks --deny-warnings")
            .code,
        1
    );
}

/// Starts `cargo xtask ..`, and waits until it has a control plane.
async fn start(shop: &Checkout, arguments: &str) -> Process {
    let command = shop.command(env!("CARGO"), &format!("xtask {arguments}"));
    let mut xtask = Process::spawn(&command, shop.path("log")).unwrap();
    // The first one builds, which takes as long as it takes.
    while !xtask.log().contains("export KUBECONFIG=") {
        assert_eq!(xtask.exit_status(), None, "{}", xtask.log());
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    xtask
}

#[tokio::test]
#[allow(clippy::await_holding_lock, reason = "this runtime has no other task")]
async fn cluster_and_run_build_what_they_need_only_when_they_are_used() {
    if !binaries_or_skip() {
        return;
    }
    let _turn = turn_to_build();
    let shop = RELEASES.second.checkout();
    let tree = shop.cargo("tree --package xtask --edges normal").success();
    assert!(
        tree.contains("crdsmith-gen") && !tree.contains("crdsmith-envtest"),
        "{tree}"
    );
    let kubectl = |arguments: &str| {
        run(
            &mut shop.command(format!("{TARGET}/kubectl"), arguments),
            "",
        )
    };

    let cluster = start(&shop, "cluster").await;
    assert_eq!(kubectl("get crds -oname").success().lines().count(), 2);
    kubectl("apply --server-side -k config").success();
    drop(cluster);

    shop.set("manifests = ['own.yaml']");
    let foreign = "{apiVersion: example.com/v1, kind: Foreign, metadata: {name: a}}";
    let elsewhere = "{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: elsewhere}}";
    shop.write("operator/own.yaml", format!("{foreign}\n---\n{elsewhere}"));
    let mut xtask = start(&shop, "run --apply config/samples -- --log-encoding=json").await;
    kubectl("wait --for=condition=Ready --timeout=180s orders.v2.shop.example.com/sample")
        .success();
    kubectl("get configmap b -n elsewhere").success();
    assert!(xtask.log().contains("left out \"a\""), "{}", xtask.log());
    let order = kubectl("get orders sample -oyaml").success();
    assert!(
        order.contains("shop.example.com/created-by: admin"),
        "{order}"
    );
    let refusal = kubectl("annotate --overwrite orders sample shop.example.com/created-by=ada");
    assert!(
        refusal.stderr.contains("can't be changed"),
        "{}",
        refusal.stderr
    );
    assert!(xtask.log().contains(r#""level":"INFO""#), "{}", xtask.log());

    // It runs under its role: without that it loses its Lease, and the xtask ends with it.
    kubectl("delete rolebinding my-shop -n my-shop-system").success();
    let status = eventually("the xtask ends", async || xtask.exit_status()).await;
    assert_eq!(status.code(), Some(1), "{}", xtask.log());
    assert!(
        xtask.log().contains("the operator ended"),
        "{}",
        xtask.log()
    );
}
