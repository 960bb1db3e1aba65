//! A kind on the server, whose spec has one optional field for each case.

use std::marker::PhantomData;

use crdsmith_schema::registry::IsRoot;
use crdsmith_tests::ControlPlane;
use kube::api::{DynamicObject, Patch, PatchParams};
use kube::{Api, CustomResourceExt, ResourceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::server::{DRY_RUN, install};
use crate::support::{decode, encode};

pub struct Trial<K> {
    api: Api<DynamicObject>,
    count: usize,
    /// What did not go as expected. One run shows it all.
    faults: Vec<String>,
    kind: PhantomData<K>,
}

impl<K> Trial<K>
where
    K: CustomResourceExt + IsRoot + Serialize + DeserializeOwned,
{
    /// Installs the kind, which must draw no warning.
    pub async fn new(plane: &ControlPlane) -> Self {
        let (_, api) = install::<K>(plane).await;
        Self {
            api,
            count: 0,
            faults: Vec::new(),
            kind: PhantomData,
        }
    }

    async fn apply(&mut self, case: &str, value: &Value) -> kube::Result<DynamicObject> {
        self.count += 1;
        let name = format!("case-{}", self.count);
        let resource = K::api_resource();
        let object = json!({
            "apiVersion": resource.api_version,
            "kind": resource.kind,
            "metadata": {"name": name},
            "spec": {case: value},
        });
        let manager = PatchParams::apply("trial");
        self.api.patch(&name, &manager, &Patch::Apply(object)).await
    }

    /// The server stores it, and takes it back from Rust as the same value.
    pub async fn keeps(&mut self, case: &str, value: Value) -> Option<DynamicObject> {
        let stored = match self.apply(case, &value).await {
            Ok(stored) => stored,
            Err(error) => {
                self.faults
                    .push(format!("{case}: {value} is refused: {error}"));
                return None;
            }
        };
        let read: K = decode(encode(&stored));
        let written = serde_json::from_str(&serde_json::to_string(&read).unwrap()).unwrap();
        match self
            .api
            .replace(&stored.name_any(), &DRY_RUN, &written)
            .await
        {
            Ok(again) => {
                let spec = &encode(&decode::<K>(encode(&again)))["spec"];
                if *spec != encode(&read)["spec"] {
                    self.faults
                        .push(format!("{case}: {value} comes back as {spec}"));
                }
            }
            Err(error) => self
                .faults
                .push(format!("{case}: {value} can't be written back: {error}")),
        }
        Some(stored)
    }

    /// The server takes each of `kept`, and none of `refused`. Both are JSON lists.
    pub async fn admits(&mut self, case: &str, kept: Value, refused: Value) {
        for value in kept.as_array().unwrap() {
            self.keeps(case, value.clone()).await;
        }
        for value in refused.as_array().unwrap() {
            if self.apply(case, value).await.is_ok() {
                self.faults.push(format!("{case}: {value} is stored"));
            }
        }
    }

    /// `groups` lists values, each as a list of its spellings. An update is taken just when it stays
    /// in its group.
    pub async fn is_frozen(&mut self, case: &str, groups: Value) {
        self.changes(case, &groups, |old, new| old == new).await;
    }

    /// The same, but the first group is `None`, which may become any other.
    pub async fn is_set_once(&mut self, case: &str, groups: Value) {
        self.changes(case, &groups, |old, new| old == new || old == 0)
            .await;
    }

    async fn changes(&mut self, case: &str, groups: &Value, is_allowed: fn(usize, usize) -> bool) {
        let mut spellings = Vec::new();
        for (group, values) in groups.as_array().unwrap().iter().enumerate() {
            spellings.extend(
                values
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|value| (group, value)),
            );
        }
        for &(old_group, old) in &spellings {
            let Some(mut object) = self.keeps(case, old.clone()).await else {
                continue;
            };
            for &(new_group, new) in &spellings {
                object.data["spec"][case] = new.clone();
                let answer = self
                    .api
                    .replace(&object.name_any(), &DRY_RUN, &object)
                    .await;
                if answer.is_ok() != is_allowed(old_group, new_group) {
                    let refusal = answer.err().map(|error| error.to_string());
                    self.faults
                        .push(format!("{case}: {old} to {new}: {refusal:?}"));
                }
            }
        }
    }

    pub fn assert_no_fault(self) {
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
    }
}

/// Declares a root, and a spec with an optional field of each of these structs.
macro_rules! cases {
    ($root:ident; $($case:ident: $(#[$($marker:tt)*])* struct $name:ident { $($fields:tt)* })*) => {
        $(
            #[crdsmith::custom_resource]
            $(#[$($marker)*])*
            pub struct $name { $($fields)* }
        )*

        #[crdsmith::custom_resource]
        #[serde(rename_all = "snake_case")]
        pub struct Cases {
            $(#[cr(allow(removable_immutable))] $case: Option<$name>,)*
        }

        #[crdsmith::custom_resource(root, group = "meaning.example.com", version = "v1")]
        pub struct $root {
            metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,
            pub spec: Cases,
        }
    };
}
pub(crate) use cases;
