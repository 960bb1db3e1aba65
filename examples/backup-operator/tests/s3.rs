//! Deleting from a bucket, which rclone serves on loopback.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};

use crdsmith::controller::axum;
use crdsmith::controller::axum::extract::{Path, State};
use crdsmith::controller::axum::http::Uri;
use crdsmith::controller::axum::routing::{delete, get};
use crdsmith_envtest::__private::tool_or_skip;
use crdsmith_envtest::{Process, eventually, free_port};

use crate::cluster::Cluster;

const KEY: &str = "tester";
const SECRET: &str = "not-a-secret";

/// Serves the folders in the cluster's store as buckets, at the address that it gives.
async fn serve_folders(cluster: &Cluster, rclone: PathBuf) -> (String, Process) {
    let addr = format!("127.0.0.1:{}", free_port().unwrap());
    let mut serve = Command::new(rclone);
    serve.args([
        "serve",
        "s3",
        "--config=",
        "--dir-cache-time=1s",
        "--addr",
        &addr,
    ]);
    serve
        .arg(format!("--auth-key={KEY},{SECRET}"))
        .arg(cluster.store());
    let server = Process::spawn(&serve, cluster.store().with_file_name("rclone.log")).unwrap();
    eventually("rclone listens", async || TcpStream::connect(&addr)).await;
    (addr, server)
}

/// With static keys and these endpoints, nothing asks AWS or a metadata service.
fn start_operator(cluster: &mut Cluster, addr: &str) {
    let endpoint = format!("http://{addr}");
    cluster.store_url = "s3://vault/all backups".to_owned();
    cluster.start_operator_with(&[], |command| {
        let ambient = std::env::vars_os().map(|(name, _)| name);
        for name in ambient.filter(|name| name.to_string_lossy().starts_with("AWS_")) {
            command.env_remove(name);
        }
        command.envs([
            ("AWS_ACCESS_KEY_ID", KEY),
            ("AWS_SECRET_ACCESS_KEY", SECRET),
            ("AWS_ENDPOINT", &endpoint),
            ("AWS_METADATA_ENDPOINT", &endpoint),
            ("AWS_ALLOW_HTTP", "true"),
            ("NO_PROXY", "127.0.0.1"),
        ]);
    });
}

#[tokio::test]
async fn all_keys_under_the_prefix_go_once_the_bucket_is_there() {
    let Some(rclone) = tool_or_skip("rclone", "rclone") else {
        return;
    };
    let Some(mut cluster) = Cluster::new("bucket").await else {
        return;
    };
    let (addr, _server) = serve_folders(&cluster, rclone).await;
    start_operator(&mut cluster, &addr);
    cluster.schedules("db").await;
    cluster.kubectl(&["delete", "yedek/db", "--wait=false"]);
    let ready = cluster.says("db", "CleanupFailed").await;
    assert!(
        ready["message"].as_str().unwrap().contains("NoSuchBucket"),
        "{ready}"
    );

    let staged = cluster.store().with_file_name("staged");
    let file = |name: &str| {
        let path = format!("all backups/bucket/{name}");
        fs::create_dir_all(staged.join(&path).parent().unwrap()).unwrap();
        fs::write(staged.join(&path), "backup").unwrap();
        cluster.store().join("vault").join(path)
    };
    let odd = [
        "db/a b+c",
        "db/%2F#?&",
        "db/ölçü",
        "db/deep/er/1.tar",
        "db/back\\slash",
    ];
    let mut ours = Vec::from(odd.map(file));
    ours.extend((0..1100).map(|number| file(&format!("db/many/{number}"))));
    let others = ["db-2/1.tar", "db.txt"].map(file);
    fs::rename(&staged, cluster.store().join("vault")).unwrap();

    cluster.loses("yedek/db").await;
    assert_eq!(ours.iter().find(|file| file.exists()), None);
    assert!(others.iter().all(|file| file.exists()));
}

type Keys = Arc<Mutex<BTreeSet<String>>>;

async fn list(State(keys): State<Keys>, uri: Uri) -> String {
    let query = url::form_urlencoded::parse(uri.query().unwrap().as_bytes());
    let prefix = HashMap::<_, _>::from_iter(query).remove("prefix").unwrap();
    let keys = keys.lock().unwrap();
    let listed = keys.iter().filter(|key| key.starts_with(&*prefix));
    let time = "<Size>1</Size><LastModified>2020-01-01T00:00:00Z</LastModified>";
    let contents =
        String::from_iter(listed.map(|key| format!("<Contents><Key>{key}</Key>{time}</Contents>")));
    format!("<ListBucketResult>{contents}</ListBucketResult>")
}

async fn remove(State(keys): State<Keys>, Path(key): Path<String>) {
    keys.lock().unwrap().remove(&key);
}

/// rclone keeps its keys as files, so it can't hold these, and a set of strings stands in for it.
#[tokio::test(flavor = "multi_thread")]
async fn keys_that_are_no_paths_go_and_take_no_other_along() {
    let Some(mut cluster) = Cluster::new("keys").await else {
        return;
    };
    let key = |name: &str| format!("all backups/keys/{name}");
    let ours = ["db/", "db//a", "db/a//b", "db/a/", "db/../other/a"].map(key);
    let others = ["db", "other/a"].map(key);
    let keys = Keys::default();
    keys.lock()
        .unwrap()
        .extend(ours.into_iter().chain(others.clone()));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    start_operator(&mut cluster, &listener.local_addr().unwrap().to_string());
    let bucket = axum::Router::new()
        .route("/vault", get(list))
        .route("/vault/", get(list))
        .route("/vault/{*key}", delete(remove))
        .with_state(keys.clone());
    tokio::spawn(axum::serve(listener, bucket).into_future());

    cluster.schedules("db").await;
    cluster.kubectl(&["delete", "yedek/db", "--wait=false"]);
    cluster.loses("yedek/db").await;
    assert_eq!(*keys.lock().unwrap(), others.into());
}
