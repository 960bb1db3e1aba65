//! Asks the server before access is given.
//!
//! Each cache lags by its own amount, by seconds after an outage. A new template with an old namespace's labels, or with a
//! guard that has since gone, would grant what was never allowed, and a kept binding would then hold it for good.

use std::collections::BTreeSet;

use crdsmith::controller::{Api, Context, Key, Object, ResourceExt, Result};
use crdsmith::kube::api::ListParams;

use super::caches::{NamespaceMeta, Shared};
use crate::decide::guard;
use crate::decide::template::Reach;

const PAGE: u32 = 500;

/// Those of `places` where the server agrees that a template with this reach may grant.
pub async fn grantable(
    ctx: &Context,
    shared: &Shared,
    reach: &Reach,
    mut places: BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    if places.is_empty() {
        return Ok(places);
    }
    if shared.is_guarded() {
        let key = Key::cluster(guard::NAME);
        let (policy, binding) = tokio::try_join!(ctx.get(&key), ctx.get(&key))?;
        if guard::gap(policy.as_ref(), binding.as_ref()).is_some() {
            return Ok(BTreeSet::new());
        }
    }
    let Reach::Matching(selector) = reach else {
        return Ok(places);
    };
    let mut params = ListParams::default().labels_from(selector);
    if let (1, Some(only)) = (places.len(), places.first()) {
        params = params.fields(&format!("metadata.name={only}"));
    }
    let mut confirmed = BTreeSet::new();
    for_each(ctx, params, |namespace: NamespaceMeta| {
        confirmed.extend(
            places
                .take(&namespace.name_any())
                .filter(|_| reach.admits(&namespace)),
        );
    })
    .await?;
    Ok(confirmed)
}

/// Lists from the server, a page at a time.
pub async fn for_each<K: Object>(
    ctx: &Context,
    params: ListParams,
    mut visit: impl FnMut(K),
) -> Result<()> {
    let (api, mut params) = (Api::<K>::all(ctx.client().clone()), params.limit(PAGE));
    loop {
        let page = api.list(&params).await?;
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        page.items.into_iter().for_each(&mut visit);
        if params.continue_token.is_none() {
            return Ok(());
        }
    }
}
