//! Without `autoCleanup`, a binding outlasts its namespace's selection but can only shrink.

use k8s_openapi::api::rbac::v1::RoleBinding;

use crate::objects::{spec, users};
use crate::template::Template;
use crate::world::*;

/// A template that has bound Ada and Bob in two namespaces, and now selects only the second.
async fn one_kept(w: &World) -> (Template<'_>, [String; 4]) {
    let kept = w.namespace("kept", "on").await;
    let selected = w.namespace("selected", "on").await;
    let ada = w.name("ada");
    let bob = w.name("bob");
    let template = w
        .template(
            &selected,
            "t",
            spec("pods", &[&ada, &bob], w.selector("on")),
        )
        .await;
    template.binds(&[&kept, &selected]).await;
    w.label(&kept, None).await;
    (template, [kept, selected, ada, bob])
}

#[tokio::test]
async fn it_loses_subjects_and_never_gains_one() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, [kept, selected, ada, bob]) = one_kept(&w).await;
    let eve = w.name("eve");
    template
        .set(json!({"subjects": users(&[&ada, &eve])}))
        .await;
    w.gains(&eve, "pods", &selected).await;
    w.loses(&bob, "pods", &kept).await;

    template
        .set(json!({"subjects": users(&[&ada, &bob, &eve])}))
        .await;
    w.gains(&bob, "pods", &selected).await;
    template.binds(&[&kept, &selected]).await;
    assert!(
        w.can(&ada, "pods", &kept).await
            && !w.can(&bob, "pods", &kept).await
            && !w.can(&eve, "pods", &kept).await
    );

    w.label(&kept, "on").await;
    w.gains(&eve, "pods", &kept).await;
}

#[tokio::test]
async fn it_goes_with_its_last_subject() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, [_, selected, ..]) = one_kept(&w).await;
    template
        .set(json!({"subjects": users(&[&w.name("eve")])}))
        .await;
    template.binds(&[&selected]).await;
}

#[tokio::test]
async fn it_goes_when_the_role_changes() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, [kept, selected, ada, _]) = one_kept(&w).await;
    template.set(json!({"clusterRoleName": "secrets"})).await;
    template.binds(&[&selected]).await;
    w.loses(&ada, "pods", &kept).await;
    assert!(!w.can(&ada, "secrets", &kept).await);
}

#[tokio::test]
async fn it_goes_when_cleanup_is_turned_on() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, [kept, selected, ada, _]) = one_kept(&w).await;
    template.set(json!({"autoCleanup": true})).await;
    template.binds(&[&selected]).await;
    w.loses(&ada, "pods", &kept).await;
}

#[tokio::test]
async fn it_is_never_restored() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, [kept, selected, ada, bob]) = one_kept(&w).await;
    w.patch::<RoleBinding>(
        &kept,
        &template.binding,
        json!({"subjects": users(&[&ada, "intruder"])}),
    )
    .await;
    eventually("only Ada is left", async || {
        template.bindings().await[&kept]
            .subjects
            .as_ref()
            .unwrap()
            .len()
            == 1
    })
    .await;
    w.loses(&bob, "pods", &kept).await;

    w.delete::<RoleBinding>(&kept, &template.binding).await;
    template.binds(&[&selected]).await;
}
