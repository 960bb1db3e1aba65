//! What belongs to one operator.
//!
//! A program's only operator has all that is linked. Among several, each has the markers of its
//! crate and its role, and the kinds that its crate defines or its role names.

use std::collections::BTreeSet;

use crdsmith_rules::Kubernetes;
use crdsmith_rules::names::is_dns_label;
use crdsmith_schema::admission::Hook;
use crdsmith_schema::operators as declared;
use crdsmith_schema::rbac::Marker;
use crdsmith_schema::registry::{self, crate_of};

use super::manifests;
use super::settings::{Image, Overrides, Settings};
use crate::error::Error;
use crate::io::cargo::{Metadata, Package};
use crate::io::input::Document;
use crate::io::linked::{self, Rendered};

/// An operator, with all that installs it.
pub struct Operator<'a> {
    /// That of its manager.
    pub name: String,
    /// Its `#[rbac(manager)]`.
    pub manager: &'static Marker,
    /// The package that has that marker, if it is in the workspace.
    pub package: Option<&'a Package>,
    /// From that package, and from the flags.
    pub settings: Settings,
    /// The oldest Kubernetes that it is checked for.
    pub oldest: Kubernetes,
    /// Its `#[rbac]` markers.
    pub markers: Vec<&'static Marker>,
    /// Its admission hooks.
    pub hooks: Vec<&'static Hook>,
    /// The CRDs that it installs.
    pub crds: Vec<&'a Rendered>,
    /// The objects of the setting `manifests`.
    pub manifests: Vec<Document>,
    /// Whether its binary can serve a webhook, as far as the workspace shows.
    pub has_webhook_feature: bool,
    /// Whether that webhook would take an external CRD for its own.
    pub links_foreign_conversion: bool,
}

impl<'a> Operator<'a> {
    /// The most characters in a name, so that the Service `<name>-admission` is a DNS label.
    pub const LONGEST_NAME: usize = 53;

    /// Whether Services, a namespace and a release can all be named after `name`.
    pub fn can_be_named(name: &str) -> bool {
        let starts_with_letter = name.starts_with(|first: char| first.is_ascii_lowercase());
        is_dns_label(name) && starts_with_letter && name.len() <= Self::LONGEST_NAME
    }

    pub(super) fn new(
        name: String,
        metadata: &'a Metadata,
        crds: &'a [Rendered],
        overrides: &Overrides,
        oldest: Kubernetes,
    ) -> Result<Self, Error> {
        if !Self::can_be_named(&name) {
            return Err(Error(format!(
                "a Service can't be named after the operator `{name}`\n\
                 help: give `Manager::new` and `#[rbac(manager = \"..\")]` a DNS label that starts \
                 with a letter, of at most {} characters",
                Self::LONGEST_NAME
            )));
        }
        let manager = declared::manager(&name).expect("a manager's marker gave the name");
        let mut packages = metadata.packages.iter();
        let package = packages.find(|package| package.name == manager.package);
        let settings = Settings::read(package, overrides)?;
        let markers = markers_of(manager);
        let crds = own_crds(crds, manager, &markers, &settings)?;
        let mut members = metadata.packages.iter();
        let has_webhook_feature = members.any(|member| member.turns_on("crdsmith", "webhook"));
        let mut converted = crdsmith_convert::crd_names().into_iter();
        let converts_external = converted.any(|crd| settings.external_crds.contains(&crd));
        Ok(Self {
            has_webhook_feature,
            links_foreign_conversion: has_webhook_feature && converts_external,
            hooks: declared::hooks(&name),
            manifests: manifests::read(&settings.manifests, &crds)?,
            name,
            manager,
            package,
            settings,
            oldest,
            markers,
            crds,
        })
    }

    /// The namespace that its markers give it, which `gen-rbac` and `gen-webhooks` write.
    pub fn home(&self) -> String {
        declared::namespace(&self.name)
    }

    /// The namespace that it is installed in.
    pub fn namespace(&self) -> String {
        let stated = self.settings.namespace.clone();
        stated.unwrap_or_else(|| self.home())
    }

    /// Its package's version.
    pub fn version(&self) -> &str {
        self.package.map_or("0.0.0", |package| &package.version)
    }

    /// Its image.
    pub fn image(&self) -> Image {
        let stated = self.settings.image.clone();
        stated.unwrap_or_else(|| Image::local(&self.name, self.version()))
    }

    /// Whether the server calls it to convert one of its kinds.
    pub fn converts(&self) -> bool {
        self.crds.iter().any(|crd| is_converted(crd))
    }

    /// Whether the server calls it at all.
    pub fn has_webhook(&self) -> bool {
        self.converts() || !self.hooks.is_empty()
    }
}

/// Whether our webhook converts it behind a Service, and not someone else's or one at a URL.
pub(super) fn is_converted(crd: &Rendered) -> bool {
    let config = &crd.json["spec"]["conversion"]["webhook"]["clientConfig"];
    let has_markers = crdsmith_convert::crd_names().contains(&crd.name().to_owned());
    has_markers && config["service"].is_object()
}

fn is_alone() -> bool {
    declared::names().len() == 1
}

fn markers_of(manager: &Marker) -> Vec<&'static Marker> {
    let mut markers = Vec::from_iter(registry::rbac_markers());
    if !is_alone() {
        let is_beside = |marker: &Marker| crate_of(marker.module) == crate_of(manager.module);
        markers.retain(|marker| is_beside(marker) || marker.role() == manager.role());
    }
    markers
}

fn own_crds<'a>(
    linked: &'a [Rendered],
    manager: &Marker,
    markers: &[&Marker],
    settings: &Settings,
) -> Result<Vec<&'a Rendered>, Error> {
    let mut crds = Vec::from_iter(linked);
    for external in &settings.external_crds {
        let Some(index) = crds.iter().position(|crd| crd.name() == external) else {
            return Err(
                settings.error("external-crds", format!("no CRD `{external}` is linked in"))
            );
        };
        crds.remove(index);
    }
    if !is_alone() {
        let resources = markers.iter().flat_map(|marker| marker.resources());
        let named =
            BTreeSet::from_iter(resources.map(|(group, plural)| format!("{plural}.{group}")));
        crds.retain(|crd| match manager_beside(linked::module(&crd.built)) {
            Some(defining) => defining == crate_of(manager.module),
            None => named.contains(crd.name()),
        });
    }
    Ok(crds)
}

/// The crate of `module`, if that has an operator.
fn manager_beside(module: &str) -> Option<&str> {
    let own_crate = crate_of(module);
    let has_one = declared::managers().any(|manager| crate_of(manager.module) == own_crate);
    has_one.then_some(own_crate)
}
