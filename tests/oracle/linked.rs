//! The schemas that crdsmith itself writes: they have no slips, and `validate` finds them with no `--crd`.

use crdsmith::custom_resource;
use crdsmith_gen::__private::{Outcome, check, validate};
use k8s_openapi::api::apps::v1::StatefulSetSpec;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, MicroTime, ObjectMeta};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use kube::CustomResourceExt;

#[custom_resource(root, group = "linked.test", version = "v1")]
struct Sample {
    metadata: ObjectMeta,
    spec: SampleSpec,
}

#[custom_resource]
struct SampleSpec {
    small: u8,
    large: Option<u64>,
    ratio: Option<f32>,
    #[cr(default = "1Gi")]
    size: Quantity,
    at: Option<MicroTime>,
    raw: Option<RawExtension>,
    workload: Option<StatefulSetSpec>,
    conditions: Option<Vec<Condition>>,
    external: Option<External>,
    internal: Option<Internal>,
}

#[custom_resource]
enum External {
    Path(String),
    Bucket { name: String },
}

#[custom_resource]
#[serde(tag = "type")]
enum Internal {
    Off,
    Timed { seconds: i32 },
}

#[test]
fn our_own_schemas_have_no_findings() {
    assert_eq!(check::crd(&Sample::crd()), []);
}

#[test]
fn objects_are_checked_against_linked_types() {
    let folder = tempfile::tempdir().unwrap();
    let run = |spec: &str| {
        let file = folder.path().join("a.yaml");
        let text = format!(
            "{{apiVersion: linked.test/v1, kind: Sample, metadata: {{name: a}}, spec: {spec}}}"
        );
        std::fs::write(&file, text).unwrap();
        validate::run(&validate::Args {
            files: vec![file],
            ..Default::default()
        })
        .unwrap()
    };
    assert_eq!(
        run("{small: 255, large: 1, internal: {type: Timed, seconds: 1}}"),
        Outcome::Success
    );
    assert_eq!(run("{small: 256}"), Outcome::Findings);
    assert_eq!(
        run("{small: 1, internal: {type: Timed}}"),
        Outcome::Findings
    );
}
