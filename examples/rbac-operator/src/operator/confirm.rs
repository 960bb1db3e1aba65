//! Asks the server before access is given.
//!
//! Each cache lags by its own amount, by seconds after an outage. A new template with an old
//! namespace's labels, or with a guard that has since gone, would grant what was never allowed, and
//! a kept binding would then hold it for good.

use std::collections::BTreeSet;

use crdsmith::controller::{Context, Key, ResourceExt, Result};
use crdsmith::kube::api::ListParams;

use super::caches::{NamespaceMeta, Shared};
use crate::decide::guard;
use crate::decide::template::Reach;

/// Those of `scopes` where the server agrees that a template with this reach may grant.
pub async fn grantable(
    ctx: &Context,
    shared: &Shared,
    reach: &Reach,
    mut scopes: BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    if scopes.is_empty() {
        return Ok(scopes);
    }
    if shared.is_guarded() && !guard_is_in_force(ctx).await? {
        return Ok(BTreeSet::new());
    }
    let Reach::Matching(selector) = reach else {
        return Ok(scopes);
    };

    let mut params = ListParams::default().labels_from(selector);
    if scopes.len() == 1
        && let Some(only) = scopes.first()
    {
        params = params.fields(&format!("metadata.name={only}"));
    }
    let mut confirmed = BTreeSet::new();
    ctx.for_each::<NamespaceMeta>(None, &params, |listed| {
        if let Ok(namespace) = listed
            && let Some(scope) = scopes.take(&namespace.name_any())
            && reach.admits(&namespace)
        {
            confirmed.insert(scope);
        }
    })
    .await?;
    Ok(confirmed)
}

async fn guard_is_in_force(ctx: &Context) -> Result<bool> {
    let key = Key::cluster(guard::NAME);
    let (policy, binding) = tokio::try_join!(ctx.get(&key), ctx.get(&key))?;
    Ok(guard::gap(policy.as_ref(), binding.as_ref()).is_none())
}
