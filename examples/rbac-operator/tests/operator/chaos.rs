//! Random changes and crashes, held against a simple model.
//!
//! Where a namespace is selected, or the template cleans up, the model names the one right binding. A kept binding depends
//! on which passing states the operator saw, so for it the model has the least and the most that it may hold.

use std::collections::{BTreeMap, BTreeSet};

use crdsmith::kube::api::{Patch, PatchParams};
use fastrand::Rng;
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::RoleBinding;

use crate::objects::users;
use crate::template::Template;
use crate::world::*;

const SEED: u64 = 6;
const ROUNDS: usize = 12;
const CHANGES_PER_ROUND: usize = 15;
const COLOURS: [&str; 3] = ["red", "green", "blue"];
const PEOPLE: [&str; 4] = ["chaos-a", "chaos-b", "chaos-c", "chaos-d"];

/// Pairs of a role and a user.
type Access = BTreeSet<(String, String)>;

#[derive(Clone, Debug)]
struct Wish {
    role: &'static str,
    people: Vec<&'static str>,
    /// `None` is no selector.
    colour: Option<&'static str>,
    cleanup: bool,
}

impl Wish {
    fn random(rng: &mut Rng) -> Self {
        Self {
            role: ROLES[usize::from(rng.u8(..6) == 0)],
            people: PEOPLE.into_iter().filter(|_| rng.u8(..4) > 0).collect(),
            colour: COLOURS.get(rng.usize(..4)).copied(),
            cleanup: rng.u8(..4) == 0,
        }
    }

    fn spec(&self, w: &World) -> Value {
        let selector = self.colour.map(|colour| w.selector(colour));
        json!({"clusterRoleName": self.role, "subjects": users(&self.people), "targetNamespaces": selector, "autoCleanup": self.cleanup})
    }

    fn access(&self) -> Access {
        self.people
            .iter()
            .map(|&user| (self.role.to_owned(), user.to_owned()))
            .collect()
    }
}

#[derive(Debug, Default)]
struct Bounds {
    least: Access,
    most: Access,
    was_unselected: bool,
}

struct Entry<'a> {
    template: Template<'a>,
    word: String,
    wish: Wish,
    /// Whether it has had `autoCleanup` in this round.
    cleaned: bool,
    bounds: BTreeMap<String, Bounds>,
}

struct Model<'a> {
    w: &'a World,
    rng: Rng,
    home: String,
    namespaces: BTreeMap<String, Option<&'static str>>,
    entries: Vec<Entry<'a>>,
    deleted: Vec<Template<'a>>,
    names: usize,
}

fn selects(wish: &Wish, home: &str, (namespace, colour): (&String, &Option<&str>)) -> bool {
    if wish.colour.is_some() {
        wish.colour == *colour
    } else {
        namespace == home
    }
}

impl Model<'_> {
    fn new_word(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    async fn add_namespace(&mut self) {
        let word = self.new_word();
        let colour = self.rng.choice(COLOURS);
        self.namespaces
            .insert(self.w.namespace(&word, colour).await, colour);
    }

    async fn add_template(&mut self, word: String) {
        let wish = Wish::random(&mut self.rng);
        let template = self.w.template(&self.home, &word, wish.spec(self.w)).await;
        self.entries.push(Entry {
            template,
            word,
            wish,
            cleaned: false,
            bounds: BTreeMap::new(),
        });
    }

    async fn change(&mut self) {
        let w = self.w;
        let index = self.rng.usize(..self.entries.len());
        let namespace = self.rng.choice(self.namespaces.keys()).unwrap().clone();
        match self.rng.u8(..20) {
            0..=6 => {
                let entry = &mut self.entries[index];
                let new = Wish::random(&mut self.rng);
                entry.wish = if self.rng.bool() {
                    new
                } else {
                    Wish {
                        people: new.people,
                        ..entry.wish.clone()
                    }
                };
                entry.template.set(entry.wish.spec(w)).await;
            }
            7..=12 => {
                let colour = COLOURS.get(self.rng.usize(..4)).copied();
                w.label(&namespace, colour).await;
                self.namespaces.insert(namespace, colour);
            }
            13..=16 => self.tamper(index, &namespace).await,
            17 => {
                if namespace != self.home {
                    w.delete::<Namespace>("", &namespace).await;
                    self.namespaces.remove(&namespace);
                }
                self.add_namespace().await;
            }
            18 => {
                let Entry { template, .. } = self.entries.remove(index);
                template.delete().await;
                self.deleted.push(template);
                let word = self.new_word();
                self.add_template(word).await;
            }
            _ => self.replace_by_force(index).await,
        }
        self.note_state();
    }

    /// Deletes a template by force, and makes it again under the same name.
    async fn replace_by_force(&mut self, index: usize) {
        let Entry { template, word, .. } = self.entries.remove(index);
        template.delete().await;
        let free = Patch::Merge(json!({"metadata": {"finalizers": null}}));
        let params = PatchParams::default();
        found(template.api.patch(&template.name, &params, &free).await);
        template.gone().await;
        self.add_template(word).await;
    }

    async fn tamper(&mut self, index: usize, namespace: &str) {
        let entry = &mut self.entries[index];
        let api = self.w.api::<RoleBinding>(namespace);
        if self.rng.bool() {
            found(
                api.delete(&entry.template.binding, &Default::default())
                    .await,
            );
            entry
                .bounds
                .entry(namespace.to_owned())
                .or_default()
                .least
                .clear();
        } else {
            let add = json!([{"op": "add", "path": "/subjects/-", "value": {"kind": "User", "name": "intruder"}}]);
            let add = Patch::Json::<()>(serde_json::from_value(add).unwrap());
            found(
                api.patch(&entry.template.binding, &Default::default(), &add)
                    .await,
            );
        }
    }

    /// The operator may or may not act on the present state.
    fn note_state(&mut self) {
        for entry in &mut self.entries {
            entry.cleaned |= entry.wish.cleanup;
            for namespace in &self.namespaces {
                let bounds = entry.bounds.entry(namespace.0.clone()).or_default();
                let selected = selects(&entry.wish, &self.home, namespace);
                let access = entry.wish.access();
                bounds.was_unselected |= !selected;
                bounds.least.retain(|pair| {
                    access.contains(pair) && !(entry.cleaned && bounds.was_unselected)
                });
                bounds.most.extend(access.into_iter().filter(|_| selected));
            }
        }
    }

    /// The operator must act on the present state. Gives the number of kept bindings that it had to leave.
    async fn settle(&mut self) -> usize {
        let mut kept = 0;
        for entry in &mut self.entries {
            entry.cleaned = entry.wish.cleanup;
            entry
                .bounds
                .retain(|namespace, _| self.namespaces.contains_key(namespace));
            for namespace in &self.namespaces {
                let bounds = entry.bounds.get_mut(namespace.0).unwrap();
                let access = entry.wish.access();
                if selects(&entry.wish, &self.home, namespace) {
                    *bounds = Bounds {
                        least: access.clone(),
                        most: access,
                        was_unselected: false,
                    };
                } else {
                    bounds
                        .most
                        .retain(|pair| access.contains(pair) && !entry.wish.cleanup);
                    kept += usize::from(!bounds.least.is_empty());
                }
            }
            eventually("the bindings are those that the model allows", async || {
                entry.check().await
            })
            .await;
        }
        for template in self.deleted.drain(..) {
            template.gone().await;
            eventually("a deleted template has no bindings", async || {
                template.bindings().await.is_empty()
            })
            .await;
        }
        kept
    }
}

impl Entry<'_> {
    async fn check(&self) -> Result<(), String> {
        let status = self.template.status_where("Synced", |_| true).await;
        let bindings = self.template.bindings().await;
        for (namespace, bounds) in &self.bounds {
            let pairs = |binding: &RoleBinding| -> Access {
                binding
                    .subjects
                    .iter()
                    .flatten()
                    .map(|user| (binding.role_ref.name.clone(), user.name.clone()))
                    .collect()
            };
            let held = bindings.get(namespace).map(pairs).unwrap_or_default();
            if !(bounds.least.is_subset(&held) && held.is_subset(&bounds.most)) {
                return Err(format!(
                    "{namespace} has {held:?}, but {:?} allows {bounds:?}",
                    self.wish
                ));
            }
        }
        let listed = status.get("boundNamespaces").cloned().unwrap_or(json!([]));
        let is_listed = listed == json!(bindings.keys().collect::<Vec<_>>());
        // A namespace that is being deleted is outside the model, and soon has no binding.
        if is_listed
            && bindings
                .keys()
                .all(|namespace| self.bounds.contains_key(namespace))
        {
            Ok(())
        } else {
            Err(format!(
                "the status lists {listed}, and bindings are in {:?}",
                bindings.keys()
            ))
        }
    }
}

/// Tampering may find nothing to tamper with.
fn found<T>(answer: crdsmith::kube::Result<T>) {
    match answer {
        Err(crdsmith::kube::Error::Api(status)) if status.is_not_found() => {}
        other => drop(other.unwrap()),
    }
}

#[tokio::test]
async fn random_changes_and_crashes_end_in_what_the_model_allows() {
    let Some(w) = World::alone().await else {
        return;
    };
    let seed = std::env::var("CHAOS_SEED").map_or(SEED, |seed| seed.parse().unwrap());
    let home = w.namespace("home", None).await;
    let namespaces = [(home.clone(), None)].into();
    let mut model = Model {
        w: &w,
        rng: Rng::with_seed(seed),
        home,
        namespaces,
        entries: vec![],
        deleted: vec![],
        names: 0,
    };
    for _ in 0..7 {
        model.add_namespace().await;
    }
    for word in ["a", "b", "c", "d"] {
        model.add_template(word.to_owned()).await;
    }
    model.note_state();

    let mut kept = 0;
    for round in 0..ROUNDS {
        let crash_at = model.rng.usize(..CHANGES_PER_ROUND);
        for change in 0..CHANGES_PER_ROUND {
            model.change().await;
            match round % 6 {
                1 | 4 if change == crash_at => w.kill_operator(),
                2 if change == crash_at => {
                    w.plane.kill_api_server();
                    w.plane.start_api_server().unwrap();
                    let templates = &model.entries[0].template.api;
                    eventually("templates are served", async || {
                        templates.list(&Default::default()).await
                    })
                    .await;
                }
                _ => {}
            }
        }
        if round % 3 == 1 {
            w.start_operator(&[]).await;
        }
        kept += model.settle().await;
    }
    assert!(kept > 0, "the run never had a kept binding to check");

    for entry in &model.entries {
        entry.template.set(json!({"autoCleanup": true})).await;
    }
    for (namespace, role, user) in model
        .namespaces
        .iter()
        .flat_map(|it| ROLES.map(|role| PEOPLE.map(|user| (it, role, user))))
        .flatten()
    {
        let grants = |entry: &Entry| {
            entry.wish.role == role
                && entry.wish.people.contains(&user)
                && selects(&entry.wish, &model.home, namespace)
        };
        let allowed = model.entries.iter().any(grants);
        eventually("access is as the templates say", async || {
            w.can(user, role, namespace.0).await == allowed
        })
        .await;
    }
}
