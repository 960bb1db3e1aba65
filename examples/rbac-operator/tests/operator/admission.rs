//! The warning about a missing ClusterRole.

use std::fs;

use crate::objects::spec;
use crate::world::*;

/// Applies these objects, and gives the warnings that kubectl prints.
fn warnings(w: &World, namespace: &str, objects: &[Value]) -> String {
    let file = w.plane.kubeconfig().with_file_name(w.name("objects"));
    let list = json!({ "apiVersion": "v1", "kind": "List", "items": objects });
    fs::write(&file, list.to_string()).unwrap();
    let mut apply = w.plane.kubectl_command();
    let output = apply
        .args(["apply", "-n", namespace, "-f"])
        .arg(file)
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{printed}");
    printed
}

fn template(kind: &str, name: &str, role: &str) -> Value {
    let mut spec = spec(role, &[], Value::Null);
    spec.as_object_mut().unwrap().remove("targetNamespaces");
    json!({ "apiVersion": "rbac.crdsmith.io/v1", "kind": kind, "metadata": { "name": name }, "spec": spec })
}

#[tokio::test]
async fn a_missing_role_draws_a_warning_and_an_operator_that_is_down_stops_nothing() {
    let Some(w) = World::alone().await else {
        return;
    };
    w.plane.await_webhooks("rbac-operator").await.unwrap();
    let home = w.namespace("home", None).await;
    for kind in ["RoleBindingTemplate", "ClusterRoleBindingTemplate"] {
        let missing = warnings(&w, &home, &[template(kind, &w.name("missing"), "a,b=c")]);
        assert!(
            missing.starts_with(r#"Warning: the ClusterRole "a,b=c" does not exist"#),
            "{missing}"
        );
        assert_eq!(
            warnings(&w, &home, &[template(kind, &w.name("sound"), "pods")]),
            ""
        );
    }
    let name = w.name("fresh");
    let role = json!({ "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": { "name": name } });
    assert_eq!(
        warnings(
            &w,
            &home,
            &[role, template("RoleBindingTemplate", "fresh", &name)]
        ),
        ""
    );

    w.kill_operator();
    assert_eq!(
        warnings(
            &w,
            &home,
            &[template("RoleBindingTemplate", "later", "nothing")]
        ),
        ""
    );
}

#[tokio::test]
async fn it_runs_with_no_configuration_and_no_rights_on_one() {
    let Some(w) = World::alone().await else {
        return;
    };
    w.kill_operator();
    let mut role: Value =
        serde_json::from_str(&w.kubectl("get clusterrole rbac-operator -o json")).unwrap();
    let is_new = |rule: &Value| rule["resources"] == json!(["validatingwebhookconfigurations"]);
    let index = role["rules"]
        .as_array()
        .unwrap()
        .iter()
        .position(is_new)
        .unwrap();
    role["rules"].as_array_mut().unwrap().remove(index);
    w.plane
        .kubectl(&["replace", "-f", "-"], &role.to_string())
        .unwrap();
    w.kubectl("delete validatingwebhookconfiguration rbac-operator");

    let operator = w.spawn_operator(&[]).await;
    let home = w.namespace("home", None).await;
    let template = w
        .template(&home, "t", spec("pods", &[&w.name("ada")], Value::Null))
        .await;
    template.binds(&[&home]).await;
    let old = "rolebindingtemplates.v1alpha1.rbac.crdsmith.io";
    let converted = w.kubectl(&format!("get {old} -n {home} -o jsonpath={{..roleName}}"));
    assert_eq!(converted, "pods");

    // The upgrade of its manifests takes no restart.
    w.kubectl(&format!(
        "apply --server-side --force-conflicts -k {CONFIG}"
    ));
    w.plane.await_webhooks("rbac-operator").await.unwrap();
    let log = operator.process.log();
    assert_eq!(
        log.matches("can't watch the ValidatingWebhookConfiguration")
            .count(),
        1,
        "{log}"
    );
}
