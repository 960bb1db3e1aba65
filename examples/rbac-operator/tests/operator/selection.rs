//! Which namespaces get a binding.

use k8s_openapi::api::core::v1::{ConfigMap, Namespace};

use crate::objects::{spec, with_cleanup};
use crate::template::message;
use crate::world::*;

#[tokio::test]
async fn no_selector_means_its_own_namespace_and_an_empty_one_means_all() {
    let Some(w) = World::shared().await else {
        return;
    };
    let home = w.namespace("home", None).await;
    let other = w.namespace("other", None).await;
    let ada = w.name("ada");
    let template = w
        .template(&home, "t", with_cleanup(spec("pods", &[&ada], Value::Null)))
        .await;
    template.binds(&[&home]).await;
    w.gains(&ada, "pods", &home).await;
    assert!(!w.can(&ada, "pods", &other).await && !w.can(&ada, "secrets", &home).await);

    template.set(json!({"targetNamespaces": {}})).await;
    for namespace in [&other, "default", "kube-system"] {
        w.gains(&ada, "pods", namespace).await;
    }
    assert!(!w.can(&ada, "pods", "").await);

    template.set(json!({"targetNamespaces": null})).await;
    template.binds(&[&home]).await;
    w.loses(&ada, "pods", &other).await;
}

#[tokio::test]
async fn labels_and_all_four_operators_select() {
    let Some(w) = World::shared().await else {
        return;
    };
    let a = w.namespace("a", "red").await;
    let b = w.namespace("b", "blue").await;
    let c = w.namespace("c", None).await;
    let ours = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": [a, b, c]});
    let template = w
        .template(
            &a,
            "t",
            with_cleanup(spec("pods", &[&w.name("ada")], w.selector("blue"))),
        )
        .await;
    template.binds(&[&b]).await;
    for (operator, values, selected) in [
        ("In", json!(["red", "green"]), &[&*a][..]),
        ("NotIn", json!(["red"]), &[&b, &c]),
        ("Exists", json!([]), &[&a, &b]),
        ("DoesNotExist", Value::Null, &[&c]),
    ] {
        let expressions = json!([ours, {"key": w.key(), "operator": operator, "values": values}]);
        template
            .set(
                json!({"targetNamespaces": {"matchLabels": null, "matchExpressions": expressions}}),
            )
            .await;
        template.binds(selected).await;
    }
}

#[tokio::test]
async fn an_invalid_selector_selects_nothing_new_and_still_revokes() {
    let Some(w) = World::shared().await else {
        return;
    };
    let a = w.namespace("a", "on").await;
    let b = w.namespace("b", None).await;
    let ada = w.name("ada");
    let bob = w.name("bob");
    let eve = w.name("eve");
    let template = w
        .template(
            &a,
            "t",
            with_cleanup(spec("pods", &[&ada, &bob], w.selector("on"))),
        )
        .await;
    template.binds(&[&a]).await;
    for (expression, fault) in [
        (
            json!({"key": "k", "operator": "NotIn", "values": []}),
            "needs values",
        ),
        (
            json!({"key": "k", "operator": "DoesNotExist", "values": ["v"]}),
            "takes no values",
        ),
        (json!({"key": "k", "operator": "Near"}), "\"Near\""),
        (
            json!({"key": "not a key", "operator": "DoesNotExist"}),
            "not a label key",
        ),
        (
            json!({"key": "UPPER.io/k", "operator": "DoesNotExist"}),
            "not a label key",
        ),
        (
            json!({"key": "k", "operator": "NotIn", "values": ["a,b"]}),
            "not a label value",
        ),
    ] {
        let selector = json!({"matchLabels": null, "matchExpressions": [expression]});
        template.set(spec("pods", &[&ada, &eve], selector)).await;
        let status = template.reports("InvalidSelector", &[&a]).await;
        assert!(message(&status).contains(fault), "{status}");
    }
    w.loses(&bob, "pods", &a).await;
    assert!(
        w.can(&ada, "pods", &a).await
            && !w.can(&eve, "pods", &a).await
            && !w.can(&ada, "pods", &b).await
    );
}

#[tokio::test]
async fn new_relabelled_and_deleted_namespaces_take_effect() {
    let Some(w) = World::shared().await else {
        return;
    };
    let home = w.namespace("home", None).await;
    let ada = w.name("ada");
    let template = w
        .template(
            &home,
            "t",
            with_cleanup(spec("pods", &[&ada], w.selector("on"))),
        )
        .await;
    template.binds(&[]).await;

    let new = w.namespace("new", "on").await;
    w.gains(&ada, "pods", &new).await;
    w.label(&home, "on").await;
    w.gains(&ada, "pods", &home).await;
    w.label(&home, "off").await;
    w.loses(&ada, "pods", &home).await;
    template.binds(&[&new]).await;
    w.delete::<Namespace>("", &new).await;
    template.binds(&[]).await;
}

#[tokio::test]
async fn a_terminating_namespace_is_skipped() {
    let Some(w) = World::shared().await else {
        return;
    };
    let going = w.namespace("going", "on").await;
    let staying = w.namespace("staying", "on").await;
    w.create::<ConfigMap>(
        &going,
        json!({"metadata": {"name": "anchor", "finalizers": ["test.io/hold"]}}),
    )
    .await;
    w.delete::<Namespace>("", &going).await;
    let template = w
        .template(
            &staying,
            "t",
            spec("pods", &[&w.name("ada")], w.selector("on")),
        )
        .await;
    template.binds(&[&staying]).await;
    assert!(
        !w.writes()
            .iter()
            .any(|write| write.namespace == going && write.name == template.binding)
    );
}

#[tokio::test]
async fn templates_of_one_name_in_two_namespaces_do_not_collide() {
    let Some(w) = World::shared().await else {
        return;
    };
    let a = w.namespace("a", None).await;
    let b = w.namespace("b", None).await;
    let target = w.namespace("c", "on").await;
    let ada = w.name("ada");
    let bob = w.name("bob");
    let longest = "t".repeat(253 - w.name("").len());
    let first = w
        .template(&a, &longest, spec("pods", &[&ada], w.selector("on")))
        .await;
    let second = w
        .template(&b, &longest, spec("secrets", &[&bob], w.selector("on")))
        .await;
    w.gains(&ada, "pods", &target).await;
    w.gains(&bob, "secrets", &target).await;

    first.delete().await;
    w.loses(&ada, "pods", &target).await;
    second.binds(&[&target]).await;
}

#[tokio::test]
async fn a_service_account_with_no_namespace_is_each_targets_own() {
    let Some(w) = World::shared().await else {
        return;
    };
    let a = w.namespace("a", "on").await;
    let b = w.namespace("b", "on").await;
    let subjects = json!([{"kind": "ServiceAccount", "name": "bot"}]);
    w.template(&a, "t", json!({"clusterRoleName": "pods", "subjects": subjects, "targetNamespaces": w.selector("on")}))
        .await;
    w.gains(&format!("system:serviceaccount:{b}:bot"), "pods", &b)
        .await;
    assert!(
        !w.can(&format!("system:serviceaccount:{a}:bot"), "pods", &b)
            .await
    );
}
