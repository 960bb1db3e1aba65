//! ClusterRoleBindingTemplates.

use crdsmith::kube::ResourceExt;
use crdsmith::kube::api::PostParams;
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use rbac_operator::api::v1::ClusterRoleBindingTemplate;

use crate::objects::{binding, object, spec, users};
use crate::world::*;

#[tokio::test]
async fn it_keeps_one_binding_through_a_controller_reference() {
    let Some(w) = World::shared().await else {
        return;
    };
    let ada = w.name("ada");
    let template = w
        .template("", "t", spec("pods", &[&ada], Value::Null))
        .await;
    assert!(template.reports("Synced", &[]).await["lastSyncTime"].is_string());
    w.gains(&ada, "pods", "").await;

    w.patch::<ClusterRoleBinding>(
        "",
        &template.binding,
        json!({"metadata": {"ownerReferences": null}, "subjects": []}),
    )
    .await;
    let owner = eventually("it has its owner again", async || {
        w.api::<ClusterRoleBinding>("")
            .get(&template.binding)
            .await
            .unwrap()
            .owner_references()
            .first()
            .cloned()
    });
    let owner = owner.await;
    assert_eq!(
        (&owner.uid, owner.controller, owner.block_owner_deletion),
        (&template.uid, Some(true), Some(true))
    );
    w.gains(&ada, "pods", "").await;

    template.set(json!({"clusterRoleName": "secrets"})).await;
    w.gains(&ada, "secrets", "").await;
    assert!(!w.can(&ada, "pods", "").await);
    template.set(json!({"subjects": []})).await;
    w.loses(&ada, "secrets", "").await;
    template.set(json!({"subjects": users(&[&ada])})).await;
    w.gains(&ada, "secrets", "").await;

    template.delete().await;
    w.loses(&ada, "secrets", "").await;
}

#[tokio::test]
async fn it_leaves_another_binding_of_its_name_alone_and_takes_the_name_once_free() {
    let Some(w) = World::shared().await else {
        return;
    };
    let name = format!("crbt:{}", w.name("t"));
    let ada = w.name("ada");
    let theirs = w
        .create::<ClusterRoleBinding>("", binding(&name, "pods", &[&w.name("owner")]))
        .await;
    let template = w
        .template("", "t", spec("pods", &[&ada], Value::Null))
        .await;
    template.reports("PartialFailure", &[]).await;
    assert_eq!(
        w.api::<ClusterRoleBinding>("")
            .get(&name)
            .await
            .unwrap()
            .resource_version(),
        theirs.resource_version()
    );

    w.delete::<ClusterRoleBinding>("", &name).await;
    w.gains(&ada, "pods", "").await;
}

#[tokio::test]
async fn its_schema_refuses_a_service_account_with_no_namespace() {
    let Some(w) = World::shared().await else {
        return;
    };
    for (namespace, accepted) in [
        (Value::Null, false),
        (json!(""), false),
        (json!("default"), true),
    ] {
        let spec = json!({"clusterRoleName": "pods", "subjects": [{"kind": "ServiceAccount", "name": "a", "namespace": namespace}]});
        let template = object::<ClusterRoleBindingTemplate>(
            json!({"metadata": {"name": "dry"}, "spec": spec}),
        );
        let dry_run = PostParams {
            dry_run: true,
            ..PostParams::default()
        };
        match w
            .api::<ClusterRoleBindingTemplate>("")
            .create(&dry_run, &template)
            .await
        {
            Ok(_) => assert!(accepted, "{namespace}"),
            Err(error) => assert!(
                !accepted && error.to_string().contains("namespace"),
                "{error}"
            ),
        }
    }
}

#[tokio::test]
async fn deleting_it_revokes_despite_a_finalizer_unless_it_orphans() {
    let Some(w) = World::shared().await else {
        return;
    };
    for cascade in ["orphan", "background"] {
        let user = w.name(cascade);
        let template = w
            .template("", cascade, spec("pods", &[&user], Value::Null))
            .await;
        w.gains(&user, "pods", "").await;
        template
            .patch(json!({"metadata": {"finalizers": ["example.com/hold"]}}))
            .await;
        w.kubectl(&format!(
            "delete crbt {} --wait=false --cascade={cascade}",
            template.name
        ));
        if cascade == "background" {
            w.loses(&user, "pods", "").await;
        }
        template.reports("Deleting", &[]).await;
        eventually("the collector is done", async || {
            template
                .api
                .get(&template.name)
                .await
                .unwrap()
                .finalizers()
                .len()
                == 1
        })
        .await;
        template
            .patch(json!({"metadata": {"finalizers": null}}))
            .await;
    }
    assert!(w.can(&w.name("orphan"), "pods", "").await);
}
