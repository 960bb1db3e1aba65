//! Service accounts, and their tokens.

use k8s_openapi::api::authentication::v1::TokenRequest;
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::Api;
use kube::api::PostParams;
use serde_json::json;

use crate::error::Error;

const SECONDS_IN_A_DAY: u32 = 86_400;

/// Creates the account, unless it exists.
pub(crate) async fn ensure(accounts: &Api<ServiceAccount>, name: &str) -> Result<(), Error> {
    let mut account = ServiceAccount::default();
    account.metadata.name = Some(name.to_owned());
    match accounts.create(&PostParams::default(), &account).await {
        Ok(_) => Ok(()),
        Err(kube::Error::Api(status)) if status.is_already_exists() => Ok(()),
        Err(error) => Err(Error::api(error)),
    }
}

/// A new token for the account, which lasts a day.
pub(crate) async fn token(accounts: &Api<ServiceAccount>, name: &str) -> Result<String, Error> {
    let request = json!({"spec": {"expirationSeconds": SECONDS_IN_A_DAY}});
    let answer: TokenRequest = accounts
        .create_subresource("token", name, &PostParams::default(), &request)
        .await
        .map_err(Error::api)?;
    // Read as JSON, since the token is an `Option` in only some versions of k8s-openapi.
    let status = json!(answer.status);
    Ok(status["token"].as_str().unwrap_or_default().to_owned())
}
