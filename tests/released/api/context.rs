//! What a pass writes through.

use std::fmt::Debug;

use crdsmith::controller::{Client, Context, InformerFactory, Key, Object, Operation, Result};
use kube::api::Patch;
use serde::Serialize;

use super::{Portable, any, gives, is, sends};

implements!(Context: Clone + Debug + Portable);
const _: fn(&Context) -> &Client = Context::client;
const _: fn(&Context) -> &InformerFactory = Context::informers;

fn events<K: Object, Reason: Into<String>, Note: Into<String>>(ctx: &Context, object: &K) {
    let () = ctx.event::<K>(object, any::<Reason>(), any::<Note>());
    let () = ctx.warning::<K>(object, any::<Reason>(), any::<Note>());
}

fn requests<K: Object>(ctx: &Context, object: &K, key: &Key, patch: &Patch<impl Serialize>) {
    sends::<kube::Result<Option<K>>>(ctx.get::<K>(key));
    sends::<kube::Result<K>>(ctx.create::<K>(object));
    sends::<kube::Result<K>>(ctx.replace::<K>(object));
    sends::<kube::Result<bool>>(ctx.delete::<K>(object));
    gives::<kube::Result<K>>(ctx.patch::<K>(key, patch));
    sends::<kube::Result<K>>(ctx.patch::<K>(key, any::<&Patch<serde_json::Value>>()));
}

fn finalizers<K: Object>(ctx: &Context, object: &K, finalizer: &str) {
    sends::<Result<bool>>(ctx.add_finalizer::<K>(object, finalizer));
    sends::<Result<bool>>(ctx.remove_finalizer::<K>(object, finalizer));
}

fn edits<K: Object, Edit: FnMut(&mut K)>(
    ctx: &Context,
    owner: &impl Object,
    object: &K,
    ignored: &[&str],
) {
    gives::<Result<(K, Operation)>>(ctx.create_or_update::<K>(owner, any::<K>(), any::<Edit>()));
    gives::<Result<bool>>(ctx.update_status::<K>(object, any::<Edit>()));
    gives::<Result<bool>>(ctx.update_status_ignoring::<K>(object, ignored, any::<Edit>()));
}

fn edits_in_a_task<K: Object>(ctx: &Context, owner: &impl Object, object: &K) {
    sends(ctx.create_or_update(owner, any::<K>(), |_| {}));
    sends(ctx.update_status(object, |_| {}));
    sends(ctx.update_status_ignoring(object, &[], |_| {}));
}

implements!(Operation: Copy + Debug + Eq + Portable);

/// It is exhaustive, so a new variant would break a user's `match`.
fn operation(operation: Operation) {
    is::<u8>(match operation {
        Operation::Created => 0,
        Operation::Updated => 1,
        Operation::Unchanged => 2,
    });
}
