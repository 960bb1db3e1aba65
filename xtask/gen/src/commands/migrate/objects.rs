//! Has the server write every object again, a page at a time.
//!
//! The server stores even a patch that changes nothing, if the stored bytes would differ. So each
//! patch holds only the object's `resourceVersion`, and its `managedFields` if those must move.

use std::io::Write;

use crdsmith_net::{Connection, Kind, Pages, Stored, has_code};
use futures::StreamExt;
use kube::api::{ListParams, ObjectMeta, Patch};
use serde_json::json;

use super::args::Args;
use super::client::{ATTEMPTS, CONFLICT, GONE, NOT_FOUND, explain, patch_params};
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
    connection: &Connection,
    target: &Target,
    args: &Args,
) -> Result<Tally, Error> {
    let kind = Kind::dynamic(&target.resource);
    let params = ListParams::default().limit(args.page_size.get());
    let mut pages = Pages::new(connection, &kind, None, &params);
    let mut tally = Tally::default();
    loop {
        let page = match pages.next().await {
            Ok(Some(page)) => page,
            Ok(None) => return Ok(tally),
            // The snapshot has expired. Whatever was written since is in the storage version, so
            // carry on without it.
            Err(error) if let Some(token) = later_snapshot(&error) => {
                pages.resume(token);
                continue;
            }
            Err(error) => {
                let message = format!("can't list {}: {}", args.crd, explain(&error));
                return Err(Error(message));
            }
        };
        let rewrites = page.items.into_iter().map(|object| async move {
            let name = qualified_name(&object.metadata());
            (name, rewrite(connection, target, object, args).await)
        });
        let mut rewrites = futures::stream::iter(rewrites).buffered(IN_FLIGHT);
        while let Some((name, rewrite)) = rewrites.next().await {
            tally.record(&name, rewrite);
        }
        tally.show_progress(&args.crd, page.metadata.remaining_item_count);
    }
}

/// The token that the server offers in the place of one that has expired.
fn later_snapshot(error: &kube::Error) -> Option<String> {
    match error {
        kube::Error::Api(status) if status.code == GONE => status.metadata.clone()?.continue_,
        _ => None,
    }
}

fn qualified_name(metadata: &ObjectMeta) -> String {
    let name = metadata.name.clone().unwrap_or_default();
    match &metadata.namespace {
        Some(namespace) => format!("{namespace}/{name}"),
        None => name,
    }
}

async fn rewrite(
    connection: &Connection,
    target: &Target,
    mut object: Stored,
    args: &Args,
) -> Rewrite {
    let kind = Kind::dynamic(&target.resource);
    let metadata = object.metadata();
    let namespace = metadata.namespace.as_deref();
    let name = metadata.name.as_deref().unwrap_or_default();
    let params = patch_params(args);
    for _ in 0..ATTEMPTS {
        let (patch, moved_owners) = match patch_for(&object, target) {
            Ok(planned) => planned,
            Err(cause) => return Rewrite::Failed(cause),
        };
        // The patch is text already, as it may be too deep for anything else.
        let request = kind
            .requests(namespace)
            .patch(name, &params, &Patch::Merge(()));
        let request = request.map(|request| request.map(|_| patch.into_bytes()));
        match connection.send(&kind, request).await {
            Ok(_) => return Rewrite::Done { moved_owners },
            // It has changed or gone since it was read.
            Err(error) if has_code(&error, CONFLICT) || has_code(&error, NOT_FOUND) => {}
            Err(error) => return Rewrite::Failed(explain(&error)),
        }
        object = match connection.get(&kind, namespace, name).await {
            Ok(Some(fresh)) => fresh,
            Ok(None) => return Rewrite::Deleted,
            Err(error) => return Rewrite::Failed(explain(&error)),
        };
    }
    Rewrite::Failed("it keeps changing".to_owned())
}

/// The patch that rewrites `object`, and whether it moves owners.
fn patch_for(object: &Stored, target: &Target) -> Result<(String, bool), String> {
    let shallow = object.shallow().map_err(|error| error.to_string())?;
    let entries = moved_entries(&shallow.value, target)?;
    let moves_owners = entries.is_some();
    let mut patch = json!({ "metadata": { "resourceVersion": object.version() } });
    if let Some(entries) = entries {
        patch["metadata"]["managedFields"] = entries.into();
    }
    Ok((shallow.write(&patch), moves_owners))
}
