//! What crdsmith re-exports is the very item that a user gets from the crate itself.

use std::convert::identity;

use crdsmith::controller;
use k8s_openapi::api::core::v1::Pod;

use super::is;

const _: fn(crdsmith::k8s_openapi::api::core::v1::Pod) -> Pod = identity;
const _: fn(crdsmith::kube::Error) -> kube::Error = identity;
const _: fn(crdsmith::schemars::Schema) -> schemars::Schema = identity;
const _: fn(crdsmith::serde::de::IgnoredAny) -> serde::de::IgnoredAny = identity;

const _: fn(controller::clap::Command) -> clap::Command = identity;
const _: fn(controller::tokio::runtime::Runtime) -> tokio::runtime::Runtime = identity;
const _: fn() -> controller::tracing::Span = controller::tracing::Span::current;
implements!(controller::prometheus_client::registry::Registry: Default);

const _: fn(controller::Api<Pod>) -> kube::Api<Pod> = identity;
const _: fn(controller::Client) -> kube::Client = identity;
const _: fn(controller::Expression) -> kube::core::Expression = identity;
const _: fn(controller::PartialObjectMeta<Pod>) -> kube::core::PartialObjectMeta<Pod> = identity;
const _: fn(controller::Selector) -> kube::core::Selector = identity;
implements!(kube::core::Selector: controller::SelectorExt);

fn resource<K: kube::Resource>(object: &K) {
    is::<&kube::core::ObjectMeta>(controller::Resource::meta(object));
    is::<String>(controller::ResourceExt::name_any(object));
}
