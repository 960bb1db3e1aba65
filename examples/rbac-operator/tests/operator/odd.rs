//! Twenty sorts of odd but stored objects, and templates that are very large.

use crdsmith_envtest::__private::{ODD_TIMES, odd_metadata_patches};

use crate::objects::{spec, users};
use crate::world::*;

#[tokio::test]
async fn it_starts_among_odd_objects_serves_the_rest_and_revokes() {
    let Some(w) = World::alone().await else {
        return;
    };
    let of_templates = odd_metadata_patches("rbac.crdsmith.io/v1");
    let of_bindings = odd_metadata_patches("rbac.authorization.k8s.io/v1");
    let of_namespaces = odd_metadata_patches("v1");
    let [ada, bob] = ["ada", "bob"].map(|name| w.name(name));
    let mut sorts = Vec::new();
    for sort in 0..of_templates.len() + ODD_TIMES.len() {
        let home = w.namespace(&format!("sort-{sort}"), "on").await;
        let template = w
            .template(&home, "t", spec("pods", &[&ada, &bob], Value::Null))
            .await;
        template.binds(&[&home]).await;
        sorts.push((home, template));
    }
    w.kill_operator();

    for (sort, (home, template)) in sorts.iter().enumerate() {
        let patch = |object: String, options: &[&str], patch: &str| {
            let arguments = ["patch", &object, "--patch-file=/dev/stdin", "-n", home];
            w.plane
                .kubectl(&[&arguments, options].concat(), patch)
                .unwrap();
        };
        let name = format!("rbt/{}", template.name);
        let only_bob = json!({"spec": {"subjects": users(&[&bob])}});
        patch(name.clone(), &["--type=merge"], &only_bob.to_string());
        if let Some(later) = sort.checked_sub(of_templates.len()) {
            let status = json!({"status": {"lastSyncTime": ODD_TIMES[later]}});
            patch(
                name,
                &["--type=merge", "--subresource=status"],
                &status.to_string(),
            );
        } else {
            patch(name, &["--type=json"], &of_templates[sort]);
            patch(
                format!("rolebinding/{}", template.binding),
                &["--type=json"],
                &of_bindings[sort],
            );
            patch(
                format!("namespace/{home}"),
                &["--type=json"],
                &of_namespaces[sort],
            );
        }
    }
    w.start_operator(&[]).await;

    let plain = w.namespace("plain", None).await;
    let cem = w.name("cem");
    w.template(&plain, "wide", spec("secrets", &[&cem], w.selector("on")))
        .await;
    for (home, _) in &sorts {
        w.gains(&cem, "secrets", home).await;
        w.loses(&ada, "pods", home).await;
        assert!(w.can(&bob, "pods", home).await);
    }
    w.kubectl("delete rbt --all --all-namespaces --wait=false");
    for (home, _) in &sorts {
        w.loses(&bob, "pods", home).await;
    }
    eventually("no template is left", async || {
        w.kubectl("get rbt -A -oname").is_empty()
    })
    .await;
}

#[tokio::test]
async fn past_the_limit_on_subjects_a_template_only_revokes() {
    let Some(w) = World::shared().await else {
        return;
    };
    let home = w.namespace("home", None).await;
    let names = Vec::from_iter((0..2002).map(|number| w.name(&format!("user-{number}"))));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let template = w
        .template(&home, "t", spec("pods", &names[..2000], Value::Null))
        .await;
    template.binds(&[&home]).await;

    template.set(json!({"subjects": users(&names[1..])})).await;
    template.reports("TooManySubjects", &[&home]).await;
    w.loses(names[0], "pods", &home).await;
    assert!(w.can(names[1], "pods", &home).await);
    assert!(!w.can(names[2001], "pods", &home).await);
}
