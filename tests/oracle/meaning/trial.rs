//! Tries one case in one version: its values, their flaws and near misses, and updates to them.
//!
//! A value goes the way that it does in a cluster. A user writes it, the server stores it, Rust
//! decodes that and writes it back. At each step the result is held to the model's expectation, and
//! a value stops at the first step that disagrees.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value as Json;

use super::expect::{ONE_OF, Standing, meaning, standing};
use super::generate::{Case, Home};
use super::guest::Reading;
use super::leaves::FRACTIONAL_TIME;
use super::model::{Type, Value};
use super::near_miss::{Passage, missing, near_miss, without};
use super::probe::{Probe, object};
use super::property::{Disagreement, Fault};
use super::spell::{Style, spell};
use super::store::{Store, Stored};
use super::updates::{Update, update};
use super::values::{admitted, edited};
use super::versions::shown;

const VALUES: usize = 4;
/// For each value, at most.
const FLAWS: usize = 2;
const NEAR_MISSES: usize = 3;
const UPDATES: usize = 5;

/// A step's result, or else the fault with the last lines of its evidence.
type Step<T> = Result<T, Failure>;

struct Failure {
    fault: Fault,
    answer: String,
}

impl Fault {
    fn because(self, answer: String) -> Failure {
        // A one-of marker may be what is wrong at any step, and has a warning of its own.
        let is_one_of = answer.contains("one of the fields in") || answer.contains(ONE_OF);
        let fault = if is_one_of {
            Self::OneOfMisjudged
        } else {
            self
        };
        Failure { fault, answer }
    }

    /// Fails unless two `Debug` texts are the same.
    fn unless_same(self, step: &str, found: &str, expected: &str) -> Step<()> {
        if found == expected {
            return Ok(());
        }
        Err(self.because(format!("{step}: {found}\nexpected: {expected}")))
    }
}

/// What a batch's trials have found.
#[derive(Default)]
pub struct Outcome {
    pub disagreements: Vec<Disagreement>,
    /// How many values, flaws, near misses, updates and trips were tried.
    pub tried: BTreeMap<&'static str, usize>,
}

pub struct Trial<'a> {
    pub case: &'a Case,
    pub home: Home,
    pub ty: &'a Type,
    /// By the name of their root.
    pub stores: &'a BTreeMap<String, Store>,
    pub probe: &'a mut Probe,
    pub outcome: &'a mut Outcome,
}

impl<'a> Trial<'a> {
    pub async fn run(&mut self) {
        let rng = &mut Rng::with_seed(self.case.seed);
        let values = Vec::from_iter((0..VALUES).filter_map(|_| admitted(rng, self.ty)));
        let mut seen = Vec::new();
        for (index, value) in values.iter().enumerate() {
            let json = match index {
                0 => spell(self.ty, value, &mut Style::Full),
                1 => spell(self.ty, value, &mut Style::Short),
                _ => spell(self.ty, value, &mut Style::Free(rng)),
            };
            if is_new(&mut seen, &json) {
                let tried = self.try_value(rng, value, &json).await;
                self.note("values", &json, tried);
            }
            self.try_flaws(rng, value, &mut seen).await;

            let full = spell(self.ty, value, &mut Style::Full);
            let other = spell(
                self.ty,
                &values[(index + 1) % values.len()],
                &mut Style::Full,
            );
            for _ in 0..NEAR_MISSES {
                let json = near_miss(rng, &full, &other);
                if is_new(&mut seen, &json) {
                    let tried = self.try_near_miss(&json).await;
                    self.note("near misses", &json, tried);
                }
            }
        }
    }

    fn note(&mut self, what: &'static str, json: &Json, tried: Step<()>) {
        *self.outcome.tried.entry(what).or_default() += 1;
        if let Err(Failure { fault, answer }) = tried {
            let version = if self.home == Home::Spoke {
                " of `old`"
            } else {
                ""
            };
            let evidence = format!("value{version}: {json}\n{answer}");
            self.outcome.disagreements.push(Disagreement {
                case: self.case.number,
                fault,
                evidence,
            });
        }
    }

    fn store(&self, home: Home) -> &'a Store {
        &self.stores[&home.name()]
    }

    fn read(&mut self, home: Home, stored: &Json) -> Step<Reading> {
        let reading = self
            .probe
            .read(home, &object(home, &self.case.name(), stored));
        reading.map_err(|error| {
            Fault::StoredButUndecodable.because(format!("stored: {stored}\nRust: {error}"))
        })
    }

    fn written(&self, reading: &Reading) -> Json {
        reading.written["spec"][self.case.name()].clone()
    }

    async fn try_value(&mut self, rng: &mut Rng, value: &Value, json: &Json) -> Step<()> {
        let name = self.case.name();
        let store = self.store(self.home);
        let refused = |words| Fault::ValueRefused.because(format!("server: {words}"));
        let mut old = None;
        let stored = if self.ty.holds_immutable() {
            old.insert(store.create(&name, json).await.map_err(refused)?)
                .value
                .clone()
        } else {
            store.try_create(&name, json).await.map_err(refused)?
        };
        let reading = self.read(self.home, &stored)?;
        Fault::DecodedAsAnother.unless_same(
            "decoded",
            &reading.meaning,
            &meaning(self.ty, value),
        )?;

        // These are independent, so one that fails hides no other.
        self.note("clones", json, check_clone(&reading));
        self.note("writes", json, self.check_keys(value, &reading));
        let written_back = self.try_writing(&reading).await;
        self.note("writes", json, written_back.map(drop));
        if let Some(old) = old {
            self.try_updates(rng, value, &old, &reading).await;
        }
        if let Some(spoke) = &self.case.spoke {
            let (other, other_type) = match self.home {
                Home::Spoke => (Home::Hub, &self.case.hub),
                _ => (Home::Spoke, spoke),
            };
            let expected =
                shown(self.ty, other_type, value).map(|shown| meaning(other_type, &shown));
            let by_rust = self.try_from(&stored, expected.as_deref(), &reading.meaning);
            self.note("trips", json, by_rust);
            let by_webhook = self
                .try_webhook(&stored, other, expected.as_deref(), &reading.meaning)
                .await;
            self.note("trips", json, by_webhook);
        }
        Ok(())
    }

    fn check_keys(&self, value: &Value, reading: &Reading) -> Step<()> {
        if reading.written_by_path != reading.written {
            let answer = format!(
                "`Thing::serialize` of the root writes: {}",
                reading.written_by_path
            );
            return Err(Fault::WrittenOtherwiseByPath.because(answer));
        }
        let promised = spell(self.ty, value, &mut Style::Promised);
        let written = self.written(reading);
        match missing(&promised, &written).pop() {
            Some(place) => Err(Fault::FieldNotWritten
                .because(format!("written: {written}\nlacks: {}", place.path))),
            None => Ok(()),
        }
    }

    /// What Rust writes is stored by server-side apply, and means the same. It gives what is stored.
    async fn try_writing(&mut self, reading: &Reading) -> Step<Json> {
        let written = self.written(reading);
        let applied = self
            .store(self.home)
            .try_apply(&self.case.name(), &written)
            .await;
        let refused = |words| format!("applied: {written}\nserver: {words}");
        let restored =
            applied.map_err(|words| Fault::WrittenValueRefused.because(refused(words)))?;
        let again = self.read(self.home, &restored)?;
        let step = format!("written: {written}\nread again");
        Fault::WritingChangesMeaning.unless_same(&step, &again.meaning, &reading.meaning)?;
        Ok(restored)
    }

    async fn try_updates(&mut self, rng: &mut Rng, value: &Value, old: &Stored, reading: &Reading) {
        let written = self.written(reading);
        if let Err(words) = self
            .store(self.home)
            .try_update(old, &self.case.name(), &written)
            .await
        {
            let failure = Fault::WriteBackRefused
                .because(format!("written back: {written}\nserver: {words}"));
            return self.note("updates", &old.value, Err(failure));
        }
        let mut seen = vec![written];
        let mut new = value.clone();
        for _ in 0..UPDATES * 3 {
            let expected = update(self.ty, value, &new);
            let json = spell(self.ty, &new, &mut Style::Free(rng));
            let is_promised = expected != Update::Open
                && standing(self.ty, &new) == Standing::Admitted
                && !json.to_string().contains(FRACTIONAL_TIME);
            if is_promised && seen.len() <= UPDATES && is_new(&mut seen, &json) {
                let tried = self.try_update(old, &json, expected).await;
                self.note("updates", &old.value, tried);
            }
            new = edited(rng, self.ty, value);
        }
    }

    async fn try_update(&self, old: &Stored, json: &Json, expected: Update) -> Step<()> {
        let store = self.store(self.home);
        let name = self.case.name();
        match (store.try_update(old, &name, json).await, expected) {
            (Ok(_), Update::Refused) => {
                Err(Fault::ChangeTaken.because(format!("updated to: {json}")))
            }
            (Err(words), Update::Allowed) => {
                // A value that can't even be created is no fault of `immutable`.
                let is_valid = store.try_create(&name, json).await.is_ok();
                let fault = if is_valid {
                    Fault::ChangeRefused
                } else {
                    Fault::ValueRefused
                };
                Err(fault.because(format!("updated to: {json}\nserver: {words}")))
            }
            _ => Ok(()),
        }
    }

    async fn try_flaws(&mut self, rng: &mut Rng, value: &Value, seen: &mut Vec<Json>) {
        let mut left = FLAWS;
        for _ in 0..FLAWS * 8 {
            let flawed = edited(rng, self.ty, value);
            let Standing::Flawed(flaw) = standing(self.ty, &flawed) else {
                continue;
            };
            let json = spell(self.ty, &flawed, &mut Style::Free(rng));
            if left == 0 || !is_new(seen, &json) {
                continue;
            }
            left -= 1;
            let tried = match self
                .store(self.home)
                .try_create(&self.case.name(), &json)
                .await
            {
                Ok(_) => {
                    Err(Fault::FlawStored.because(format!("stored, though ruled out by: {flaw}")))
                }
                Err(_) => Ok(()),
            };
            self.note("flaws", &json, tried);
        }
    }

    async fn try_near_miss(&mut self, json: &Json) -> Step<()> {
        let Ok(stored) = self
            .store(self.home)
            .try_create(&self.case.name(), json)
            .await
        else {
            return Ok(());
        };
        let reading = self.read(self.home, &stored)?;
        let restored = self.try_writing(&reading).await?;
        let passage = Passage {
            sent: json,
            stored: &stored,
            meaning: &reading.meaning,
            written: &self.written(&reading),
            restored: &restored,
        };
        let Some(path) = passage.dropped() else {
            return Ok(());
        };
        // What the server would have added by itself says nothing.
        let unsent = without(json, &path);
        let store = self.store(self.home);
        if store.try_create(&self.case.name(), &unsent).await == Ok(stored) {
            return Ok(());
        }
        let answer = format!("decoded: {}\ndropped: {path}", reading.meaning);
        Err(Fault::FieldDropped.because(answer))
    }

    fn try_from(&mut self, stored: &Json, expected: Option<&str>, original: &str) -> Step<()> {
        let trip = self
            .probe
            .trip(self.home, &object(self.home, &self.case.name(), stored));
        let trip = trip
            .map_err(|error| Fault::LostOnTheTrip.because(format!("`TryFrom` fails: {error}")))?;
        if let Some(expected) = expected {
            Fault::ShowsAsAnother.unless_same("by `TryFrom`", &trip.there, expected)?;
        }
        Fault::LostOnTheTrip.unless_same("by `TryFrom` and back", &trip.back, original)
    }

    async fn try_webhook(
        &mut self,
        stored: &Json,
        other: Home,
        expected: Option<&str>,
        original: &str,
    ) -> Step<()> {
        let name = self.case.name();
        let there = self
            .convert(&object(self.home, &name, stored), other)
            .await?;
        let shown = self.read(other, &there["spec"][&name])?.meaning;
        if let Some(expected) = expected {
            Fault::ShowsAsAnother.unless_same("by the webhook", &shown, expected)?;
        }
        let back = self.convert(&there, self.home).await?;
        let returned = self.read(self.home, &back["spec"][&name])?.meaning;
        Fault::LostOnTheTrip.unless_same("by the webhook and back", &returned, original)
    }

    /// The object as the webhook converts it, and as the server then prunes and defaults it.
    async fn convert(&mut self, object: &Json, to: Home) -> Step<Json> {
        let name = self.case.name();
        let converted = self.probe.review(to, object);
        let mut converted = converted
            .map_err(|error| Fault::LostOnTheTrip.because(format!("the webhook fails: {error}")))?;
        let value = &mut converted["spec"][&name];
        let stored = self.store(to).try_pruning(&name, value).await;
        let refused = |words| {
            Fault::ShowsAsAnother.because(format!("by the webhook: {value}\nserver: {words}"))
        };
        *value = stored.map_err(refused)?;
        Ok(converted)
    }
}

fn check_clone(reading: &Reading) -> Step<()> {
    if reading.clone_shares_memory {
        return Err(Fault::CloneNotDeep.because("its `deep_clone` shares an `Arc`".to_owned()));
    }
    Fault::CloneNotDeep.unless_same("cloned", &reading.clone_meaning, &reading.meaning)
}

/// Notes `json`, and tells whether it has not been tried yet.
fn is_new(seen: &mut Vec<Json>, json: &Json) -> bool {
    let is_new = !seen.contains(json);
    if is_new {
        seen.push(json.clone());
    }
    is_new
}
