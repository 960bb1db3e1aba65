//! Reads an operator's settings. Cargo has parsed the TOML, so a fault is placed by its key.

use std::fmt::Display;
use std::path::PathBuf;

use crdsmith_rules::names::is_dns_label;
use crdsmith_rules::text::{did_you_mean, nearest_of};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::image::Image;
use super::knobs::{KNOBS, Knob};
use super::pod;
use crate::deploy::format::Format;
use crate::error::Error;
use crate::io::cargo::Package;
use crate::io::input::pointer_steps;
use crate::io::kubernetes;

/// The keys that are no knobs.
const KEYS: [&str; 7] = [
    "namespace",
    "image",
    "manifests",
    "external-crds",
    "formats",
    "ipv6",
    "chart-max-desc-len",
];

/// The flags that go before a setting.
#[derive(Debug, Default, clap::Args)]
pub struct Overrides {
    /// The operator's namespace [default: the setting, or NAME-system]. A chart takes its release's
    #[arg(long, value_name = "NAMESPACE", value_parser = namespace)]
    namespace: Option<String>,
    /// Its image [default: the setting, or localhost/NAME:VERSION]
    #[arg(long, value_name = "IMAGE")]
    image: Option<Image>,
}

fn namespace(text: &str) -> Result<String, String> {
    if is_dns_label(text) {
        return Ok(text.to_owned());
    }
    Err(format!(
        "{text:?} is not a namespace's name, such as `shop-system`"
    ))
}

/// One operator's settings, checked.
#[derive(Debug, Default)]
pub struct Settings {
    /// Where it runs, if not where its markers say.
    pub namespace: Option<String>,
    /// Its image, if not the local one.
    pub image: Option<Image>,
    /// The user's own manifests: files and folders.
    pub manifests: Vec<PathBuf>,
    /// Linked CRDs that someone else installs.
    pub external_crds: Vec<String>,
    /// The formats that `gen` writes, if they are stated.
    pub formats: Option<Vec<Format>>,
    /// Whether it listens on IPv6. No one address serves both, as a kernel may lack IPv6.
    pub ipv6: bool,
    /// How many bytes of each description a chart's CRDs keep.
    pub chart_max_desc_len: Option<usize>,
    /// The file that has them, for messages.
    file: PathBuf,
    table: Map<String, Value>,
}

/// The package's `[package.metadata.crdsmith]`, if it has one.
pub fn table_of(package: &Package) -> Option<&Value> {
    package.metadata.get("crdsmith")
}

impl Settings {
    /// Those of `package`, or the defaults for an operator from outside the workspace.
    pub fn read(package: Option<&Package>, overrides: &Overrides) -> Result<Self, Error> {
        let mut settings = match package {
            Some(package) => Self::stated(package)?,
            None => Self::default(),
        };
        settings.namespace = overrides.namespace.clone().or(settings.namespace);
        settings.image = overrides.image.clone().or(settings.image);
        Ok(settings)
    }

    fn stated(package: &Package) -> Result<Self, Error> {
        let mut settings = Self {
            file: package.manifest_path.clone(),
            ..Self::default()
        };
        match table_of(package) {
            Some(Value::Object(table)) => settings.table.clone_from(table),
            Some(_) => return Err(settings.error("", "this must be a table")),
            None => {}
        }
        settings.check_keys()?;
        settings.check_knobs()?;

        settings.namespace = settings.parse("namespace", namespace)?;
        settings.image = settings.parse("image", str::parse)?;
        settings.external_crds = settings.get("external-crds")?.unwrap_or_default();
        settings.formats = settings.get("formats")?;
        settings.ipv6 = settings.get("ipv6")?.unwrap_or_default();
        settings.chart_max_desc_len = settings.get("chart-max-desc-len")?;
        let manifests: Vec<PathBuf> = settings.get("manifests")?.unwrap_or_default();
        let from_package = manifests.iter().map(|path| package.folder().join(path));
        settings.manifests = from_package.collect();
        Ok(settings)
    }

    /// What `knob` is set to, or else its default.
    pub fn value(&self, knob: &Knob) -> Value {
        let stated = self.table.get(knob.setting).cloned();
        stated.unwrap_or_else(|| knob.default_value())
    }

    /// An error about the setting at this dotted path.
    pub fn error(&self, path: &str, message: impl Display) -> Error {
        let key = format!("package.metadata.crdsmith.{path}");
        let key = key.trim_end_matches('.');
        Error(format!("{}: `{key}`: {message}", self.file.display()))
    }

    fn check_keys(&self) -> Result<(), Error> {
        let known = Vec::from_iter(
            KEYS.into_iter()
                .chain(KNOBS.iter().map(|knob| knob.setting)),
        );
        let Some(unknown) = self.table.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(());
        };
        let help = match nearest_of(unknown, known.iter().copied()) {
            _ if unknown == kubernetes::SETTING => kubernetes::MOVE_SETTING.to_owned(),
            Some(meant) => did_you_mean(meant),
            None => format!("the settings are {}", known.join(", ")),
        };
        Err(self.error(unknown, format!("there is no such setting\nhelp: {help}")))
    }

    fn check_knobs(&self) -> Result<(), Error> {
        for knob in KNOBS {
            if let Some(given) = self.table.get(knob.setting)
                && let Err(fault) = pod::check(knob, given, &self.table)
            {
                let mut path = vec![knob.setting.into()];
                path.extend(pointer_steps(&fault.pointer));
                return Err(self.error(&path.join("."), fault.message));
            }
        }
        Ok(())
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Error> {
        let decoded = self.table.get(key).map(T::deserialize).transpose();
        decoded.map_err(|error| self.error(key, error))
    }

    fn parse<T>(
        &self,
        key: &str,
        parse: fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Error> {
        let text: Option<String> = self.get(key)?;
        let parsed = text.as_deref().map(parse).transpose();
        parsed.map_err(|message| self.error(key, message))
    }
}
