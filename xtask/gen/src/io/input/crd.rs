//! Decodes the documents that are CRDs.
//!
//! k8s-openapi's decoder is lax: it drops keys that it doesn't know, and leaves missing fields
//! empty. So the result is encoded again and compared with the document, and a command that needs a
//! whole CRD asks for that apart.

use crdsmith_schema::openapi::version::given_schema;
use crdsmith_schema::pointer::Pointer;
use k8s_openapi::Resource;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceDefinition, CustomResourceDefinitionSpec,
};
use serde_json::Value;
use serde_path_to_error::Segment;

use super::document::Document;
use super::pointer::{child_pointer, last_step};
use super::source::HELM;
use crate::error::Error;
use crate::io::report::Diagnostic;

/// A CRD, and the document that it came from.
#[derive(Clone, Debug)]
pub struct Crd {
    /// The decoded CRD. Fields that the source lacks are empty, required or not.
    pub definition: CustomResourceDefinition,
    /// The JSON pointers of keys that a CRD doesn't have. The server refuses them or drops them, as
    /// the client asks.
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
    /// When it is not `apiextensions.k8s.io/v1`, is a Helm template, or has a value of the wrong
    /// type.
    pub fn into_crd(self) -> Result<Crd, Error> {
        require_current_api(&self)?;
        require_rendered(&self)?;
        let definition = decode(&self)?;
        let decoded = serde_json::to_value(&definition)
            .map_err(|error| self.error("", &error.to_string()))?;
        let mut unknown = Vec::new();
        find_unknown(&self.value, &decoded, &Pointer::Root, &mut unknown);
        Ok(Crd {
            definition,
            unknown,
            document: self,
        })
    }
}

impl Crd {
    /// `<plural>.<group>`, which is what the server requires `metadata.name` to be.
    #[must_use]
    pub fn name(&self) -> String {
        let spec = &self.definition.spec;
        format!("{}.{}", spec.names.plural, spec.group)
    }

    /// A warning for each key that is unknown or written twice.
    #[must_use]
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        let mut warn = |pointer: &str, complaint: &str| {
            let message = format!("`{}` {complaint}", last_step(pointer));
            warnings.push(Diagnostic::warning(message).label(self.document.key_label(pointer)));
        };
        for pointer in &self.unknown {
            warn(pointer, "is not a field of a CRD, and is ignored");
        }
        for pointer in &self.document.duplicates {
            warn(pointer, "is written twice; the last one counts");
        }
        warnings
    }

    /// Refuses what no command could work with, such as a patch or a file that was cut short.
    pub(super) fn require_whole(&self) -> Result<(), Error> {
        let Some(pointer) = first_missing_part(&self.definition.spec) else {
            return Ok(());
        };
        let path = pointer[1..].replace('/', ".");
        let message = format!("this CRD is incomplete: it has no `{path}`");
        Err(self.document.error(&pointer, &message))
    }
}

fn require_current_api(document: &Document) -> Result<(), Error> {
    let current = CustomResourceDefinition::API_VERSION;
    if document.api_version() == current {
        return Ok(());
    }
    let message = if document.api_version().ends_with("/v1beta1") {
        format!(
            "this CRD is apiextensions.k8s.io/v1beta1, which Kubernetes 1.22 removed; use its \
             {current} form, which `kubectl get crd NAME -o yaml` prints on a cluster that has it"
        )
    } else {
        format!("a CRD needs `apiVersion: {current}`")
    };
    Err(document.error("/apiVersion", &message))
}

/// A quoted template action is valid YAML, so it is looked for in the parts that hold no braces.
fn require_rendered(document: &Document) -> Result<(), Error> {
    const WITHOUT_BRACES: [&str; 5] = [
        "/metadata/name",
        "/metadata/labels",
        "/spec/group",
        "/spec/names",
        "/spec/conversion",
    ];
    for pointer in WITHOUT_BRACES {
        if let Some(value) = document.value.pointer(pointer)
            && value.to_string().contains("{{")
        {
            return Err(document.error(pointer, HELM));
        }
    }
    Ok(())
}

fn decode(document: &Document) -> Result<CustomResourceDefinition, Error> {
    serde_path_to_error::deserialize(&document.value).map_err(|error| {
        let message = format!("{}: {}", error.path(), error.inner());
        document.error(&to_pointer(error.path()), &message)
    })
}

fn to_pointer(path: &serde_path_to_error::Path) -> String {
    let mut pointer = String::new();
    for segment in path {
        match segment {
            Segment::Seq { index } => pointer = format!("{pointer}/{index}"),
            Segment::Map { key } => pointer = child_pointer(&pointer, key),
            _ => {}
        }
    }
    pointer
}

/// Finds the keys of `written` that decoding dropped. A null is as good as absent.
fn find_unknown(
    written: &Value,
    decoded: &Value,
    pointer: &Pointer<'_>,
    unknown: &mut Vec<String>,
) {
    match (written, decoded) {
        (Value::Object(written), Value::Object(decoded)) => {
            for (key, value) in written {
                if let Some(decoded) = decoded.get(key) {
                    find_unknown(value, decoded, &pointer.key(key), unknown);
                } else if !value.is_null() {
                    unknown.push(pointer.key(key).to_string());
                }
            }
        }
        (Value::Array(written), Value::Array(decoded)) => {
            for (index, (item, decoded)) in written.iter().zip(decoded).enumerate() {
                find_unknown(item, decoded, &pointer.index(index), unknown);
            }
        }
        _ => {}
    }
}

/// The pointer of the first part that every CRD needs, and this one lacks.
fn first_missing_part(spec: &CustomResourceDefinitionSpec) -> Option<String> {
    let parts = [
        ("/spec/group", spec.group.is_empty()),
        ("/spec/names/kind", spec.names.kind.is_empty()),
        ("/spec/names/plural", spec.names.plural.is_empty()),
        ("/spec/scope", spec.scope.is_empty()),
        ("/spec/versions", spec.versions.is_empty()),
    ];
    for (pointer, is_missing) in parts {
        if is_missing {
            return Some(pointer.to_owned());
        }
    }
    for (index, version) in spec.versions.iter().enumerate() {
        if version.name.is_empty() {
            return Some(format!("/spec/versions/{index}/name"));
        }
        if given_schema(version).is_none() {
            return Some(format!("/spec/versions/{index}/schema"));
        }
    }
    None
}
