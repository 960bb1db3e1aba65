//! The auto traits that the other modules leave out: unwind safety, and those of generic types for
//! every argument.

use std::panic::{RefUnwindSafe, UnwindSafe};

use crdsmith::controller::{
    Action, Controller, Index, Informer, Key, Lister, Object, Operation, Options, OwnerError,
    Reconciler, WatchOptions,
};
use crdsmith::testing::RoundTripError;
use crdsmith::{ConversionError, webhook};
use crdsmith_envtest::{ControlPlane, Identity, Process, Request, eventually};

use super::{Portable, sends};
use crate::stored::gate::v1;

/// What `catch_unwind` asks of all that its closure holds or borrows.
trait Catchable: UnwindSafe + RefUnwindSafe {}

impl Catchable for ConversionError {}
impl Catchable for RoundTripError {}
impl Catchable for v1::Gate {}

impl Catchable for Action {}
impl Catchable for Key {}
impl Catchable for Operation {}
impl Catchable for Options {}
impl Catchable for OwnerError {}
impl Catchable for WatchOptions {}
impl Catchable for webhook::Options {}

impl Catchable for ControlPlane {}
impl Catchable for Identity {}
impl Catchable for Process {}
impl Catchable for Request {}

fn portable<T: Portable>() {}

fn movable<T: Send + 'static>() {}

fn unpinned<T: Unpin>() {}

fn caches<K: Object>() {
    portable::<Informer<K>>();
    portable::<Lister<K>>();
    portable::<Index<K>>();
}

fn controller<R: Reconciler, U: Reconciler + Unpin>() {
    movable::<Controller<R>>();
    unpinned::<Controller<U>>();
}

fn waiting_in_a_task() {
    sends::<()>(eventually("it holds", async || true));
}
