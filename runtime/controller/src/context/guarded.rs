//! How the helpers write: a patch that names the version which it is based on.
//!
//! A helper decides from the copy that it is given whether to write at all. What it writes is based
//! on the object as stored, which has the fields that the Rust type lacks. The server refuses the
//! patch if anyone has written since. The helper then reads the object again and works out a new
//! patch, up to [`ATTEMPTS`] times. Answers are kept for the pass, so that its second write neither
//! reads again nor conflicts with its first.

use std::any::TypeId;

use crdsmith_net::{Built, Kind, Stored, has_code};
use kube::api::{ListParams, Patch};
use kube::core::Status;

use super::handle::Context;
use crate::error::{Error, Result};
use crate::object::{Key, Object, revision};

/// How often a helper reads again and retries after a conflict, before it leaves that to the next
/// pass.
pub(super) const ATTEMPTS: usize = 8;

/// How the server took a write that names the version it is based on.
pub(super) enum Guarded {
    Written(Stored),
    Conflict,
    NotFound,
}

impl Context {
    /// Sends a write that applies only to one version.
    pub(super) async fn write_guarded(&self, kind: &Kind, request: Built) -> Result<Guarded> {
        match self.write(kind, request).await {
            Ok(answer) => Ok(Guarded::Written(answer)),
            Err(error) if has_code(&error, 409) => Ok(Guarded::Conflict),
            Err(error) if has_code(&error, 404) => Ok(Guarded::NotFound),
            Err(error) => Err(error.into()),
        }
    }

    /// A request with a JSON patch that is text already, and may be too deep for kube's type.
    pub(super) fn json_patch_request(
        &self,
        kind: &Kind,
        key: &Key,
        subresource: Option<&str>,
        operations: String,
    ) -> Built {
        let empty = Patch::<()>::Json(Default::default());
        let request = self.patch_request(kind, key, subresource, &empty)?;
        Ok(request.map(|_| operations.into_bytes()))
    }

    /// Reads an object by `get`, or else by `list`, which is all that many roles grant.
    pub(super) async fn read(&self, kind: &Kind, key: &Key) -> kube::Result<Option<Stored>> {
        let connection = &self.services().connection;
        let refusal = match connection.get(kind, key.namespace(), key.name()).await {
            Err(error) if has_code(&error, 403) => error,
            answer => return answer,
        };
        let by_name = ListParams::default().fields(&format!("metadata.name={}", key.name()));
        let mut found = None;
        let listed = self.list(kind, key.namespace(), &by_name, |stored| {
            found = Some(stored)
        });
        listed.await.map_err(|_| refusal)?;
        Ok(found)
    }

    /// Reads the object again, unless it is gone or another has taken its name.
    pub(super) async fn reread<K: Object>(&self, object: &K) -> Result<Option<Stored>> {
        let fresh = self.read(&Kind::of::<K>(), &Key::of(object)).await?;
        Ok(fresh.filter(|fresh| fresh.metadata().uid == object.meta().uid))
    }

    /// The object as this pass last wrote it, or else as the server has it.
    pub(super) async fn stored(&self, object: &impl Object) -> Result<Option<Stored>> {
        match self.last_written(object) {
            Some(written) => Ok(Some(written)),
            None => self.reread(object).await,
        }
    }

    /// Whether a helper may go by `object` itself: it is whole, and the pass has written no newer.
    pub(super) fn can_trust<K: Object>(&self, object: &K) -> bool {
        !self.informers().survey().trims::<K>() && self.last_written(object).is_none()
    }

    /// Keeps the server's answer to a write of `object`, for [`stored`](Self::stored).
    pub(super) fn remember(&self, object: &impl Object, answer: Stored) {
        self.journal().answers.insert(answer_key(object), answer);
    }

    /// The object as this pass last wrote it, if that is newer than `object`.
    fn last_written(&self, object: &impl Object) -> Option<Stored> {
        let answer = self.journal().answers.get(&answer_key(object)).cloned()?;
        let is_newer = revision(&answer.metadata()) > revision(object.meta());
        is_newer.then_some(answer)
    }
}

/// An answer is in the version, and has the parts, that its Rust type asked for.
fn answer_key<K: Object>(object: &K) -> (TypeId, Option<String>) {
    (TypeId::of::<K>(), object.meta().uid.clone())
}

/// The pass lost a race, which is routine: it is retried, and logged quietly, like any other
/// conflict.
pub(super) fn overtaken(kind: &Kind, key: &Key, what_happened: &str) -> Error {
    let message = format!("{} {key} {what_happened}", kind.resource.kind);
    let status = Status::failure(&message, "Conflict").with_code(409);
    kube::Error::Api(status.boxed()).into()
}
