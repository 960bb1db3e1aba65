//! Installs an operator's webhook configurations, and waits until the server obeys them.

use std::sync::atomic::{AtomicU64, Ordering};

use crdsmith_schema::admission::{Address, Phase, configurations};
use crdsmith_schema::operators;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GroupVersionKind, Patch, PatchParams, PostParams,
};
use kube::{Api, Client, ResourceExt};
use serde_json::{Value, json};

use crate::error::Error;
use crate::wait;

const GROUP: &str = "admissionregistration.k8s.io";

/// Applies the configurations of the operator's linked hooks, with their URLs on this port.
pub(crate) async fn install(client: &Client, operator: &str, port: u16) -> Result<(), Error> {
    let origin = format!("https://127.0.0.1:{port}");
    let namespace = operators::namespace(operator);
    let hooks = operators::hooks(operator);
    if hooks.is_empty() {
        return Err(not_called(
            operator,
            "no hook of it is linked in".to_owned(),
        ));
    }
    for configuration in configurations(operator, &namespace, Address::Origin(&origin), &hooks) {
        let kind = configuration["kind"].as_str().unwrap_or_default();
        apply(&api(client, kind), operator, &configuration).await?;
    }
    Ok(())
}

/// Waits until each entry has a URL and a `caBundle`, and the server has seen that.
pub(crate) async fn await_called(client: &Client, name: &str) -> Result<(), Error> {
    let phases = installed_phases(client, name).await?;
    if phases.is_empty() {
        return Err(not_called(name, "it has no configuration".to_owned()));
    }
    for phase in phases {
        let api = api(client, phase.kind());
        let reachable = wait::poll(async || api.get(name).await.is_ok_and(is_reachable)).await;
        let reason = "no operator has given each hook a URL and a `caBundle`";
        reachable.map_err(|_| not_called(name, reason.to_owned()))?;
        catch_up(client, phase, name).await?;
    }
    Ok(())
}

/// Waits until the server obeys the configurations with this name, as they are now.
pub(crate) async fn await_obeyed(client: &Client, name: &str) -> Result<(), Error> {
    for phase in installed_phases(client, name).await? {
        catch_up(client, phase, name).await?;
    }
    Ok(())
}

/// Those that have a configuration with this name.
async fn installed_phases(client: &Client, name: &str) -> Result<Vec<Phase>, Error> {
    let mut phases = Vec::new();
    for phase in Phase::ALL {
        let installed = api(client, phase.kind()).get_opt(name).await;
        phases.extend(installed.map_err(Error::api)?.map(|_| phase));
    }
    Ok(phases)
}

fn is_reachable(configuration: DynamicObject) -> bool {
    let mut entries = configuration.data["webhooks"]
        .as_array()
        .into_iter()
        .flatten();
    entries.all(|entry| {
        let config = &entry["clientConfig"];
        config["url"].is_string() && config["caBundle"].is_string()
    })
}

/// The server reads configurations from a watch, in order. So once it obeys a new one, it obeys
/// every earlier change.
async fn catch_up(client: &Client, phase: Phase, operator: &str) -> Result<(), Error> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let count = COUNT.fetch_add(1, Ordering::Relaxed);
    let name = format!("mark-{count}.envtest.crdsmith.io");
    let api = api(client, phase.kind());
    apply(&api, &name, &refusing_the_label(phase, &name)).await?;

    let mut probe = ConfigMap::default();
    probe.metadata.name = Some(name.clone());
    probe.labels_mut().insert("mark".to_owned(), name.clone());
    let dry_run = PostParams {
        dry_run: true,
        ..PostParams::default()
    };
    let maps = Api::<ConfigMap>::namespaced(client.clone(), "kube-system");
    let obeyed = wait::poll(async || {
        let answer = maps.create(&dry_run, &probe).await;
        answer.is_err_and(|error| error.to_string().contains(&name))
    });
    let obeyed = obeyed.await;
    let deleted = api.delete(&name, &DeleteParams::default()).await;
    deleted.map_err(Error::api)?;
    obeyed.map_err(|_| not_called(operator, "the server obeys no new configuration".to_owned()))
}

/// A configuration that fails each ConfigMap with the label `mark=name`. Its Service doesn't exist,
/// so nothing is dialled.
fn refusing_the_label(phase: Phase, name: &str) -> Value {
    json!({
        "apiVersion": format!("{GROUP}/v1"),
        "kind": phase.kind(),
        "metadata": { "name": name },
        "webhooks": [{
            "name": name,
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "clientConfig": { "service": { "namespace": "kube-system", "name": "no-such-service" } },
            "objectSelector": { "matchLabels": { "mark": name } },
            "rules": [{
                "apiGroups": [""],
                "apiVersions": ["v1"],
                "operations": ["CREATE"],
                "resources": ["configmaps"],
            }],
        }],
    })
}

async fn apply(api: &Api<DynamicObject>, name: &str, configuration: &Value) -> Result<(), Error> {
    let params = PatchParams::apply("crdsmith-envtest").force();
    let applied = api.patch(name, &params, &Patch::Apply(configuration)).await;
    applied.map(drop).map_err(Error::api)
}

fn api(client: &Client, kind: &str) -> Api<DynamicObject> {
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(GROUP, "v1", kind));
    Api::all_with(client.clone(), &resource)
}

fn not_called(operator: &str, reason: String) -> Error {
    Error::Webhooks {
        operator: operator.to_owned(),
        reason,
    }
}
