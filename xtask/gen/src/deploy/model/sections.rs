//! Every object of one install, a file's worth at a time, in an order in which they can be applied.

use std::collections::HashSet;
use std::path::Path;

use crdsmith_schema::admission::{Address, configurations};
use crdsmith_schema::rbac::system_namespace;
use serde_json::{Value, json};

use super::install::Install;
use super::lasting::kept;
use super::{access, own, workload};
use crate::deploy::operator::{Operator, is_converted};
use crate::error::Error;
use crate::io::input::Document;
use crate::io::linked::{self, Rendered};

/// The folders that the sections' paths are in.
pub const FOLDERS: [&str; 5] = ["copied", "crd/bases", "manager", "rbac", "webhook"];

/// What a section holds, where a format cares.
#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    /// The operator's namespace.
    Namespace,
    /// One file of the user's.
    Own(&'a [Document]),
    /// One CRD.
    Crd,
    /// Anything else.
    Operator,
}

/// The objects of one file.
pub struct Section<'a> {
    /// What they are.
    pub part: Part<'a>,
    /// The file's path in a kustomization, or among a chart's templates.
    pub path: String,
    /// As they are installed.
    pub objects: Vec<Value>,
    /// Each of them as the user or another command writes it, which knows of no install.
    pub originals: Vec<Value>,
}

impl Section<'_> {
    fn new(path: &str, objects: Vec<Value>) -> Self {
        Self::changed(path, objects.clone(), objects)
    }

    fn changed(path: &str, originals: Vec<Value>, objects: Vec<Value>) -> Self {
        Self {
            part: Part::Operator,
            path: path.to_owned(),
            objects,
            originals,
        }
    }
}

/// The objects of the operator's plain install.
pub fn objects(operator: &Operator<'_>) -> Vec<Value> {
    let sections = sections(&Install::plain(operator)).into_iter();
    sections.flat_map(|section| section.objects).collect()
}

/// Refuses a manifest of the user's that the model has too, or that another of theirs has.
pub fn require_distinct(operator: &Operator<'_>) -> Result<(), Error> {
    if operator.manifests.is_empty() {
        return Ok(());
    }
    let mut sections = sections(&Install::plain(operator));
    sections.sort_by_key(|section| matches!(section.part, Part::Own(_)));
    let mut seen = HashSet::new();
    for Section { part, objects, .. } in sections {
        for (index, object) in objects.iter().enumerate() {
            let metadata = &object["metadata"];
            let identity = [
                &object["apiVersion"],
                &object["kind"],
                &metadata["namespace"],
                &metadata["name"],
            ];
            if !seen.insert(identity.map(Value::to_string))
                && let Part::Own(documents) = part
            {
                let message = "the install has an object of this kind and name already";
                return Err(documents[index].error("/metadata/name", message));
            }
        }
    }
    Ok(())
}

/// The user's own come before the CRDs, so that a policy on a kind is there before any such object.
pub fn sections<'a>(install: &Install<'a>) -> Vec<Section<'a>> {
    let operator = install.operator;
    let usual_roles = linked::roles(&operator.markers);
    let roles = usual_roles.iter().map(|role| access::role(install, role));
    let account = access::account(install, &usual_roles);

    let mut sections = vec![namespace(install)];
    sections.extend(own_sections(install, &usual_roles));
    sections.extend(operator.crds.iter().map(|it| crd(install, it)));
    sections.extend([
        Section::changed("rbac/role.yaml", usual_roles.clone(), roles.collect()),
        Section::new("rbac/account.yaml", account),
        Section::new(
            "manager/deployment.yaml",
            vec![workload::deployment(install)],
        ),
        Section::new(
            "manager/budget.yaml",
            vec![workload::disruption_budget(install)],
        ),
    ]);
    if operator.converts() {
        let service = workload::conversion_service(install);
        sections.push(Section::new("manager/service.yaml", vec![service]));
    }
    if !operator.hooks.is_empty() {
        let service = workload::service(install, &install.admission_service());
        sections.push(Section::new("manager/admission.yaml", vec![service]));
        sections.push(hooks(install));
    }
    sections
}

fn namespace<'a>(install: &Install<'a>) -> Section<'a> {
    let mut metadata = json!({ "name": install.namespace });
    // Any other may hold pods that this would shut out.
    if install.namespace == system_namespace(&install.operator.name) {
        metadata["labels"] = json!({ "pod-security.kubernetes.io/enforce": "restricted" });
    }
    let namespace = json!({ "apiVersion": "v1", "kind": "Namespace", "metadata": metadata });
    Section {
        part: Part::Namespace,
        ..Section::new("manager/namespace.yaml", vec![kept(namespace)])
    }
}

fn own_sections<'a>(install: &Install<'a>, usual_roles: &[Value]) -> Vec<Section<'a>> {
    let manifests = &install.operator.manifests;
    let mut sections = Vec::new();
    for documents in manifests.chunk_by(|a, b| a.file() == b.file()) {
        let stem = Path::new(documents[0].file())
            .file_stem()
            .unwrap_or_default();
        // The number tells two files of one name apart.
        let path = format!("copied/{}-{}.yaml", sections.len() + 1, stem.display());
        let originals = documents.iter().map(|document| document.value.clone());
        let objects = documents
            .iter()
            .map(|it| kept(own::object(install, it, usual_roles)));
        sections.push(Section {
            part: Part::Own(documents),
            ..Section::changed(&path, originals.collect(), objects.collect())
        });
    }
    sections
}

fn crd<'a>(install: &Install<'a>, usual: &Rendered) -> Section<'a> {
    let mut crd = kept(usual.json_cut_to(install.max_desc_len));
    if is_converted(usual) {
        (install.annotate_caller)(&mut crd["metadata"]);
        let service = json!({
            "name": install.conversion_service(),
            "namespace": install.namespace,
            "path": "/convert",
        });
        // With no `caBundle`: the operator sets that, and an apply would take it back.
        crd["spec"]["conversion"]["webhook"]["clientConfig"] = json!({ "service": service });
    }

    let path = format!("crd/bases/{}", linked::crd_file(&usual.built));
    Section {
        part: Part::Crd,
        ..Section::changed(&path, vec![usual.json.clone()], vec![crd])
    }
}

fn hooks<'a>(install: &Install<'a>) -> Section<'a> {
    let operator = install.operator;
    let service = install.admission_service();
    let address = Address::Service(&service);
    let mut objects = configurations(
        &install.cluster_name,
        &install.namespace,
        address,
        &operator.hooks,
    );
    for object in &mut objects {
        let metadata = &mut object["metadata"];
        metadata["labels"] = install.selector.clone();
        (install.annotate_caller)(metadata);
    }
    let originals = linked::usual_configurations(&operator.name);
    Section::changed("webhook/manifests.yaml", originals, objects)
}
