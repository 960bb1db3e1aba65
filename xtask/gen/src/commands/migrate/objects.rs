//! Has the server write every object again, a page at a time.
//!
//! The server stores even a patch that changes nothing, if the stored bytes would differ. So each
//! patch holds only the object's `resourceVersion`, and its `managedFields` if those must move.

use std::io::Write;

use futures::StreamExt;
use kube::api::{Api, DynamicObject, ListParams, Patch};
use kube::{Client, ResourceExt};
use serde_json::json;

use super::args::Args;
use super::client::{ATTEMPTS, CONFLICT, GONE, NOT_FOUND, explain, has_code};
use super::owners::moved_entries;
use super::target::Target;
use crate::error::Error;
use crate::io::report::Diagnostic;

/// More would only queue in the API server.
const IN_FLIGHT: usize = 8;
/// Past this many, failures are only counted.
const SHOWN_FAILURES: usize = 20;

/// How many objects came to what.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) rewritten: usize,
    /// Among the rewritten.
    pub(super) with_moved_owners: usize,
    pub(super) failed: usize,
}

/// What became of one object.
enum Rewrite {
    Done {
        moved_owners: bool,
    },
    /// Someone deleted it first.
    Deleted,
    Failed(String),
}

impl Tally {
    fn record(&mut self, name: &str, rewrite: Rewrite) {
        match rewrite {
            Rewrite::Done { moved_owners } => {
                self.rewritten += 1;
                self.with_moved_owners += usize::from(moved_owners);
            }
            Rewrite::Deleted => {}
            Rewrite::Failed(cause) => {
                self.failed += 1;
                if self.failed <= SHOWN_FAILURES {
                    Diagnostic::error(format!("{name}: {cause}")).print();
                }
            }
        }
    }

    /// `remaining` is the server's count of the objects in later pages.
    fn show_progress(&self, crd: &str, remaining: Option<i64>) {
        let done = self.rewritten + self.failed;
        let remaining = usize::try_from(remaining.unwrap_or(0)).unwrap_or(0);
        let total = done + remaining;
        let _ = writeln!(std::io::stderr(), "{crd}: {done} of {total} objects");
    }
}

pub(super) async fn rewrite_all(
    client: &Client,
    target: &Target,
    args: &Args,
) -> Result<Tally, Error> {
    let api = Api::<DynamicObject>::all_with(client.clone(), &target.resource);
    let mut params = ListParams::default().limit(args.page_size.get());
    let mut tally = Tally::default();
    loop {
        let page = match api.list(&params).await {
            Ok(page) => page,
            // The snapshot has expired. Whatever was written since is in the storage version, so
            // carry on without it.
            Err(kube::Error::Api(status))
                if status.code == GONE && params.continue_token.is_some() =>
            {
                params.continue_token = status.metadata.and_then(|metadata| metadata.continue_);
                continue;
            }
            Err(error) => {
                let message = format!("can't list {}: {}", args.crd, explain(&error));
                return Err(Error(message));
            }
        };
        let rewrites = page.items.into_iter().map(|object| async move {
            let name = qualified_name(&object);
            (name, rewrite(client, target, object, args).await)
        });
        let mut rewrites = futures::stream::iter(rewrites).buffered(IN_FLIGHT);
        while let Some((name, rewrite)) = rewrites.next().await {
            tally.record(&name, rewrite);
        }
        tally.show_progress(&args.crd, page.metadata.remaining_item_count);
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(tally);
        }
    }
}

fn qualified_name(object: &DynamicObject) -> String {
    match object.namespace() {
        Some(namespace) => format!("{namespace}/{}", object.name_any()),
        None => object.name_any(),
    }
}

async fn rewrite(
    client: &Client,
    target: &Target,
    mut object: DynamicObject,
    args: &Args,
) -> Rewrite {
    let api: Api<DynamicObject> = match object.namespace() {
        Some(namespace) => Api::namespaced_with(client.clone(), &namespace, &target.resource),
        None => Api::all_with(client.clone(), &target.resource),
    };
    let name = object.name_any();
    let params = args.patch_params();
    for _ in 0..ATTEMPTS {
        let entries = match moved_entries(&json!(object), target) {
            Ok(entries) => entries,
            Err(cause) => return Rewrite::Failed(cause),
        };
        let moved_owners = entries.is_some();
        let mut patch = json!({ "metadata": { "resourceVersion": object.resource_version() } });
        if let Some(entries) = entries {
            patch["metadata"]["managedFields"] = entries.into();
        }
        match api.patch(&name, &params, &Patch::Merge(patch)).await {
            Ok(_) => return Rewrite::Done { moved_owners },
            // It has changed or gone since it was read.
            Err(error) if has_code(&error, CONFLICT) || has_code(&error, NOT_FOUND) => {}
            Err(error) => return Rewrite::Failed(explain(&error)),
        }
        object = match api.get(&name).await {
            Ok(fresh) => fresh,
            Err(error) if has_code(&error, NOT_FOUND) => return Rewrite::Deleted,
            Err(error) => return Rewrite::Failed(explain(&error)),
        };
    }
    Rewrite::Failed("it keeps changing".to_owned())
}
