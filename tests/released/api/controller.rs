//! `Reconciler`, `Controller` and `Action`.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use crdsmith::controller::{
    Action, Context, Controller, Key, Object, PartialObjectMeta, Reconciler, Result,
};
use futures::Stream;
use k8s_openapi::api::core::v1::Pod;

use super::{Portable, any, is, sends};

implements!(Action: Copy + Debug + Default + Eq + Portable);
const _: Action = Action::done();
const _: Action = Action::requeue_after(Duration::ZERO);

struct Least;

impl Reconciler for Least {
    type Object = Pod;

    async fn reconcile(&self, _: Arc<Pod>, _: &Context) -> Result<Action> {
        any()
    }
}

struct Most;

impl Reconciler for Most {
    type Object = Pod;

    async fn reconcile(&self, _: Arc<Pod>, _: &Context) -> Result<Action> {
        any()
    }

    async fn deleted(&self, _: &Key, _: &Context) -> Result<Action> {
        any()
    }

    async fn undecodable(&self, _: Arc<PartialObjectMeta<Pod>>, _: &Context) -> Result<Action> {
        any()
    }
}

fn reconciler<R: Reconciler>(reconciler: R, ctx: &Context) {
    fn implied<R: Send + Sync + 'static, K: Object>() {}
    implied::<R, R::Object>();
    sends::<Result<Action>>(reconciler.reconcile(any::<Arc<R::Object>>(), ctx));
    sends::<Result<Action>>(reconciler.deleted(any::<&Key>(), ctx));
    sends::<Result<Action>>(
        reconciler.undecodable(any::<Arc<PartialObjectMeta<R::Object>>>(), ctx),
    );
}

implements!(Controller<Least>: Debug + Send + Unpin + 'static);

fn settings<R: Reconciler, Child: Object>(name: impl Into<String>, reconciler: R) {
    is::<Controller<R>>(Controller::new(name, reconciler));
    is::<fn(Controller<R>, usize) -> Controller<R>>(Controller::workers);
    is::<fn(Controller<R>, Duration) -> Controller<R>>(Controller::timeout);
    is::<fn(Controller<R>, Duration, Duration) -> Controller<R>>(Controller::backoff);
    is::<fn(Controller<R>) -> Controller<R>>(Controller::owns::<Child>);
}

fn hooks<R: Reconciler>(
    before: impl Fn(&Key) + Send + Sync + 'static,
    after: impl Fn(&Key, &Result<Action>) + Send + Sync + 'static,
    wanted: impl Fn(&R::Object, &R::Object) -> bool + Send + 'static,
) {
    is::<Controller<R>>(any::<Controller<R>>().before_reconcile(before));
    is::<Controller<R>>(any::<Controller<R>>().after_reconcile(after));
    is::<Controller<R>>(any::<Controller<R>>().filter(wanted));
}

fn watches<R: Reconciler, W: Object, I: IntoIterator<Item = Key>>(
    map: impl Fn(&W) -> I + Send + 'static,
    changes: impl Fn(Option<&W>, Option<&W>) -> I + Send + 'static,
    keys: impl Stream<Item = Key> + Send + 'static,
) {
    is::<Controller<R>>(any::<Controller<R>>().watches::<W, I>(map));
    is::<Controller<R>>(any::<Controller<R>>().watches_changes::<W, I>(changes));
    is::<Controller<R>>(any::<Controller<R>>().watches_stream(keys));
}
