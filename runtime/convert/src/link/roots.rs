//! Converts whole objects between one spoke's root and its hub's.
//!
//! A conversion takes the kept values off the object, walks it, stores what was lost and sets the
//! `apiVersion`. A schema lets through a few values that the Rust type doesn't, and no annotation
//! may make an object unreadable. So if something was restored and the result doesn't decode, it
//! starts again, and finds out which kept values to drop.

use std::sync::OnceLock;

use crdsmith_schema::registry::{IsRoot, Root};
use crdsmith_schema::value::encode;
use crdsmith_schema::with::Side;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::ConversionError;
use crate::kept::{self, Kept};
use crate::pair::Pair;
use crate::pairing::ItemPair;
use crate::plan::{Plan, PlanResult, plan_roots};
use crate::walk::{Destination, Walker};

/// Gives an object as it was before it was converted in place. Few conversions need it, so none
/// pays for a copy.
pub(super) type Original<'a> = &'a dyn Fn() -> Result<Value, ConversionError>;

/// A root with `convert(hub = ..)`, and that hub.
pub struct Link {
    roots: Pair<TypedRoot>,
    prepared: OnceLock<Prepared>,
}

/// A root, and what only its Rust type can tell.
struct TypedRoot {
    root: Root,
    decodes: fn(&Value) -> bool,
    #[cfg(feature = "testing")]
    rewrite: fn(&Value) -> serde_json::Result<Value>,
}

impl TypedRoot {
    const fn of<K: IsRoot + Serialize + DeserializeOwned>() -> Self {
        Self {
            root: K::ROOT,
            decodes: |object| K::deserialize(object).is_ok(),
            #[cfg(feature = "testing")]
            rewrite: |object| encode(&K::deserialize(object)?),
        }
    }
}

/// What a `static` can't hold, and so is made on first use.
struct Prepared {
    plan: PlanResult,
    api_versions: Pair<String>,
}

/// Which of an object's kept values a conversion may restore.
#[derive(Clone, Copy)]
enum Restore<'a> {
    All,
    /// Those of the keepables with these names.
    Only(&'a [&'a str]),
}

impl Link {
    /// For the static that the macro makes.
    #[must_use]
    pub const fn new<Spoke, Hub>() -> Self
    where
        Spoke: IsRoot + Serialize + DeserializeOwned,
        Hub: IsRoot + Serialize + DeserializeOwned,
    {
        Self {
            roots: Pair {
                spoke: TypedRoot::of::<Spoke>(),
                hub: TypedRoot::of::<Hub>(),
            },
            prepared: OnceLock::new(),
        }
    }

    /// What `TryFrom` calls.
    ///
    /// # Errors
    ///
    /// When a `with` module fails, or what must be kept does not fit in the annotations.
    pub fn typed<T: DeserializeOwned>(
        &self,
        from: Side,
        source: &impl Serialize,
    ) -> Result<T, ConversionError> {
        let original = || encode(source).map_err(ConversionError::new);
        let mut object = original()?;
        self.convert(&mut object, from, Destination::RustType, &original)
            .and_then(|()| T::deserialize(&object).map_err(ConversionError::new))
            .map_err(|error| error.about(&object, self.api_version(!from)))
    }

    pub(crate) fn root(&self, side: Side) -> &Root {
        &self.roots[side].root
    }

    pub(crate) fn api_version(&self, side: Side) -> &str {
        &self.prepared().api_versions[side]
    }

    pub(crate) fn plan(&self) -> PlanResult<&Plan> {
        self.prepared().plan.as_ref().map_err(Clone::clone)
    }

    /// The object as a side's Rust type writes it.
    #[cfg(feature = "testing")]
    pub(crate) fn rewrite(&self, side: Side, object: &Value) -> serde_json::Result<Value> {
        (self.roots[side].rewrite)(object)
    }

    fn prepared(&self) -> &Prepared {
        self.prepared.get_or_init(|| {
            let items = ItemPair {
                spoke: self.root(Side::Spoke).item(),
                hub: self.root(Side::Hub).item(),
                is_declared: true,
            };
            let names = Pair::from_fn(|side| self.root(side).names);
            Prepared {
                plan: plan_roots(items, names.map(|names| names.version)),
                api_versions: names.map(|names| names.api_version()),
            }
        })
    }

    pub(super) fn convert(
        &self,
        object: &mut Value,
        from: Side,
        destination: Destination,
        original: Original<'_>,
    ) -> Result<(), ConversionError> {
        let restored = self.convert_once(object, from, destination, Restore::All)?;
        if restored.is_empty() || self.decodes(!from, object) {
            return Ok(());
        }
        // If it doesn't decode without them either, it is incomplete, and they are not to blame.
        if let Some(sound) = self.convert_soundly(&original()?, from, destination, restored) {
            *object = sound;
        }
        Ok(())
    }

    /// Converts a copy, and restores each of the `suspects` that leaves it readable. `None` if it
    /// is unreadable with none of them.
    fn convert_soundly(
        &self,
        original: &Value,
        from: Side,
        destination: Destination,
        mut suspects: Vec<&str>,
    ) -> Option<Value> {
        let readable_with = |names: &[&str]| {
            let mut object = original.clone();
            self.convert_once(&mut object, from, destination, Restore::Only(names))
                .ok()?;
            self.decodes(!from, &mut object).then_some(object)
        };
        let mut best = readable_with(&[])?;
        suspects.sort_unstable();
        suspects.dedup();
        let mut sound = Vec::new();
        for name in suspects {
            sound.push(name);
            if let Some(better) = readable_with(&sound) {
                best = better;
            } else {
                sound.pop();
            }
        }
        Some(best)
    }

    /// Gives the keepable's name for each value that was restored.
    fn convert_once(
        &self,
        object: &mut Value,
        from: Side,
        destination: Destination,
        restore: Restore<'_>,
    ) -> Result<Vec<&str>, ConversionError> {
        let old_version = self.root(from).names.version;
        let new_version = self.root(!from).names.version;
        let mut kept = Kept::take(object, old_version, new_version);
        if let Restore::Only(names) = restore {
            kept.retain(names);
        }
        let plan = self
            .plan()
            .map_err(|fault| ConversionError::new(&fault.message))?;
        let mut walker = Walker::new(from, destination, kept);
        walker.convert(plan, object)?;
        kept::store(object, &walker.lost)?;
        if let Some(Value::String(api_version)) = object.get_mut("apiVersion") {
            self.api_version(!from).clone_into(api_version);
        }
        Ok(walker.restored)
    }

    /// Whether a side's Rust type reads the object. Its `metadata` is set aside meanwhile: nothing
    /// is restored into that, and its `managedFields` are most of a typical object.
    fn decodes(&self, side: Side, object: &mut Value) -> bool {
        let metadata = std::mem::replace(&mut object["metadata"], Value::Object(Map::new()));
        let decodes = (self.roots[side].decodes)(object);
        object["metadata"] = metadata;
        decodes
    }
}
