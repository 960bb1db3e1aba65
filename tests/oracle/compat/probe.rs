//! What a client may do with a stored object. Each must succeed, and leave the object whole.

use serde_json::{Value, json};

use super::api::{Answer, Things};
use super::manifests::{Manifest, has_all};

/// An object that the server has stored.
pub struct Stored {
    pub name: String,
    pub manifest: Manifest,
    /// What the server kept of the manifest.
    pub kept: Value,
    /// Another manifest of the same version.
    pub edited: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Read,
    /// Writes back what was read, with a new label.
    Update,
    /// Applies what was read.
    Apply,
    /// Creates what was read under another name, as a restore does.
    Restore,
    CreateManifest,
    ApplyManifest,
    ReplaceWithManifest,
    /// Replaces it with another manifest.
    Edit,
}

impl Probe {
    /// Those for any served version. One that is new may be stricter on a new object.
    pub const IN_A_NEW_VERSION: &[Self] = &[Self::Read, Self::Update, Self::Apply];
    pub const IN_AN_OLD_VERSION: &[Self] = &[Self::Read, Self::Update, Self::Apply, Self::Restore];
    /// Those for the version that its manifest is in.
    pub const IN_ITS_OWN_VERSION: &[Self] = &[
        Self::Read,
        Self::Update,
        Self::Apply,
        Self::Restore,
        Self::CreateManifest,
        Self::ApplyManifest,
        Self::ReplaceWithManifest,
        Self::Edit,
    ];
}

/// A stored object, as one version shows it.
pub struct View<'a> {
    things: &'a Things<'a>,
    stored: &'a Stored,
    version: &'a str,
    read: Answer,
}

impl<'a> View<'a> {
    pub async fn of(things: &'a Things<'a>, stored: &'a Stored, version: &'a str) -> Self {
        Self {
            read: things.get(version, &stored.name).await,
            things,
            stored,
            version,
        }
    }

    /// Why the probe fails, if it does.
    pub async fn failure(&self, probe: Probe) -> Option<String> {
        let reason = match self.send(probe).await {
            Ok(_) if probe == Probe::Edit => return None,
            Ok(found) if has_all(&found, &self.stored.kept) => return None,
            Ok(found) => format!("its spec is now {}", found["spec"]),
            Err(refusal) => refusal,
        };
        let Manifest { version, content } = &self.stored.manifest;
        let through = self.version;
        Some(format!(
            "{probe:?} in {through} of {content} from {version}: {reason}"
        ))
    }

    async fn send(&self, probe: Probe) -> Answer {
        let Self {
            things, version, ..
        } = *self;
        let name = &self.stored.name;
        let read = self.read.as_ref()?;
        let manifest = &self.stored.manifest.content;
        let content = match probe {
            Probe::Read => return Ok(read.clone()),
            Probe::Update | Probe::Apply | Probe::Restore => read,
            Probe::CreateManifest | Probe::ReplaceWithManifest => manifest,
            // An apply refuses a stray null unless a default replaces it, which `default_changed`
            // only warns of.
            Probe::ApplyManifest => &self.stored.kept,
            Probe::Edit => self.stored.edited.as_ref().unwrap_or(manifest),
        };
        let mut object = things.object(version, name, content);
        let anew = things.object(version, "again", content);
        match probe {
            Probe::Restore | Probe::CreateManifest => things.try_create(&anew).await,
            Probe::Apply => things.try_apply(version, name, &object).await,
            Probe::ApplyManifest => {
                // Without its nulls it may be only a part of an object, valid by what it merges with.
                things.try_create(&anew).await?;
                things.try_apply(version, name, &object).await
            }
            _ => {
                object["metadata"] = read["metadata"].clone();
                object["metadata"]["labels"] = json!({"touched": "yes"});
                things.try_update(version, name, &object).await
            }
        }
    }
}
