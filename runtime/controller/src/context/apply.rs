//! Keeps an owned object by server-side apply.
//!
//! An apply under our own name would swap another controller's reference in silence, so each is
//! guarded by the version whose owner was checked. Only the server knows what an apply changes. So
//! each is remembered by a fingerprint, together with the child that it left, and isn't sent again
//! while both stay as they are.

use crdsmith_net::{Kind, Stored, has_code};
use crdsmith_schema::value::encode;
use kube::api::Patch;
use kube::core::{ApiResource, DynamicObject, ObjectMeta};
use serde::Deserialize;
use serde_json::{Value, json};

use super::edit::{View, fingerprint};
use super::guarded::{ATTEMPTS, overtaken};
use super::handle::Context;
use super::owning::Operation;
use crate::cache::Lookup;
use crate::error::{Error, Result};
use crate::object::{Cacheable, Key, Object};
use crate::owner::set_controller_reference;

/// No stored object has this version, and the server ignores it in an apply that creates.
const ONLY_IF_ABSENT: &str = "1";
/// What a child that was read from the server has, and an apply must not name.
const SERVER_S_METADATA: [&str; 5] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "managedFields",
];

/// What [`Context::apply`] takes for a `K`: a `&K`, or a JSON [`Value`].
pub trait Applicable<K>: sealed::Json {}

impl<K: Object> Applicable<K> for &K {}
impl<K> Applicable<K> for Value {}

mod sealed {
    pub trait Json: serde::Serialize {}

    impl<K: crate::object::Object> Json for &K {}
    impl Json for serde_json::Value {}
}

/// A child that exists.
struct Current<K> {
    meta: ObjectMeta,
    /// An apply can mend one that doesn't decode.
    decoded: Option<K>,
}

impl Context {
    /// Makes sure by server-side apply that a child of `owner` has the fields of `child`, and lacks
    /// those that the operator applied before and that `child` lacks. Other writers' fields stay.
    /// Returns the child, and what that took.
    ///
    /// `child` is a `&K`, or JSON with a few of its fields, and names the child in its metadata. The
    /// apply is forced, under the operator's name. It isn't sent again while `child` and the cached
    /// object stay as they are, so at rest it costs one request for each child after a restart.
    ///
    /// Owners are checked, and rights needed, as for [`create_or_update`](Self::create_or_update).
    /// The child is `None` only if it was not created, because `owner` is being deleted.
    ///
    /// ```
    /// use crdsmith::controller::{Context, Key, Operation, Result};
    /// use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
    /// use serde_json::json;
    ///
    /// async fn furnish(ctx: &Context, owner: &Namespace, names: &[&str]) -> Result<Vec<Key>> {
    ///     for name in names {
    ///         let metadata = json!({ "namespace": owner.metadata.name, "name": name });
    ///         let map = json!({ "metadata": metadata, "data": { "mode": "fast" } });
    ///         let (map, _) = ctx.apply::<ConfigMap>(owner, map).await?;
    ///         assert_eq!(map.unwrap().data.unwrap()["mode"], "fast");
    ///     }
    ///     ctx.prune::<ConfigMap>(owner).await
    /// }
    /// # #[tokio::main]
    /// # async fn main() -> Result<()> {
    /// # let Some(plane) = crdsmith_envtest::ControlPlane::start_or_skip() else { return Ok(()) };
    /// # let new_pass = || Context::for_test("furnisher", plane.client());
    /// # let owner = new_pass().get(&Key::cluster("default")).await?.unwrap();
    ///
    /// assert_eq!(furnish(&new_pass(), &owner, &["a", "b"]).await?, []);
    /// assert_eq!(furnish(&new_pass(), &owner, &["a"]).await?, [Key::namespaced("default", "b")]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// As for `create_or_update`, and when `child` has no name.
    pub async fn apply<K: Object>(
        &self,
        owner: &impl Object,
        child: impl Applicable<K>,
    ) -> Result<(Option<K>, Operation)> {
        self.apply_as(&Kind::of::<K>(), owner, encode(&child)?)
            .await
    }

    /// As [`apply`](Self::apply), for a kind that has no Rust type.
    ///
    /// # Errors
    ///
    /// As for `apply`. If the server lacks the kind, [`api_status`](Error::api_status) is a 404.
    pub async fn apply_dynamic(
        &self,
        owner: &impl Object,
        resource: &ApiResource,
        child: Value,
    ) -> Result<(Option<DynamicObject>, Operation)> {
        self.apply_as(&Kind::dynamic(resource), owner, child).await
    }

    async fn apply_as<K: Cacheable>(
        &self,
        kind: &Kind,
        owner: &impl Object,
        child: Value,
    ) -> Result<(Option<K>, Operation)> {
        let (key, applied) = complete(kind, owner, child)?;
        self.journal().ask_for(kind, &key);
        let cached = self.informers().survey().lookup::<K>(kind, &key);
        let mut current = match cached {
            Lookup::Held(child) => Some(Current::of(K::clone(&child))),
            Lookup::Missing if owner.meta().deletion_timestamp.is_none() => None,
            _ => self.read(kind, &key).await?.as_ref().map(Current::decode),
        };
        for _ in 0..ATTEMPTS {
            let meta = current.as_ref().map(|current| &current.meta);
            if let Some(meta) = meta {
                owned_by(owner, meta.clone())?;
            }
            let decoded = current
                .as_ref()
                .and_then(|current| current.decoded.as_ref());
            let mark = decoded.map(|child| mark_of(&applied, child)).transpose()?;
            let is_idle = mark.is_some_and(|mark| self.journal().recall_idle(mark));
            if is_idle || !self.may_write(owner, &key, meta).await? {
                return Ok((current.and_then(|it| it.decoded), Operation::Unchanged));
            }

            let patch = Patch::Apply(guarded(&applied, meta));
            match self
                .write(kind, self.patch_request(kind, &key, None, &patch))
                .await
            {
                Err(error) if has_code(&error, 409) => {}
                answer => return self.conclude(&applied, meta, &answer?),
            }
            current = self.read(kind, &key).await?.as_ref().map(Current::decode);
        }
        Err(overtaken(kind, &key, "keeps changing"))
    }

    /// Remembers that `applied` leaves the child in `answer` as it is. `before` is of what it met.
    fn conclude<K: Cacheable>(
        &self,
        applied: &Value,
        before: Option<&ObjectMeta>,
        answer: &Stored,
    ) -> Result<(Option<K>, Operation)> {
        let child: K = answer.decode()?;
        let mark = mark_of(applied, &child)?;
        self.journal().mark_idle(mark);
        let operation = match before {
            None => Operation::Created,
            Some(before) if before.resource_version == answer.version() => Operation::Unchanged,
            Some(_) => Operation::Updated,
        };
        Ok((Some(child), operation))
    }
}

impl<K: Cacheable> Current<K> {
    fn of(child: K) -> Self {
        Self {
            meta: child.meta().clone(),
            decoded: Some(child),
        }
    }

    fn decode(stored: &Stored) -> Self {
        Self {
            meta: stored.metadata(),
            decoded: stored.decode().ok(),
        }
    }
}

/// The child's key, and what to apply: with its kind and its owner, and none of the server's fields.
fn complete(kind: &Kind, owner: &impl Object, mut child: Value) -> Result<(Key, Value)> {
    let name = &kind.resource.kind;
    let meta = ObjectMeta::deserialize(&child["metadata"]).unwrap_or_default();
    let key = Key::from_meta(&meta);
    let fields = child.get_mut("metadata").and_then(Value::as_object_mut);
    let Some(fields) = fields.filter(|_| !key.name().is_empty()) else {
        let message = format!("a {name} needs valid metadata with a name to be applied");
        return Err(Error::new(message).terminal());
    };
    fields.retain(|field, _| !SERVER_S_METADATA.contains(&field.as_str()));
    let references = owned_by(owner, meta)?.owner_references;
    fields.insert("ownerReferences".into(), json!(references));
    child["apiVersion"] = json!(kind.resource.api_version);
    child["kind"] = json!(name);
    Ok((key, child))
}

/// `metadata` under the control of `owner`, if that may be.
fn owned_by(owner: &impl Object, metadata: ObjectMeta) -> Result<ObjectMeta> {
    let mut child = DynamicObject {
        types: None,
        metadata,
        data: Value::Null,
    };
    set_controller_reference(owner, &mut child)?;
    Ok(child.metadata)
}

/// `applied`, for this very version of the child, or for none.
fn guarded(applied: &Value, current: Option<&ObjectMeta>) -> Value {
    let mut guarded = applied.clone();
    let meta = &mut guarded["metadata"];
    meta["resourceVersion"] = json!(ONLY_IF_ABSENT);
    if let Some(current) = current {
        meta["resourceVersion"] = json!(current.resource_version);
        meta["uid"] = json!(current.uid);
    }
    guarded
}

/// The fingerprint of applying this to `child`. A change to a field that `K` lacks shows in the
/// generation, or else only in the version.
fn mark_of(applied: &Value, child: &impl Cacheable) -> Result<u64> {
    let meta = child.meta();
    let version = meta
        .resource_version
        .as_ref()
        .filter(|_| meta.generation.is_none());
    Ok(fingerprint(&(applied, View::Content.of(child)?, version)))
}
