//! Takes a batch of cases from source to verdicts: builds it, installs its roots, and tries each
//! case in each version that it has.

use std::collections::BTreeMap;

use crdsmith_tests::ControlPlane;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{Patch, PatchParams};
use kube::{Api, Client};
use serde_json::{Value as Json, json};

use super::generate::{Case, Home};
use super::probe::Probe;
use super::program::{Program, api_version};
use super::property::{Disagreement, Fault};
use super::report::Report;
use super::store::{CASES, Store};
use super::trial::{Outcome, Trial};
use crate::server;

/// How often `gen-crds` is run again. Two items of a hash set keep their order every other time.
const RERUNS: usize = 3;

pub async fn judge(plane: &ControlPlane, cases: Vec<Case>) -> Report {
    let program = Program::build(cases);
    let mut outcome = Outcome::default();
    if !program.cases.is_empty() {
        try_cases(plane, &program, &mut outcome).await;
    }
    Report {
        judged: program.cases.len(),
        refusals: program.refusals,
        warnings: program.warnings,
        disagreements: outcome.disagreements,
        tried: outcome.tried,
    }
}

async fn try_cases(plane: &ControlPlane, program: &Program, outcome: &mut Outcome) {
    let mut schemas = program.schemas();
    for _ in 0..RERUNS {
        outcome
            .disagreements
            .extend(varying(&program.cases, &schemas, &program.schemas()));
    }

    let mut stores = BTreeMap::new();
    let mut refused = Vec::new();
    for home in Home::ALL {
        let Some(mut schema) = schemas.remove(&api_version(home)) else {
            continue;
        };
        let group = format!(
            "{}.from-{}.meaning.example.com",
            home.name(),
            program.cases[0].number
        );
        refused.extend(remove_refused(plane, &group, &program.cases, &mut schema).await);
        stores.insert(home.name(), Store::install(plane, group, schema).await);
    }

    let probe = &mut Probe::start(&program.binary());
    for case in &program.cases {
        if refused.iter().any(|refusal| refusal.case == case.number) {
            continue;
        }
        for home in Home::ALL {
            if let Some(ty) = case.type_in(home) {
                Trial {
                    case,
                    home,
                    ty,
                    stores: &stores,
                    probe,
                    outcome,
                }
                .run()
                .await;
            }
        }
    }
    outcome.disagreements.extend(refused);
    for store in stores.into_values() {
        store.remove().await;
    }
}

fn case_schema<'a>(root: &'a Json, case: &Case) -> Option<&'a Json> {
    root.pointer(CASES)?.get(case.name())
}

/// The cases whose schemas differ between two runs of `gen-crds`.
fn varying(
    cases: &[Case],
    first: &BTreeMap<String, Json>,
    second: &BTreeMap<String, Json>,
) -> Vec<Disagreement> {
    let mut found = Vec::new();
    for (api_version, root) in first {
        for case in cases {
            if let Some(one) = case_schema(root, case)
                && let Some(other) = case_schema(&second[api_version], case)
                && one != other
            {
                let evidence = format!("one run: {one}\nanother: {other}");
                found.push(Disagreement {
                    case: case.number,
                    fault: Fault::CrdVaries,
                    evidence,
                });
            }
        }
    }
    found
}

/// Server-side apply asks more of a CRD than a create does.
async fn try_applying(client: &Client, group: &str, root: Json) -> kube::Result<()> {
    let crds = Api::<CustomResourceDefinition>::all(client.clone());
    let params = PatchParams::apply("oracle").dry_run();
    let patch = Patch::Apply(server::crd(group, root));
    crds.patch(&format!("things.{group}"), &params, &patch)
        .await?;
    Ok(())
}

/// Takes the cases that the server refuses out of a root's schema, so that the rest can be tried.
async fn remove_refused(
    plane: &ControlPlane,
    group: &str,
    cases: &[Case],
    root: &mut Json,
) -> Vec<Disagreement> {
    let client = plane.client();
    let mut found = Vec::new();
    if try_applying(&client, group, root.clone()).await.is_ok() {
        return found;
    }
    for case in cases {
        let Some(schema) = case_schema(root, case) else {
            continue;
        };
        let alone = server::object_of(json!({"spec": schema}));
        if let Err(error) = try_applying(&client, group, alone).await {
            let evidence = format!("server: {error}");
            found.push(Disagreement {
                case: case.number,
                fault: Fault::CrdRefused,
                evidence,
            });
            root.pointer_mut(CASES)
                .unwrap()
                .as_object_mut()
                .unwrap()
                .remove(&case.name());
        }
    }
    found
}
