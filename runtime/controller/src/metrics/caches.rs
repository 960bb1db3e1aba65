//! How the caches and their watches fare. They are asked at each scrape.

use std::fmt;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::registry::Registry;

use crate::cache::InformerFactory;

/// Registers the metrics of the factory's caches, present and future.
pub(crate) fn register_caches(registry: &mut Registry, informers: &InformerFactory) {
    registry.register_collector(Box::new(Caches(informers.clone())));
}

#[derive(Debug)]
struct Caches(InformerFactory);

impl Collector for Caches {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let by_resource = self.0.survey().vitals();
        let all = by_resource
            .iter()
            .map(|(resource, vitals)| ([("resource", resource.as_str())], vitals));

        let (name, help) = (
            "crdsmith_undecodable_objects",
            "Cached objects that don't decode",
        );
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
        for (labels, vitals) in all.clone() {
            family
                .encode_family(&labels)?
                .encode_gauge(&(vitals.undecodable as u64))?;
        }

        let (name, help) = (
            "crdsmith_watch_age_seconds",
            "Time since a watch last heard from the server",
        );
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Gauge)?;
        for (labels, vitals) in all.clone() {
            family
                .encode_family(&labels)?
                .encode_gauge(&vitals.age.as_secs_f64())?;
        }

        let (name, help) = ("crdsmith_watch_failures", "Lists and watches that failed");
        let mut family = encoder.encode_descriptor(name, help, None, MetricType::Counter)?;
        for (labels, vitals) in all {
            ConstCounter::new(vitals.failures).encode(family.encode_family(&labels)?)?;
        }
        Ok(())
    }
}
