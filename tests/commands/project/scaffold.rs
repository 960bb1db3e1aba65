//! What `new` and `add` write and refuse, with no build.

use crdsmith_tests::workspace_root;
use tempfile::TempDir;

use super::workspace::Workspace;
use crate::support::{Run, run};

const ORDER: &str = "--group shop.example.com --kind Order";

fn empty() -> (Workspace, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace {
        folder: folder.path().to_owned(),
    };
    (workspace, folder)
}

fn new(parent: &Workspace, name: &str, flags: &str) -> Run {
    let mut command = parent.command(
        env!("CARGO_BIN_EXE_crdsmith-unlinked"),
        &format!("new {flags}"),
    );
    if !flags.contains("--git") && !flags.contains("--path") {
        command.arg("--path").arg(workspace_root());
    }
    run(command.args(["--no-generate", "--", name]), "")
}

fn shop() -> (Workspace, TempDir) {
    let (parent, guard) = empty();
    new(&parent, "shop", ORDER).success();
    let folder = parent.folder.join("shop");
    (Workspace { folder }, guard)
}

#[test]
fn a_folders_name_gives_one_that_cargo_and_a_cluster_take() {
    let (parent, _guard) = empty();
    for (folder, name) in [
        ("My_Operator", "my-operator"),
        ("deep/Web Shop.rs/", "web-shop-rs"),
    ] {
        new(&parent, folder, ORDER).success();
        let package = parent.read(&format!("{folder}/operator/Cargo.toml"));
        assert!(package.contains(&format!("name = \"{name}\"")), "{package}");
        let library = parent.read(&format!("{folder}/operator/src/lib.rs"));
        assert!(
            library.contains(&format!("Manager::new(\"{name}\"")),
            "{library}"
        );
    }
}

#[test]
fn a_name_that_would_fail_later_is_refused_before_any_write() {
    let (parent, _guard) = empty();
    let before = parent.files();
    for name in ["9lives", "çay", "a+b", "_", &"a".repeat(54)] {
        new(&parent, name, ORDER).assert_says(2, "can't name an operator in a cluster");
    }
    for name in ["xtask", "Type", "test", "serde_json", "crdsmith", "kube"] {
        new(&parent, name, ORDER).assert_says(2, "can't name the operator's crate");
    }
    let flags = [
        ("--group shop --kind Order", "--group: "),
        ("--group Shop.example.com --kind Order", "--group: "),
        (
            "--group shop.k8s.io --kind Order",
            "belongs to the Kubernetes project",
        ),
        ("--group a.example.com --kind order", "CamelCase"),
        ("--group a.example.com --kind My_Order", "CamelCase"),
        ("--group a.example.com --kind Option", "`CustomOption`"),
        ("--group a.example.com --kind A", "`CustomA`"),
        (
            "--group a.example.com --kind Order --version 1",
            "--version: ",
        ),
        (
            "--group a.example.com --kind Order --git git@example.com:a",
            "is not a URL",
        ),
        (
            "--group a.example.com --kind Order --path .",
            "is no checkout of crdsmith",
        ),
        (
            "--group a.example.com --kind Order --path . --git a://b",
            "cannot be used with",
        ),
    ];
    for (flags, words) in flags {
        new(&parent, "shop", flags).assert_says(2, words);
    }
    assert_eq!(parent.files(), before);
}

#[test]
fn a_fresh_clone_keeps_its_files_and_only_a_real_clash_stops_it() {
    let (parent, _guard) = empty();
    let theirs = [
        ".git/HEAD",
        "README.md",
        "LICENSE",
        "flake.nix",
        ".gitignore",
    ];
    for path in theirs {
        parent.write(&format!("shop/{path}"), "theirs");
    }
    parent.write("shop/xtask/Cargo.toml", "theirs");
    let before = parent.files();
    new(&parent, "shop", ORDER).assert_says(2, "shop/xtask/Cargo.toml is in the way");
    assert_eq!(parent.files(), before);

    std::fs::remove_file(parent.folder.join("shop/xtask/Cargo.toml")).unwrap();
    let inside = Workspace {
        folder: parent.folder.join("shop"),
    };
    let made = new(
        &inside,
        ".",
        &format!("{ORDER} --git https://example.com/@NAME@\"\\"),
    );
    assert!(
        made.stderr.contains("kept your own README.md, .gitignore"),
        "{}",
        made.stderr
    );
    assert!(theirs.iter().all(|path| inside.read(path) == "theirs"));
    let dependency = r#"crdsmith = { git = "https://example.com/@NAME@\"\\" }"#;
    assert!(inside.read("Cargo.toml").contains(dependency));
    assert!(
        inside
            .read("Containerfile")
            .contains("\nUSER 65532:65532\n")
    );
}

#[test]
fn what_is_there_is_not_added_again() {
    let (shop, _guard) = shop();
    shop.crdsmith("add version --version v2 --no-generate")
        .success();
    shop.crdsmith("add webhook --validator --no-generate")
        .success();
    shop.crdsmith("add kind --kind Invoice --no-generate")
        .success();
    shop.write("operator/src/refunds.rs", "theirs");
    let before = shop.files();
    let refused = [
        ("kind --kind Order", "has the kind `Order` already"),
        (
            "kind --kind ORDER --version v3",
            "crdsmith add version --kind Order",
        ),
        (
            "kind --kind Order --group b.example.com",
            "write one of another group by hand",
        ),
        (
            "kind --kind Refund",
            "operator/src/refunds.rs is in the way",
        ),
        (
            "version --kind Order --version v2",
            "has `Order` in v2 already",
        ),
        ("version --version v3", "choose a kind with `--kind`"),
        (
            "version --kind Parcel --version v3",
            "no such kind, only: Invoice, Order",
        ),
        ("webhook --kind Order", "orders_validator.rs is in the way"),
        ("webhook --kind Order --version v9", "has no version v9"),
    ];
    for (arguments, words) in refused {
        shop.crdsmith(&format!("add {arguments}"))
            .assert_says(2, words);
    }
    assert_eq!(shop.files(), before);
    assert_eq!(
        shop.read("operator/src/lib.rs")
            .matches("orders::controller()")
            .count(),
        1
    );
}

#[test]
fn a_version_copies_the_hub_as_its_author_left_it_and_one_version_is_stored() {
    let (shop, _guard) = shop();
    let hub = "api/src/orders/v1.rs";
    shop.edit(
        hub,
        "#[cr(subresource(status))]",
        "#[cr(deprecated_version, subresource(status))]",
    );
    let more = "\n#[crdsmith::custom_resource]\npub enum Range<T> {\n    Least(T),\n}\n\nmod helpers;\n\n#[cfg(test)]\nmod own {}\n";
    shop.write(
        hub,
        format!("\u{feff}{}{more}", shop.read(hub)).replace('\n', "\r\n"),
    );
    let before = shop
        .read(hub)
        .replace("mod helpers", "pub(super) mod helpers");
    for version in ["v2", "v3"] {
        shop.crdsmith(&format!("add version --version {version} --no-generate"))
            .success();
    }
    assert_eq!(
        shop.read(hub).replace("\r\n#[cr(storage_version)]", ""),
        before
    );
    assert_eq!(shop.read(hub).matches("storage_version").count(), 1);

    let third = shop.read("api/src/orders/v3.rs");
    assert_eq!(third, shop.read("api/src/orders/v2.rs").replace("v2", "v3"));
    assert!(
        third.contains("#[cr(convert(hub = super::v1::Range<T>))]"),
        "{third}"
    );
    assert!(third.contains("use super::v1::helpers;"), "{third}");
    for left_out in [
        "(storage_version",
        "deprecated_version",
        "mod own",
        "\r",
        "\u{feff}",
    ] {
        assert!(!third.contains(left_out), "{third}");
    }
}

#[test]
fn a_workspace_that_add_cannot_follow_is_named_with_its_cure() {
    let (shop, _guard) = shop();
    shop.edit("operator/src/lib.rs", "fn set_up", "fn wire");
    shop.crdsmith("add webhook")
        .assert_says(2, "operator/src/lib.rs has no function `set_up`");
    shop.write("api/src/broken.rs", "\nstruct ;");
    shop.crdsmith("add webhook")
        .assert_says(2, "api/src/broken.rs:2: expected identifier");
    shop.edit("Cargo.toml", "[workspace]", "[workspace");
    shop.crdsmith("add webhook")
        .assert_says(2, "cargo can't read the workspace");
}

#[test]
fn a_new_that_cannot_be_built_leaves_nothing() {
    let (parent, _guard) = empty();
    let before = parent.files();
    let missing = format!("file://{}/missing", parent.folder.display());
    let failed = parent.crdsmith(&format!("new shop {ORDER} --git {missing}"));
    failed.assert_says(2, "every change was taken back");
    assert_eq!(parent.files(), before);
}
