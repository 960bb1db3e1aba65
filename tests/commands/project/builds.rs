//! What a user's builds share, and what a lean xtask still does.

use std::collections::BTreeSet;

use super::releases::{Checkout, RELEASES, turn_to_build};

/// The project with an xtask that links only its API crate, as the README's does.
fn without_operator() -> Checkout {
    let shop = RELEASES.first.checkout();
    shop.edit("xtask/Cargo.toml", "my-shop.workspace = true\n", "");
    shop.edit("xtask/src/main.rs", "use my_shop as _;\n", "");
    shop
}

/// Each crate that `package` builds, with its features.
fn crates(shop: &Checkout, package: &str) -> BTreeSet<String> {
    let arguments = "--edges normal,build --prefix none --no-dedupe --format {p}[{f}]";
    let tree = shop.cargo(&format!("tree --package {package} {arguments}"));
    tree.success().lines().map(str::to_owned).collect()
}

#[test]
fn the_xtask_builds_nothing_again_that_the_api_crate_has_built() {
    let shop = without_operator();
    let api = crates(&shop, "my-shop-api");
    let xtask = crates(&shop, "xtask");
    assert!(api.iter().any(|line| line.starts_with("k8s-openapi ")));
    assert_eq!(Vec::from_iter(api.difference(&xtask)), [""; 0]);
}

#[test]
fn the_operator_builds_k8s_openapi_as_the_api_crate_does() {
    let shop = RELEASES.first.checkout();
    let api = crates(&shop, "my-shop-api");
    let operator = crates(&shop, "my-shop");
    // These are above k8s-openapi, or only under kube.
    let may_differ = ["crdsmith", "kube", "num-traits ", "syn v2"];
    let mut differing = Vec::from_iter(api.difference(&operator));
    differing.retain(|line| !may_differ.iter().any(|name| line.starts_with(name)));
    assert_eq!(differing, [""; 0]);
}

#[test]
fn an_xtask_without_an_operator_runs_patterns_and_formats() {
    let _turn = turn_to_build();
    let shop = without_operator();
    let fields = "    pub message: String,\n\
        #[cr(pattern = \"^[a-z]+$\")] pub code: Option<String>,\n\
        #[cr(format = \"uuid\")] pub id: Option<String>,\n";
    shop.edit("api/src/orders/v1.rs", "    pub message: String,\n", fields);
    let order = "apiVersion: shop.example.com/v1\nkind: Order\nmetadata: {name: a}\n";
    shop.write(
        "order.yaml",
        format!("{order}spec: {{message: a, code: A1, id: b}}\n"),
    );
    shop.cargo("xtask gen-crds").success();
    let verdict = shop.cargo("xtask validate config/crd/bases order.yaml");
    for complaint in ["does not match the pattern `^[a-z]+$`", "uuid"] {
        assert!(verdict.stderr.contains(complaint), "{}", verdict.stderr);
    }
    assert_eq!(verdict.code, 1);
}

#[test]
fn migrate_storage_says_how_to_turn_its_feature_on() {
    let shop = RELEASES.first.checkout();
    let refusal = shop.xtask("migrate-storage orders.shop.example.com --dry-run");
    let cure = "--features crdsmith-gen/cluster";
    assert!(refusal.stderr.contains(cure), "{}", refusal.stderr);
    assert_eq!(refusal.code, 2);
}

/// The optimiser evaluates constants that a debug build leaves alone.
#[test]
fn the_runtime_and_the_expansions_build_with_optimisation() {
    let _turn = turn_to_build();
    let shop = RELEASES.second.checkout();
    let optimised = |package| format!("--config profile.dev.package.{package}.opt-level=3");
    let settings = ["crdsmith", "my-shop-api"].map(optimised).join(" ");
    shop.cargo(&format!("build --package my-shop-api {settings}"))
        .success();
}
