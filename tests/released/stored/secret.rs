//! The webhook's Secret. Certificates age, so each run makes its own, in the released layout.

use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use crdsmith::webhook::{Options, Server};
use crdsmith_envtest::{ControlPlane, eventually};
use k8s_openapi::ByteString;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use serde_json::{Value, json};

use crate::support::{create, get, is_managed_by};

const NAME: &str = "conversion-webhook-cert";
const CRD: &str = "gates.released.example.com";
const DAY: u64 = 24 * 60 * 60;

type Data = BTreeMap<String, ByteString>;

/// The four keys of one certificate, each after `prefix`.
fn issue(prefix: &str, days_ago: u64) -> Data {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    authority
        .distinguished_name
        .push(DnType::CommonName, format!("{prefix}authority"));
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let leaf = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let leaf = leaf.signed_by(&key, &authority).unwrap();
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs();
    let terms =
        json!({"hosts": ["127.0.0.1"], "issued": now - days_ago * DAY, "lifetime": 365 * DAY});
    let parts = [
        ("tls.crt", leaf.pem()),
        ("tls.key", key.serialize_pem()),
        ("ca.crt", authority.pem()),
        ("terms.json", terms.to_string()),
    ];
    parts
        .map(|(name, text)| (format!("{prefix}{name}"), ByteString(text.into_bytes())))
        .into()
}

fn secret(namespace: &str, data: &Data) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": NAME, "namespace": namespace, "labels": {"app.kubernetes.io/managed-by": "crdsmith"}},
        "type": "kubernetes.io/tls",
        "data": data,
    })
}

fn data_of(secret: &Value) -> Data {
    serde_json::from_value(secret["data"].clone()).unwrap()
}

/// Runs the webhook until the API server has converted through it, and gives the Secret as it then is.
async fn serve(plane: &ControlPlane, namespace: &str) -> Value {
    let port = crdsmith_envtest::free_port().unwrap();
    let mut options = Options::default();
    options.addr = ([127, 0, 0, 1], port).into();
    options.url = Some(format!("https://127.0.0.1:{port}/convert"));
    let server = Server::bind(plane.client(), namespace, &options)
        .await
        .unwrap();
    let readiness = server.readiness();
    let running = tokio::spawn(server.run(std::future::pending()));
    eventually("the webhook is ready", async || readiness.is_ready()).await;
    let gate = json!({
        "apiVersion": "released.example.com/v1alpha1",
        "kind": "Gate",
        "metadata": {"name": "a", "namespace": namespace},
        "spec": {"host": "h", "tags": []},
    });
    let apply = async || plane.kubectl(&["apply", "-f", "-"], &gate.to_string());
    eventually("the API server trusts the webhook", apply).await;
    running.abort();
    assert!(running.await.unwrap_err().is_cancelled());
    get(plane, namespace, &format!("secret/{NAME}"))
}

async fn a_new_one_has_the_released_layout(plane: &ControlPlane) {
    plane.kubectl(&["create", "namespace", "new"], "").unwrap();
    let found = serve(plane, "new").await;
    assert_eq!(found["type"], "kubernetes.io/tls");
    assert_eq!(
        found["metadata"]["labels"]["app.kubernetes.io/managed-by"],
        "crdsmith"
    );
    assert!(is_managed_by(&found, "crdsmith"));
    let data = data_of(&found);
    for key in ["ca.crt", "terms.json", "tls.crt", "tls.key"] {
        assert!(data.contains_key(key), "{key}");
    }
    let terms: Value = serde_json::from_slice(&data["terms.json"].0).unwrap();
    assert_eq!(terms["hosts"], json!(["127.0.0.1"]));
    assert_eq!(terms["lifetime"], 365 * DAY);
    assert!(terms["issued"].is_u64());
}

async fn a_released_one_is_used_and_kept(plane: &ControlPlane) {
    plane.kubectl(&["create", "namespace", "kept"], "").unwrap();
    let mut data = issue("", 1);
    data.extend(issue("previous.", 250));
    create(plane, &secret("kept", &data));
    let found = serve(plane, "kept").await;
    assert_eq!(data_of(&found), data);

    let crd = get(plane, "default", &format!("crd/{CRD}"));
    let bundle = [
        data["previous.ca.crt"].0.as_slice(),
        data["ca.crt"].0.as_slice(),
    ]
    .concat();
    assert_eq!(
        crd["spec"]["conversion"]["webhook"]["clientConfig"]["caBundle"],
        json!(ByteString(bundle))
    );
}

async fn an_old_one_becomes_the_previous(plane: &ControlPlane) {
    plane.kubectl(&["create", "namespace", "old"], "").unwrap();
    let data = issue("", 250);
    create(plane, &secret("old", &data));
    let renewed = data_of(&serve(plane, "old").await);
    for (key, value) in &data {
        assert_eq!(&renewed[&format!("previous.{key}")], value, "{key}");
        assert_ne!(&renewed[key], value, "{key}");
    }
}

/// The steps share one CRD, so they take turns.
#[tokio::test(flavor = "multi_thread")]
async fn the_secret_keeps_its_layout() {
    let Some(plane) = ControlPlane::shared() else {
        return;
    };
    let mut crds = crdsmith::crds();
    crds.retain(|crd| crd.metadata.name.as_deref() == Some(CRD));
    plane.install_crds(&crds).await.unwrap();
    a_new_one_has_the_released_layout(plane).await;
    a_released_one_is_used_and_kept(plane).await;
    an_old_one_becomes_the_previous(plane).await;
}
