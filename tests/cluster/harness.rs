//! What a test can ask of a control plane.

use crdsmith_envtest::Error;
use crdsmith_tests::{ControlPlane, control_plane, eventually, new_namespace};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::Api;
use serde_json::json;

fn crd(plural: &str, kind: &str, type_: &str) -> CustomResourceDefinition {
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": type_}}});
    let names = json!({"plural": plural, "kind": kind});
    let spec =
        json!({"group": "harness.test", "scope": "Cluster", "names": names, "versions": [version]});
    serde_json::from_value(
        json!({"metadata": {"name": format!("{plural}.harness.test")}, "spec": spec}),
    )
    .unwrap()
}

#[tokio::test]
async fn an_installed_crd_is_served_and_a_refused_one_says_why() {
    let Some(plane) = control_plane() else { return };
    plane
        .install_crds(&[crd("cups", "Cup", "object")])
        .await
        .unwrap();
    let cup = "{apiVersion: harness.test/v1, kind: Cup, metadata: {name: a}}";
    assert_eq!(
        plane
            .kubectl(&["create", "-o=name", "-f-"], &format!("---\n{cup}"))
            .unwrap(),
        "cup.harness.test/a\n"
    );

    for (refused, why) in [
        (crd("mugs", "Cup", "object"), "already in use"),
        (crd("jugs", "Jug", "string"), "object"),
    ] {
        let error = plane.install_crds(&[refused]).await.unwrap_err();
        assert!(
            matches!(&error, Error::Crd { reason, .. } if reason.contains(why)),
            "{error}"
        );
    }
}

#[tokio::test]
async fn users_have_only_their_own_rights_and_their_requests_are_logged() {
    let Some(plane) = control_plane() else { return };
    let namespace = new_namespace(plane, "users").await;
    let kubectl = |line: &str| {
        plane.kubectl(
            &[&["-n", &namespace], &*line.split(' ').collect::<Vec<_>>()].concat(),
            "",
        )
    };
    kubectl("create role reader --verb=list --resource=configmaps").unwrap();
    kubectl(&format!(
        "create rolebinding reader --role=reader --group=readers --serviceaccount={namespace}:bot"
    ))
    .unwrap();

    for user in [
        plane.user("ada", &["readers"]).unwrap(),
        plane.service_account(&namespace, "bot").await.unwrap(),
    ] {
        let maps = Api::<ConfigMap>::namespaced(user.client(), &namespace);
        eventually("the binding takes effect", async || {
            maps.list(&Default::default()).await
        })
        .await;
        let refusal = kubectl(&format!(
            "--kubeconfig={} create configmap a",
            user.kubeconfig().display()
        ))
        .unwrap_err();
        assert!(
            refusal
                .to_string()
                .contains(&format!("User \"{}\" cannot create", user.name())),
            "{refusal}"
        );

        let writes = eventually("the write is logged", async || {
            let writes: Vec<_> = plane
                .requests(user.name())
                .unwrap()
                .into_iter()
                .filter(|it| it.is_write())
                .collect();
            Some(writes).filter(|writes| !writes.is_empty())
        });
        let writes: Vec<_> = writes
            .await
            .into_iter()
            .map(|it| (it.verb, it.resource, it.code))
            .collect();
        assert_eq!(
            writes,
            [("create".to_owned(), "configmaps".to_owned(), 403)]
        );
    }
}

#[tokio::test]
async fn data_outlives_the_api_server_and_the_controllers_finish_a_deletion() {
    let Some(plane) = ControlPlane::start_or_skip() else {
        return;
    };
    let name = new_namespace(&plane, "kept").await;
    let namespaces = Api::<Namespace>::all(plane.client());
    plane.kill_api_server();
    namespaces.get(&name).await.unwrap_err();
    plane.start_api_server().unwrap();
    namespaces.delete(&name, &Default::default()).await.unwrap();

    plane.start_controllers().unwrap();
    eventually("the namespace is gone", async || {
        namespaces.get_opt(&name).await.unwrap().is_none()
    })
    .await;
}

#[tokio::test]
async fn a_control_plane_is_of_the_version_that_is_asked_for() {
    let error = ControlPlane::start_version("1.29").unwrap_err().to_string();
    assert!(
        error.ends_with("only of 1.30, 1.31, 1.32, 1.33, 1.34"),
        "{error}"
    );

    let Some(plane) = ControlPlane::shared_version("1.30") else {
        return;
    };
    let version = plane.client().apiserver_version().await.unwrap();
    assert_eq!((&*version.major, &*version.minor), ("1", "30"));
}
