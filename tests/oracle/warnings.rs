//! Each warning, held to a real server: it fires on the slip, the server does misbehave there, and
//! the mended CRD draws no warning and behaves. `warnings.yaml` has the cases.

use std::fmt::Write;

use crdsmith_gen::__private::{Level, check, input};
use crdsmith_tests::control_plane;
use kube::Client;
use kube::api::{GetParams, Patch, PatchParams};
use kube::core::Request;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::random::merge;
use crate::server::{self, SCHEMA, object_of};

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The warnings that it draws, with spaces between them.
    #[serde(default)]
    warns: String,
    /// The schema of `spec`. It is of an object, unless it has a `type`.
    #[serde(default)]
    spec: Value,
    /// More keywords of the root's schema, and more of its fields.
    #[serde(default)]
    root: Value,
    /// More keys of the version.
    #[serde(default)]
    version: Value,
    /// A text in the CRD's JSON, and what mends it.
    mend: Option<[String; 2]>,
    /// What works only once it is mended.
    fails: Option<Probe>,
    /// What is refused only once it is mended.
    passes: Option<Probe>,
}

/// Something to do with an object that has this `spec`.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Probe {
    Create(Value),
    Apply(Value),
    /// Create it, and add a label.
    Label(Value),
    /// Create it with the first, and change that to the second.
    Change([Value; 2]),
    ReadScale(Value),
    Scale(Value),
    WriteStatus(Value),
    /// Create it with the first, and find the second in its last column.
    Show([Value; 2]),
    /// Be refused with the computed message, which has the word `computed`.
    Explain(Value),
}

fn cases() -> Vec<Case> {
    let documents = input::parse("warnings.yaml", include_bytes!("warnings.yaml")).unwrap();
    let cases = documents.into_iter().map(|document| document.value);
    cases
        .map(|case| serde_json::from_value(case).unwrap())
        .collect()
}

/// The CRD of each case, with its slip.
pub fn crds() -> Vec<Value> {
    cases().iter().map(|case| case.crd("slips.test")).collect()
}

impl Case {
    fn crd(&self, group: &str) -> Value {
        let mut spec = json!({"type": "object"});
        let mut root = object_of(json!({}));
        let merge_any = |target: &mut Value, more: &Value| {
            if !more.is_null() {
                merge(target, more);
            }
        };
        merge_any(&mut spec, &self.spec);
        merge_any(&mut root, &self.root);
        root["properties"]["spec"] = spec;
        root["required"] = json!(["spec"]);
        let mut crd = server::crd(group, root);
        merge_any(&mut crd["spec"]["versions"][0], &self.version);
        let text = crd
            .to_string()
            .replace("\"rules\"", "\"x-kubernetes-validations\"");
        serde_json::from_str(&text).unwrap()
    }

    fn mended(&self, group: &str) -> Option<Value> {
        let [wrong, right] = self.mend.as_ref()?;
        let text = self.crd(group).to_string();
        assert!(text.contains(wrong), "{wrong} is not in {text}");
        Some(serde_json::from_str(&text.replace(wrong, right)).unwrap())
    }
}

fn short(pointer: &str) -> String {
    let pointer = pointer
        .replace(SCHEMA, "ROOT")
        .replace("/spec/versions/0", "VERSION");
    pointer
        .replace("ROOT/properties/spec", "SPEC")
        .replace("x-kubernetes-validations", "rules")
}

#[test]
fn each_slip_draws_its_warning_and_its_cure_none() {
    let mut all = String::new();
    let mut wrong = Vec::new();
    for case in cases() {
        let crd = case.crd("warnings.test");
        let findings = check::crd(&server::decode(&crd));
        let names = findings.iter().map(|finding| finding.problem.name());
        if !names.eq(case.warns.split_whitespace()) {
            wrong.push(format!("expected {:?}: {findings:?}\n{crd}", case.warns));
        }
        if let Some(mended) = case.mended("warnings.test") {
            let findings = check::crd(&server::decode(&mended));
            wrong.extend(
                findings
                    .iter()
                    .map(|finding| format!("mended: {finding:?}\n{mended}")),
            );
        }
        for finding in findings {
            assert!(finding.level == Level::Warning || !wrong.is_empty());
            write!(
                all,
                "{} at {}",
                finding.problem,
                short(&finding.place.pointer)
            )
            .unwrap();
            if let Some(range) = finding.place.range.clone() {
                let source = crd.pointer(&finding.place.pointer).unwrap();
                write!(all, " on `{}`", &source.as_str().unwrap()[range]).unwrap();
            }
            let related = finding.related.iter().map(|related| &related.place);
            for place in related.chain(&finding.involved) {
                write!(all, " and {}", short(&place.pointer)).unwrap();
            }
            writeln!(all, "\n  {}\n  help: {}", finding.message, finding.help).unwrap();
        }
    }
    server::assert_agreement(wrong, cases().len());
    insta::assert_snapshot!(all);
}

fn outcome(answer: kube::Result<Value>) -> Result<(), String> {
    answer.map(drop).map_err(|error| error.to_string())
}

/// The one object of a group.
struct Thing<'a> {
    client: &'a Client,
    group: &'a str,
}

impl Thing<'_> {
    fn url(&self) -> String {
        format!("/apis/{}/v1/things", self.group)
    }

    async fn create(&self, spec: &Value) -> Result<(), String> {
        let thing = server::thing(self.group, spec.clone());
        let verdict = server::create(self.client, &self.url(), &thing, false).await;
        verdict.map(drop).map_err(|status| status.message)
    }

    async fn patch(&self, subresource: Option<&str>, patch: Patch<Value>) -> Result<(), String> {
        let params = PatchParams::apply("test");
        let things = Request::new(self.url());
        let request = match subresource {
            Some(subresource) => things.patch_subresource(subresource, "a", &params, &patch),
            None => things.patch("a", &params, &patch),
        };
        outcome(self.client.request(request.unwrap()).await)
    }

    async fn last_cell(&self) -> Value {
        let mut request = Request::new(self.url())
            .get("a", &GetParams::default())
            .unwrap();
        let table = "application/json;as=Table;v=v1;g=meta.k8s.io"
            .parse()
            .unwrap();
        request.headers_mut().insert("accept", table);
        let table: Value = self.client.request(request).await.unwrap();
        table["rows"][0]["cells"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .clone()
    }

    async fn probe(&self, probe: &Probe) -> Result<(), String> {
        let existing = match probe {
            Probe::Create(spec) => return self.create(spec).await,
            Probe::Apply(spec) => {
                let thing = server::thing(self.group, spec.clone());
                return self.patch(None, Patch::Apply(thing)).await;
            }
            Probe::Explain(spec) => {
                let refusal = self.create(spec).await.unwrap_err();
                return if refusal.contains(": computed") {
                    Ok(())
                } else {
                    Err(refusal)
                };
            }
            Probe::Change([spec, _])
            | Probe::Label(spec)
            | Probe::ReadScale(spec)
            | Probe::Scale(spec)
            | Probe::WriteStatus(spec)
            | Probe::Show([spec, _]) => spec,
        };
        self.create(existing).await.unwrap();
        let merge = async |part, patch| self.patch(part, Patch::Merge(patch)).await;
        match probe {
            Probe::Change([_, spec]) => merge(None, json!({"spec": spec})).await,
            Probe::Scale(_) => merge(Some("scale"), json!({"spec": {"replicas": 9}})).await,
            Probe::WriteStatus(_) => merge(Some("status"), json!({"status": {}})).await,
            Probe::ReadScale(_) => {
                let request = Request::new(self.url()).get_subresource("scale", "a");
                outcome(self.client.request(request.unwrap()).await)
            }
            Probe::Show([_, wanted]) => {
                let cell = self.last_cell().await;
                if cell == *wanted {
                    Ok(())
                } else {
                    Err(cell.to_string())
                }
            }
            _ => merge(None, json!({"metadata": {"labels": {"a": "b"}}})).await,
        }
    }
}

#[tokio::test]
async fn the_server_misbehaves_on_each_slip_and_not_on_its_cure() {
    let Some(plane) = control_plane() else { return };
    let client = plane.client();
    let mut cases = cases();
    cases.retain(|case| case.fails.is_some() || case.passes.is_some());
    let groups = |index| ["slip", "cure"].map(|side| format!("{side}{index}.warnings.test"));

    let mut crds = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let [slip, cure] = groups(index);
        crds.push(server::decode(&case.crd(&slip)));
        crds.push(server::decode(&case.mended(&cure).unwrap()));
    }
    plane.install_crds(&crds).await.unwrap();

    let mut wrong = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let probe = case.fails.as_ref().or(case.passes.as_ref()).unwrap();
        let [slip, cure] = groups(index);
        let client = &client;
        let on_slip = Thing {
            client,
            group: &slip,
        }
        .probe(probe)
        .await;
        let on_cure = Thing {
            client,
            group: &cure,
        }
        .probe(probe)
        .await;
        if on_slip.is_err() != case.fails.is_some() || on_cure.is_ok() != case.fails.is_some() {
            wrong.push(format!(
                "{on_slip:?}, and mended {on_cure:?}\n{}",
                case.crd(&slip)
            ));
        }
    }
    server::assert_agreement(wrong, cases.len());
}

#[test]
fn a_schema_that_stands_for_too_many_values_is_given_up_on() {
    let nest =
        |items, _| json!({"type": "array", "minItems": 1000, "maxItems": 1000, "items": items});
    let mut lists = (0..8).fold(json!({"type": "integer"}), nest);
    lists["x-kubernetes-validations"] = json!([{"rule": "self[0][0][0][0][0][0][0][0] / 0 == 1"}]);
    let exponential = json!({"type": "string", "pattern": "^[ab]*a[ab]{40}$"});
    let spec = object_of(json!({"lists": lists, "text": exponential}));
    let crd = server::crd("warnings.test", object_of(json!({"spec": spec})));
    assert_eq!(check::crd(&server::decode(&crd)), []);
}
