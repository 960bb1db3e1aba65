//! `check-compat` against a real server: what it calls safe must be.
//!
//! A [`pair`] is a random CRD, and the same after a few [`edits`], some of which add [`conditions`].
//! The [`trial`] stores [`manifests`] under the old CRD, applies the new one, and sends each
//! [`probe`] through the [`api`]. If one fails that passes under the old CRD, the verdict must have
//! been "breaking".

mod api;
mod conditions;
mod edits;
mod manifests;
mod pair;
mod probe;
mod trial;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use crdsmith_envtest::__private::binaries_or_skip;
use crdsmith_envtest::ControlPlane;
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use self::pair::Pair;
use crate::random;
use crate::server::{self, object_of};

const DEFAULT_PAIRS: u64 = 50;
/// The server holds back each create for two seconds while a CRD is new.
const AT_ONCE: usize = 30;

/// A server of our own, as these CRDs would slow the shared one. Each change of a CRD would refill
/// its watch caches, which no probe needs.
fn plane() -> Option<&'static ControlPlane> {
    static PLANE: LazyLock<ControlPlane> =
        LazyLock::new(|| ControlPlane::start_with(&["--watch-cache=false"]).unwrap());
    binaries_or_skip().then(|| &*PLANE)
}

/// The names of our breaking findings, from the command itself.
fn breaking_findings(pair: &Pair) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old.json"), pair.old.to_string()).unwrap();
    fs::write(folder.path().join("new.json"), pair.new.to_string()).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_crdsmith-unlinked"))
        .args(["check-compat", "old.json", "new.json", "--format", "json"])
        .current_dir(folder.path())
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("no report: {output:?}\n{pair}"));
    let findings = report["findings"].as_array().unwrap().iter();
    let breaking = findings.filter(|finding| finding["severity"] == "breaking");
    let names = breaking.map(|finding| finding["name"].as_str().unwrap().to_owned());
    let names: Vec<_> = names.collect();
    assert_eq!(output.status.success(), names.is_empty(), "{pair}");
    names
}

/// Our verdict on a pair, and the server's.
struct Outcome {
    pair: Pair,
    findings: Vec<String>,
    /// What the server showed to be broken.
    breakage: Option<String>,
}

async fn try_all(plane: &ControlPlane, pairs: impl Iterator<Item = Pair>) -> Vec<Outcome> {
    let client = plane.client();
    let judge = async |pair| Outcome {
        findings: breaking_findings(&pair),
        breakage: trial::breakage(&client, &pair).await,
        pair,
    };
    let outcomes = stream::iter(pairs).map(judge);
    outcomes.buffer_unordered(AT_ONCE).collect().await
}

#[tokio::test]
async fn no_random_change_that_breaks_an_object_is_called_safe() {
    let Some(plane) = plane() else { return };
    let mut rng = random::rng();
    let count = random::setting("CRDSMITH_ORACLE_CASES").unwrap_or(DEFAULT_PAIRS) as usize;
    let pairs = (0..count).map(|index| Pair::random(&mut rng, &format!("pair{index}.test")));
    let outcomes = try_all(plane, pairs).await;

    let mut safe = 0;
    let mut shown = 0;
    let mut needless = BTreeMap::<&str, usize>::new();
    let mut wrongly_safe = Vec::new();
    for outcome in &outcomes {
        match (outcome.findings.first(), &outcome.breakage) {
            (None, None) => safe += 1,
            (None, Some(breakage)) => wrongly_safe.push(format!("{breakage}\n{}", outcome.pair)),
            (Some(_), Some(_)) => shown += 1,
            (Some(name), None) => *needless.entry(name).or_default() += 1,
        }
    }
    let unshown: usize = needless.values().sum();
    println!(
        "of {count} pairs, {safe} are rightly safe and {} wrongly; {shown} are shown to be \
         breaking, and {unshown} are not, by their first finding: {needless:?}",
        wrongly_safe.len()
    );
    server::assert_agreement(wrongly_safe, count);
    assert!(
        safe.min(shown) >= count / 8,
        "the cases test only one direction"
    );
}

/// An oracle that found nothing would pass any verdict. Each of these changes looks harmless where
/// it is made.
#[tokio::test]
async fn the_server_shows_the_breaks_that_are_easy_to_miss() {
    let Some(plane) = plane() else { return };
    let text = json!({"type": "string"});
    let with = |b: Value, above: Value| {
        let mut spec = object_of(json!({"a": text, "b": b}));
        random::merge(&mut spec, &above);
        spec
    };
    let rule = |rule: &str| json!({"x-kubernetes-validations": [{"rule": rule}]});
    let plain = with(text.clone(), json!({}));
    let only_a = object_of(json!({"a": text}));
    let numbered = with(json!({"type": "integer"}), json!({}));
    let defaulted = json!({"type": "string", "default": "a"});
    let nullable = json!({"type": "string", "nullable": true});
    let mode = json!({"type": "string", "enum": ["a"]});
    let one_of = json!({"oneOf": [{"required": ["a"]}, {"required": ["b"]}]});

    // The `spec` of each version, before and after.
    let mut changes = vec![
        [vec![only_a.clone(); 2], vec![only_a.clone(), plain.clone()]],
        [vec![plain.clone()], vec![plain.clone(), only_a]],
        [vec![plain.clone()], vec![plain, numbered]],
        [json!({}), rule("self.b != 'b'")].map(|above| vec![with(mode.clone(), above)]),
        [text.clone(), nullable].map(|b| vec![with(b, one_of.clone())]),
    ];
    let watchers = [
        one_of,
        json!({"maxProperties": 1}),
        rule("has(self.a) != has(self.b)"),
    ];
    for above in watchers {
        changes.push([&text, &defaulted].map(|b| vec![with(b.clone(), above.clone())]));
    }

    let mut rng = fastrand::Rng::with_seed(1);
    let pairs = changes.iter().enumerate().map(|(index, [old, new])| {
        Pair::of_specs(&mut rng, &format!("missed{index}.test"), old, new)
    });
    for outcome in try_all(plane, pairs).await {
        assert!(outcome.breakage.is_some(), "unbroken: {}", outcome.pair);
        assert!(!outcome.findings.is_empty(), "safe: {}", outcome.pair);
    }
}
