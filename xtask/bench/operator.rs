//! The RBAC operator's own binary, under its own role, on a real control plane.

use std::ops::Range;
use std::process::Command;
use std::time::{Duration, Instant};

use crdsmith_envtest::{ControlPlane, Process, eventually};
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::RoleBinding;
use kube::api::PostParams;
use kube::{Api, Client};
use rbac_operator::api::v1::RoleBindingTemplate;
use serde_json::{Value, from_value, json};
use xtask::result::Result;
use xtask::{launch, workspace};

use crate::measure::{median, peak_mib};
use crate::row::{Pair, Row};

const IN_FLIGHT: usize = 8;
const ROUNDS: usize = 3;
const BARE: &str = "bare creates, 8 at a time";

#[tokio::main]
pub async fn rows() -> Result<Vec<Row>> {
    let plane = installed().await?;
    let operator = start_operator(&plane).await?;
    let client = plane.client();

    let mut rows = over_a_thousand(&client, &operator).await?;
    rows.push(writes_for_a_new_namespace(&plane).await?);
    rows.push(over_ten_thousand(&client).await?);
    Ok(rows)
}

/// A new control plane with the operator's configuration.
pub async fn installed() -> Result<ControlPlane> {
    let plane = ControlPlane::start()?;
    std::env::set_current_dir(workspace::root())?;
    launch::kubectl(
        &plane,
        &format!("apply --server-side -k {}", launch::CONFIG),
    )?;
    plane.await_crds().await?;
    Ok(plane)
}

pub async fn start_operator(plane: &ControlPlane) -> Result<Process> {
    let program = std::env::current_exe()?.with_file_name("rbac-operator");
    launch::rbac_operator(plane, Command::new(program)).await
}

async fn over_a_thousand(client: &Client, operator: &Process) -> Result<Vec<Row>> {
    create_namespaces(client, 0..1000).await?;
    // Once this one, which selects nothing, is ready, the operator is up.
    bind_by_template(client, "first", 0).await?;
    let mut by_template = Vec::new();
    let mut bare = Vec::new();
    let mut memory = 0.0;
    for round in 0..ROUNDS {
        bare.push(bind_directly(client, &format!("bare-{round}"), 1000).await?);
        by_template.push(bind_by_template(client, &format!("round-{round}"), 1000).await?);
        if round == 0 {
            memory = peak_mib(operator.id())?;
        }
    }
    let seconds = Pair {
        ours: median(by_template),
        peer: median(bare),
    };
    let work = "one template over 1,000 namespaces, until `Ready`";
    let peak = "the operator's peak memory then, in MiB";
    Ok(vec![
        Row::of_seconds(work, BARE, seconds, 1.25),
        Row::of_amount(peak, format!("{memory:.1} MiB"), memory, 40.0),
    ])
}

async fn writes_for_a_new_namespace(plane: &ControlPlane) -> Result<Row> {
    let client = plane.client();
    settle().await;
    let before = writes(plane)?;
    let namespace = json!({"metadata": {"name": "one-more", "labels": {"round-0": ""}}});
    let namespaces = Api::<Namespace>::all(client.clone());
    namespaces
        .create(&PostParams::default(), &from_value(namespace)?)
        .await?;
    eventually("the new namespace is bound", async || {
        matches!(bound(&client, "round-0").await, Ok(Some(1001)))
    })
    .await;
    settle().await;
    let count = writes(plane)? - before;
    let work = "writes for one new namespace";
    Ok(Row::of_amount(
        work,
        format!("{count} writes"),
        count as f64,
        3.0,
    ))
}

async fn over_ten_thousand(client: &Client) -> Result<Row> {
    create_namespaces(client, 1000..10_000).await?;
    let peer = bind_directly(client, "bare-all", 10_000).await?;
    let ours = bind_by_template(client, "all", 10_000).await?;
    let work = "the same over 10,000 namespaces";
    Ok(Row::of_seconds(work, BARE, Pair { ours, peer }, 1.25))
}

/// How many writes the operator has made so far.
fn writes(plane: &ControlPlane) -> Result<usize> {
    let requests = plane.requests(launch::USER)?;
    Ok(requests.iter().filter(|request| request.is_write()).count())
}

/// Long enough for an Event, which is written last and in the background.
async fn settle() {
    tokio::time::sleep(Duration::from_secs(3)).await;
}

async fn each(numbers: Range<usize>, create: impl AsyncFn(usize) -> Result<()>) -> Result<()> {
    stream::iter(numbers)
        .map(|number| create(number))
        .buffer_unordered(IN_FLIGHT)
        .try_collect()
        .await
}

/// Each template selects the label of its own name.
pub async fn create_namespaces(client: &Client, numbers: Range<usize>) -> Result<()> {
    let api = Api::<Namespace>::all(client.clone());
    each(numbers, async |number| {
        let rounds = (0..ROUNDS)
            .filter(|_| number < 1000)
            .map(|round| format!("round-{round}"));
        let labels: Value = rounds
            .chain(["all".to_owned()])
            .map(|label| (label, ""))
            .collect();
        let namespace =
            from_value(json!({"metadata": {"name": format!("team-{number}"), "labels": labels}}))?;
        api.create(&PostParams::default(), &namespace).await?;
        Ok(())
    })
    .await
}

fn subjects() -> Value {
    json!([{"kind": "Group", "apiGroup": "rbac.authorization.k8s.io", "name": "readers"}])
}

async fn bind_directly(client: &Client, name: &str, namespaces: usize) -> Result<f64> {
    let role =
        json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"});
    let binding: RoleBinding =
        from_value(json!({"metadata": {"name": name}, "roleRef": role, "subjects": subjects()}))?;
    let start = Instant::now();
    each(0..namespaces, async |number| {
        let api = Api::<RoleBinding>::namespaced(client.clone(), &format!("team-{number}"));
        api.create(&PostParams::default(), &binding).await?;
        Ok(())
    })
    .await?;
    Ok(start.elapsed().as_secs_f64())
}

pub async fn bind_by_template(client: &Client, name: &str, namespaces: usize) -> Result<f64> {
    let spec = json!({
        "clusterRoleName": "view",
        "subjects": subjects(),
        "targetNamespaces": {"matchLabels": {name: ""}},
    });
    let template = RoleBindingTemplate::new(name, from_value(spec)?);
    let start = Instant::now();
    Api::namespaced(client.clone(), "default")
        .create(&PostParams::default(), &template)
        .await?;
    while bound(client, name).await? != Some(namespaces) {
        if start.elapsed() > Duration::from_secs(900) {
            return Err(format!("the template `{name}` did not become ready").into());
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(start.elapsed().as_secs_f64())
}

/// How many namespaces a template has bound, if it is ready.
pub async fn bound(client: &Client, name: &str) -> Result<Option<usize>> {
    let status = Api::<RoleBindingTemplate>::namespaced(client.clone(), "default")
        .get(name)
        .await?
        .status
        .unwrap_or_default();
    let is_ready = status
        .conditions
        .iter()
        .any(|condition| condition.type_ == "Ready" && condition.status == "True");
    Ok(is_ready.then_some(status.bound_namespaces.len()))
}
