//! What a template tells of itself, and how little that takes.

use crdsmith::kube::api::ListParams;
use k8s_openapi::api::core::v1::Event;
use k8s_openapi::api::rbac::v1::ClusterRole;

use crate::objects::{spec, users, with_cleanup};
use crate::template::{Template, message};
use crate::world::*;

async fn events(w: &World, template: &Template<'_>, count: usize) -> Vec<String> {
    let about = ListParams::default().fields(&format!("involvedObject.uid={}", template.uid));
    eventually("the Events are there", async || {
        let events = w.api::<Event>("").list(&about).await.unwrap();
        let notes: Vec<_> = events
            .iter()
            .map(|event| event.data["message"].as_str().unwrap().to_owned())
            .collect();
        if notes.len() >= count {
            Ok(notes)
        } else {
            Err(notes)
        }
    })
    .await
}

#[tokio::test]
async fn a_missing_role_shows_until_it_exists() {
    let Some(w) = World::shared().await else {
        return;
    };
    let home = w.namespace("home", None).await;
    let role = w.name("late");
    let template = w
        .template(&home, "t", spec(&role, &["someone"], Value::Null))
        .await;
    assert!(message(&template.reports("ClusterRoleNotFound", &[&home]).await).contains(&role));
    w.create_role(&role, json!([])).await;
    template.binds(&[&home]).await;
    w.delete::<ClusterRole>("", &role).await;
    template.reports("ClusterRoleNotFound", &[&home]).await;
}

#[tokio::test]
async fn a_forged_status_is_corrected_and_grants_nothing() {
    let Some(w) = World::shared().await else {
        return;
    };
    let home = w.namespace("home", None).await;
    let other = w.namespace("other", None).await;
    let ada = w.name("ada");
    let template = w
        .template(&home, "t", spec("pods", &[&ada], Value::Null))
        .await;
    template.binds(&[&home]).await;
    let long_ago = "2020-01-01T00:00:00Z";
    template
        .set_status(json!({"boundNamespaces": [other, other], "lastSyncTime": long_ago}))
        .await;
    assert_eq!(
        template.binds(&[&home]).await["lastSyncTime"],
        long_ago,
        "no binding was changed"
    );
    assert!(!w.can(&ada, "pods", &other).await);

    template.set(json!({"subjects": users(&["someone"])})).await;
    assert_ne!(template.binds(&[&home]).await["lastSyncTime"], long_ago);
}

#[tokio::test]
async fn one_event_sums_up_each_pass_that_changed_something() {
    let Some(w) = World::alone().await else {
        return;
    };
    let a = w.namespace("a", "old").await;
    let b = w.namespace("b", "old").await;
    let c = w.namespace("c", "new").await;
    // Restarted so that its first pass is sure to see all three.
    w.start_operator(&[]).await;
    let template = w
        .template(
            &a,
            "t",
            with_cleanup(spec("pods", &["someone"], w.selector("old"))),
        )
        .await;
    template.binds(&[&a, &b]).await;
    template.set(json!({"autoCleanup": false})).await;
    template.binds(&[&a, &b]).await;
    template
        .set(json!({"autoCleanup": true, "targetNamespaces": w.selector("new")}))
        .await;
    let second = format!("granted in 1 namespace ({c}); revoked in 2 namespaces ({a}, {b})");
    assert_eq!(
        events(&w, &template, 2).await,
        [format!("granted in 2 namespaces ({a}, {b})"), second]
    );
}

#[tokio::test]
async fn kubectl_shows_role_readiness_and_age() {
    let Some(w) = World::shared().await else {
        return;
    };
    let home = w.namespace("home", None).await;
    let template = w
        .template(&home, "t", spec("pods", &["someone"], Value::Null))
        .await;
    template.binds(&[&home]).await;
    let table = w.kubectl(&format!("get rbt -n {home}"));
    let rows: Vec<Vec<_>> = table
        .lines()
        .map(|line| line.split_whitespace().collect())
        .collect();
    assert_eq!(rows[0], ["NAME", "ROLE", "READY", "AGE"]);
    assert_eq!(rows[1][..3], [&template.name, "pods", "True"]);
}

#[tokio::test]
async fn a_new_namespace_takes_three_writes_and_rest_takes_none() {
    let Some(w) = World::alone().await else {
        return;
    };
    let a = w.namespace("a", "on").await;
    let subjects = json!([
        {"kind": "User", "name": "twice"},
        {"kind": "User", "name": "twice", "apiGroup": ""},
        {"kind": "Group", "name": "g", "namespace": ""},
        {"kind": "ServiceAccount", "name": "bot", "apiGroup": ""},
    ]);
    let template = w
        .template(
            &a,
            "t",
            json!({"clusterRoleName": "pods", "subjects": subjects, "targetNamespaces": w.selector("on")}),
        )
        .await;
    let cluster = w
        .template("", "t", spec("pods", &[&w.name("ada")], Value::Null))
        .await;
    template.binds(&[&a]).await;
    cluster.reports("Synced", &[]).await;
    events(&w, &template, 1).await;
    events(&w, &cluster, 1).await;

    // A new process has nothing in memory that could spare it a write.
    w.kill_operator();
    // Its webhook has a new port, which it writes into the CRD and the configuration. The server then turns requests away while it reloads.
    let counts = |write: &crdsmith_envtest::Request| {
        let callers = [
            "customresourcedefinitions",
            "validatingwebhookconfigurations",
        ];
        !callers.contains(&write.resource.as_str()) && write.code != 429
    };
    let own_writes = || w.writes().into_iter().filter(counts);
    let logged = |write: &crdsmith_envtest::Request| {
        (write.resource == "events" || write.subresource == "status")
            && write.code < 300
            && write.name.starts_with(&template.name)
    };
    eventually("both Events and both statuses are logged", async || {
        own_writes().filter(logged).count() >= 4
    })
    .await;
    let before = own_writes().count();
    w.start_operator(&[]).await;
    w.idle_after(1).await;
    template
        .patch(json!({"metadata": {"labels": {"wake": "up"}}}))
        .await;
    w.idle_after(2).await;
    let b = w.namespace("b", "on").await;
    template.binds(&[&a, &b]).await;
    events(&w, &template, 2).await;
    w.idle_after(3).await;

    let writes = eventually("the last write is logged", async || {
        let mut writes: Vec<_> = own_writes()
            .skip(before)
            .map(|write| format!("{} {} {}", write.verb, write.resource, write.code))
            .collect();
        writes.sort();
        Some(writes).filter(|writes| writes.len() >= 3)
    });
    assert_eq!(
        writes.await,
        [
            "create events 201",
            "create rolebindings 201",
            "patch rolebindingtemplates 200"
        ]
    );
}
