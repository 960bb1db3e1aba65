//! Follows CRDs by name.
//!
//! Each has a watch of its own, because selecting by name lets a role grant just that CRD.

use crdsmith_net::{Connection, Event, Kind, Stored, follow};
use futures::future::join_all;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceConversion, CustomResourceDefinition as Crd,
};
use kube::api::ListParams;
use serde::Deserialize;
use tokio::sync::mpsc::UnboundedSender;

use crate::log::LOG_TARGET;

/// A new state of one CRD.
pub(crate) struct Sighting {
    pub name: String,
    /// Its metadata and its conversion. `None` when it is not installed.
    pub crd: Option<Crd>,
}

/// A CRD without its schemas and its status, which may be too deep or too odd to decode.
#[derive(Deserialize)]
struct Outline {
    spec: OutlineSpec,
}

#[derive(Deserialize)]
struct OutlineSpec {
    conversion: Option<CustomResourceConversion>,
}

/// Sends each new state of the CRDs with these names, starting with the present one.
pub(crate) async fn watch(
    connection: &Connection,
    names: &[String],
    sightings: &UnboundedSender<Sighting>,
) {
    join_all(
        names
            .iter()
            .map(|name| watch_one(connection, name, sightings)),
    )
    .await;
}

async fn watch_one(connection: &Connection, name: &str, sightings: &UnboundedSender<Sighting>) {
    let report = |stored: Option<Stored>| {
        let name = name.to_owned();
        let crd = stored.as_ref().map(decode);
        // The keeper ends together with the watches.
        let _ = sightings.send(Sighting { name, crd });
    };
    // Only the end of a list shows that it found nothing.
    let mut listed = None;
    let hear = |event| match event {
        Event::ListBegun => listed = None,
        Event::Listed(crd) => listed = Some(crd),
        Event::ListDone => report(listed.take()),
        Event::Changed(crd) => report(Some(crd)),
        Event::Deleted(_) => report(None),
        Event::Quiet => {}
        Event::Failed(error) => tracing::warn!(
            target: LOG_TARGET,
            crd = name,
            "the conversion webhook can't watch its CRD: {error}"
        ),
    };
    let by_name = ListParams::default().fields(&format!("metadata.name={name}"));
    follow(connection, &Kind::of::<Crd>(), None, &by_name, hear).await;
}

fn decode(stored: &Stored) -> Crd {
    let mut crd = Crd {
        metadata: stored.metadata(),
        ..Crd::default()
    };
    let outline = stored.decode::<Outline>().ok();
    crd.spec.conversion = outline.and_then(|outline| outline.spec.conversion);
    crd
}
