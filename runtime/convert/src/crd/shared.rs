//! What the versions of a CRD have in common: names, scope, labels, annotations and the conversion webhook.

use std::collections::BTreeMap;

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use k8s_openapi::ByteString;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceConversion, CustomResourceDefinition, ServiceReference, WebhookClientConfig,
    WebhookConversion,
};

use super::origin;
use crdsmith_schema::pointer::escape;
use crdsmith_schema::registry::Root;
use crdsmith_schema::shape::{Marker, find};
use crdsmith_schema::trace::{Fault, Origin, Trace};

/// `roots` is in source order, and not empty.
pub fn fill(crd: &mut CustomResourceDefinition, trace: &mut Trace, roots: &[&Root]) {
    let Some(first) = roots.first() else { return };
    let (spec, names) = (&mut crd.spec, first.names);
    trace.source("", origin(first, Key::Root));
    for root in roots {
        trace.allow(root.item().markers);
    }

    crd.metadata.name = Some(names.crd_name());
    trace.source("/metadata/name", origin(first, Key::Plural));
    let mut agreed = |key, pointer, value: &dyn Fn(&Root) -> &'static str| {
        agreed(roots, key, pointer, value, trace)
    };
    spec.group = agreed(Key::Group, "/spec/group", &|root| root.names.group);
    spec.names.kind = agreed(Key::Kind, "/spec/names/kind", &|root| root.names.kind);
    spec.names.plural = agreed(Key::Plural, "/spec/names/plural", &|root| root.names.plural);
    spec.names.singular = Some(agreed(Key::Singular, "/spec/names/singular", &|root| {
        root.names.singular
    }));
    spec.scope = agreed(Key::Scope, "/spec/scope", &|root| {
        find(root.item().markers, Key::Scope).map_or("Namespaced", |scope| scope.value.text())
    });

    let list_kind = once(roots, Key::ListKind, trace, |marker| marker.value.text());
    trace.source(
        "/spec/names/listKind",
        list_kind.map_or(origin(first, Key::Kind), |(_, origin)| origin),
    );
    spec.names.list_kind = Some(list_kind.map_or_else(
        || format!("{}List", names.kind),
        |(name, _)| name.to_owned(),
    ));
    spec.names.short_names = list(roots, Key::ShortName, "/spec/names/shortNames", trace);
    spec.names.categories = list(roots, Key::Category, "/spec/names/categories", trace);
    crd.metadata.labels = pairs(roots, Key::Label, "/metadata/labels", trace);
    crd.metadata.annotations = pairs(roots, Key::Annotation, "/metadata/annotations", trace);
    if let Some((conversion, origin)) = once(roots, Key::ConversionWebhook, trace, webhook) {
        trace.source("/spec/conversion", origin);
        spec.conversion = Some(conversion);
    }
}

fn stated<'a>(
    roots: &'a [&Root],
    key: Key,
) -> impl Iterator<Item = (&'static Marker, Origin)> + 'a {
    let markers = roots.iter().flat_map(|root| {
        root.item()
            .markers
            .iter()
            .map(|marker| (marker, root.item()))
    });
    markers
        .filter(move |(marker, _)| marker.key == key)
        .map(|(marker, item)| (marker, Origin::of(item).at(marker.site)))
}

fn disagree(what: &str, here: Origin, there: Origin, trace: &mut Trace) {
    let message = format!("the versions of a kind share one CRD, but they disagree on {what}");
    let fault = Fault::unplaced(
        Problem::VersionMismatch,
        message,
        "make it the same on each version",
    );
    trace.fault(fault.at(here).against(there, "the other version is here"));
}

/// Something that every version has, if only by default.
fn agreed(
    roots: &[&Root],
    key: Key,
    pointer: &str,
    value: &dyn Fn(&Root) -> &'static str,
    trace: &mut Trace,
) -> String {
    let place = |root: &Root| {
        origin(
            root,
            if find(root.item().markers, key).is_some() {
                key
            } else {
                Key::Root
            },
        )
    };
    let [first, rest @ ..] = roots else {
        return String::new();
    };
    trace.source(pointer, place(first));
    for root in rest.iter().filter(|root| value(root) != value(first)) {
        let what = format!(
            "`{}`: {:?} here, and {:?} before",
            key.name(),
            value(root),
            value(first)
        );
        disagree(&what, place(root), place(first), trace);
    }
    value(first).to_owned()
}

/// Something that one version may state for all.
fn once<T: PartialEq>(
    roots: &[&Root],
    key: Key,
    trace: &mut Trace,
    read: fn(&'static Marker) -> T,
) -> Option<(T, Origin)> {
    let mut all = stated(roots, key).map(|(marker, origin)| (read(marker), origin));
    let (first, there) = all.next()?;
    for (_, here) in all.filter(|(value, _)| *value != first) {
        disagree(&format!("`{}`", key.name()), here, there, trace);
    }
    Some((first, there))
}

fn list(roots: &[&Root], key: Key, pointer: &str, trace: &mut Trace) -> Option<Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for (marker, origin) in stated(roots, key) {
        if !names.iter().any(|name| name == marker.value.text()) {
            trace.source(format!("{pointer}/{}", names.len()), origin);
            names.push(marker.value.text().to_owned());
        }
    }
    Some(names).filter(|names| !names.is_empty())
}

fn pairs(
    roots: &[&Root],
    key: Key,
    pointer: &str,
    trace: &mut Trace,
) -> Option<BTreeMap<String, String>> {
    let mut all: BTreeMap<&str, (&str, Origin)> = BTreeMap::new();
    for (marker, here) in stated(roots, key) {
        for (name, value) in marker.value.entries() {
            let (first, there) = *all.entry(name).or_insert((value.text(), here));
            if first == value.text() {
                trace.source(format!("{pointer}/{}", escape(name)), there);
            } else {
                disagree(&format!("the {} {name:?}", key.name()), here, there, trace);
            }
        }
    }
    let all: BTreeMap<_, _> = all
        .into_iter()
        .map(|(name, (value, _))| (name.to_owned(), value.to_owned()))
        .collect();
    Some(all).filter(|all| !all.is_empty())
}

/// Only what the marker gives, but for the review versions, which the server insists on.
fn webhook(marker: &'static Marker) -> CustomResourceConversion {
    let text = |key| marker.part(key).map(str::to_owned);
    let service = ServiceReference {
        name: text(Key::WebhookService).unwrap_or_default(),
        namespace: text(Key::WebhookNamespace).unwrap_or_default(),
        path: text(Key::WebhookPath),
        port: find(marker.parts(), Key::WebhookPort)
            .and_then(|port| port.value.number())
            .map(|port| port as i32),
    };
    let ca_bundle = text(Key::WebhookCaBundle).map(|pem| ByteString(pem.into_bytes()));
    let service = Some(service).filter(|service| *service != ServiceReference::default());
    let client_config = WebhookClientConfig {
        service,
        url: text(Key::WebhookUrl),
        ca_bundle,
    };
    let conversion_review_versions = match find(marker.parts(), Key::ReviewVersions) {
        Some(versions) => versions
            .value
            .list()
            .iter()
            .map(|version| version.text().to_owned())
            .collect(),
        None => vec!["v1".to_owned()],
    };
    let webhook = WebhookConversion {
        client_config: Some(client_config),
        conversion_review_versions,
    };
    CustomResourceConversion {
        strategy: "Webhook".to_owned(),
        webhook: Some(webhook),
    }
}
