//! Follows CRDs by name.
//!
//! Each has a watch of its own, because selecting by name lets a role grant just that CRD.

use std::future::ready;

use futures::stream::{self, Stream, StreamExt};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::Api;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::{self, Event, watcher};

use crate::log::LOG_TARGET;

/// A new state of one CRD.
pub(crate) struct Sighting {
    pub name: String,
    /// `None` when it is not installed.
    pub crd: Option<Crd>,
}

/// Each new state of the CRDs with these names, starting with the present one.
pub(crate) fn watch(
    api: &Api<Crd>,
    names: &[String],
) -> impl Stream<Item = Sighting> + Send + Unpin + use<> {
    let watches = names
        .iter()
        .map(|name| watch_one(api.clone(), name.clone()).boxed());
    stream::select_all(watches)
}

fn watch_one(api: Api<Crd>, name: String) -> impl Stream<Item = Sighting> + Send {
    let config = watcher::Config::default().fields(&format!("metadata.name={name}"));
    let mut follower = Follower { name, listed: None };
    watcher(api, config)
        .default_backoff()
        .filter_map(move |event| ready(follower.take_in(event)))
}

/// Turns the watcher's events into states.
struct Follower {
    name: String,
    /// What the list that is under way has found. Only its end shows that it found nothing.
    listed: Option<Crd>,
}

impl Follower {
    fn take_in(&mut self, event: watcher::Result<Event<Crd>>) -> Option<Sighting> {
        let crd = match event {
            Ok(Event::Init) => {
                self.listed = None;
                return None;
            }
            Ok(Event::InitApply(crd)) => {
                self.listed = Some(crd);
                return None;
            }
            Ok(Event::InitDone) => self.listed.take(),
            Ok(Event::Apply(crd)) => Some(crd),
            Ok(Event::Delete(_)) => None,
            Err(error) => {
                tracing::warn!(
                    target: LOG_TARGET,
                    crd = self.name,
                    "the conversion webhook can't watch its CRD: {error}"
                );
                return None;
            }
        };
        let name = self.name.clone();
        Some(Sighting { name, crd })
    }
}
