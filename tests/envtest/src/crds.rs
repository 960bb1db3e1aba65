//! Installs CRDs.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams};
use kube::{Api, Client, ResourceExt};

use crate::{Error, wait};

pub(crate) async fn install(
    client: Client,
    crds: &[CustomResourceDefinition],
) -> Result<(), Error> {
    let api = Api::<CustomResourceDefinition>::all(client.clone());
    let failed = |crd: &CustomResourceDefinition, reason| Error::Crd {
        name: crd.name_any(),
        reason,
    };
    for crd in crds {
        let params = PatchParams::apply("crdsmith-envtest").force();
        api.patch(&crd.name_any(), &params, &Patch::Apply(crd))
            .await
            .map_err(|error| match error {
                kube::Error::Api(status) => failed(crd, status.message),
                other => Box::new(other).into(),
            })?;
    }
    for crd in crds {
        let verdict = wait::poll(async || verdict(&api.get(&crd.name_any()).await.ok()?)).await;
        verdict.flatten().map_err(|reason| failed(crd, reason))?;
        wait::poll(async || served(&client, crd).await)
            .await
            .map_err(|reason| failed(crd, reason))?;
    }
    Ok(())
}

/// `None` until the server has either established the CRD or said why it won't.
fn verdict(crd: &CustomResourceDefinition) -> Option<Result<(), String>> {
    let conditions = crd.status.as_ref()?.conditions.as_ref()?;
    let refused = conditions.iter().find(|it| match &*it.type_ {
        "NamesAccepted" => it.status == "False",
        "Established" => it.reason.as_deref() == Some("InvalidCABundle"),
        _ => false,
    });
    match refused {
        Some(condition) => Some(Err(condition.message.clone().unwrap_or_default())),
        None => conditions
            .iter()
            .any(|it| it.type_ == "Established" && it.status == "True")
            .then_some(Ok(())),
    }
}

async fn served(
    client: &Client,
    crd: &CustomResourceDefinition,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let (group, names) = (&crd.spec.group, &crd.spec.names);
    for version in crd.spec.versions.iter().filter(|version| version.served) {
        let listed = client
            .list_api_group_resources(&format!("{group}/{}", version.name))
            .await?;
        if !listed
            .resources
            .iter()
            .any(|resource| resource.name == names.plural)
        {
            return Err(format!("discovery lacks it in {}", version.name).into());
        }
        // Other versions may need a conversion webhook that is not up yet.
        if version.storage {
            let kind = GroupVersionKind::gvk(group, &version.name, &names.kind);
            let resource = ApiResource::from_gvk_with_plural(&kind, &names.plural);
            let api = Api::<DynamicObject>::all_with(client.clone(), &resource);
            api.list_metadata(&ListParams::default().limit(1)).await?;
        }
    }
    Ok(())
}
