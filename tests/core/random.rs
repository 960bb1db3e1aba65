//! Seeded values, and seeded damage to JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fastrand::Rng;
use serde_json::{Value, json};

pub trait Random {
    fn random(rng: &mut Rng) -> Self;
}

pub fn any<T: Random>(rng: &mut Rng) -> T {
    T::random(rng)
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// Implements [`Random`] with an expression for each type.
macro_rules! random {
    ($rng:ident: $($ty:ty => $value:expr;)*) => {
        $(impl $crate::random::Random for $ty {
            fn random($rng: &mut fastrand::Rng) -> Self {
                $value
            }
        })*
    };
}
pub(crate) use random;

random! { rng:
    bool => rng.bool();
    i8 => pick(rng, &[i8::MIN, 0, i8::MAX]);
    u8 => rng.u8(..);
    i32 => pick(rng, &[i32::MIN, -1, 0, 7, i32::MAX]);
    u32 => pick(rng, &[0, 1, u32::MAX]);
    i64 => pick(rng, &[i64::MIN, 0, 1 << 53, i64::MAX]);
    // The server has no integer above this.
    u64 => pick(rng, &[0, 1, i64::MAX as u64]);
    f64 => pick(rng, &[0.0, -1.5, 3.0, 1e100]);
    char => pick(rng, &['a', 'é', '🦀']);
    String => pick(rng, &["", "a", "yes", "null", "1", "a\"b\\", "line\nbreak", "日本"]).into();
    Value => pick(rng, &[json!(1), json!("a"), json!([1, {"a": true}]), json!({"a": {"b": []}}), json!({})]);
}

impl<T: Random> Random for Option<T> {
    fn random(rng: &mut Rng) -> Self {
        rng.bool().then(|| any(rng))
    }
}

impl<T: Random> Random for Box<T> {
    fn random(rng: &mut Rng) -> Self {
        Self::new(any(rng))
    }
}

impl<T: Random> Random for Arc<T> {
    fn random(rng: &mut Rng) -> Self {
        Self::new(any(rng))
    }
}

impl<T: Random> Random for Vec<T> {
    fn random(rng: &mut Rng) -> Self {
        (0..rng.usize(..3)).map(|_| any(rng)).collect()
    }
}

impl<T: Random + Ord> Random for BTreeSet<T> {
    fn random(rng: &mut Rng) -> Self {
        Vec::random(rng).into_iter().collect()
    }
}

impl<T: Random> Random for BTreeMap<String, T> {
    fn random(rng: &mut Rng) -> Self {
        (0..rng.usize(..3))
            .map(|_| (format!("key{}", rng.u8(..3)), any(rng)))
            .collect()
    }
}

/// Removes, replaces or adds one value somewhere in `value`. What is added comes from the same place in `donor`, so
/// that it is often a field of another variant.
pub fn damage(rng: &mut Rng, value: &mut Value, donor: &Value) {
    let wrong = [
        json!(null),
        json!(true),
        json!(-1),
        json!(300),
        json!(0.5),
        json!("x"),
        json!("xy"),
        json!([]),
        json!({}),
    ];
    match value {
        Value::Object(members) if !members.is_empty() && rng.u8(..10) > 0 => {
            let key = members
                .keys()
                .nth(rng.usize(..members.len()))
                .unwrap()
                .clone();
            match (rng.u8(..6), donor.as_object()) {
                (0, _) => drop(members.remove(&key)),
                (1, Some(donor)) => {
                    for (key, value) in donor {
                        members.entry(key).or_insert(value.clone());
                    }
                }
                _ => damage(rng, &mut members[&key], &donor[&key]),
            }
        }
        Value::Array(items) if !items.is_empty() && rng.u8(..10) > 0 => {
            if rng.bool() {
                items.push(items[0].clone());
            } else {
                damage(rng, &mut items[0], &donor[0]);
            }
        }
        _ => *value = pick(rng, &wrong),
    }
}
