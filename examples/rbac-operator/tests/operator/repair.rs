//! Changes to a template, and to bindings behind its back.

use crdsmith::kube::ResourceExt;
use k8s_openapi::api::admissionregistration::v1::{
    ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
};
use k8s_openapi::api::rbac::v1::RoleBinding;

use crate::objects::{binding, spec, users, with_cleanup};
use crate::template::{Template, message};
use crate::world::*;

/// A template that has bound Ada in its own namespace.
async fn bound(w: &World) -> (Template<'_>, String, String) {
    let home = w.namespace("home", None).await;
    let ada = w.name("ada");
    let template = w
        .template(&home, "t", spec("pods", &[&ada], Value::Null))
        .await;
    template.binds(&[&home]).await;
    w.gains(&ada, "pods", &home).await;
    (template, home, ada)
}

#[tokio::test]
async fn a_changed_role_replaces_the_binding_and_no_subjects_revokes() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, home, ada) = bound(&w).await;
    template.set(json!({"clusterRoleName": "secrets"})).await;
    w.gains(&ada, "secrets", &home).await;
    assert!(!w.can(&ada, "pods", &home).await);

    template.set(json!({"subjects": []})).await;
    w.loses(&ada, "secrets", &home).await;
    template.binds(&[]).await;
}

#[tokio::test]
async fn an_edited_or_deleted_binding_is_repaired() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, home, ada) = bound(&w).await;
    let essence = |binding: &RoleBinding| (binding.subjects.clone(), binding.labels().clone());
    let original = essence(&template.bindings().await[&home]);
    let repaired = async || {
        eventually("it is as it was", async || {
            template.bindings().await.get(&home).map(essence).as_ref() == Some(&original)
        })
        .await;
        w.gains(&ada, "pods", &home).await;
    };
    for edit in [
        json!({"subjects": users(&[&ada, "intruder"])}),
        json!({"subjects": null}),
        json!({"metadata": {"labels": null}, "subjects": users(&["intruder"])}),
        json!({"metadata": {"labels": {UID_LABEL: "forged"}}}),
    ] {
        w.patch::<RoleBinding>(&home, &template.binding, edit).await;
        repaired().await;
    }
    w.delete::<RoleBinding>(&home, &template.binding).await;
    repaired().await;
}

#[tokio::test]
async fn a_binding_that_is_not_ours_is_never_touched() {
    let Some(w) = World::shared().await else {
        return;
    };
    let free = w.namespace("free", "on").await;
    let taken = w.namespace("taken", None).await;
    let ada = w.name("ada");
    let template = w
        .template(
            &free,
            "t",
            with_cleanup(spec("pods", &[&ada], w.selector("on"))),
        )
        .await;
    template.binds(&[&free]).await;
    let mut copy = binding("copy", "secrets", &["owner"]);
    copy["metadata"]["labels"] = json!(template.bindings().await[&free].labels());
    let theirs = [
        w.create::<RoleBinding>(&taken, binding(&template.binding, "secrets", &["owner"]))
            .await,
        w.create::<RoleBinding>(&taken, copy).await,
    ];

    w.label(&taken, "on").await;
    let status = template.reports("PartialFailure", &[&free]).await;
    assert!(message(&status).contains(&taken), "{status}");
    template.delete().await;
    template.gone().await;
    for binding in theirs {
        let now = w
            .api::<RoleBinding>(&taken)
            .get(&binding.name_any())
            .await
            .unwrap();
        assert_eq!(now.resource_version(), binding.resource_version());
    }
}

#[tokio::test]
async fn a_subject_that_the_server_refuses_does_not_save_a_removed_one() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, home, ada) = bound(&w).await;
    let bob = w.name("bob");
    for (subject, reason) in [
        (
            json!({"kind": "ServiceAccount", "name": "Not A Name"}),
            "PartialFailure",
        ),
        (json!({"kind": "Robot", "name": "r2"}), "InvalidSubject"),
        (
            json!({"kind": "User", "name": "u", "apiGroup": "apps"}),
            "InvalidSubject",
        ),
    ] {
        template
            .set(json!({"subjects": users(&[&ada, &bob])}))
            .await;
        w.gains(&bob, "pods", &home).await;
        template
            .set(json!({"subjects": [{"kind": "User", "name": ada}, subject]}))
            .await;
        w.loses(&bob, "pods", &home).await;
        template.reports(reason, &[&home]).await;
        assert!(w.can(&ada, "pods", &home).await);
    }
}

#[tokio::test]
async fn a_finalizer_on_a_binding_does_not_keep_its_grant() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, home, ada) = bound(&w).await;
    w.patch::<RoleBinding>(
        &home,
        &template.binding,
        json!({"metadata": {"finalizers": ["test.io/hold"]}}),
    )
    .await;
    template.set(json!({"clusterRoleName": "secrets"})).await;
    w.loses(&ada, "pods", &home).await;
    template.reports("PartialFailure", &[]).await;

    w.patch::<RoleBinding>(
        &home,
        &template.binding,
        json!({"metadata": {"finalizers": null}}),
    )
    .await;
    w.gains(&ada, "secrets", &home).await;
}

#[tokio::test]
async fn a_failure_in_one_namespace_does_not_hold_up_the_rest() {
    let Some(w) = World::shared().await else {
        return;
    };
    let a = w.namespace("a", "on").await;
    let b = w.namespace("b", "on").await;
    let c = w.namespace("c", "on").await;
    let policy = w.name("closed");
    let ada = w.name("ada");
    let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE"], "resources": ["rolebindings"]});
    let validation = json!({"expression": format!("request.namespace != '{a}'"), "message": "closed for repairs"});
    let closed =
        json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]});
    w.create::<ValidatingAdmissionPolicy>(
        "",
        json!({"metadata": {"name": policy}, "spec": closed}),
    )
    .await;
    let deny = json!({"policyName": policy, "validationActions": ["Deny"]});
    w.create::<ValidatingAdmissionPolicyBinding>(
        "",
        json!({"metadata": {"name": policy}, "spec": deny}),
    )
    .await;
    let probe = format!("create rolebinding probe --clusterrole=pods --dry-run=server -n {a}");
    eventually("the policy is enforced", async || {
        w.plane
            .kubectl(&probe.split(' ').collect::<Vec<_>>(), "")
            .is_err()
    })
    .await;

    let template = w
        .template(&b, "t", spec("pods", &[&ada], w.selector("on")))
        .await;
    let status = template.reports("PartialFailure", &[&b, &c]).await;
    assert!(
        message(&status).contains(&format!("({a})"))
            && message(&status).contains("closed for repairs"),
        "{status}"
    );
    w.gains(&ada, "pods", &c).await;

    w.delete::<ValidatingAdmissionPolicyBinding>("", &policy)
        .await;
    template.binds(&[&a, &b, &c]).await;
}

#[tokio::test]
async fn a_binding_with_no_labels_and_no_managed_fields_is_found_by_its_name() {
    let Some(w) = World::shared().await else {
        return;
    };
    let (template, home, ada) = bound(&w).await;
    let eve = w.name("eve");
    let hide = json!({"metadata": {"labels": null, "managedFields": [{}]}, "subjects": users(&[&ada, &eve])});
    w.patch::<RoleBinding>(&home, &template.binding, hide.clone())
        .await;
    eventually("it is repaired", async || {
        template.bindings().await[&home]
            .labels()
            .contains_key(UID_LABEL)
    })
    .await;
    w.loses(&eve, "pods", &home).await;

    w.patch::<RoleBinding>(&home, &template.binding, hide).await;
    template.delete().await;
    w.loses(&ada, "pods", &home).await;
}
