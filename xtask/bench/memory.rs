//! The RBAC operator's memory under large input. Each figure is from a new process.

use crdsmith_envtest::{ControlPlane, eventually};
use kube::api::PostParams;
use kube::{Api, Client, Config};
use rbac_operator::api::v1::RoleBindingTemplate;
use serde_json::{Value, from_value, json};
use xtask::result::Result;

use crate::measure::peak_mib;
use crate::operator::{bind_by_template, bound, create_namespaces, installed, start_operator};
use crate::row::Row;

const TEMPLATES: usize = 10;
/// The most that a template may have.
const SUBJECTS: usize = 2000;
const NAMESPACES: usize = 100;
const REVIEW_MIB: usize = 8;

#[tokio::main]
pub async fn rows() -> Result<Vec<Row>> {
    let plane = installed().await?;
    let ordinary = json!({ "roleName": "view", "subjects": users("team", 20) }).to_string();
    let count = (REVIEW_MIB << 20) / template(&ordinary).len();
    let small_maps = r#"{"":0},"#.repeat((REVIEW_MIB << 20) / 7);
    let dense = format!(r#"{{"roleName":"view","subjects":[{small_maps}{{}}]}}"#);

    let many = review(&vec![template(&ordinary); count]);
    let one = review(&[template(&dense)]);
    Ok(vec![
        for_review(&plane, "many-objects", "ordinary objects", many).await?,
        for_review(&plane, "one-object", "one object of tiny maps", one).await?,
        for_large_templates(&plane).await?,
    ])
}

fn users(team: &str, count: usize) -> Value {
    let user = |number| json!({ "kind": "User", "name": format!("{team}-{number}@example.com") });
    (0..count).map(user).collect()
}

fn template(spec: &str) -> String {
    let head = r#""apiVersion":"rbac.crdsmith.io/v1alpha1","kind":"RoleBindingTemplate""#;
    format!(r#"{{{head},"metadata":{{"name":"a"}},"spec":{spec}}}"#)
}

fn review(objects: &[String]) -> String {
    let objects = objects.join(",");
    let request =
        format!(r#"{{"uid":"1","desiredAPIVersion":"rbac.crdsmith.io/v1","objects":[{objects}]}}"#);
    format!(
        r#"{{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","request":{request}}}"#
    )
}

/// `name` is that of a template, by which it tells that the operator is up.
async fn for_review(plane: &ControlPlane, name: &str, content: &str, body: String) -> Result<Row> {
    let operator = start_operator(plane).await?;
    bind_by_template(&plane.client(), name, 0).await?;
    let listening = operator.log();
    let (_, after) = listening
        .split_once("addr=")
        .ok_or("the log has no address")?;
    let address = after.lines().next().unwrap_or_default();
    let mut config = Config::new(format!("https://{address}").parse()?);
    config.accept_invalid_certs = true;

    let before = peak_mib(operator.id())?;
    let body_mib = body.len() as f64 / f64::from(1 << 20);
    let request = http::Request::post("/convert").body(body.into_bytes())?;
    let answer = Client::try_from(config)?.request_text(request).await?;
    if !answer.contains(r#""status":"Success""#) {
        return Err(format!("the review failed: {answer:.300}").into());
    }
    let growth = peak_mib(operator.id())? - before;
    Ok(Row {
        work: format!("the memory that a review of {REVIEW_MIB} MiB adds, with {content}"),
        beside: "its body",
        seen: format!("{growth:.1} MiB / {body_mib:.1} MiB"),
        figure: growth / body_mib,
        target: 15.0,
    })
}

/// The greater of its peaks while it makes the bindings, and after a restart, when it lists them.
async fn for_large_templates(plane: &ControlPlane) -> Result<Row> {
    let client = plane.client();
    create_namespaces(&client, 0..NAMESPACES).await?;
    let operator = start_operator(plane).await?;
    let names = Vec::from_iter((0..TEMPLATES).map(|number| format!("large-{number}")));
    for name in &names {
        let selector = json!({ "matchLabels": { "all": "" } });
        let spec = json!({ "clusterRoleName": "view", "subjects": users(name, SUBJECTS), "targetNamespaces": selector });
        let template = RoleBindingTemplate::new(name, from_value(spec)?);
        Api::namespaced(client.clone(), "default")
            .create(&PostParams::default(), &template)
            .await?;
    }
    for name in &names {
        let is_bound = async || matches!(bound(&client, name).await, Ok(Some(NAMESPACES)));
        eventually("the template is bound", is_bound).await;
    }
    let while_binding = peak_mib(operator.id())?;
    drop(operator);

    let operator = start_operator(plane).await?;
    bind_by_template(&client, "restarted", 0).await?;
    let peak = while_binding.max(peak_mib(operator.id())?);
    let work = "the operator's peak memory for ten templates of 2,000 subjects over 100 namespaces, in MiB";
    Ok(Row::of_amount(work, format!("{peak:.1} MiB"), peak, 100.0))
}
