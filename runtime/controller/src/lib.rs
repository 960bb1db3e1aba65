//! Informers, controllers and a manager: what controller-runtime adds to client-go, on top of
//! kube-runtime.
//!
//! A [`Reconciler`] holds the logic, a [`Controller`] says what wakes it, and a [`Manager`] runs
//! controllers on the leader over one shared [`InformerFactory`]. Each pass writes through its
//! [`Context`]. Everything here logs under the target `crdsmith::controller`.
//!
//! ```no_run
//! use std::sync::Arc;
//!
//! use crdsmith::controller::{Action, Context, Controller, Manager, Options, Reconciler, Result};
//! use k8s_openapi::api::core::v1::ConfigMap;
//!
//! struct Greeter;
//!
//! impl Reconciler for Greeter {
//!     type Object = ConfigMap;
//!
//!     async fn reconcile(&self, map: Arc<ConfigMap>, ctx: &Context) -> Result<Action> {
//!         ctx.event(&*map, "Greeted", "hello");
//!         Ok(Action::done())
//!     }
//! }
//!
//! # async fn run() -> Result<()> {
//! let mut manager = Manager::new("greeter", Options::default()).await?;
//! manager.add(Controller::new("configmap", Greeter).workers(4));
//! manager.run().await
//! # }
//! ```

mod cache;
mod conditions;
mod context;
mod error;
mod events;
mod excerpt;
mod log;
mod manager;
mod metrics;
mod object;
mod owner;
mod reconcile;
mod support;
mod testing;

pub use kube::core::{
    ApiResource, DynamicObject, Expression, PartialObjectMeta, Selector, SelectorExt,
};
pub use kube::{Api, Client, Resource, ResourceExt};
pub use {axum, clap, prometheus_client, rustls, tokio, tracing};

pub use self::cache::{Index, Informer, InformerFactory, Lister, WatchOptions};
pub use self::conditions::{condition, find_condition, now, set_condition};
pub use self::context::{Applicable, Context, Operation};
pub use self::error::{Error, Result};
pub use self::excerpt::Excerpt;
pub use self::manager::{LogEncoding, Manager, Options};
pub use self::object::{Cacheable, Key, Object};
pub use self::owner::{
    OwnerError, controller_of, is_controlled_by, set_controller_reference, set_owner_reference,
};
pub use self::reconcile::{Action, Controller, Reconciler};
