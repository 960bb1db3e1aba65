//! Roots: kube's traits, `apiVersion` and `kind`, and several versions in one CRD.

use std::collections::BTreeMap;

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::core::object::{HasSpec, HasStatus};
use kube::{CustomResourceExt, Resource};
use serde_json::{Value, json};

use crate::support::{checked, decode, encode, kind, root};

#[custom_resource(root, group = "roots.example.com", version = "v1", short_name = "cp")]
pub struct Cup {
    pub metadata: ObjectMeta,
    pub spec: i32,
    pub status: Option<String>,
    #[cr(default = 3)]
    pub extra: i32,
}

#[custom_resource(
    root,
    group = "roots.example.com",
    version = "v1",
    kind = "Cup",
    preserve_unknown_fields,
    skip_version
)]
struct OpenCup {
    metadata: ObjectMeta,
    spec: i32,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[test]
fn a_root_is_a_kube_resource() {
    let cup = Cup::new("a", 1);
    assert_eq!(
        (
            cup.meta().name.as_deref(),
            *cup.spec(),
            cup.status(),
            cup.extra
        ),
        (Some("a"), 1, None, 3)
    );
    assert_eq!(
        Cup::url_path(&(), Some("n")),
        "/apis/roots.example.com/v1/namespaces/n/cups"
    );
    assert_eq!(
        (Cup::crd_name(), Cup::shortnames()),
        ("cups.roots.example.com", &["cp"][..])
    );
    assert_eq!(Cup::api_resource().api_version, "roots.example.com/v1");
    let linked = crdsmith::crds()
        .into_iter()
        .find(|crd| crd.spec.names.kind == "Cup");
    assert_eq!(linked, Some(Cup::crd()));
}

#[test]
fn api_version_and_kind_are_written_and_checked() {
    let json = json!({"apiVersion": "roots.example.com/v1", "kind": "Cup", "metadata": {}, "spec": 1, "extra": 3});
    assert_eq!(encode(&decode::<Cup>(json!({"spec": 1}))), json);
    let open = decode::<OpenCup>(json.clone());
    assert_eq!((encode(&open), open.rest.len()), (json.clone(), 1));
    for (key, wrong, expected) in [
        ("kind", "Mug", "kind \"Cup\""),
        ("apiVersion", "v1", "roots.example.com/v1"),
    ] {
        let mut json = json.clone();
        json[key] = wrong.into();
        let errors = [
            serde_json::from_value::<Cup>(json.clone()).err(),
            serde_json::from_value::<OpenCup>(json).err(),
        ];
        assert!(
            errors
                .iter()
                .all(|error| error.as_ref().unwrap().to_string().contains(expected)),
            "{errors:?}"
        );
    }
}

#[test]
fn plurals_follow_a_few_rules() {
    kind!(FunctionBuild, bool);
    kind!(HelloWorld, bool);
    kind!(Karmada, bool);
    kind!(PackageMetadata, bool, plural = "packagemetadata");
    kind!(Policy, bool);
    kind!(Ingress, bool);
    let plurals = [
        FunctionBuild::plural(&()),
        HelloWorld::plural(&()),
        Karmada::plural(&()),
        PackageMetadata::plural(&()),
        Policy::plural(&()),
        Ingress::plural(&()),
    ];
    assert_eq!(
        plurals,
        [
            "functionbuilds",
            "helloworlds",
            "karmadas",
            "packagemetadata",
            "policies",
            "ingresses"
        ]
    );
}

#[test]
fn what_is_not_stated_is_absent() {
    kind!(Bare, bool);
    let (crd, _) = checked(&[root::<Bare>()]);
    assert_eq!(
        crd["spec"]["names"],
        json!({"kind": "Bare", "listKind": "BareList", "plural": "bares", "singular": "bare"})
    );
    let version = crd["spec"]["versions"][0].as_object().unwrap();
    assert_eq!(
        Vec::from_iter(version.keys()),
        ["name", "schema", "served", "storage"]
    );
    assert_eq!(version["storage"], true);
}

#[test]
fn versions_merge_into_one_crd() {
    macro_rules! version {
        ($name:ident, $($markers:tt)*) => {
            #[custom_resource(root, group = "roots.example.com", kind = "Pot", $($markers)*)]
            struct $name {
                metadata: ObjectMeta,
                spec: bool,
            }
        };
    }
    version!(V2, version = "v2", short_name = "pt", label("a" = "b"));
    version!(
        V1,
        version = "v1",
        storage_version,
        short_name = "pt",
        short_name = "po"
    );
    version!(
        Alpha,
        version = "v1alpha1",
        unserved_version,
        deprecated_version
    );
    version!(Skipped, version = "v3", skip_version);
    let (crd, yaml) = checked(&[
        root::<V2>(),
        root::<Skipped>(),
        root::<V1>(),
        root::<Alpha>(),
    ]);
    let versions = crd["spec"]["versions"].as_array().unwrap().iter();
    let flags: Value = versions
        .map(|v| json!([v["name"], v["served"], v["storage"], v["deprecated"]]))
        .collect();
    assert_eq!(
        flags,
        json!([
            ["v1", true, true, null],
            ["v1alpha1", false, false, true],
            ["v2", true, false, null]
        ])
    );
    assert_eq!(
        (
            &crd["spec"]["names"]["shortNames"],
            &crd["metadata"]["labels"]
        ),
        (&json!(["pt", "po"]), &json!({"a": "b"}))
    );
    assert_eq!(
        yaml,
        checked(&[root::<Alpha>(), root::<V1>(), root::<V2>()]).1
    );
}

#[test]
fn crds_are_sorted_by_name() {
    kind!(Zebra, bool);
    kind!(Aardvark, bool);
    let generated =
        crdsmith_gen::__private::crds::generate([root::<Zebra>(), root::<Aardvark>()], None);
    assert_eq!(
        Vec::from_iter(
            generated
                .crds
                .iter()
                .map(|crd| &crd.built.crd.spec.names.kind)
        ),
        ["Aardvark", "Zebra"]
    );
}
