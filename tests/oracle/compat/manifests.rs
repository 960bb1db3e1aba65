//! Chooses the objects to try a pair with.
//!
//! Requests are dear and candidates are cheap. So our own checker sifts many, and those that it
//! expects the new CRD to harm go first. It only chooses: the server alone judges.

use std::collections::HashSet;

use crdsmith_gen::__private::check;
use crdsmith_schema::openapi::root_schema;
use fastrand::Rng;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use serde_json::{Value, json};

use crate::{random, server};

const CANDIDATES: usize = 250;
/// How many are chosen at most, and how many of those for being suspect.
const CHOSEN: usize = 5;
const SUSPECTS: usize = 3;

/// What a client sends.
#[derive(Clone)]
pub struct Manifest {
    pub version: String,
    /// An object with no field but `spec`, if that.
    pub content: Value,
}

/// A few manifests that `home` should take, or none if it takes hardly any. Those that `other` may
/// harm, where `home` does not, come first. With no `other`, those that `home` itself may harm.
pub fn choose(rng: &mut Rng, home: &Value, other: Option<&Value>) -> Vec<Manifest> {
    let taken = taken(rng, home);
    if taken.len() < CHOSEN {
        return Vec::new();
    }
    let formatless = home.to_string().replace(r#""format":"#, r#""title":"#);
    let formatless = server::decode(&formatless.parse().unwrap());
    let home = server::decode(home);
    let other = other.map(server::decode);
    let is_suspect = |manifest: &Manifest| {
        let harmed = harmed_in(&home, manifest);
        match &other {
            Some(other) => !harmed_in(other, manifest).is_subset(&harmed),
            None => harmed.iter().any(|(_, harm)| *harm == Harm::Pruned),
        }
    };
    let (mut chosen, others): (Vec<_>, Vec<_>) = taken.into_iter().partition(is_suspect);
    rng.shuffle(&mut chosen);
    chosen.truncate(SUSPECTS);
    let room = CHOSEN - chosen.len();
    chosen.extend(rng.choose_multiple(others, room));
    // The server lets a list pass for a string that has a format, which no CRD promises.
    chosen.retain(|manifest| takes(&formatless, &manifest.version, &manifest.content));
    chosen
}

/// The candidates that `crd` should take. Most are variations of an earlier one, as a value that is
/// random throughout is seldom valid.
fn taken(rng: &mut Rng, crd: &Value) -> Vec<Manifest> {
    let versions = crd["spec"]["versions"].as_array().unwrap().iter();
    let served: Vec<_> = versions.filter(|it| it["served"] == true).collect();
    let crd = server::decode(crd);
    let mut seen = HashSet::new();
    let mut taken = Vec::<Manifest>::new();
    for _ in 0..CANDIDATES {
        let version = rng.choice(&served).unwrap();
        let schema = &version["schema"]["openAPIV3Schema"]["properties"]["spec"];
        let mut content = json!({"spec": random::value(rng, schema)});
        if let Some(earlier) = rng.choice(&taken).filter(|_| rng.u8(..3) > 0) {
            content = earlier.content.clone();
            vary(rng, schema, &mut content["spec"]);
        } else if rng.u8(..20) == 0 {
            content = json!({});
        }
        let version = version["name"].as_str().unwrap().to_owned();
        if seen.insert(format!("{version} {content}")) && takes(&crd, &version, &content) {
            taken.push(Manifest { version, content });
        }
    }
    taken
}

/// Changes one part of `value`.
fn vary(rng: &mut Rng, schema: &Value, value: &mut Value) {
    let goes_on = rng.u8(..8) > 0;
    match value {
        Value::Object(fields) if goes_on => {
            let declared = schema["properties"].as_object().into_iter().flatten();
            let mut names: Vec<_> = declared.map(|(name, _)| name.as_str()).collect();
            names.push(rng.choice(["a", "b", "c", "d"]).unwrap());
            let name = rng.choice(names).unwrap();
            let declared = schema["properties"].get(name);
            let field = declared.unwrap_or(&schema["additionalProperties"]);
            if rng.u8(..5) == 0 {
                fields.remove(name);
            } else {
                vary(rng, field, fields.entry(name).or_insert(Value::Null));
            }
        }
        Value::Array(items) if goes_on && !items.is_empty() => {
            let mut item = items[rng.usize(..items.len())].clone();
            vary(rng, &schema["items"], &mut item);
            items.truncate(rng.usize(..=items.len().min(3)));
            items.push(item);
        }
        _ => {
            let odd = json!([null, null, null, -1, 7, -0.5, 2.25, "zz", "A b", "abcdefgh"]);
            *value = match rng.u8(..2) {
                0 => random::pick(rng, &odd),
                _ => random::value(rng, schema),
            };
        }
    }
}

fn takes(crd: &Crd, version: &str, content: &Value) -> bool {
    let mut object = content.clone();
    object["apiVersion"] = format!("{}/{version}", crd.spec.group).into();
    object["kind"] = "Thing".into();
    object["metadata"] = json!({"name": "a"});
    check::object(crd, &object).is_empty()
}

#[derive(PartialEq, Eq, Hash)]
enum Harm {
    Refused,
    /// It loses a part that its own version keeps.
    Pruned,
    /// It loses some part, if only a null that its own version drops too.
    Tidied,
}

/// What each version of `crd`, by its index, should do to the manifest.
fn harmed_in(crd: &Crd, manifest: &Manifest) -> HashSet<(usize, Harm)> {
    let pruned_by = |version| {
        let mut pruned = manifest.content.clone();
        check::prune(root_schema(version), &mut pruned, true);
        pruned
    };
    let mut versions = crd.spec.versions.iter();
    let own = versions.find(|version| version.name == manifest.version);
    let kept = own.map_or(manifest.content.clone(), pruned_by);

    let mut harms = HashSet::new();
    for (index, version) in crd.spec.versions.iter().enumerate() {
        if version.served && !takes(crd, &version.name, &manifest.content) {
            harms.insert((index, Harm::Refused));
        }
        let pruned = pruned_by(version);
        if !has_all(&pruned, &kept) {
            harms.insert((index, Harm::Pruned));
        }
        if pruned != manifest.content {
            harms.insert((index, Harm::Tidied));
        }
    }
    harms
}

/// The part of `sent` that is also in `kept`.
pub fn common(sent: &Value, kept: &Value) -> Value {
    match (sent, kept) {
        (Value::Object(sent), Value::Object(kept)) => {
            let shared = sent.iter().filter_map(|(name, value)| {
                let kept = kept.get(name)?;
                let is_replaced = value.is_null() && !kept.is_null();
                (!is_replaced).then(|| (name.clone(), common(value, kept)))
            });
            Value::Object(shared.collect())
        }
        (Value::Array(sent), Value::Array(kept)) => {
            let items = sent.iter().zip(kept);
            items.map(|(sent, kept)| common(sent, kept)).collect()
        }
        // An item that was null may have become a default, which is the server's to change.
        (Value::Null, _) => Value::Null,
        _ => kept.clone(),
    }
}

/// Whether `found` has all of `expected`. It may have more, such as defaults.
pub fn has_all(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => expected
            .iter()
            .all(|(name, expected)| found.get(name).is_some_and(|it| has_all(it, expected))),
        (Value::Array(found), Value::Array(expected)) => {
            let mut items = found.iter().zip(expected);
            let is_kept =
                |(found, expected): (_, &Value)| expected.is_null() || has_all(found, expected);
            found.len() == expected.len() && items.all(is_kept)
        }
        _ => found == expected,
    }
}
