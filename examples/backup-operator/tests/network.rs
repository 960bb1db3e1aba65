//! What the manager makes of its process: proxies, throttling and the pod's namespace.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use crdsmith_envtest::{eventually, free_port};
use serde_json::{Value, json};

use crate::cluster::{Cluster, yedek};

#[tokio::test]
async fn retry_after_is_honoured_logged_and_counted() {
    let Some(mut cluster) = Cluster::new("throttled").await else {
        return;
    };
    let proxy = cluster.plane.proxy().unwrap();
    let account = proxy.through(cluster.account).unwrap();
    cluster.start_operator_with(&["--http-addr=127.0.0.1:0"], |command| {
        command.env("KUBECONFIG", account.kubeconfig());
    });
    cluster.schedules("before").await;

    proxy.throttle(Duration::from_secs(3));
    cluster.create(&yedek("during", "@daily")).unwrap();
    let waits = "answered 429 Too Many Requests, so the request waits for 3s";
    eventually("it says so", async || cluster.log(0).contains(waits)).await;
    proxy.resume();
    cluster.says("during", "Scheduled").await;

    let metrics = cluster.metrics();
    let counted = format!("crdsmith_client_throttled_total {}\n", proxy.throttled());
    assert!(metrics.contains(&counted), "{metrics}");
    assert!(metrics.contains(r#"rest_client_requests_total{code="429""#));
    assert!(!cluster.log(0).contains("failed, and will try again"));
}

/// An HTTP proxy on loopback, which tunnels every `CONNECT` to `server`.
fn tunnel_to(server: SocketAddr) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let addr = listener.local_addr().unwrap();
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            assert!(lines.take_while(|line| !line.is_empty()).count() > 0);
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let server = TcpStream::connect(server).unwrap();
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    addr
}

#[tokio::test]
async fn https_proxy_works_as_in_kubectl() {
    let Some(mut cluster) = Cluster::new("proxied").await else {
        return;
    };
    // Loopback is reached directly, so a proxy that is down does no harm.
    let nowhere = free_port().unwrap();
    cluster.start_operator_with(&[], |command| {
        command.env("HTTPS_PROXY", format!("http://127.0.0.1:{nowhere}"));
        command.env("NO_PROXY", "").env("no_proxy", "");
    });
    cluster.schedules("direct").await;
    cluster.signal(0, "TERM").await;

    // Nothing listens at this address, which is on this machine and yet not loopback.
    let text = fs::read_to_string(cluster.account.kubeconfig()).unwrap();
    let mut kubeconfig: Value = serde_json::from_str(&text).unwrap();
    let entry = &mut kubeconfig["clusters"][0]["cluster"];
    let server = entry["server"].as_str().unwrap().replace("https://", "");
    entry["server"] = json!(format!("https://0.0.0.0:{nowhere}"));
    entry["tls-server-name"] = json!("127.0.0.1");
    let path = cluster.store().with_file_name("kubeconfig");
    fs::write(&path, kubeconfig.to_string()).unwrap();
    let proxy = tunnel_to(server.parse().unwrap());
    cluster.start_operator_with(&[], |command| {
        command
            .env("KUBECONFIG", path)
            .env("HTTPS_PROXY", proxy.to_string());
        command.env("NO_PROXY", "").env("no_proxy", "");
    });
    cluster.schedules("tunnelled").await;
}

#[tokio::test]
async fn the_lease_is_in_the_pod_s_own_namespace_unless_only_the_usual_one_is_granted() {
    let Some(mut cluster) = Cluster::new("elsewhere").await else {
        return;
    };
    let plane = cluster.plane;
    let kubectl = |line: &str| plane.kubectl(&Vec::from_iter(line.split(' ')), "");
    let may_lead_in = async |namespace: &str| {
        let binding = "create rolebinding lead --clusterrole=cluster-admin --user=moved";
        kubectl(&format!("{binding} -n {namespace}")).unwrap();
        let question = format!("auth can-i get leases --as=moved -n {namespace}");
        eventually("it may", async || kubectl(&question)).await;
    };
    // Not the usual account, of which no request may be refused.
    let user = plane.user("moved", &[]).unwrap();
    let in_pod = |command: &mut Command| {
        command.env("KUBECONFIG", user.kubeconfig());
        command.env("POD_NAMESPACE", "elsewhere");
    };
    kubectl("create clusterrolebinding moved --clusterrole=backup-operator --user=moved").unwrap();

    may_lead_in("backup-operator-system").await;
    cluster.start_operator_with(&["--leader-elect"], in_pod);
    cluster.schedules("led").await;
    assert_eq!(cluster.kubectl(&["get", "leases", "-oname"]), "");
    cluster.signal(0, "TERM").await;

    may_lead_in("elsewhere").await;
    cluster.start_operator_with(&["--leader-elect"], in_pod);
    cluster
        .shows("lease/backup-operator", "/spec/leaseTransitions", 0)
        .await;
}
