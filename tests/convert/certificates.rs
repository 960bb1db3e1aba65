//! Certificates, and keeping the CRDs pointed at the webhook.

use std::collections::BTreeMap;
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crdsmith::webhook::{Options, Server};
use crdsmith_tests::eventually;
use k8s_openapi::api::core::v1::Secret;
use kube::api::{Api, PostParams};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use serde_json::{Value, json};

use crate::support::{Cluster, GATES, crd, local_options};

/// The certificate that `addr` shows to a new connection, which must be good for `host` by `bundle`.
async fn handshake(
    addr: SocketAddr,
    host: &'static str,
    bundle: Vec<u8>,
) -> std::io::Result<Vec<u8>> {
    let connect = move || {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&bundle).flatten());
        #[allow(deprecated, reason = "the one provider that is built will do")]
        let config = rustls::ClientConfig::builder()
            .with_root_certificates(roots)
            .with_no_client_auth();
        let mut client =
            rustls::ClientConnection::new(Arc::new(config), ServerName::try_from(host).unwrap())
                .unwrap();
        client.complete_io(&mut TcpStream::connect(addr)?)?;
        Ok(client.peer_certificates().unwrap()[0].to_vec())
    };
    tokio::task::spawn_blocking(connect).await.unwrap()
}

pub async fn client_config(cluster: &Cluster) -> Value {
    json!(cluster.installed().await.spec.conversion)["webhook"]["clientConfig"].take()
}

pub async fn bundle(cluster: &Cluster) -> Vec<u8> {
    let config = cluster
        .installed()
        .await
        .spec
        .conversion
        .unwrap()
        .webhook
        .unwrap()
        .client_config
        .unwrap();
    config.ca_bundle.unwrap_or_default().0
}

fn secrets(cluster: &Cluster) -> Api<Secret> {
    Api::namespaced(cluster.plane.client(), &cluster.namespace)
}

fn in_cluster_options() -> Options {
    let mut options = local_options();
    options.url = None;
    options
}

#[tokio::test]
async fn replicas_share_a_certificate_for_the_installed_service_with_few_rights() {
    let mut renamed = crd(GATES);
    let config = renamed
        .spec
        .conversion
        .as_mut()
        .unwrap()
        .webhook
        .as_mut()
        .unwrap()
        .client_config
        .as_mut()
        .unwrap();
    config.service.as_mut().unwrap().namespace = "shop".to_owned();
    let Some(cluster) = Cluster::with(renamed).await else {
        return;
    };

    let name = format!(
        "--resource-name={}",
        crdsmith::webhook::crd_names().join(" --resource-name=")
    );
    let namespace = &cluster.namespace;
    for command in [
        format!(
            "create clusterrole {namespace} --verb=list,watch,patch --resource=customresourcedefinitions {name}"
        ),
        format!(
            "create clusterrolebinding {namespace} --clusterrole={namespace} --user={namespace}"
        ),
        format!("create role own -n {namespace} --verb=get,create,update --resource=secrets"),
        format!("create rolebinding own -n {namespace} --role=own --user={namespace}"),
    ] {
        cluster
            .plane
            .kubectl(&Vec::from_iter(command.split(' ')), "")
            .unwrap();
    }
    let user = cluster.plane.user(namespace, &[]).unwrap();
    let options = [in_cluster_options(), in_cluster_options()];
    let (a, b) = tokio::join!(
        cluster.webhook_as(user.client(), &options[0]),
        cluster.webhook_as(user.client(), &options[1])
    );

    let host = "webhook-service.shop.svc";
    let trusted = bundle(&cluster).await;
    let shown = handshake(a.addr, host, trusted.clone()).await.unwrap();
    assert_eq!(
        handshake(b.addr, host, trusted.clone()).await.unwrap(),
        shown
    );
    assert_eq!(
        client_config(&cluster).await["service"]["name"],
        "webhook-service"
    );

    // Neither a restart nor a client that stalls changes anything.
    let before = cluster.installed().await.metadata.resource_version;
    drop((a, b));
    let again = cluster.webhook(&in_cluster_options()).await;
    let _stalled = TcpStream::connect(again.addr).unwrap();
    assert_eq!(handshake(again.addr, host, trusted).await.unwrap(), shown);
    assert_eq!(cluster.installed().await.metadata.resource_version, before);
}

#[tokio::test]
async fn a_renewed_certificate_is_trusted_before_it_is_served() {
    let Some(cluster) = Cluster::with(crd(GATES)).await else {
        return;
    };
    let mut options = local_options();
    let mut webhook = cluster.webhook(&options).await;
    let first = handshake(webhook.addr, "127.0.0.1", bundle(&cluster).await)
        .await
        .unwrap();

    // Restarts the webhook with the record of the first certificate made older, in place of waiting.
    for (key, sixths, serves_first) in [("terms.json", 4, true), ("previous.terms.json", 5, false)]
    {
        drop(webhook);
        let mut secret = secrets(&cluster).get(&options.secret).await.unwrap();
        let terms = &mut secret.data.as_mut().unwrap().get_mut(key).unwrap().0;
        let mut aged: Value = serde_json::from_slice(terms).unwrap();
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        aged["issued"] = json!(now - sixths * 10_000);
        aged["lifetime"] = json!(60_000);
        *terms = aged.to_string().into_bytes();
        secrets(&cluster)
            .replace(&options.secret, &PostParams::default(), &secret)
            .await
            .unwrap();

        options = local_options();
        webhook = cluster.webhook(&options).await;
        let trusted = bundle(&cluster).await;
        assert_eq!(CertificateDer::pem_slice_iter(&trusted).count(), 2);
        assert_eq!(
            handshake(webhook.addr, "127.0.0.1", trusted).await.unwrap() == first,
            serves_first
        );
        cluster.await_conversion().await;
    }
}

#[tokio::test]
async fn a_running_webhook_renews_by_itself() {
    let Some(cluster) = Cluster::with(crd(GATES)).await else {
        return;
    };
    let mut options = local_options();
    options.cert_lifetime = Duration::from_secs(6);
    let webhook = cluster.webhook(&options).await;
    let shown = async || handshake(webhook.addr, "127.0.0.1", bundle(&cluster).await).await;
    let first = eventually("a certificate is trusted", &shown).await;
    eventually("another is served and trusted", async || {
        shown().await.is_ok_and(|now| now != first)
    })
    .await;
}

#[tokio::test]
async fn the_crd_can_be_applied_again_and_is_put_right() {
    for how in [
        &["apply", "--server-side", "--field-manager=installer"][..],
        &["apply"],
        &["replace"],
    ] {
        let Some(cluster) = Cluster::with(crd(GATES)).await else {
            return;
        };
        let kubectl = |args: &[&str]| {
            cluster.plane.kubectl(
                &[args, &["-f", "-"]].concat(),
                &json!(crd(GATES)).to_string(),
            )
        };
        kubectl(&["delete"]).unwrap();
        kubectl(if how[0] == "apply" { how } else { &["create"] }).unwrap();
        let options = local_options();
        let _webhook = cluster.webhook(&options).await;
        let expected = client_config(&cluster).await;
        assert_eq!(
            (expected["url"].as_str(), expected.get("service")),
            (options.url.as_deref(), None)
        );

        let before = cluster.installed().await.metadata.generation;
        kubectl(how).unwrap();
        eventually("the URL and the bundle are back", async || {
            client_config(&cluster).await == expected
        })
        .await;
        assert!(
            cluster.installed().await.metadata.generation > before,
            "{how:?}"
        );
        cluster.await_conversion().await;
    }
}

/// Writes a new self-signed certificate, and gives it as PEM.
fn issue(dir: &Path) -> Vec<u8> {
    let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let chain = issued.cert.pem();
    let key = issued.signing_key.serialize_pem();
    for (name, text) in [("ca.crt", &chain), ("tls.crt", &chain), ("tls.key", &key)] {
        std::fs::write(dir.join(name), text).unwrap();
    }
    chain.into_bytes()
}

#[tokio::test]
async fn a_folder_is_reloaded() {
    let Some(cluster) = Cluster::with(crd(GATES)).await else {
        return;
    };
    let dir = tempfile::tempdir().unwrap();
    let first = issue(dir.path());
    let mut options = in_cluster_options();
    options.cert_dir = Some(dir.path().to_owned());
    let alone = cluster.webhook(&options).await;
    assert_eq!(client_config(&cluster).await.get("caBundle"), None);

    let mut options = local_options();
    options.cert_dir = Some(dir.path().to_owned());
    let _pointed = cluster.webhook(&options).await;
    cluster.await_conversion().await;

    std::fs::write(dir.path().join("tls.key"), "half written").unwrap();
    handshake(alone.addr, "127.0.0.1", first).await.unwrap();
    let second = issue(dir.path());
    eventually("the new pair is served", async || {
        handshake(alone.addr, "127.0.0.1", second.clone()).await
    })
    .await;
    eventually("the CRD trusts it", async || {
        bundle(&cluster).await == second
    })
    .await;
    cluster.await_conversion().await;
    assert!(
        secrets(&cluster)
            .get_opt(&options.secret)
            .await
            .unwrap()
            .is_none()
    );
}

#[tokio::test]
async fn bad_settings_are_refused_and_another_secret_is_left_alone() {
    let Some(cluster) = Cluster::with(crd(GATES)).await else {
        return;
    };
    let bind = async |options: &Options| {
        Server::bind(cluster.plane.client(), &cluster.namespace, options).await
    };
    let mut options = local_options();
    for (url, fault) in [
        ("http://127.0.0.1/", "https://"),
        ("https://127.0.0.1/?a", "query"),
        ("a b", "not a URL"),
    ] {
        options.url = Some(url.to_owned());
        assert!(
            bind(&options)
                .await
                .unwrap_err()
                .to_string()
                .contains(fault),
            "{url}"
        );
    }
    let dir = tempfile::tempdir().unwrap();
    let other = tempfile::tempdir().unwrap();
    let mut options = local_options();
    options.cert_dir = Some(dir.path().to_owned());
    assert!(
        bind(&options)
            .await
            .unwrap_err()
            .to_string()
            .contains(&format!("{}/tls.crt", dir.path().display()))
    );
    let _ = (issue(dir.path()), issue(other.path()));
    std::fs::copy(other.path().join("tls.key"), dir.path().join("tls.key")).unwrap();
    assert!(
        bind(&options)
            .await
            .unwrap_err()
            .to_string()
            .contains("not a usable pair")
    );

    let options = local_options();
    let mut theirs = Secret {
        string_data: Some(BTreeMap::from([("a".into(), "b".into())])),
        ..Secret::default()
    };
    theirs.metadata.name = Some(options.secret.clone());
    let theirs = secrets(&cluster)
        .create(&PostParams::default(), &theirs)
        .await
        .unwrap();
    let user = cluster
        .plane
        .user(&cluster.namespace, &["system:masters"])
        .unwrap();
    let server = Server::bind(user.client(), &cluster.namespace, &options)
        .await
        .unwrap();
    assert!(
        bind(&options)
            .await
            .unwrap_err()
            .to_string()
            .contains("can't listen")
    );
    let readiness = server.readiness();
    let reads = || {
        cluster
            .plane
            .requests(user.name())
            .unwrap()
            .iter()
            .filter(|r| r.resource == "secrets")
            .count()
    };
    server
        .run(eventually("it has tried again", async || reads() > 2))
        .await;
    assert!(!readiness.wait().await);
    assert_eq!(
        secrets(&cluster).get(&options.secret).await.unwrap(),
        theirs
    );
}
