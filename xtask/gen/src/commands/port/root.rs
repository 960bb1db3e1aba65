//! Writes out the root struct that kube-derive generated for a spec.

use crdsmith_rules::markers::Key;
use crdsmith_rules::names;
use syn::spanned::Spanned;

use super::declared::Declared;
use super::entries::{comments_in, source_of};
use super::imports::Spelling;
use super::item::derive_line;
use super::kube_keys::KubeKeys;
use super::plan::{Edit, Note, Obstacle, Plan, Portable};
use super::rules;
use crate::io::blanks::fill;
use crate::io::rust::attribute::{cr_lines, plain};
use crate::io::rust::literal::{self, INDENT, needs_escape};
use crate::io::rust::marker::{Argument, Marker};

/// What `#[kube(cel)]` gave a root.
const CEL_METHODS: &str = "
@CONDITIONS@impl @NAME@ {
    /// Runs its CEL rules for a new object, with no server.
    pub fn validate_cel(&self) -> ::core::result::Result<(), @CORE@::cel::ValidationErrors> {
        @CORE@::cel::validate_cel(self)
    }

    /// Runs its CEL rules for an update of `old`, with no server.
    pub fn validate_cel_update(
        &self,
        old: &Self,
    ) -> ::core::result::Result<(), @CORE@::cel::ValidationErrors> {
        @CORE@::cel::validate_cel_update(self, old)
    }
}
";

/// A root to write.
pub struct Root<'a> {
    pub spec: &'a Declared,
    pub keys: &'a KubeKeys,
    pub spelling: Spelling,
    /// How the module names `ObjectMeta`.
    pub object_meta: String,
    pub is_storage: bool,
    /// Those of `spec` and `status` whose type has no schema, as a manual one needs none.
    pub schemaless: Vec<&'static str>,
}

/// What gives the root its schema.
enum SchemaSource {
    /// Its fields, and these rules.
    Fields(Vec<Marker>),
    /// The user's own `JsonSchema`.
    ByHand,
    /// kube's derive still, as a rule is computed.
    KubeSchema(Obstacle),
}

/// Checks that a kind can be one of ours at all.
pub fn check(spec: &Declared, keys: &KubeKeys) -> Portable<()> {
    if let Some(entry) = &keys.disabled_schema {
        return Err(Obstacle::new(&entry.span, "its CRD has no schema"));
    }
    let verdicts = [
        names::group(&keys.group),
        names::version(&keys.version),
        names::kind(&keys.kind),
    ];
    match verdicts.into_iter().find_map(Result::err) {
        Some(failure) => Err(Obstacle::new(&spec.input.ident, failure.message().as_str())),
        None => Ok(()),
    }
}

impl Root<'_> {
    /// The edits that take `#[kube(..)]` from the spec, and put the root after it.
    pub fn write(&self) -> Plan {
        let mut plan = Plan::default();
        let mut comments = String::new();
        for attribute in self.spec.attributes("kube") {
            comments += &comments_in(attribute);
            plan.edits
                .push(Edit::Replace(attribute.span().byte_range(), String::new()));
        }
        let source = self.schema_source();
        let text = [
            comments,
            self.doc(),
            self.attributes(&source),
            self.body(&source),
            self.methods(),
        ];
        plan.edits.push(Edit::After(
            self.spec.input.span().byte_range(),
            text.concat(),
        ));
        plan.notes = self.notes(source);
        plan
    }

    fn schema_source(&self) -> SchemaSource {
        if self.keys.has_manual_schema {
            return SchemaSource::ByHand;
        }
        match self.keys.validations.iter().map(rules::rule).collect() {
            Ok(rules) => SchemaSource::Fields(rules),
            Err(obstacle) => SchemaSource::KubeSchema(obstacle),
        }
    }

    fn notes(&self, source: SchemaSource) -> Vec<Note> {
        let mut notes = Vec::new();
        if let (Some((entry, _)), None) = (&self.keys.scale, &self.keys.status) {
            notes.push(Note {
                span: entry.span,
                message: "with no `status`, this `scale` never reached the CRD, so it is no marker"
                    .to_owned(),
                help: "to serve it, add a status and `subresource(status, scale(..))`",
            });
        }
        if let SchemaSource::KubeSchema(obstacle) = source {
            let outcome = format!("`{}` keeps `KubeSchema` for its schema", self.keys.name());
            let help = "write the rule as a marker, and remove `schema_with` and that derive";
            notes.push(obstacle.note(&outcome, help));
        }
        notes
    }

    fn doc(&self) -> String {
        let doc = self.keys.doc.as_deref().unwrap_or_default();
        if doc.contains(|character| character != '\n' && needs_escape(character)) {
            return plain(&format!("doc = {}", literal::string(doc)), 0);
        }
        let line = |line: &str| format!("/// {line}").trim_end().to_owned() + "\n";
        doc.trim().lines().map(line).collect()
    }

    /// The spec's `#[cfg(..)]`s, which held for all that kube-derive wrote.
    fn conditions(&self) -> String {
        let attributes = self.spec.attributes("cfg");
        attributes.map(|it| source_of(it) + "\n").collect()
    }

    fn attributes(&self, source: &SchemaSource) -> String {
        let keys = self.keys;
        let identity = [
            Marker::flag(Key::Root),
            Marker::json(Key::Group, keys.group.as_str()),
            Marker::json(Key::Version, keys.version.as_str()),
        ];
        let mut derives = vec!["Clone".to_owned(), "Debug".to_owned()];
        derives.extend(keys.derives.iter().cloned());
        let mut others = keys.attributes.clone();
        if let SchemaSource::KubeSchema(_) = source {
            derives.push(format!("{}::KubeSchema", self.path_of("kube")));
            let rules = keys
                .validations
                .iter()
                .filter_map(|it| it.span.source_text());
            others.extend(rules.map(|rule| format!("x_kube({rule})")));
        }
        let mut text = self.conditions() + &self.spelling.attribute(&identity);
        text += &cr_lines(&self.markers(source), 0);
        text += &derive_line(&derives);
        text.extend(others.iter().map(|other| plain(other, 0)));
        text
    }

    fn markers(&self, source: &SchemaSource) -> Vec<Marker> {
        let keys = self.keys;
        let mut markers = Vec::new();
        if keys.name() != keys.kind {
            markers.push(Marker::json(Key::Kind, keys.kind.as_str()));
        }
        if !keys.is_namespaced {
            markers.push(Marker::json(Key::Scope, "Cluster"));
        }
        if self.is_storage {
            markers.push(Marker::flag(Key::StorageVersion));
        }
        if keys.status.is_some() {
            let mut parts = vec![Marker::flag(Key::Status)];
            parts.extend(keys.scale.iter().map(|(_, scale)| scale.clone()));
            markers.push(Marker::group(Key::Subresource, parts));
        }
        markers.extend(keys.markers.iter().cloned());
        // Each column takes lines of its own, and the short markers then share theirs.
        markers.sort_by_key(|marker| marker.key == Key::PrintColumn);
        if let SchemaSource::Fields(rules) = source {
            markers.extend(rules.iter().cloned());
            return markers;
        }
        let function = format!(
            "<Self as {}::JsonSchema>::json_schema",
            self.path_of("schemars")
        );
        markers.push(Marker {
            key: Key::SkipDerive,
            value: Argument::Names(vec!["JsonSchema"]),
        });
        markers.push(Marker::code(Key::SchemaWith, &function));
        markers
    }

    fn body(&self, source: &SchemaSource) -> String {
        let keys = self.keys;
        let skipped = matches!(source, SchemaSource::KubeSchema(_)).then_some("schemars(skip)");
        let flattened = keys.has_no_spec.then_some("serde(flatten)");
        let mut fields = self.field("metadata", &self.object_meta, skipped);
        fields += &self.field("spec", &self.spec.name(), flattened);
        if let Some(status) = &keys.status {
            let omitted = r#"serde(skip_serializing_if = "Option::is_none")"#;
            fields += &self.field("status", &format!("Option<{status}>"), Some(omitted));
        }
        let head = format!("{} struct {}", source_of(&self.spec.input.vis), keys.name());
        format!("{} {{\n{fields}}}\n", head.trim_start())
    }

    fn field(&self, name: &str, ty: &str, attribute: Option<&str>) -> String {
        let mut text = attribute.map(|it| plain(it, INDENT)).unwrap_or_default();
        if self.schemaless.contains(&name) {
            let markers = [Key::Schemaless, Key::PreserveUnknownFields].map(Marker::flag);
            text += &cr_lines(&markers, INDENT);
        }
        format!("{text}{:INDENT$}pub {name}: {ty},\n", "")
    }

    fn methods(&self) -> String {
        if !self.keys.has_cel {
            return String::new();
        }
        let core = self
            .keys
            .path_of("kube_core")
            .unwrap_or_else(|| "kube::core".to_owned());
        let blanks = [
            ("CONDITIONS", &*self.conditions()),
            ("NAME", self.keys.name()),
            ("CORE", &core),
        ];
        fill(CEL_METHODS, &blanks)
    }

    fn path_of(&self, name: &str) -> String {
        self.keys.path_of(name).unwrap_or_else(|| name.to_owned())
    }
}
