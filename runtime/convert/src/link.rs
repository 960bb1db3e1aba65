//! Converts whole objects between one spoke and its hub.

use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::ConversionError;
use crate::build::{self, Built};
use crate::kept::{self, Kept};
use crate::pairing::Items;
use crate::plan::Node;
use crate::walk::Walk;
use crdsmith_schema::registry::IsRoot;
use crdsmith_schema::registry::Root;
use crdsmith_schema::with::{SIDES, Side};

type Result<T = ()> = std::result::Result<T, ConversionError>;

/// Gives an object as it was before it was converted in place. Few conversions need it, so none pays for a copy.
pub(crate) type Original<'a> = &'a dyn Fn() -> Result<Value>;

/// A root with `convert(hub = ..)`, and that hub.
pub struct Link {
    pub(crate) roots: [Root; 2],
    /// Writes an object as its Rust type would, if that type reads it.
    pub(crate) rewrite: [fn(&Value, bool) -> serde_json::Result<Value>; 2],
    ready: OnceLock<Ready>,
}

struct Ready {
    plan: Built,
    api_versions: [String; 2],
}

/// Only decodes, unless `encode` is set.
fn rewrite<K: Serialize + DeserializeOwned>(
    object: &Value,
    encode: bool,
) -> serde_json::Result<Value> {
    K::deserialize(object).and_then(|typed| {
        if encode {
            serde_json::to_value(typed)
        } else {
            Ok(Value::Null)
        }
    })
}

impl Link {
    /// For the static that the macro makes.
    #[must_use]
    pub const fn new<S, H>() -> Self
    where
        S: IsRoot + Serialize + DeserializeOwned,
        H: IsRoot + Serialize + DeserializeOwned,
    {
        Self {
            roots: [S::ROOT, H::ROOT],
            rewrite: [rewrite::<S>, rewrite::<H>],
            ready: OnceLock::new(),
        }
    }

    fn ready(&self) -> &Ready {
        self.ready.get_or_init(|| {
            let items = Items {
                spoke: self.roots[0].item(),
                hub: self.roots[1].item(),
                declared: true,
            };
            let names = SIDES.map(|side| self.roots[side].names);
            let plan = build::plan(items, names.map(|names| names.version));
            Ready {
                plan,
                api_versions: names.map(|names| format!("{}/{}", names.group, names.version)),
            }
        })
    }

    pub(crate) fn built(&self) -> &Built {
        &self.ready().plan
    }

    pub(crate) fn plan(&self) -> Result<&Node> {
        self.built()
            .as_ref()
            .map_err(|fault| ConversionError::new(&fault.message))
    }

    pub(crate) fn api_version(&self, side: Side) -> &str {
        &self.ready().api_versions[side]
    }

    /// What `TryFrom` calls.
    ///
    /// # Errors
    ///
    /// When a `with` module fails, or what must be kept does not fit in the annotations.
    pub fn typed<T: DeserializeOwned>(&self, from: Side, source: &impl Serialize) -> Result<T> {
        let original = || serde_json::to_value(source).map_err(ConversionError::new);
        let mut object = original()?;
        let converted = self.convert(&mut object, from, true, &original);
        let decoded =
            converted.and_then(|()| T::deserialize(&object).map_err(ConversionError::new));
        decoded.map_err(|error| error.of(&object, self.api_version(!from)))
    }

    pub(crate) fn convert(
        &self,
        object: &mut Value,
        from: Side,
        typed: bool,
        original: Original<'_>,
    ) -> Result {
        let decodes = |object: &mut Value| {
            // Nothing is restored into `metadata`, and its `managedFields` are most of a typical object.
            let metadata = std::mem::replace(&mut object["metadata"], Value::Object(Map::new()));
            let decodes = (self.rewrite[!from])(object, false).is_ok();
            object["metadata"] = metadata;
            decodes
        };
        let mut restored = self.attempt(object, from, typed, None)?;
        if restored.is_empty() || decodes(object) {
            return Ok(());
        }
        // A schema lets through a few values that the Rust type doesn't, and no annotation may make an object unreadable.
        let original = original()?;
        let using = |keys: &[&str]| {
            let mut object = original.clone();
            self.attempt(&mut object, from, typed, Some(keys))
                .ok()
                .filter(|_| decodes(&mut object))
                .map(|_| object)
        };
        // If it doesn't decode without them either, it is incomplete, and they are not to blame.
        let Some(mut best) = using(&[]) else {
            return Ok(());
        };
        restored.sort_unstable();
        restored.dedup();
        let mut sound = Vec::new();
        for key in restored {
            sound.push(key);
            match using(&sound) {
                Some(better) => best = better,
                None => drop(sound.pop()),
            }
        }
        *object = best;
        Ok(())
    }

    /// Gives the names of the places that were restored, which are among `only` if that is given.
    fn attempt(
        &self,
        object: &mut Value,
        from: Side,
        typed: bool,
        only: Option<&[&str]>,
    ) -> Result<Vec<&str>> {
        let mut kept = Kept::take(
            object,
            self.roots[from].names.version,
            self.roots[!from].names.version,
        );
        if let Some(keys) = only {
            kept = kept.only(keys);
        }
        let mut walk = Walk::new(from, typed, kept);
        walk.node(self.plan()?, object)?;
        kept::store(object, &walk.lost)?;
        if let Some(Value::String(version)) = object.get_mut("apiVersion") {
            self.api_version(!from).clone_into(version);
        }
        Ok(walk.restored)
    }
}
