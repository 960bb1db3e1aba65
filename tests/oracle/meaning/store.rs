//! One root's schema on the API server, and the server's verdicts on the values of its cases.
//!
//! Each version of a root is a CRD of its own, so that the server converts nothing. Only an object
//! that will be updated is really stored; every other request is a dry run.

use crdsmith_tests::ControlPlane;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::Client;
use kube::api::{Api, DeleteParams, Patch, PatchParams, PostParams};
use kube::core::Request;
use serde_json::{Value as Json, json};

use crate::server;

/// The case's value as the server stores it, or the server's words.
pub type Verdict = Result<Json, String>;

/// An object that was really stored.
pub struct Stored {
    object: Json,
    pub value: Json,
}

pub struct Store {
    client: Client,
    group: String,
}

/// The pointer of the cases' schemas in a root's.
pub const CASES: &str = "/properties/spec/properties";

const DRY_RUN: PostParams = PostParams {
    dry_run: true,
    field_manager: None,
};

impl Store {
    pub async fn install(plane: &ControlPlane, group: String, schema: Json) -> Self {
        let crd = server::decode(&server::crd(&group, schema));
        plane.install_crds(&[crd]).await.unwrap();
        Self {
            client: plane.client(),
            group,
        }
    }

    /// Removes the CRD, since the server slows with each that it serves.
    pub async fn remove(self) {
        let crds = Api::<CustomResourceDefinition>::all(self.client);
        let name = format!("things.{}", self.group);
        crds.delete(&name, &DeleteParams::default()).await.unwrap();
    }

    fn request(&self) -> Request {
        Request::new(format!("/apis/{}/v1/things", self.group))
    }

    fn object(&self, case: &str, value: &Json) -> Json {
        server::thing(&self.group, json!({case: value}))
    }

    /// Creates an object, and forgets it.
    pub async fn try_create(&self, case: &str, value: &Json) -> Verdict {
        let created = server::dry_run_thing(&self.client, &self.object(case, value)).await;
        created
            .map(|object| object["spec"][case].clone())
            .map_err(|status| status.message)
    }

    /// As [`Self::try_create`], but unknown fields are dropped, as they are from a webhook's answer.
    pub async fn try_pruning(&self, case: &str, value: &Json) -> Verdict {
        let body = self.object(case, value).to_string();
        let request = self.request().create(&DRY_RUN, body.into()).unwrap();
        verdict(self.client.request(request).await, case)
    }

    pub async fn create(&self, case: &str, value: &Json) -> Result<Stored, String> {
        let mut object = self.object(case, value);
        object["metadata"] = json!({"generateName": format!("{case}-")});
        let created = server::create(&self.client, &self.request().url_path, &object, false).await;
        let object = created.map_err(|status| status.message)?;
        let value = object["spec"][case].clone();
        Ok(Stored { object, value })
    }

    /// Creates an object by server-side apply, and forgets it.
    pub async fn try_apply(&self, case: &str, value: &Json) -> Verdict {
        let params = PatchParams::apply("oracle").dry_run();
        let patch = Patch::Apply(self.object(case, value));
        let request = self.request().patch("a", &params, &patch).unwrap();
        verdict(self.client.request(request).await, case)
    }

    /// Replaces the value, and forgets that.
    pub async fn try_update(&self, old: &Stored, case: &str, value: &Json) -> Verdict {
        let mut object = old.object.clone();
        object["spec"][case] = value.clone();
        object["metadata"]["managedFields"].take();
        let name = old.object["metadata"]["name"].as_str().unwrap();

        let request = self
            .request()
            .replace(name, &DRY_RUN, object.to_string().into())
            .unwrap();
        verdict(self.client.request(request).await, case)
    }
}

fn verdict(answer: kube::Result<Json>, case: &str) -> Verdict {
    match answer {
        Ok(object) => Ok(object["spec"][case].clone()),
        Err(kube::Error::Api(status)) if matches!(status.code, 400 | 422 | 500) => {
            Err(status.message)
        }
        Err(error) => panic!("the server gave no verdict on {case}: {error}"),
    }
}
