//! What a field's type must have, asked so that a type which lacks it gives one error.
//!
//! An expansion uses a field's type in many places, and rustc would complain at each, naming our
//! functions. So a `const` asks once, through a [`Subject`] or [`has_default`]. Every other place
//! goes through a probe, whose fallback is [`Lacking`] and compiles for any type.

use std::marker::PhantomData;

use crdsmith_rules::Arg::Words;
use crdsmith_rules::Problem;
use crdsmith_rules::message::fail;
use crdsmith_rules::text::contains;
use crdsmith_schema::asserts::enforce;
use crdsmith_schema::shape::Ref;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::{DeserializeOwned, Deserializer};
use serde_json::Value;
use serde_json::value::Serializer;

use crate::probe::{Probe, unreached};
use crate::wire::absent::{implied_or_default, null_as_default};
use crate::wire::flatten;

/// The type that a check asks serde's traits of. For a type with no schema it is `()`, since the
/// attribute that is missing would bring those too.
pub struct Subject<T> {
    has_json_schema: bool,
    ty: PhantomData<T>,
}

impl<T> Subject<T> {
    /// The type itself.
    pub const ITSELF: Self = Self {
        has_json_schema: true,
        ty: PhantomData,
    };

    /// Fails unless it has a schema. `name` is the type, without std's containers around it.
    #[track_caller]
    pub const fn has_schema(self, own_shape: Option<Ref>, name: &str) -> Self {
        if !self.has_json_schema && own_shape.is_none() {
            let help = if contains(name, b'<') {
                "add `#[custom_resource]` to each of your own types in `{0}`; \
                 if they are another crate's, write `#[cr(schema_as = ..)]` on the field"
            } else {
                "add `#[custom_resource]` to `{0}`; \
                 if it is another crate's, write `#[cr(schema_as = ..)]` on the field"
            };
            let message = "`{0}` has no schema, so it can't be a part of a custom resource";
            enforce(fail(Problem::MissingTrait, message, help, &[Words(name)]));
        }
        self
    }

    /// Takes the two traits' own methods, so that a type without one gets serde's own error.
    pub const fn has_serde(
        self,
        _: fn(&T, Serializer) -> serde_json::Result<Value>,
        _: fn(Value) -> serde_json::Result<T>,
    ) -> Self {
        self
    }
}

/// Fails unless the type `name` has the `Default` that `marker` asks for.
#[track_caller]
pub const fn has_default(has_default: bool, marker: &str, name: &str) {
    if !has_default {
        enforce(fail(
            Problem::MissingTrait,
            "`{0}` gives an absent field its type's `Default`, and `{1}` has none",
            "add `#[derive(Default)]` to `{1}`, or remove `{0}` and write `Option<{1}>`",
            &[Words(marker), Words(name)],
        ));
    }
}

impl<T: JsonSchema> Probe<T> {
    /// What to ask serde's traits of.
    pub const SUBJECT: Subject<T> = Subject::ITSELF;
}

impl<T: Default> Probe<T> {
    /// Whether it has `Default`.
    pub const HAS_DEFAULT: bool = true;

    /// That value.
    #[inline]
    pub fn default_value() -> T {
        T::default()
    }
}

impl<T: Serialize + DeserializeOwned> Probe<T> {
    /// A field's value, to be written.
    #[inline]
    pub fn written(value: &T) -> &T {
        value
    }

    /// A field's value, as it was read.
    #[inline]
    pub fn read(value: T) -> T {
        value
    }

    /// The same, where it may have been absent.
    #[inline]
    pub fn read_if_any(value: Option<T>) -> Option<T> {
        value
    }

    /// Decodes a default.
    pub fn decode(json: &Value) -> serde_json::Result<T> {
        T::deserialize(json)
    }

    /// Decodes a flattened `Option`.
    pub fn option<'de, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        flatten::option(deserializer)
    }
}

impl<T: Serialize + DeserializeOwned + Default + PartialEq> Probe<T> {
    /// An `optional` field's value, to be written or left out.
    #[inline]
    pub fn optional(value: &T) -> &T {
        value
    }

    /// What it decodes as when it is absent.
    #[inline]
    pub fn implied_or_default() -> T {
        implied_or_default()
    }

    /// Decodes one that is `nullable` too.
    pub fn null_as_default<'de, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        null_as_default(deserializer)
    }
}

/// The fallbacks, for a type that its check has refused.
#[allow(missing_docs, reason = "each is documented on `Probe`")]
pub trait Lacking<T> {
    const SUBJECT: Subject<()> = Subject {
        has_json_schema: false,
        ty: PhantomData,
    };
    const HAS_DEFAULT: bool = false;

    fn default_value() -> T {
        unreached::<T, _>()
    }

    fn written(_: &T) -> &() {
        unreached::<T, _>()
    }

    fn read((): ()) -> T {
        unreached::<T, _>()
    }

    fn read_if_any(_: Option<()>) -> Option<T> {
        unreached::<T, _>()
    }

    fn decode(_: &Value) -> serde_json::Result<T> {
        unreached::<T, _>()
    }

    fn option<'de, D: Deserializer<'de>>(_: D) -> Result<T, D::Error> {
        unreached::<T, _>()
    }

    fn null_as_default<'de, D: Deserializer<'de>>(_: D) -> Result<T, D::Error> {
        unreached::<T, _>()
    }

    fn optional(_: &T) -> &() {
        unreached::<T, _>()
    }

    fn implied_or_default() -> T {
        unreached::<T, _>()
    }
}

impl<T> Lacking<T> for Probe<T> {}
