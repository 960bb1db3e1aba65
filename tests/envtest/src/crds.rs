//! Installs CRDs.
//!
//! All are applied before any is waited for. A CRD is ready when the server has established it,
//! lists it in discovery, and answers a request for its objects.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionCondition,
};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams};
use kube::{Api, Client, ResourceExt};

use crate::error::Error;
use crate::wait;

/// What the server has made of a CRD that it stored.
#[derive(Debug, PartialEq, Eq)]
enum Verdict {
    Established,
    /// With the server's reason.
    Refused(String),
}

/// Applies the CRDs, and waits until each is served.
pub(crate) async fn install(
    client: Client,
    crds: &[CustomResourceDefinition],
) -> Result<(), Error> {
    let api = Api::all(client.clone());
    for crd in crds {
        apply(&api, crd).await?;
    }
    for crd in crds {
        await_established(&api, crd).await?;
        let served = wait::poll(async || check_served(&client, crd).await).await;
        served.map_err(|reason| not_served(crd, reason))?;
    }
    Ok(())
}

/// Waits until each CRD that the server has is established.
pub(crate) async fn await_all(client: Client) -> Result<(), Error> {
    let api = Api::all(client);
    for crd in api.list(&ListParams::default()).await.map_err(Error::api)? {
        await_established(&api, &crd).await?;
    }
    Ok(())
}

async fn apply(
    api: &Api<CustomResourceDefinition>,
    crd: &CustomResourceDefinition,
) -> Result<(), Error> {
    let name = crd.name_any();
    let params = PatchParams::apply("crdsmith-envtest").force();
    match api.patch(&name, &params, &Patch::Apply(crd)).await {
        Ok(_) => Ok(()),
        Err(kube::Error::Api(status)) => Err(not_served(crd, status.message)),
        Err(error) => Err(Error::api(error)),
    }
}

async fn await_established(
    api: &Api<CustomResourceDefinition>,
    crd: &CustomResourceDefinition,
) -> Result<(), Error> {
    let ask = async || {
        let stored = api.get(&crd.name_any()).await;
        let status = stored.map_err(|error| error.to_string())?.status;
        let conditions = status.and_then(|it| it.conditions).unwrap_or_default();
        verdict(&conditions).ok_or_else(|| "it is not established".to_owned())
    };
    match wait::poll(ask).await {
        Ok(Verdict::Established) => Ok(()),
        Ok(Verdict::Refused(reason)) | Err(reason) => Err(not_served(crd, reason)),
    }
}

/// `None` until the server has either established the CRD or said why it won't.
fn verdict(conditions: &[CustomResourceDefinitionCondition]) -> Option<Verdict> {
    if let Some(refusal) = conditions.iter().find(|condition| is_refusal(condition)) {
        let reason = refusal.message.clone().unwrap_or_default();
        return Some(Verdict::Refused(reason));
    }
    let is_established = conditions
        .iter()
        .any(|condition| condition.type_ == "Established" && condition.status == "True");
    is_established.then_some(Verdict::Established)
}

fn is_refusal(condition: &CustomResourceDefinitionCondition) -> bool {
    match condition.type_.as_str() {
        "NamesAccepted" => condition.status == "False",
        "Established" => condition.reason.as_deref() == Some("InvalidCABundle"),
        _ => false,
    }
}

/// Fails unless discovery has each served version, and the stored one can be listed.
async fn check_served(
    client: &Client,
    crd: &CustomResourceDefinition,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let group = &crd.spec.group;
    let names = &crd.spec.names;
    for version in crd.spec.versions.iter().filter(|version| version.served) {
        let api_version = format!("{group}/{}", version.name);
        let discovery = client.list_api_group_resources(&api_version).await?;
        let mut resources = discovery.resources.iter();
        if !resources.any(|resource| resource.name == names.plural) {
            return Err(format!("discovery lacks it in {}", version.name).into());
        }
        // Other versions may need a conversion webhook that is not up yet.
        if version.storage {
            let gvk = GroupVersionKind::gvk(group, &version.name, &names.kind);
            let resource = ApiResource::from_gvk_with_plural(&gvk, &names.plural);
            let api = Api::<DynamicObject>::all_with(client.clone(), &resource);
            api.list_metadata(&ListParams::default().limit(1)).await?;
        }
    }
    Ok(())
}

fn not_served(crd: &CustomResourceDefinition, reason: String) -> Error {
    Error::Crd {
        name: crd.name_any(),
        reason,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn condition(type_: &str, status: &str, reason: &str) -> CustomResourceDefinitionCondition {
        CustomResourceDefinitionCondition {
            type_: type_.to_owned(),
            status: status.to_owned(),
            reason: Some(reason.to_owned()),
            message: Some(format!("because of {reason}")),
            ..Default::default()
        }
    }

    #[test]
    fn a_crd_that_is_still_installing_has_no_verdict() {
        let installing = condition("Established", "False", "Installing");
        assert_eq!(verdict(&[installing]), None);
    }

    #[test]
    fn a_clash_of_names_outweighs_being_established() {
        let mut conditions = vec![condition("Established", "True", "InitialNamesAccepted")];
        assert_eq!(verdict(&conditions), Some(Verdict::Established));

        conditions.push(condition("NamesAccepted", "False", "KindConflict"));
        let refused = Verdict::Refused("because of KindConflict".to_owned());
        assert_eq!(verdict(&conditions), Some(refused));
    }

    #[test]
    fn a_bad_ca_bundle_is_a_refusal() {
        let bad_bundle = condition("Established", "False", "InvalidCABundle");
        let refused = Verdict::Refused("because of InvalidCABundle".to_owned());
        assert_eq!(verdict(&[bad_bundle]), Some(refused));
    }
}
