//! A CRD outside its versions: names, metadata, the list of versions and the conversion webhook.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crdsmith_rules::{Problem, names, verdict};
use crdsmith_schema::pointer::Pointer;
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceConversion, CustomResourceDefinition, CustomResourceDefinitionNames,
    CustomResourceDefinitionVersion, WebhookClientConfig,
};

use super::{Finding, Findings, metadata};

pub(super) fn check(crd: &CustomResourceDefinition, out: &mut Findings) {
    let (meta, at) = (Pointer::Root.key("metadata"), Pointer::Root.key("spec"));
    let spec = &crd.spec;
    let group_is_valid = out.judge(&at.key("group"), names::group(&spec.group));
    let plural_is_valid = out.judge(&"/spec/names/plural", names::plural(&spec.names.plural));
    if group_is_valid
        && plural_is_valid
        && out.judge(
            &at.key("group"),
            names::crd_name(&spec.names.plural, &spec.group),
        )
    {
        let name = format!("{}.{}", spec.names.plural, spec.group);
        let prefix =
            given(crd.metadata.generate_name.as_ref()).map(|prefix| ("generateName", Some(prefix)));
        let mut stated = [("name", crd.metadata.name.as_deref())]
            .into_iter()
            .chain(prefix);
        if let Some((key, _)) = stated.find(|(_, stated)| *stated != Some(&name)) {
            let message = "a CRD's name must be its plural and its group";
            out.add(
                Problem::InvalidName,
                &meta.key(key),
                message,
                format!("name it `{name}`"),
            );
        }
    }
    let approval = crd
        .metadata
        .annotations
        .as_ref()
        .and_then(|all| all.get(names::APPROVAL_ANNOTATION));
    let verdict = names::approval(&spec.group, approval.map(String::as_str));
    match approval {
        Some(_) => out.judge(
            &meta.key("annotations").key(names::APPROVAL_ANNOTATION),
            verdict,
        ),
        None => out.judge(&at.key("group"), verdict),
    };
    metadata::check_parts(&crd.metadata, &meta, out);
    other_names(&spec.names, &at.key("names"), out);
    out.judge(&at.key("scope"), names::scope(&spec.scope));
    if spec.preserve_unknown_fields == Some(true) {
        let help = "set `x-kubernetes-preserve-unknown-fields: true` in each version's schema";
        out.add(
            Problem::UnsupportedKeyword,
            &at.key("preserveUnknownFields"),
            "a v1 CRD can't turn off pruning",
            help,
        );
    }
    versions(&spec.versions, &at.key("versions"), out);
    if let Some(conversion) = &spec.conversion {
        self::conversion(conversion, &at.key("conversion"), out);
    }
}

fn given(name: Option<&String>) -> Option<&str> {
    name.map(String::as_str).filter(|name| !name.is_empty())
}

fn other_names(all: &CustomResourceDefinitionNames, at: &Pointer<'_>, out: &mut Findings) {
    let kind_is_valid = out.judge(&at.key("kind"), names::kind(&all.kind));
    let list_kind = given(all.list_kind.as_ref());
    if kind_is_valid {
        // A list kind that only adds `List` is the kind's fault.
        let derived = list_kind.is_none_or(|name| name.strip_suffix("List") == Some(&all.kind));
        let (key, list_kind) = if derived {
            ("kind", None)
        } else {
            ("listKind", list_kind)
        };
        out.judge(&at.key(key), names::list_kind(&all.kind, list_kind));
    }
    if let Some(singular) = given(all.singular.as_ref())
        && (kind_is_valid || !singular.eq_ignore_ascii_case(&all.kind))
    {
        out.judge(&at.key("singular"), names::singular(singular));
    }
    let (short_names, list) = (
        all.short_names.as_deref().unwrap_or_default(),
        at.key("shortNames"),
    );
    let mut seen = HashMap::new();
    for (i, name) in short_names.iter().enumerate() {
        let first = *seen.entry(name).or_insert(i);
        if out.judge(&list.index(i), names::short_name(name)) && first != i {
            let message = format!("the short name `{name}` is given twice");
            out.add(Problem::NameClash, &list.index(i), message, "remove one")
                .relate(&list.index(first));
        }
    }
    for (i, name) in all.categories.iter().flatten().enumerate() {
        out.judge(&at.key("categories").index(i), names::category(name));
    }
}

fn versions(versions: &[CustomResourceDefinitionVersion], at: &Pointer<'_>, out: &mut Findings) {
    let mut seen = HashMap::new();
    let mut storage = None;
    for (i, version) in versions.iter().enumerate() {
        let here = at.index(i);
        let first = *seen.entry(&version.name).or_insert(i);
        if first != i {
            let message = format!("the version `{}` is defined twice", quote(&version.name));
            out.add(
                Problem::DuplicateVersion,
                &here.key("name"),
                message,
                "give each its own `version`",
            )
            .relate(&at.index(first).key("name"));
        } else {
            out.judge(&here.key("name"), names::version(&version.name));
        }
        if version.storage && *storage.get_or_insert(i) != i {
            let help = "keep `storage_version` on one of them";
            out.add(
                Problem::StorageVersion,
                &here.key("storage"),
                "there is already a storage version",
                help,
            )
            .relate(&at.index(storage.unwrap_or_default()).key("storage"));
        }
    }
    if versions.is_empty() {
        out.add(
            Problem::StorageVersion,
            at,
            "the CRD has no versions",
            "add one, with `storage: true`",
        );
    } else if storage.is_none() {
        let help = "add `storage_version` to the one that objects should be stored in";
        out.add(
            Problem::StorageVersion,
            &at.index(0).key("storage"),
            "no version is the storage version",
            help,
        );
    }
}

fn conversion(conversion: &CustomResourceConversion, at: &Pointer<'_>, out: &mut Findings) {
    let strategy = verdict::choice(
        Problem::InvalidWebhook,
        "strategy",
        &conversion.strategy,
        &["None", "Webhook"],
    );
    if !out.judge(&at.key("strategy"), strategy) {
        return;
    }
    let at = at.key("webhook");
    let config = conversion
        .webhook
        .as_ref()
        .and_then(|webhook| webhook.client_config.as_ref());
    let reviews: Vec<_> = conversion
        .webhook
        .iter()
        .flat_map(|webhook| &webhook.conversion_review_versions)
        .map(String::as_str)
        .collect();
    if conversion.strategy == "None" {
        if config.is_some() || !reviews.is_empty() {
            out.add(
                Problem::InvalidWebhook,
                &at,
                "there is a webhook, but the strategy is `None`",
                "make it `Webhook`",
            );
        }
        return;
    }
    client_config(
        config.unwrap_or(&WebhookClientConfig::default()),
        &at.key("clientConfig"),
        out,
    );
    if conversion.webhook.is_some() {
        out.judge(
            &at.key("conversionReviewVersions"),
            names::review_versions(&reviews),
        );
    }
}

fn client_config(config: &WebhookClientConfig, at: &Pointer<'_>, out: &mut Findings) {
    match (&config.service, &config.url) {
        (Some(service), None) => {
            let at = at.key("service");
            out.judge(&at.key("name"), names::webhook_service(&service.name));
            out.judge(
                &at.key("namespace"),
                names::webhook_namespace(&service.namespace),
            );
            out.judge(
                &at.key("path"),
                names::webhook_path(service.path.as_deref().unwrap_or_default()),
            );
            out.judge(
                &at.key("port"),
                names::webhook_port(service.port.unwrap_or(443).into()),
            );
        }
        (None, Some(url)) => _ = out.judge(&at.key("url"), names::webhook_url(url)),
        _ => {
            let message = "the webhook needs either a service or a URL";
            out.add(
                Problem::InvalidWebhook,
                at,
                message,
                "give `service` and `namespace`, or give `url`",
            );
        }
    }
    if let Some(bundle) = &config.ca_bundle
        && !bundle.0.is_empty()
        && !String::from_utf8_lossy(&bundle.0).contains("-----BEGIN CERTIFICATE-----")
    {
        let message =
            "the CA bundle holds no PEM certificate, so the CRD would never be established";
        out.add(
            Problem::InvalidCaBundle,
            &at.key("caBundle"),
            message,
            "leave it out until you have the real one",
        );
    }
}

/// A name that two CRDs of a group both claim.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clash {
    /// The index of the later CRD, which the finding's `pointer` is in.
    pub crd: usize,
    /// The index of the earlier one, which the finding's `related` is in.
    pub other: usize,
    /// What is wrong.
    pub finding: Finding,
}

/// The names that clash among CRDs that would be installed together: one finding for each pair of CRDs.
#[must_use]
pub fn together<'a>(crds: impl IntoIterator<Item = &'a CustomResourceDefinition>) -> Vec<Clash> {
    let mut owners = HashMap::new();
    let mut clashes = Vec::<Clash>::new();
    for (index, crd) in crds.into_iter().enumerate() {
        let all = &crd.spec.names;
        let singular =
            given(all.singular.as_ref()).map_or_else(|| all.kind.to_lowercase(), str::to_owned);
        let list_kind = given(all.list_kind.as_ref())
            .map_or_else(|| format!("{}List", all.kind), str::to_owned);
        // Kinds are one set of names, and what may follow `kubectl get` is another.
        let kinds = [("kind", all.kind.clone()), ("listKind", list_kind)]
            .map(|(key, name)| (true, key.to_owned(), name));
        let resources = [("plural", all.plural.clone()), ("singular", singular)]
            .map(|(key, name)| (false, key.into(), name));
        let short_names = all.short_names.iter().flatten().enumerate();
        let short_names =
            short_names.map(|(i, name)| (false, format!("shortNames/{i}"), name.clone()));
        let mine = clashes.len();
        for (is_kind, key, name) in kinds.into_iter().chain(resources).chain(short_names) {
            let pointer = format!("/spec/names/{key}");
            match owners.entry((&crd.spec.group, is_kind, name)) {
                Entry::Vacant(entry) => _ = entry.insert((index, &all.kind, pointer)),
                Entry::Occupied(entry) => {
                    let (other, other_kind, related) = entry.get();
                    if *other == index || clashes[mine..].iter().any(|clash| clash.other == *other)
                    {
                        continue;
                    }
                    let [name, kind, other_kind] =
                        [&entry.key().2, &all.kind, other_kind].map(|text| quote(text));
                    let message = format!(
                        "`{kind}` and `{other_kind}` both claim the name `{name}`, so only one of them would be served"
                    );
                    let mut finding =
                        Finding::new(Problem::NameClash, &pointer, message, "rename one of them");
                    finding.relate(related);
                    clashes.push(Clash {
                        crd: index,
                        other: *other,
                        finding,
                    });
                }
            }
        }
    }
    clashes
}
