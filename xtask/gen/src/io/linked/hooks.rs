//! The linked admission hooks: their findings, and their configurations as text.

use crdsmith_convert::crd::build_all;
use crdsmith_rules::Kubernetes;
use crdsmith_schema::admission::{Address, Hook, configurations};
use crdsmith_schema::openapi::{Schema, root_schema};
use crdsmith_schema::operators;
use serde_json::Value;

use crate::check;
use crate::io::findings::in_rust::{Sources, diagnostic};
use crate::io::report::Diagnostic;
use crate::io::yaml;

/// What is wrong with `hooks`, in the order of the source.
pub fn diagnose_hooks(hooks: &[&Hook], oldest: Kubernetes) -> Vec<Diagnostic> {
    let mut sources = Sources::default();
    let mut diagnostics = Vec::new();
    for hook in hooks {
        for finding in check::hook(hook, schema_for(hook).as_ref(), oldest) {
            let caption = || format!("on `{}`", hook.handler);
            let placed = finding.map(|site| Some(sources.label_at(hook.file, site, caption())));
            diagnostics.push(diagnostic(placed));
        }
    }
    diagnostics.sort();
    diagnostics
}

/// The schema of its kind, if that is a root and there are match conditions to hold to it.
fn schema_for(hook: &Hook) -> Option<Schema> {
    hook.match_conditions.first()?;
    let built = build_all([(hook.target)().root()?]).pop()?;
    let version = built.crd.spec.versions.first()?;
    Some(root_schema(version).clone())
}

/// The configurations of this operator, as a YAML document each.
#[must_use]
pub fn hook_documents(operator: &str) -> String {
    yaml::documents(&usual_configurations(operator))
}

/// Its configurations, where it has the names and the namespace that its markers give it.
pub(crate) fn usual_configurations(operator: &str) -> Vec<Value> {
    let service = operators::admission_service(operator);
    let namespace = operators::namespace(operator);
    let hooks = operators::hooks(operator);
    configurations(operator, &namespace, Address::Service(&service), &hooks)
}
