//! `migrate-storage`: makes a CRD's storage version the only one that its objects depend on.
//!
//! Each write stands alone and is guarded by the object's `resourceVersion`, and `storedVersions` is trimmed last. So a
//! run can stop anywhere, and the next starts afresh.

mod field_set;
mod owners;

use std::collections::BTreeMap;
use std::io::Write;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use base64::Engine;
use futures::StreamExt;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::api::{
    Api, ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams,
};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config, ResourceExt};
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use crate::error::{Error, Outcome};
use crate::io::report::Diagnostic;

/// More would only queue in the API server.
const IN_FLIGHT: usize = 8;
/// How often to try an object, or the CRD, that others keep changing.
const ATTEMPTS: usize = 10;
/// Past this many, failures are only counted.
const SHOWN_FAILURES: usize = 20;

/// The arguments of `migrate-storage`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The CRD's name, such as `backups.example.com`.
    #[arg(value_name = "CRD-NAME")]
    crd: String,
    /// Has the server check every write, and stores none.
    #[arg(long)]
    dry_run: bool,
    /// How many objects to list at a time.
    #[arg(long, value_name = "N", default_value = "500")]
    page_size: NonZeroU32,
    /// The kubeconfig file, in place of `KUBECONFIG` or `~/.kube/config`.
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context, in place of its current one.
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

/// What the installed CRD says.
struct Target {
    /// At the storage version.
    resource: ApiResource,
    has_webhook: bool,
    /// By API version.
    schemas: BTreeMap<String, Value>,
}

#[derive(Default)]
struct Tally {
    rewritten: usize,
    with_owners: usize,
    failed: usize,
}

pub fn run(args: &Args) -> Result<Outcome, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    runtime
        .map_err(|error| Error(format!("can't start: {error}")))?
        .block_on(migrate(args))
}

async fn migrate(args: &Args) -> Result<Outcome, Error> {
    let client = connect(args)
        .await
        .map_err(|error| Error(format!("can't use the kubeconfig: {error}")))?;
    let crds = Api::<Crd>::all(client.clone());
    let crd = get(&crds, &args.crd).await?;
    let target = Target::of(&crd)?;
    await_storage(&client, &target.resource).await?;

    let Tally {
        rewritten,
        with_owners,
        failed,
    } = rewrite_all(&client, &target, args).await?;
    let storage = &target.resource.version;
    let verb = if args.dry_run {
        "would rewrite"
    } else {
        "rewrote"
    };
    say(&format!(
        "{verb} {rewritten} objects as {storage}, {with_owners} of them with managedFields of another version"
    ));
    if failed > 0 {
        let message =
            format!("{failed} objects could not be rewritten, so storedVersions is as it was");
        Diagnostic::error(message)
            .help("mend or delete them, and run this again")
            .print();
        return Ok(Outcome::Findings);
    }
    if !trim(&crds, &crd, storage, args.dry_run).await? {
        let message = format!(
            "the versions of {} changed during the run, so storedVersions is as it was",
            args.crd
        );
        Diagnostic::error(message).help("run this again").print();
        return Ok(Outcome::Findings);
    }
    let stored = crd
        .status
        .as_ref()
        .and_then(|status| status.stored_versions.as_deref())
        .unwrap_or_default();
    let verb = if args.dry_run { "would be" } else { "is now" };
    say(&format!(
        "storedVersions was [{}] and {verb} [{storage}]",
        stored.join(", ")
    ));
    for version in crd
        .spec
        .versions
        .iter()
        .filter(|version| version.served && !version.storage)
    {
        let message = format!(
            "{} is still served, and a write to it makes objects depend on it again",
            version.name
        );
        let help =
            "before removing it, mark it `unserved_version`, apply the CRD and run this again";
        Diagnostic::warning(message).help(help).print();
    }
    Ok(Outcome::Success)
}

/// A closed output is no reason to stop half way.
fn say(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

async fn connect(args: &Args) -> Result<Client, Box<dyn std::error::Error>> {
    // The user's crates may enable rustls's other provider too, and it panics if nobody chooses.
    #[allow(deprecated, reason = "ring is the provider that this crate builds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let options = KubeConfigOptions {
        context: args.context.clone(),
        ..KubeConfigOptions::default()
    };
    let config = match &args.kubeconfig {
        Some(path) => {
            Config::from_custom_kubeconfig(Kubeconfig::read_from(path)?, &options).await?
        }
        None if args.context.is_some() => Config::from_kubeconfig(&options).await?,
        None => Config::infer().await?,
    };
    Ok(Client::try_from(config)?)
}

/// The server's own words, or else the deepest cause.
fn explain(error: &kube::Error) -> String {
    if let kube::Error::Api(status) = error {
        return status.message.clone();
    }
    let causes = std::iter::successors(Some(error as &dyn std::error::Error), |error| {
        error.source()
    });
    causes.last().map(ToString::to_string).unwrap_or_default()
}

fn has_code(error: &kube::Error, code: u16) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == code)
}

async fn get(crds: &Api<Crd>, name: &str) -> Result<Crd, Error> {
    crds.get(name).await.map_err(|error| {
        let hint = if has_code(&error, 404) {
            "; `kubectl get crds` lists their names"
        } else {
            ""
        };
        Error(format!(
            "can't get the CRD {name}: {}{hint}",
            explain(&error)
        ))
    })
}

impl Target {
    fn of(crd: &Crd) -> Result<Self, Error> {
        let spec = &crd.spec;
        let storage = spec
            .versions
            .iter()
            .find(|version| version.storage && version.served);
        let storage = storage.ok_or_else(|| {
            Error(format!(
                "the storage version of {} is not served",
                crd.name_any()
            ))
        })?;
        let kind = GroupVersionKind::gvk(&spec.group, &storage.name, &spec.names.kind);
        let schemas = spec.versions.iter().map(|version| {
            (
                format!("{}/{}", spec.group, version.name),
                json!(version.schema)["openAPIV3Schema"].clone(),
            )
        });
        Ok(Self {
            resource: ApiResource::from_gvk_with_plural(&kind, &spec.names.plural),
            has_webhook: spec
                .conversion
                .as_ref()
                .is_some_and(|conversion| conversion.strategy == "Webhook"),
            schemas: schemas.collect(),
        })
    }
}

/// Just after a CRD is applied, the server may still store the old version. Discovery tells by a hash which it stores.
async fn await_storage(client: &Client, resource: &ApiResource) -> Result<(), Error> {
    let digest = digest(
        &SHA256,
        format!("{}/{}", resource.api_version, resource.kind).as_bytes(),
    );
    let wanted = base64::engine::general_purpose::STANDARD.encode(&digest.as_ref()[..8]);
    let deadline = Instant::now() + Duration::from_mins(1);
    loop {
        let listed = client.list_api_group_resources(&resource.api_version).await;
        let entry = listed
            .iter()
            .flat_map(|list| &list.resources)
            .find(|entry| entry.name == resource.plural);
        if entry.is_some_and(|entry| {
            entry
                .storage_version_hash
                .as_ref()
                .is_none_or(|hash| *hash == wanted)
        }) {
            return Ok(());
        }
        if Instant::now() > deadline {
            let cause = listed
                .err()
                .map(|error| format!(": {}", explain(&error)))
                .unwrap_or_default();
            return Err(Error(format!(
                "the server has not begun to store {}{cause}",
                resource.api_version
            )));
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

async fn rewrite_all(client: &Client, target: &Target, args: &Args) -> Result<Tally, Error> {
    let all = Api::<DynamicObject>::all_with(client.clone(), &target.resource);
    let mut params = ListParams::default().limit(args.page_size.get());
    let mut tally = Tally::default();
    loop {
        let page = match all.list(&params).await {
            Ok(page) => page,
            // The snapshot has expired. Whatever was written since is in the storage version, so carry on without it.
            Err(kube::Error::Api(status))
                if status.code == 410 && params.continue_token.is_some() =>
            {
                params.continue_token = status.metadata.and_then(|metadata| metadata.continue_);
                continue;
            }
            Err(error) => {
                return Err(Error(format!(
                    "can't list {}: {}",
                    args.crd,
                    explain(&error)
                )));
            }
        };
        let writes = page.items.into_iter().map(|object| async move {
            let name = object
                .namespace()
                .into_iter()
                .chain([object.name_any()])
                .collect::<Vec<_>>()
                .join("/");
            (name, rewrite(client, target, object, args.dry_run).await)
        });
        let mut writes = futures::stream::iter(writes).buffered(IN_FLIGHT);
        while let Some((name, result)) = writes.next().await {
            match result {
                Ok(None) => {}
                Ok(Some(had_owners)) => {
                    tally.rewritten += 1;
                    tally.with_owners += usize::from(had_owners);
                }
                Err(cause) => {
                    tally.failed += 1;
                    if tally.failed <= SHOWN_FAILURES {
                        Diagnostic::error(format!("{name}: {cause}")).print();
                    }
                }
            }
        }
        let done = tally.rewritten + tally.failed;
        let left = page
            .metadata
            .remaining_item_count
            .and_then(|left| usize::try_from(left).ok())
            .unwrap_or_default();
        let _ = writeln!(
            std::io::stderr(),
            "{}: {done} of {} objects",
            args.crd,
            done + left
        );
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(tally);
        }
    }
}

/// Gives whether the object had owners to move, or `None` if it has gone.
async fn rewrite(
    client: &Client,
    target: &Target,
    mut object: DynamicObject,
    dry_run: bool,
) -> Result<Option<bool>, String> {
    let api: Api<DynamicObject> = match object.namespace() {
        Some(namespace) => Api::namespaced_with(client.clone(), &namespace, &target.resource),
        None => Api::all_with(client.clone(), &target.resource),
    };
    let name = object.name_any();
    let params = PatchParams {
        dry_run,
        ..PatchParams::default()
    };
    for _ in 0..ATTEMPTS {
        // The server stores even a patch that changes nothing, if the stored bytes would differ.
        let mut metadata = json!({ "resourceVersion": object.resource_version() });
        let moved = owners::moved(&json!(object), target)?;
        if let Some(entries) = &moved {
            metadata["managedFields"] = json!(entries);
        }
        let fresh = match api
            .patch(
                &name,
                &params,
                &Patch::Merge(json!({ "metadata": metadata })),
            )
            .await
        {
            Ok(_) => return Ok(Some(moved.is_some())),
            Err(error) if has_code(&error, 409) || has_code(&error, 404) => api.get(&name).await,
            Err(error) => Err(error),
        };
        match fresh {
            Ok(fresh) => object = fresh,
            Err(error) if has_code(&error, 404) => return Ok(None),
            Err(error) => return Err(explain(&error)),
        }
    }
    Err("it keeps changing".to_owned())
}

/// Gives `false`, and writes nothing, if the CRD's versions are no longer those that the run began with.
async fn trim(crds: &Api<Crd>, began: &Crd, storage: &str, dry_run: bool) -> Result<bool, Error> {
    let name = began.name_any();
    let params = PatchParams {
        dry_run,
        ..PatchParams::default()
    };
    for _ in 0..ATTEMPTS {
        let now = get(crds, &name).await?;
        if now.uid() != began.uid() || now.spec.versions != began.spec.versions {
            break;
        }
        let patch = json!({
            "metadata": { "resourceVersion": now.resource_version() },
            "status": { "storedVersions": [storage] },
        });
        match crds
            .patch_status(&name, &params, &Patch::Merge(patch))
            .await
        {
            Ok(_) => return Ok(true),
            Err(error) if has_code(&error, 409) => {}
            Err(error) => {
                return Err(Error(format!(
                    "can't trim storedVersions of {name}: {}",
                    explain(&error)
                )));
            }
        }
    }
    Ok(false)
}
