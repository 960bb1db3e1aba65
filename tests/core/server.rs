//! The generated CRDs on a real API server.

use crdsmith::custom_resource;
use crdsmith_tests::{ControlPlane, control_plane, new_namespace};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, LabelSelector, ObjectMeta, Time};
use kube::api::{DynamicObject, Patch, PatchParams, PostParams};
use kube::{Api, CustomResourceExt};
use serde_json::{Value, json};

use crate::every_row::{Rows, Table};
use crate::random::{any, damage};
use crate::support::{checked, decode, encode, root};

pub const DRY_RUN: PostParams = PostParams {
    dry_run: true,
    field_manager: None,
};

pub async fn install<K: CustomResourceExt + crdsmith_schema::registry::IsRoot>(
    plane: &ControlPlane,
) -> (String, Api<DynamicObject>) {
    checked(&[root::<K>()]);
    plane.install_crds(&[K::crd()]).await.unwrap();
    let namespace = new_namespace(plane, "core").await;
    (
        namespace.clone(),
        Api::namespaced_with(plane.client(), &namespace, &K::api_resource()),
    )
}

#[tokio::test]
async fn the_server_accepts_what_rust_writes_and_rust_reads_what_it_stores() {
    let Some(plane) = control_plane() else { return };
    let (namespace, untyped) = install::<Table>(plane).await;
    let typed = Api::<Table>::namespaced(plane.client(), &namespace);
    let mut rng = fastrand::Rng::with_seed(3);
    for index in 0..150 {
        let table = Table::new(&format!("table-{index}"), any(&mut rng));
        let created = typed.create(&PostParams::default(), &table).await;
        created.unwrap_or_else(|error| panic!("{error}\n{}", encode(&table)));
        assert_eq!(
            typed.get(&format!("table-{index}")).await.unwrap().spec,
            table.spec
        );
    }

    let mut accepted = 0;
    let mut refused = 0;
    for _ in 0..1000 {
        let mut object = encode(&Table::new("damaged", any(&mut rng)));
        let donor = encode(&any::<Rows>(&mut rng));
        let recursive = object["spec"]["recursive"].clone();
        damage(&mut rng, &mut object["spec"], &donor);
        // Below `schemaless` the schema promises nothing.
        if object["spec"]["recursive"] != recursive {
            continue;
        }
        match untyped.create(&DRY_RUN, &decode(object.clone())).await {
            Ok(stored) => {
                accepted += 1;
                let read = serde_json::from_value::<Table>(encode(&stored));
                assert!(read.is_ok(), "{read:?}\n{}", stored.data);
            }
            Err(kube::Error::Api(status)) if status.code == 422 => refused += 1,
            Err(error) => panic!("{error}"),
        }
    }
    assert!(
        accepted > 100 && refused > 100,
        "{accepted} accepted, {refused} refused"
    );
}

#[custom_resource(
    root,
    group = "server.example.com",
    version = "v1",
    subresource(status)
)]
struct Shared {
    metadata: ObjectMeta,
    spec: SharedSpec,
    status: Option<SharedStatus>,
}

#[custom_resource(at_most_one_of(gpu, flags))]
struct SharedSpec {
    selector: Option<LabelSelector>,
    #[cr(immutable, max_length = 8)]
    class: Option<String>,
    gpu: Option<Quantity>,
    flags: Option<u32>,
}

#[custom_resource]
struct SharedStatus {
    conditions: Vec<Condition>,
}

fn shared(part: &str, value: Value) -> Value {
    let mut object =
        json!({"apiVersion": "server.example.com/v1", "kind": "Shared", "metadata": {"name": "a"}});
    object[part] = value;
    object
}

#[tokio::test]
async fn managers_share_conditions_but_conflict_over_a_selector() {
    let Some(plane) = control_plane() else { return };
    let (_, api) = install::<Shared>(plane).await;
    let select = |key: &str| {
        Patch::Apply(shared(
            "spec",
            json!({"selector": {"matchLabels": {key: "1"}}}),
        ))
    };
    api.patch("a", &PatchParams::apply("first"), &select("one"))
        .await
        .unwrap();
    let conflict = api
        .patch("a", &PatchParams::apply("second"), &select("two"))
        .await
        .unwrap_err();
    assert!(
        matches!(&conflict, kube::Error::Api(status) if status.code == 409 && status.message.contains(".spec.selector"))
    );

    for name in ["First", "Second"] {
        let condition = json!({"type": name, "status": "True", "reason": "A", "message": "", "lastTransitionTime": "2020-01-01T00:00:00Z"});
        let patch = Patch::Apply(shared("status", json!({"conditions": [condition]})));
        api.patch_status("a", &PatchParams::apply(name), &patch)
            .await
            .unwrap();
    }
    let stored: Shared = decode(encode(&api.get("a").await.unwrap()));
    assert_eq!(
        Vec::from_iter(
            stored
                .status
                .unwrap()
                .conditions
                .into_iter()
                .map(|own| own.type_)
        ),
        ["First", "Second"]
    );
}

#[tokio::test]
async fn markers_mean_what_they_say() {
    let Some(plane) = control_plane() else { return };
    let (_, api) = install::<Shared>(plane).await;
    let cases = [
        (json!({"flags": 4_294_967_295_u64}), true),
        (json!({"flags": 4_294_967_296_u64}), false),
        (json!({"gpu": 1}), true),
        (json!({"gpu": "1Gi"}), true),
        (json!({"gpu": "lots"}), false),
        (json!({"gpu": 1, "flags": 1}), false),
    ];
    for (spec, is_valid) in cases {
        assert_eq!(
            api.create(&DRY_RUN, &decode(shared("spec", spec.clone())))
                .await
                .is_ok(),
            is_valid,
            "{spec}"
        );
    }

    api.create(&PostParams::default(), &decode(shared("spec", json!({}))))
        .await
        .unwrap();
    for (class, is_valid) in [
        (json!("fast"), true),
        (json!("fast"), true),
        (json!("slow"), false),
        (json!(null), false),
    ] {
        let patch = Patch::Merge(json!({"spec": {"class": class}}));
        assert_eq!(
            api.patch("a", &PatchParams::default(), &patch)
                .await
                .is_ok(),
            is_valid,
            "{class}"
        );
    }
}

#[test]
fn the_server_accepts_every_marker() {
    let Some(plane) = control_plane() else { return };
    let (_, yaml) = checked(&[crate::markers::golden()]);
    let created = plane
        .kubectl(
            &[
                "create",
                "--dry-run=server",
                "--validate=strict",
                "-o=name",
                "-f-",
            ],
            &yaml,
        )
        .unwrap();
    assert!(created.contains("goldies.golden.example.com"), "{created}");
}

#[custom_resource(root, group = "tests.example.com", version = "v1")]
#[cr(print_column(name = "Inferred", path = ".expires"))]
#[cr(print_column(name = "Expires", path = ".expires", type = "string"))]
struct Permit {
    metadata: ObjectMeta,
    expires: Time,
}

#[tokio::test]
async fn a_time_to_come_shows_only_in_a_column_of_strings() {
    let Some(plane) = control_plane() else { return };
    let (_, permits) = install::<Permit>(plane).await;
    let expires = "2200-01-01T00:00:00Z";
    let permit = decode::<Permit>(json!({"metadata": {"name": "a"}, "expires": expires}));
    let permit = decode(encode(&permit));
    permits
        .create(&PostParams::default(), &permit)
        .await
        .unwrap();

    let requests = kube::core::Request::new(permits.resource_url());
    let mut request = requests.list(&Default::default()).unwrap();
    let as_kubectl = "application/json;as=Table;v=v1;g=meta.k8s.io";
    request
        .headers_mut()
        .insert("accept", as_kubectl.parse().unwrap());
    let table: Value = plane.client().request(request).await.unwrap();
    assert_eq!(
        table["rows"][0]["cells"],
        json!(["a", "<invalid>", expires])
    );
}
