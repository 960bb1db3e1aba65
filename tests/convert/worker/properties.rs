//! The properties that `tests/oracle/meaning` judges on types of its own making, on workers with
//! random parts left out. A real server stores each, and Rust reads and writes it in each version.

use fastrand::Rng;
use kube::api::PostParams;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::meaning::{VERSIONS, contents, contents_of};
use super::{WORKERS, v1, v1alpha1, v1beta1};
use crate::support::{Cluster, crd};

const WORKERS_IN_EACH: usize = 15;
/// The keys that some version requires.
const REQUIRED: [&str; 7] = [
    "cluster",
    "clusterName",
    "provider",
    "name",
    "value",
    "type",
    "status",
];

fn thin_out(value: &mut Value, percent: u8, rng: &mut Rng) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| REQUIRED.contains(&key.as_str()) || rng.u8(..100) >= percent);
            fields
                .values_mut()
                .for_each(|field| thin_out(field, percent, rng));
        }
        Value::Array(items) => {
            items.retain(|_| rng.u8(..100) >= percent);
            items
                .iter_mut()
                .for_each(|item| thin_out(item, percent, rng));
        }
        _ => {}
    }
}

/// The worker as the Rust type of its version writes it.
fn rewritten(worker: Value) -> Value {
    fn by<K: DeserializeOwned + Serialize>(worker: Value) -> Value {
        json!(serde_json::from_value::<K>(worker).unwrap())
    }
    match worker["apiVersion"].as_str().unwrap() {
        "convert.example.com/v1" => by::<v1::Worker>(worker),
        "convert.example.com/v1beta1" => by::<v1beta1::Worker>(worker),
        _ => by::<v1alpha1::Worker>(worker),
    }
}

/// Has the server validate what `version` shows as if it were new, and then writes that back.
async fn write_back(cluster: &Cluster, version: &str) {
    let api = cluster.api(version);
    let mut copy = rewritten(cluster.get(version).await);
    copy["metadata"] = json!({ "name": "copy" });
    let dry_run = PostParams {
        dry_run: true,
        ..PostParams::default()
    };
    api.create(&dry_run, &serde_json::from_value(copy).unwrap())
        .await
        .unwrap();

    cluster
        .put(version, rewritten(cluster.get(version).await))
        .await;
    let worker = serde_json::from_value(rewritten(cluster.get(version).await)).unwrap();
    api.replace_status("front", &PostParams::default(), &worker)
        .await
        .unwrap();
}

#[tokio::test]
async fn what_is_stored_is_valid_in_each_version_and_means_the_same_once_rust_has_written_it() {
    let Some((cluster, _webhook)) = Cluster::serving(crd(WORKERS)).await else {
        return;
    };
    let rng = &mut Rng::with_seed(1);
    for home in VERSIONS {
        for _ in 0..WORKERS_IN_EACH {
            let (mut spec, mut status) = contents(home);
            let percent = rng.u8(10..80);
            thin_out(&mut spec, percent, rng);
            thin_out(&mut status, percent, rng);
            let mut sent = cluster.object(home, spec.clone());
            sent["status"] = status.clone();
            let meant = contents_of(rewritten(sent));

            cluster.apply("owner", home, spec).await;
            cluster.apply_status("owner", home, status).await;
            for version in VERSIONS {
                write_back(&cluster, version).await;
                let stored = contents_of(rewritten(cluster.get(home).await));
                assert_eq!(stored, meant, "from {home}, written back in {version}");
            }
            cluster
                .api(home)
                .delete("front", &Default::default())
                .await
                .unwrap();
        }
    }
}
