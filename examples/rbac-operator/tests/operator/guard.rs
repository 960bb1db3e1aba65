//! Nobody gains through a template what they could not grant directly.

use crdsmith::kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use crdsmith::kube::{Api, ResourceExt};
use k8s_openapi::api::admissionregistration::v1::{
    ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
};
use rbac_operator::api::v1::{ClusterRoleBindingTemplate, RoleBindingTemplate};

use crate::objects::{api, object, spec, users, with_cleanup};
use crate::template::message;
use crate::world::*;

/// Makes a user who can write any template, and can bind the role `pods` in `namespace`, or with `""` in all.
async fn author(w: &World, word: &str, namespace: &str) -> crdsmith::kube::Client {
    let user = w.name(word);
    let group = "rbac.authorization.k8s.io";
    let rules = json!([
        {"apiGroups": [group], "resources": ["rolebindings", "clusterrolebindings"], "verbs": ["create"]},
        {"apiGroups": [group], "resources": ["clusterroles"], "resourceNames": ["pods"], "verbs": ["bind"]},
    ]);
    w.create_role(&w.name("binder"), rules).await;
    w.bind("", "template-author", &user).await;
    w.bind(namespace, &w.name("binder"), &user).await;
    for (group, resource) in [
        (group, "rolebindings"),
        ("rbac.crdsmith.io", "rolebindingtemplates"),
    ] {
        let attributes =
            json!({"verb": "create", "group": group, "resource": resource, "namespace": namespace});
        eventually("the rights take effect", async || {
            w.allows(&user, attributes.clone()).await
        })
        .await;
    }
    w.plane.user(&user, &[]).unwrap().client()
}

fn assert_refused(answer: crdsmith::kube::Result<DynamicObject>, permission: &str) {
    let error = answer.unwrap_err().to_string();
    assert!(
        error.contains(&format!("you need permission to {permission}")),
        "{error}"
    );
}

async fn merge(
    api: &Api<DynamicObject>,
    name: &str,
    patch: Value,
) -> crdsmith::kube::Result<DynamicObject> {
    api.patch(name, &PatchParams::default(), &Patch::Merge(patch))
        .await
}

#[tokio::test]
async fn a_tenant_grants_only_what_it_could_bind_and_only_there() {
    let Some(w) = World::shared().await else {
        return;
    };
    let home = w.namespace("home", None).await;
    let other = w.namespace("other", "on").await;
    let ada = w.name("ada");
    let tenant = author(&w, "tenant", &home).await;
    let create = async |namespace: &str, spec: Value| {
        let template =
            object::<RoleBindingTemplate>(json!({"metadata": {"name": "t"}, "spec": spec}));
        api::<RoleBindingTemplate>(tenant.clone(), namespace)
            .create(&Default::default(), &template)
            .await
    };
    assert_refused(
        create(&home, spec("cluster-admin", &[&ada], Value::Null)).await,
        "bind ClusterRole cluster-admin",
    );
    assert_refused(
        create(&other, spec("pods", &[&ada], Value::Null)).await,
        "create rolebindings in namespace",
    );
    for selector in [json!({}), w.selector("on")] {
        assert_refused(
            create(&home, spec("pods", &[&ada], selector)).await,
            "create rolebindings cluster-wide",
        );
    }
    let cluster = object::<ClusterRoleBindingTemplate>(
        json!({"metadata": {"name": "t"}, "spec": spec("pods", &[&ada], Value::Null)}),
    );
    let answer = api::<ClusterRoleBindingTemplate>(tenant.clone(), "")
        .create(&Default::default(), &cluster)
        .await;
    assert_refused(answer, "create clusterrolebindings");

    create(&home, spec("pods", &[&ada], Value::Null))
        .await
        .unwrap();
    w.gains(&ada, "pods", &home).await;
    let own = api::<RoleBindingTemplate>(tenant, &home);
    assert_refused(
        merge(&own, "t", json!({"spec": {"clusterRoleName": "secrets"}})).await,
        "bind ClusterRole secrets",
    );
    assert_refused(
        merge(&own, "t", json!({"spec": {"targetNamespaces": {}}})).await,
        "create rolebindings cluster-wide",
    );
}

#[tokio::test]
async fn a_tenant_cannot_grant_through_a_template_that_reaches_or_once_reached_further() {
    let Some(w) = World::shared().await else {
        return;
    };
    let home = w.namespace("home", "on").await;
    let other = w.namespace("other", "on").await;
    let ada = w.name("ada");
    let eve = w.name("eve");
    let tenant = api::<RoleBindingTemplate>(author(&w, "tenant", &home).await, &home);
    let platform = api::<RoleBindingTemplate>(author(&w, "platform", "").await, &home);
    let template = w
        .template(&home, "t", spec("pods", &[&ada], w.selector("on")))
        .await;
    template.binds(&[&home, &other]).await;

    let add_eve = json!({"spec": {"subjects": users(&[&ada, &eve])}});
    let narrow = json!({"spec": {"targetNamespaces": null}});
    for patch in [&add_eve, &narrow] {
        assert_refused(
            merge(&tenant, &template.name, patch.clone()).await,
            "create rolebindings cluster-wide",
        );
    }
    merge(
        &tenant,
        &template.name,
        json!({"metadata": {"labels": {"harmless": "yes"}}}),
    )
    .await
    .unwrap();
    merge(&platform, &template.name, narrow).await.unwrap();
    merge(&tenant, &template.name, add_eve).await.unwrap();
    w.gains(&eve, "pods", &home).await;
    template.binds(&[&home, &other]).await;
    assert!(!w.can(&eve, "pods", &other).await);
}

#[tokio::test]
async fn the_old_version_is_guarded_and_so_are_its_annotations() {
    let Some(w) = World::shared().await else {
        return;
    };
    let home = w.namespace("home", None).await;
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(
        "rbac.crdsmith.io",
        "v1alpha1",
        "RoleBindingTemplate",
    ));
    let old =
        Api::<DynamicObject>::namespaced_with(author(&w, "tenant", &home).await, &home, &resource);
    let create = async |spec: Value| {
        old.create(
            &Default::default(),
            &DynamicObject::new("t", &resource).data(json!({"spec": spec})),
        )
        .await
    };
    assert_refused(
        create(json!({"roleName": "cluster-admin", "subjects": []})).await,
        "bind ClusterRole cluster-admin",
    );
    assert_refused(
        create(json!({"roleName": "pods", "subjects": [], "namespaceSelector": {}})).await,
        "create rolebindings",
    );
    create(json!({"roleName": "pods", "subjects": users(&["someone"])}))
        .await
        .unwrap();

    let template = w
        .template(
            &home,
            "wide",
            with_cleanup(spec("pods", &[], w.selector("on"))),
        )
        .await;
    template.binds(&[]).await;
    assert!(
        !old.get(&template.name)
            .await
            .unwrap()
            .annotations()
            .is_empty(),
        "autoCleanup is kept in an annotation"
    );
    assert_refused(
        merge(
            &old,
            &template.name,
            json!({"metadata": {"annotations": null}}),
        )
        .await,
        "create rolebindings",
    );
}

#[tokio::test]
async fn without_the_guard_it_revokes_but_grants_nothing() {
    let Some(w) = World::alone().await else {
        return;
    };
    let a = w.namespace("a", "on").await;
    let b = w.namespace("b", "on").await;
    let c = w.namespace("c", None).await;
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
    template.binds(&[&a, &b]).await;

    let policy = w.api::<ValidatingAdmissionPolicy>("");
    w.remove_guard(&policy).await;
    template
        .set(json!({"subjects": users(&[&ada, &eve])}))
        .await;
    w.label(&c, "on").await;
    w.label(&b, None).await;
    let cluster = w
        .template("", "t", spec("secrets", &[&eve], Value::Null))
        .await;
    assert!(
        message(&template.reports("Unguarded", &[&a]).await)
            .contains(&format!("{GUARD} is missing"))
    );
    cluster.reports("Unguarded", &[]).await;
    w.loses(&bob, "pods", &a).await;
    w.loses(&ada, "pods", &b).await;
    assert!(w.can(&ada, "pods", &a).await);
    assert!(
        !w.can(&eve, "pods", &a).await
            && !w.can(&ada, "pods", &c).await
            && !w.can(&eve, "secrets", "").await
    );

    w.start_operator(&["--allow-unguarded"]).await;
    w.gains(&eve, "pods", &c).await;
    w.gains(&eve, "secrets", "").await;
}

#[tokio::test]
async fn a_weakened_guard_counts_as_missing() {
    let Some(w) = World::alone().await else {
        return;
    };
    let home = w.namespace("home", None).await;
    let template = w
        .template(&home, "t", spec("pods", &["someone"], Value::Null))
        .await;
    let policy = w.api::<ValidatingAdmissionPolicy>("");
    let binding = w.api::<ValidatingAdmissionPolicyBinding>("");
    let creates = json!({"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["*"]});
    for (api, change, why) in [
        (
            &binding,
            json!({"validationActions": ["Warn"]}),
            "lacks the action Deny",
        ),
        (
            &binding,
            json!({"policyName": "another"}),
            "names another policy",
        ),
        (
            &binding,
            json!({"matchResources": {"namespaceSelector": w.selector("on")}}),
            "does not cover",
        ),
        (&policy, json!({"failurePolicy": "Ignore"}), "ignores"),
        (
            &policy,
            json!({"matchConstraints": {"matchPolicy": "Exact"}}),
            "does not cover",
        ),
        (
            &policy,
            json!({"matchConstraints": {"resourceRules": [creates]}}),
            "does not cover",
        ),
    ] {
        template.binds(&[&home]).await;
        merge(api, GUARD, json!({"spec": change})).await.unwrap();
        let status = template.reports("Unguarded", &[&home]).await;
        assert!(message(&status).contains(why), "{status}");
        w.remove_guard(api).await;
        template
            .status_where("Unguarded", |status| message(status).contains("is missing"))
            .await;
        w.restore_guard().await;
    }
    template.binds(&[&home]).await;
}

#[tokio::test]
async fn the_operators_own_role_goes_no_further_than_its_work() {
    let Some(w) = World::shared().await else {
        return;
    };
    let rbac = "rbac.authorization.k8s.io";
    for (verb, group, resource, namespace) in [
        ("get", "", "secrets", "rbac-operator-system"),
        ("create", "", "secrets", "default"),
        ("patch", "", "namespaces", ""),
        ("escalate", rbac, "clusterroles", ""),
        ("create", rbac, "clusterroles", ""),
        ("create", "rbac.crdsmith.io", "rolebindingtemplates", ""),
        (
            "delete",
            "admissionregistration.k8s.io",
            "validatingadmissionpolicies",
            "",
        ),
        (
            "patch",
            "apiextensions.k8s.io",
            "customresourcedefinitions",
            "",
        ),
    ] {
        let attributes =
            json!({"verb": verb, "group": group, "resource": resource, "namespace": namespace});
        assert!(!w.allows(ACCOUNT, attributes).await, "{verb} {resource}");
    }
    assert!(
        w.allows(
            ACCOUNT,
            json!({"verb": "bind", "group": rbac, "resource": "clusterroles"})
        )
        .await
    );
}
