//! Takes a server from the old CRD of a pair to the new, and finds what that breaks.
//!
//! Many probes fail under any CRD, as when a manifest can be created but not applied. So if some
//! fail, the old CRD is put back and they are sent again. Only one that passes there counts.

use crdsmith_gen::__private::check;
use crdsmith_schema::openapi::root_schema;
use futures::future::join_all;
use kube::Client;
use serde_json::Value;

use super::api::Things;
use super::manifests::{Manifest, common};
use super::pair::{Pair, served, versions, versions_mut};
use super::probe::{Probe, Stored, View};
use crate::server;

/// A probe that failed under the new CRD.
struct Failure<'a> {
    stored: &'a Stored,
    version: &'a str,
    probe: Probe,
    reason: String,
}

/// Something that worked under the old CRD and does not under the new, if the server shows any.
pub async fn breakage(client: &Client, pair: &Pair) -> Option<String> {
    let group = pair.old["spec"]["group"].as_str().unwrap();
    let things = Things { client, group };
    things.install(&pair.old, "old").await;
    let objects = store(&things, &pair.manifests, "old").await;
    assert!(!objects.is_empty(), "the server took no object: {pair}");

    things.install(&pair.new, "new").await;
    let failures = objects.iter().map(|stored| failures(&things, pair, stored));
    let failures: Vec<_> = join_all(failures).await.into_iter().flatten().collect();
    let mut breakage = later_loss(&things, pair).await;
    if breakage.is_none() && !failures.is_empty() {
        things.install(&reverted(pair), "reverted").await;
        for failure in failures {
            if used_to_pass(&things, pair, &failure).await {
                breakage = Some(failure.reason);
                break;
            }
        }
    }
    things.uninstall().await;
    breakage
}

/// Stores those of `manifests` that the server takes.
async fn store(things: &Things<'_>, manifests: &[Manifest], prefix: &str) -> Vec<Stored> {
    let store_one = async |(index, manifest): (usize, &Manifest)| {
        let name = format!("{prefix}{index}");
        let object = things.object(&manifest.version, &name, &manifest.content);
        let created = things.store(&manifest.version, &object).await.ok()?;
        let mut others = manifests[index + 1..].iter().chain(manifests);
        let edited = others.find(|other| other.version == manifest.version);
        Some(Stored {
            name,
            manifest: manifest.clone(),
            kept: common(&manifest.content, &created),
            edited: edited.map(|other| other.content.clone()),
        })
    };
    let stored = join_all(manifests.iter().enumerate().map(store_one)).await;
    stored.into_iter().flatten().collect()
}

async fn failures<'a>(things: &Things<'_>, pair: &'a Pair, stored: &'a Stored) -> Vec<Failure<'a>> {
    let were_served = served(&pair.old);
    let mut versions = served(&pair.new);
    versions.retain(|version| !were_served.contains(version));
    versions.extend(&were_served);

    let mut failures = Vec::new();
    for version in versions {
        let probes = if version == stored.manifest.version {
            Probe::IN_ITS_OWN_VERSION
        } else if were_served.contains(&version) {
            Probe::IN_AN_OLD_VERSION
        } else {
            Probe::IN_A_NEW_VERSION
        };
        let view = View::of(things, stored, version).await;
        for &probe in probes {
            let Some(reason) = view.failure(probe).await else {
                continue;
            };
            failures.push(Failure {
                stored,
                version,
                probe,
                reason,
            });
            if probe == Probe::Read {
                break;
            }
        }
    }
    failures
}

/// How an object that is made under the new CRD loses a part in some served version, if one does.
async fn later_loss(things: &Things<'_>, pair: &Pair) -> Option<String> {
    let crd = server::decode(&pair.new);
    for mut stored in store(things, &pair.later_manifests, "new").await {
        // The answer to the create may have lost it already, on its way through storage.
        let Manifest { version, content } = &stored.manifest;
        let own = crd.spec.versions.iter().find(|it| it.name == *version)?;
        let mut declared = content.clone();
        check::prune(root_schema(own), &mut declared, true);
        check::apply_defaults(root_schema(own), &mut declared);
        stored.kept = common(content, &declared);
        for version in served(&pair.new) {
            let view = View::of(things, &stored, version).await;
            if let Some(reason) = view.failure(Probe::Read).await {
                return Some(format!("under the new CRD, {reason}"));
            }
        }
    }
    None
}

/// The old CRD, with the versions that the new one added left in it unserved, as they may have
/// stored objects.
fn reverted(pair: &Pair) -> Value {
    let mut crd = pair.old.clone();
    for added in &versions(&pair.new)[versions(&pair.old).len()..] {
        let mut added = added.clone();
        added["served"] = false.into();
        added["storage"] = false.into();
        versions_mut(&mut crd).push(added);
    }
    crd
}

/// A version that is new has no past, so all those that were served stand in for it.
async fn used_to_pass(things: &Things<'_>, pair: &Pair, failure: &Failure<'_>) -> bool {
    let mut versions = served(&pair.old);
    if versions.contains(&failure.version) {
        versions = vec![failure.version];
    }
    for version in versions {
        let view = View::of(things, failure.stored, version).await;
        if view.failure(failure.probe).await.is_some() {
            return false;
        }
    }
    true
}
