//! Decodes the documents that are CRDs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use k8s_openapi::Resource;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::Value;
use serde_path_to_error::Segment;

use super::source::HELM;
use super::{Document, child_pointer, pointer_steps};
use crate::error::Error;
use crate::io::report::Diagnostic;

/// A CRD, and the document that it came from.
#[derive(Clone, Debug)]
pub struct Crd {
    /// The decoded CRD. Fields that the source lacks are empty, required or not.
    pub definition: CustomResourceDefinition,
    /// The JSON pointers of keys that a CRD doesn't have. The server refuses them or drops them, as the client asks.
    pub unknown: Vec<String>,
    /// Its source.
    pub document: Document,
}

impl Document {
    /// Whether its kind is `CustomResourceDefinition`, in any version of that API.
    #[must_use]
    pub fn is_crd(&self) -> bool {
        let group = self.api_version().split('/').next().unwrap_or_default();
        self.kind() == CustomResourceDefinition::KIND
            && ["", CustomResourceDefinition::GROUP].contains(&group)
    }

    /// Decodes it as a CRD.
    ///
    /// # Errors
    ///
    /// When it is not `apiextensions.k8s.io/v1`, is a Helm template, or has a value of the wrong type.
    pub fn into_crd(self) -> Result<Crd, Error> {
        let current = CustomResourceDefinition::API_VERSION;
        if self.api_version() != current {
            let message = if self.api_version().ends_with("/v1beta1") {
                format!(
                    "this CRD is apiextensions.k8s.io/v1beta1, which Kubernetes 1.22 removed; use its {current} form, \
                     which `kubectl get crd NAME -o yaml` prints on a cluster that has it"
                )
            } else {
                format!("a CRD needs `apiVersion: {current}`")
            };
            return Err(self.error("/apiVersion", &message));
        }
        // A quoted template action is valid YAML, but none of these may hold braces.
        for pointer in [
            "/metadata/name",
            "/metadata/labels",
            "/spec/group",
            "/spec/names",
            "/spec/conversion",
        ] {
            if self
                .value
                .pointer(pointer)
                .is_some_and(|value| value.to_string().contains("{{"))
            {
                return Err(self.error(pointer, HELM));
            }
        }
        let definition: CustomResourceDefinition = serde_path_to_error::deserialize(&self.value)
            .map_err(|error| {
                let pointer =
                    error
                        .path()
                        .iter()
                        .fold(String::new(), |pointer, segment| match segment {
                            Segment::Seq { index } => format!("{pointer}/{index}"),
                            Segment::Map { key } => child_pointer(&pointer, key),
                            _ => pointer,
                        });
                self.error(&pointer, &format!("{}: {}", error.path(), error.inner()))
            })?;
        let mut unknown = Vec::new();
        let known = serde_json::to_value(&definition)
            .map_err(|error| self.error("", &error.to_string()))?;
        find_unknown(&self.value, &known, "", &mut unknown);
        Ok(Crd {
            definition,
            unknown,
            document: self,
        })
    }
}

/// Finds the keys of `written` that decoding dropped.
fn find_unknown(written: &Value, known: &Value, pointer: &str, unknown: &mut Vec<String>) {
    match (written, known) {
        (Value::Object(written), Value::Object(known)) => {
            for (key, value) in written {
                match known.get(key) {
                    Some(known) if value.is_object() || value.is_array() => {
                        find_unknown(value, known, &child_pointer(pointer, key), unknown);
                    }
                    None if !value.is_null() => unknown.push(child_pointer(pointer, key)),
                    _ => {}
                }
            }
        }
        (Value::Array(written), Value::Array(known)) => {
            for (index, (value, known)) in written.iter().zip(known).enumerate() {
                find_unknown(value, known, &format!("{pointer}/{index}"), unknown);
            }
        }
        _ => {}
    }
}

impl Crd {
    /// `<plural>.<group>`, which is what the server requires `metadata.name` to be.
    #[must_use]
    pub fn name(&self) -> String {
        format!(
            "{}.{}",
            self.definition.spec.names.plural, self.definition.spec.group
        )
    }

    /// A warning for each key that is unknown or written twice.
    #[must_use]
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let unknown = self
            .unknown
            .iter()
            .map(|pointer| (pointer, "is not a field of a CRD, and is ignored"));
        let twice = self
            .document
            .duplicates
            .iter()
            .map(|pointer| (pointer, "is written twice; the last one counts"));
        let warning = |(pointer, problem): (&String, &str)| Diagnostic {
            labels: vec![self.document.key_label(pointer)],
            ..Diagnostic::warning(format!(
                "`{}` {problem}",
                pointer_steps(pointer).last().unwrap_or_default()
            ))
        };
        unknown.chain(twice).map(warning).collect()
    }

    /// Refuses what no command could work with, such as a patch or a file that was cut short.
    fn require_whole(&self) -> Result<(), Error> {
        let spec = &self.definition.spec;
        let parts = [
            ("/spec/group", spec.group.is_empty()),
            ("/spec/names/kind", spec.names.kind.is_empty()),
            ("/spec/names/plural", spec.names.plural.is_empty()),
            ("/spec/scope", spec.scope.is_empty()),
            ("/spec/versions", spec.versions.is_empty()),
        ];
        let mut missing = parts
            .iter()
            .find(|(_, empty)| *empty)
            .map(|(pointer, _)| (*pointer).to_owned());
        for (index, version) in spec.versions.iter().enumerate() {
            let has_schema = version
                .schema
                .as_ref()
                .is_some_and(|schema| schema.open_api_v3_schema.is_some());
            let part = if version.name.is_empty() {
                Some("name")
            } else {
                (!has_schema).then_some("schema")
            };
            missing = missing.or(part.map(|part| format!("/spec/versions/{index}/{part}")));
        }
        missing.map_or(Ok(()), |pointer| {
            let path = pointer[1..].replace('/', ".");
            Err(self.document.error(
                &pointer,
                &format!("this CRD is incomplete: it has no `{path}`"),
            ))
        })
    }
}

/// The CRDs among `documents`, each once. It prints their [`Crd::warnings`].
///
/// # Errors
///
/// When one can't be decoded or is incomplete, or two of one name differ.
pub fn crds(documents: Vec<Document>) -> Result<Vec<Crd>, Error> {
    let mut crds = Vec::<Crd>::new();
    let mut positions = BTreeMap::new();
    for document in documents.into_iter().filter(Document::is_crd) {
        let crd = document.into_crd()?;
        crd.warnings().iter().for_each(Diagnostic::print);
        crd.require_whole()?;
        match crds.get(*positions.entry(crd.name()).or_insert(crds.len())) {
            None => crds.push(crd),
            Some(first) if first.definition.spec == crd.definition.spec => {}
            Some(first) => {
                let (name, place) = (crd.name(), first.document.label(""));
                let message = format!(
                    "{name} is also defined, differently, at {}:{}",
                    place.file, place.line
                );
                return Err(crd.document.error("", &message));
            }
        }
    }
    Ok(crds)
}

/// The [`crds`] under `paths`. Documents of other kinds are passed over.
///
/// # Errors
///
/// When [`read`](super::read) or [`crds`] fails, or there is no CRD at all.
pub fn read_crds(paths: &[PathBuf]) -> Result<Vec<Crd>, Error> {
    let documents = super::read(paths)?;
    let found = match documents.first().map(Document::kind) {
        None => "there are no documents".to_owned(),
        Some("") => "the first document has no `kind`".to_owned(),
        Some(kind) => format!("the first document is a {kind}"),
    };
    let crds = crds(documents)?;
    if crds.is_empty() {
        let paths: Vec<_> = paths
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        return Err(Error(format!(
            "no CustomResourceDefinition in {}: {found}",
            paths.join(", ")
        )));
    }
    Ok(crds)
}
