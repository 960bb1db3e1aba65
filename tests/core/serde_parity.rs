//! The table-driven impls against serde's derives: the same JSON, and the same errors.

use std::collections::BTreeMap;

use crdsmith::custom_resource;
use serde_json::Value;

use crate::every_row::random_struct;
use crate::random::{any, damage, random};
use crate::support::encode;

macro_rules! declare {
    ($module:ident, $(#[$attribute:meta])*) => {
        mod $module {
            use super::*;

            random_struct!($(#[$attribute])* Outer {
                first_name: String,
                count: Option<u8>,
                #[cr(optional)]
                tags: Vec<String>,
                #[cr(default = 5)]
                interval: i32,
                #[serde(rename = "Map", default, skip_serializing_if = "BTreeMap::is_empty")]
                map: BTreeMap<String, bool>,
                #[serde(skip)]
                skipped: Unit,
                inner: Inner,
                more: Vec<Inner>,
            });

            random_struct!($(#[$attribute])* #[serde(deny_unknown_fields)] Inner { a: bool, b: Option<f64>, });
        }
    };
}

#[derive(Clone, Debug, Default, PartialEq, crdsmith::DeepClone)]
pub struct Unit;
random!(_rng: Unit => Self;);

declare!(tables,);
// A key that only serde's derive knows sends a struct there.
declare!(derives, #[serde(bound = "")]);

fn outcome<T: serde::Serialize + serde::de::DeserializeOwned>(
    text: &str,
) -> Result<String, String> {
    serde_json::from_str::<T>(text)
        .map(|value| serde_json::to_string(&value).unwrap())
        .map_err(|error| error.to_string())
}

#[test]
fn both_paths_read_and_write_alike() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut errors = std::collections::BTreeSet::new();
    for _ in 0..3000 {
        let mut json = encode(&any::<tables::Outer>(&mut rng));
        for _ in 0..rng.usize(..3) {
            damage(
                &mut rng,
                &mut json,
                &serde_json::json!({"stray": 1, "inner": {"stray": 1}}),
            );
        }
        let mut text = json.to_string();
        if rng.u8(..10) == 0 {
            text = text.replacen("{\"", "{\"firstName\":\"again\",\"", 1);
        }
        let ours = outcome::<tables::Outer>(&text);
        let theirs = outcome::<derives::Outer>(&text);
        // serde's derive reads a struct from an array too. Nothing from Kubernetes is one.
        if matches!(&ours, Err(error) if error.starts_with("invalid type: sequence, expected struct"))
        {
            assert!(has_array_for_struct(&json), "{text}");
            continue;
        }
        assert_eq!(ours, theirs, "{text}");
        errors.extend(
            ours.err()
                .map(|error| error.split(' ').take(2).collect::<Vec<_>>().join(" ")),
        );
    }
    assert_eq!(
        Vec::from_iter(errors),
        [
            "duplicate field",
            "invalid type:",
            "invalid value:",
            "missing field",
            "unknown field"
        ]
    );
}

fn has_array_for_struct(json: &Value) -> bool {
    json.is_array()
        || json["inner"].is_array()
        || json["more"]
            .as_array()
            .is_some_and(|more| more.iter().any(Value::is_array))
}
