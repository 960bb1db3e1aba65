//! Mangled expressions must give errors that point into them, and never a panic.

use crdsmith_cel::{Expect, demands};
use serde_json::json;

use super::compile::random_case;
use super::expressions::slip;
use super::{findings, random_cases, schemas};

#[test]
fn mangled_rules_never_panic() {
    for (name, mut rng) in random_cases() {
        let mut field = random_case(&mut rng);
        let mut source = field["x-kubernetes-validations"][0]["rule"]
            .as_str()
            .unwrap()
            .to_owned();
        for round in 0..8 {
            match round {
                5 => source.insert(
                    source.floor_char_boundary(rng.usize(..=source.len())),
                    rng.char(..),
                ),
                6 => source.truncate(source.floor_char_boundary(rng.usize(..=source.len()))),
                7 => source = source.repeat(rng.usize(2..300)),
                _ => slip(&mut rng, &mut source),
            }
            field["x-kubernetes-validations"][0]["rule"] = json!(source);
            field["default"] = schemas::value(&mut rng, &field);
            let early = demands(&source, Expect::Bool, rng.bool())
                .err()
                .into_iter()
                .flatten()
                .map(|error| error.place);
            let late = findings(&field)
                .into_iter()
                .filter(|found| found.place.pointer.ends_with("/rule"));
            for range in early.chain(late.filter_map(|found| found.place.range)) {
                assert!(
                    source.get(range.clone()).is_some(),
                    "{name}: {range:?} is not in {source:?}"
                );
            }
        }
    }
}
