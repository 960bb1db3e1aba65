//! All combinations of the samples of what is read, each under a number.
//!
//! A combination is made only when it is asked for. Its number is taken apart like digits, one for
//! each field. The items of one list are all alike, and so are the values of one map.

use crdsmith_rules::facts::{Kind, Measure};
use crdsmith_schema::openapi::implicit::is_implicit;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::value::apply_defaults_within;
use serde_json::{Map, Value, json};

use super::complete::ROOM;
use super::demand::Demand;
use super::landmarks::Landmarks;
use super::scalars::{is_finite, scalars, sizes};
use crate::check::warnings::allowance::Allowance;
use crate::check::warnings::node::may_be_absent;

/// What a field that has a default is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Defaults {
    /// Any of its samples.
    Overridden,
    /// Its default, unless it is in a map. The objects and items on the way to it are there.
    Taken,
}

/// The values that one part can have.
#[derive(Debug)]
pub(crate) enum Domain {
    /// One value, or with `None`, absence.
    One(Option<Value>),
    /// Those of each of these.
    Any(Vec<Domain>),
    /// An object or a map with these fields.
    Fields(Vec<(String, Domain)>),
    /// A list of this many items.
    Items(usize, Box<Domain>),
    /// A map with these keys.
    Entries(Vec<String>, Box<Domain>),
}

impl Domain {
    /// The domain of `schema`, unless some class of its values would be missing from it.
    pub fn of(
        schema: &Schema,
        is_root: bool,
        demand: &Demand,
        landmarks: &Landmarks,
        defaults: Defaults,
        allowance: &mut Allowance,
    ) -> Option<Self> {
        let mut builder = Builder {
            landmarks,
            allowance,
        };
        if is_root {
            return builder.object(schema, true, demand, defaults);
        }
        // The server runs no rule on a null.
        builder.not_null(schema, demand, defaults)
    }

    /// How many values it has, or `usize::MAX`.
    pub fn count(&self) -> usize {
        match self {
            Self::One(_) => 1,
            Self::Any(choices) => choices
                .iter()
                .map(Self::count)
                .fold(0, usize::saturating_add),
            Self::Fields(fields) => {
                let counts = fields.iter().map(|(_, field)| field.count());
                counts.fold(1, usize::saturating_mul)
            }
            Self::Items(_, element) | Self::Entries(_, element) => element.count(),
        }
    }

    /// At most how much work one value takes to make.
    pub fn weight(&self) -> usize {
        let parts = match self {
            Self::One(Some(value)) if value.is_object() || value.is_array() => {
                value.to_string().len()
            }
            Self::One(_) => 0,
            Self::Any(choices) => {
                let heaviest = choices.iter().map(Self::weight).max();
                heaviest.unwrap_or(0).saturating_add(choices.len() / 8)
            }
            Self::Fields(fields) => {
                let weights = fields.iter().map(|(_, field)| field.weight());
                weights.fold(0, usize::saturating_add)
            }
            Self::Items(size, item) => item.weight().saturating_mul(*size),
            Self::Entries(keys, value) => value.weight().saturating_mul(keys.len()),
        };
        parts.saturating_add(1)
    }

    /// The value with this number, which is below the [count](Self::count). `None` is absence.
    pub fn nth(&self, mut number: usize) -> Option<Value> {
        match self {
            Self::One(value) => value.clone(),
            Self::Any(choices) => {
                for choice in choices {
                    match number.checked_sub(choice.count()) {
                        Some(rest) => number = rest,
                        None => return choice.nth(number),
                    }
                }
                None
            }
            Self::Fields(fields) => {
                let mut object = Map::new();
                for (name, field) in fields {
                    let count = field.count();
                    object.extend(field.nth(number % count).map(|value| (name.clone(), value)));
                    number /= count;
                }
                Some(object.into())
            }
            Self::Items(size, item) => Some(vec![item.nth(number)?; *size].into()),
            Self::Entries(keys, value) => {
                let value = value.nth(number)?;
                Some(keys.iter().map(|key| (key, value.clone())).collect())
            }
        }
    }

    fn just(value: Value) -> Self {
        Self::One(Some(value))
    }

    fn or_absent(self) -> Self {
        Self::Any(vec![Self::One(None), self])
    }
}

struct Builder<'a> {
    landmarks: &'a Landmarks,
    allowance: &'a mut Allowance,
}

impl Builder<'_> {
    fn value(&mut self, schema: &Schema, demand: &Demand, defaults: Defaults) -> Option<Domain> {
        let domain = self.not_null(schema, demand, defaults)?;
        if !schema.is_nullable() {
            return Some(domain);
        }
        Some(Domain::Any(vec![domain, Domain::just(Value::Null)]))
    }

    fn not_null(&mut self, schema: &Schema, demand: &Demand, defaults: Defaults) -> Option<Domain> {
        self.allowance.spend(1 + schema.required().len())?;
        match schema.value_kind() {
            _ if is_finite(schema) => self.scalar(schema, demand),
            Kind::Array => self.list(schema, demand, defaults),
            Kind::Map if let Some(values) = schema.values() => self.map(schema, values, demand),
            Kind::Map | Kind::Object => self.object(schema, schema.is_embedded(), demand, defaults),
            _ => self.scalar(schema, demand),
        }
    }

    fn scalar(&mut self, schema: &Schema, demand: &Demand) -> Option<Domain> {
        let samples = scalars(schema, demand.is_measured, self.landmarks, self.allowance)?;
        if samples.is_empty() {
            return None;
        }
        Some(Domain::Any(samples.into_iter().map(Domain::just).collect()))
    }

    fn object(
        &mut self,
        object: &Schema,
        is_resource: bool,
        demand: &Demand,
        defaults: Defaults,
    ) -> Option<Domain> {
        let mut fields = Vec::new();
        for (name, below) in &demand.fields {
            let domain = match name.as_str() {
                "metadata" if is_resource => Domain::just(json!({"name": "a"})),
                _ if is_resource && is_implicit(name) => Domain::just("v1".into()),
                _ => self.field(object, name, below, defaults)?,
            };
            fields.push((name.clone(), domain));
        }
        Some(Domain::Fields(fields))
    }

    fn field(
        &mut self,
        object: &Schema,
        name: &str,
        demand: &Demand,
        defaults: Defaults,
    ) -> Option<Domain> {
        let field = object.field(name)?;
        if defaults == Defaults::Taken
            && let Some(default) = field.default_value()
        {
            let mut value = default.clone();
            return apply_defaults_within(field, &mut value, ROOM).then(|| Domain::just(value));
        }
        let domain = self.value(field, demand, defaults)?;
        let is_on_the_way = defaults == Defaults::Taken && holds_default(field, demand);
        if may_be_absent(object, name) && !is_on_the_way {
            return Some(domain.or_absent());
        }
        Some(domain)
    }

    fn list(&mut self, list: &Schema, demand: &Demand, defaults: Defaults) -> Option<Domain> {
        let is_on_the_way = defaults == Defaults::Taken && holds_default(list, demand);
        let mut choices = Vec::new();
        for size in sizes(list, Measure::Items, demand.is_measured, self.landmarks)? {
            if size > 0 {
                let item = self.element(list.items()?, demand, defaults)?;
                choices.push(Domain::Items(size, item.into()));
            } else if !is_on_the_way {
                choices.push(Domain::just(json!([])));
            }
        }
        Some(Domain::Any(choices))
    }

    fn map(&mut self, map: &Schema, values: &Schema, demand: &Demand) -> Option<Domain> {
        let mut choices = Vec::new();
        for size in sizes(map, Measure::Properties, demand.is_measured, self.landmarks)? {
            self.allowance.spend(size)?;
            let keys = (0..size).map(|index| format!("key{index}")).collect();
            choices.push(match size {
                0 => Domain::just(json!({})),
                _ => Domain::Entries(
                    keys,
                    self.element(values, demand, Defaults::Overridden)?.into(),
                ),
            });
        }
        // A map with a key that the rule names. Whether the bounds allow it is left to a witness.
        if !demand.is_measured {
            for (key, below) in &demand.fields {
                let value = self.value(values, below, Defaults::Overridden)?;
                choices.push(Domain::Entries(vec![key.clone()], value.into()));
            }
            for key in self.landmarks.texts.iter().take(2) {
                choices.push(Domain::Entries(
                    vec![key.clone()],
                    self.element(values, demand, Defaults::Overridden)?.into(),
                ));
            }
        }
        Some(Domain::Any(choices))
    }

    /// The items or values of a collection, on which there is this `demand`.
    fn element(&mut self, element: &Schema, demand: &Demand, defaults: Defaults) -> Option<Domain> {
        match &demand.element {
            Some(below) => self.value(element, below, defaults),
            None => {
                let any = self.not_null(element, &Demand::default(), Defaults::Overridden)?;
                self.allowance.spend(any.weight())?;
                (any.count() > 0).then(|| Domain::One(any.nth(0)))
            }
        }
    }
}

/// Whether a field that is read below `schema` has a default.
fn holds_default(schema: &Schema, demand: &Demand) -> bool {
    if let Some(items) = schema.items() {
        let below = demand.element.as_ref();
        return below.is_some_and(|below| holds_default(items, below));
    }
    demand.fields.iter().any(|(name, below)| {
        let field = schema.field(name);
        field.is_some_and(|field| field.default_value().is_some() || holds_default(field, below))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_combination_has_a_number() {
        let flag = || Domain::Any(vec![Domain::just(false.into()), Domain::just(true.into())]);
        let list = Domain::Items(2, flag().into());
        let domain = Domain::Fields(vec![("a".into(), flag().or_absent()), ("b".into(), list)]);
        assert_eq!(domain.count(), 6);
        assert_eq!(domain.nth(0), Some(json!({"b": [false, false]})));
        assert_eq!(domain.nth(5), Some(json!({"a": true, "b": [true, true]})));
    }
}
