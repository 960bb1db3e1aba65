//! The requests of a trial, on one CRD and its objects.

use std::time::Duration;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams};
use kube::core::Request;
use kube::{Api, Client};
use serde_json::{Value, json};

use super::pair::{served, versions_mut};
use crate::server;

/// The object that the server answers with, or why it refuses.
pub type Answer = Result<Value, String>;

/// How often the server is asked whether it serves a revision, before the test gives up.
const POLLS: u32 = 600;

pub struct Things<'a> {
    pub client: &'a Client,
    pub group: &'a str,
}

impl Things<'_> {
    fn crds(&self) -> Api<CustomResourceDefinition> {
        Api::all(self.client.clone())
    }

    fn crd_name(&self) -> String {
        format!("things.{}", self.group)
    }

    fn request(&self, version: &str) -> Request {
        Request::new(format!("/apis/{}/{version}/things", self.group))
    }

    /// Applies `crd`, and waits until requests are judged by it. That shows in a printer column,
    /// which is given the name `revision`.
    pub async fn install(&self, crd: &Value, revision: &str) {
        let mut crd = crd.clone();
        let column = json!({"name": revision, "type": "string", "jsonPath": ".kind"});
        for version in versions_mut(&mut crd) {
            version["additionalPrinterColumns"] = json!([column]);
        }
        let params = PatchParams::apply("oracle").force();
        let name = self.crd_name();
        if let Err(error) = self.crds().patch(&name, &params, &Patch::Apply(&crd)).await {
            panic!("the server refuses a CRD that we take: {error}\n{crd}");
        }
        for _ in 0..POLLS {
            tokio::time::sleep(Duration::from_millis(200)).await;
            if self.has_column(served(&crd)[0], revision).await {
                return;
            }
        }
        panic!("the server never served {crd}");
    }

    async fn has_column(&self, version: &str, name: &str) -> bool {
        let params = ListParams::default().limit(1);
        let mut request = self.request(version).list(&params).unwrap();
        let as_table = "application/json;as=Table;v=v1;g=meta.k8s.io";
        let headers = request.headers_mut();
        headers.insert("accept", as_table.parse().unwrap());
        let table = self.client.request::<Value>(request).await;
        table.is_ok_and(|table| table["columnDefinitions"][1]["name"] == name)
    }

    pub async fn uninstall(&self) {
        let params = DeleteParams::default();
        self.crds().delete(&self.crd_name(), &params).await.unwrap();
    }

    /// An object with the `spec` of `content`, if that has one.
    pub fn object(&self, version: &str, name: &str, content: &Value) -> Value {
        let api_version = format!("{}/{version}", self.group);
        let mut object =
            json!({"apiVersion": api_version, "kind": "Thing", "metadata": {"name": name}});
        if let Some(spec) = content.get("spec") {
            object["spec"] = spec.clone();
        }
        object
    }

    pub async fn store(&self, version: &str, object: &Value) -> Answer {
        let path = self.request(version).url_path;
        let created = server::create(self.client, &path, object, false).await;
        created.map_err(|status| status.message)
    }

    pub async fn get(&self, version: &str, name: &str) -> Answer {
        let request = self.request(version).get(name, &GetParams::default());
        answer(self.client.request(request.unwrap()).await)
    }

    /// This and the other tries are dry runs, so the stored objects stay as they are.
    pub async fn try_create(&self, object: &Value) -> Answer {
        let created = server::dry_run_thing(self.client, object).await;
        created.map_err(|status| status.message)
    }

    pub async fn try_update(&self, version: &str, name: &str, object: &Value) -> Answer {
        let params = PostParams {
            dry_run: true,
            field_manager: None,
        };
        let body = object.to_string().into_bytes();
        let request = self.request(version).replace(name, &params, body);
        answer(self.client.request(request.unwrap()).await)
    }

    pub async fn try_apply(&self, version: &str, name: &str, object: &Value) -> Answer {
        let params = PatchParams::apply("oracle").force().dry_run();
        let patch = Patch::Apply(object);
        let request = self.request(version).patch(name, &params, &patch);
        answer(self.client.request(request.unwrap()).await)
    }
}

fn answer(result: kube::Result<Value>) -> Answer {
    match result {
        Ok(object) => Ok(object),
        Err(kube::Error::Api(status)) if matches!(status.code, 400 | 404 | 422 | 500) => {
            Err(status.message)
        }
        Err(error) => panic!("the server gave no verdict: {error}"),
    }
}
