//! A template's bindings end with it, however it goes.

use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::RoleBinding;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use rbac_operator::api::v1::RoleBindingTemplate;

use crate::objects::{spec, users};
use crate::template::Template;
use crate::world::*;

/// A template that has bound Ada in two namespaces other than its own.
async fn spread(w: &World) -> (Template<'_>, [String; 4]) {
    let a = w.namespace("a", "on").await;
    let b = w.namespace("b", "on").await;
    let home = w.namespace("home", None).await;
    let ada = w.name("ada");
    let template = w
        .template(&home, "t", spec("pods", &[&ada], w.selector("on")))
        .await;
    template.binds(&[&a, &b]).await;
    (template, [a, b, home, ada])
}

async fn assert_all_gone(template: &Template<'_>) {
    template.gone().await;
    assert_eq!(template.bindings().await, [].into());
}

#[tokio::test]
async fn deleting_a_template_removes_selected_and_kept_bindings() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, [a, b, _, ada]) = spread(&w).await;
    assert!(
        template
            .bindings()
            .await
            .values()
            .all(|binding| binding.metadata.owner_references.is_none())
    );
    w.label(&b, None).await;
    w.patch::<RoleBinding>(&b, &template.binding, json!({"metadata": {"labels": null}}))
        .await;
    template.delete().await;
    assert_all_gone(&template).await;
    w.loses(&ada, "pods", &a).await;
}

#[tokio::test]
async fn deleting_its_namespace_removes_its_bindings_elsewhere() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, [_, _, home, _]) = spread(&w).await;
    w.delete::<Namespace>("", &home).await;
    assert_all_gone(&template).await;
}

#[tokio::test]
async fn an_undecodable_status_does_not_stop_a_revocation() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, [a, b, _, ada]) = spread(&w).await;
    // The server's check of the format lets this offset through.
    template
        .set_status(json!({"lastSyncTime": "2020-01-01T00:00:00+99:99"}))
        .await;
    template
        .set(json!({"subjects": users(&[&w.name("bob")])}))
        .await;
    w.loses(&ada, "pods", &a).await;
    template.binds(&[&a, &b]).await;
}

#[tokio::test]
async fn a_template_whose_spec_is_undecodable_is_still_cleaned_up() {
    let Some(w) = World::alone().await else {
        return;
    };
    let (template, [a, _, home, _]) = spread(&w).await;
    // As after a rollback of the operator: the CRD admits what this version can't read.
    let crd = "rolebindingtemplates.rbac.crdsmith.io";
    let versions = w
        .api::<CustomResourceDefinition>("")
        .get(crd)
        .await
        .unwrap()
        .data["spec"]["versions"]
        .clone();
    let mut loose = versions.clone();
    let v1 = loose
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .find(|version| version["name"] == "v1")
        .unwrap();
    v1["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["autoCleanup"] =
        json!({"type": "string"});
    w.patch::<CustomResourceDefinition>("", crd, json!({"spec": {"versions": loose}}))
        .await;
    let spoil = format!(
        r#"patch rbt {} -n {home} --type=merge -p {{"spec":{{"autoCleanup":"maybe"}}}}"#,
        template.name
    );
    eventually("the schema is loosened", async || {
        w.plane.kubectl(&spoil.split(' ').collect::<Vec<_>>(), "")
    })
    .await;
    let read =
        async || serde_json::to_value(template.api.get(&template.name).await.unwrap()).unwrap();
    assert!(serde_json::from_value::<RoleBindingTemplate>(read().await).is_err());
    eventually("it no longer claims to be ready", async || {
        read().await["status"].is_null()
    })
    .await;

    w.template(&a, "other", spec("pods", &["someone"], Value::Null))
        .await
        .binds(&[&a])
        .await;
    template.delete().await;
    assert_all_gone(&template).await;
    w.patch::<CustomResourceDefinition>("", crd, json!({"spec": {"versions": versions}}))
        .await;
}

#[tokio::test]
async fn orphans_are_swept_and_a_namesake_does_not_inherit_them() {
    let Some(w) = World::alone().await else {
        return;
    };
    let (first, [a, b, home, ada]) = spread(&w).await;
    let second = w
        .template(&home, "second", spec("secrets", &[&ada], w.selector("on")))
        .await;
    second.binds(&[&a, &b]).await;

    w.kill_operator();
    for template in [&first, &second] {
        template
            .patch(json!({"metadata": {"finalizers": null}}))
            .await;
        template.delete().await;
    }
    w.label(&b, None).await;
    let namesake = w
        .template(&home, "second", spec("secrets", &[&ada], w.selector("on")))
        .await;
    w.start_operator(&[]).await;

    eventually("the orphans are gone", async || {
        first.bindings().await.is_empty()
    })
    .await;
    w.loses(&ada, "pods", &a).await;
    namesake.binds(&[&a]).await;
    let requests = w.plane.requests(ACCOUNT).unwrap();
    let asked = requests
        .iter()
        .position(|it| it.verb == "get" && it.name == first.name && it.code == 404);
    let swept = requests
        .iter()
        .position(|it| it.verb == "delete" && it.name == first.binding);
    assert!(
        asked.unwrap() < swept.unwrap(),
        "the server is asked before anything is swept"
    );
}
