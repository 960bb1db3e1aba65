//! What a cache holds for one key, and what it tells of a change.

use std::sync::Arc;

use crdsmith_net::Stored;
use kube::core::{ObjectMeta, PartialObjectMeta, PartialObjectMetaExt};

use crate::object::{Cacheable, Key};
use crate::support::contain;

/// An object as the server sent it.
#[derive(Clone, Debug)]
pub(crate) enum Entry<K> {
    Decoded(Arc<K>),
    Undecodable {
        /// Its metadata.
        object: Arc<PartialObjectMeta<K>>,
        /// Why the whole doesn't fit `K`.
        error: Arc<str>,
    },
}

impl<K: Cacheable> Entry<K> {
    /// Decodes an object, or else takes its metadata. `trim_meta` edits either, and then `trim` an
    /// object that decodes.
    pub fn of(
        stored: &Stored,
        trim_meta: impl FnOnce(&mut ObjectMeta),
        trim: impl FnOnce(&mut K),
    ) -> Self {
        match decode::<K>(stored) {
            Ok(mut object) => {
                trim_meta(object.meta_mut());
                trim(&mut object);
                Self::Decoded(Arc::new(object))
            }
            Err(error) => {
                let mut meta = stored.metadata();
                trim_meta(&mut meta);
                Self::Undecodable {
                    object: Arc::new(meta.into_response_partial()),
                    error: error.into(),
                }
            }
        }
    }

    pub fn metadata(&self) -> &ObjectMeta {
        match self {
            Self::Decoded(object) => object.meta(),
            Self::Undecodable { object, .. } => &object.metadata,
        }
    }

    pub fn decoded(&self) -> Option<&Arc<K>> {
        match self {
            Self::Decoded(object) => Some(object),
            Self::Undecodable { .. } => None,
        }
    }

    pub fn undecodable(&self) -> Option<&Arc<PartialObjectMeta<K>>> {
        match self {
            Self::Decoded(_) => None,
            Self::Undecodable { object, .. } => Some(object),
        }
    }

    /// Whether both are of one object, and not of two that had one name in turn.
    pub fn is_same_object(&self, other: &Self) -> bool {
        self.metadata().uid == other.metadata().uid
    }

    /// Whether both are one version of one object.
    pub fn is_same_version(&self, other: &Self) -> bool {
        self.is_same_object(other)
            && self.metadata().resource_version == other.metadata().resource_version
    }
}

/// What a subscriber hears, always after the cache holds it.
pub(crate) enum Notice<'a, K> {
    /// When there are both, they have one UID. On a resync they have one version too.
    Changed {
        key: &'a Key,
        old: Option<&'a Entry<K>>,
        new: Option<&'a Entry<K>>,
    },
    /// The watch couldn't resume and listed again, so an object may have come and gone unseen.
    Relisted,
}

/// The object, or why not. Decoding runs the user's code, which may panic.
fn decode<K: Cacheable>(stored: &Stored) -> Result<K, String> {
    let decoded = contain("decoding an object", || stored.decode());
    let decoded = decoded.ok_or("decoding it panicked")?;
    decoded.map_err(|error| error.to_string())
}
