//! The operators that this program links, and what is amiss in the packages around them.

use crdsmith_rules::Kubernetes;
use crdsmith_schema::{admission, operators as declared, registry};

use super::model::require_distinct;
use super::operator::Operator;
use super::settings::{Overrides, table_of};
use crate::error::{Error, Outcome};
use crate::io::cargo::{Metadata, Package};
use crate::io::linked::{self, Rendered, diagnose_hooks};
use crate::io::report::{Diagnostic, Warnings, report};

const NO_OPERATOR: &str = "this program has no operator linked in\n\
    help: put `#[crdsmith::rbac(manager)]` on a function of the operator's library, and \
    `use my_operator as _;` in the xtask";

/// The linked CRDs, of which an operator may have none. It is `None` if a type or a hook has errors,
/// which it prints. Their warnings are for `gen-crds` and `gen-webhooks` to print.
pub fn checked_crds(
    max_desc_len: Option<usize>,
    oldest: Kubernetes,
) -> Result<Option<Vec<Rendered>>, Error> {
    if declared::names().is_empty() {
        return Err(Error(NO_OPERATOR.to_owned()));
    }
    let mut generated = linked::generate_for(registry::roots(), max_desc_len, oldest);
    let hooks = Vec::from_iter(admission::hooks());
    generated.diagnostics.extend(diagnose_hooks(&hooks, oldest));
    let has_passed = report(&generated.diagnostics, Warnings::Skip) == Outcome::Success;
    Ok(has_passed.then_some(generated.crds))
}

/// The linked operators by name, or the one that is `chosen`, and the warnings about their packages.
pub fn operators<'a>(
    metadata: &'a Metadata,
    crds: &'a [Rendered],
    chosen: Option<&str>,
    overrides: &Overrides,
    oldest: Kubernetes,
) -> Result<(Vec<Operator<'a>>, Vec<Diagnostic>), Error> {
    let names = declared::names();
    if let Some(chosen) = chosen.filter(|chosen| !names.contains(*chosen)) {
        let names = Vec::from_iter(names).join(", ");
        return Err(Error(format!(
            "no operator `{chosen}` is linked in, only: {names}"
        )));
    }
    let mut operators = Vec::new();
    let mut warnings = Vec::from_iter(metadata.packages.iter().filter_map(unread_settings));
    for name in names {
        if chosen.is_none_or(|chosen| chosen == name) {
            let operator = Operator::new(name, metadata, crds, overrides, oldest)?;
            require_distinct(&operator)?;
            warnings.extend(missing_feature(&operator));
            operators.push(operator);
        }
    }
    Ok((operators, warnings))
}

/// Without the feature, the binary would refuse the Deployment's arguments.
fn missing_feature(operator: &Operator<'_>) -> Option<Diagnostic> {
    let is_missing = operator.converts() && !operator.has_webhook_feature;
    let package = operator.package.filter(|_| is_missing)?;
    let message = format!(
        "`{}` has versions to convert, and no webhook",
        operator.name
    );
    let file = package.manifest_path.display();
    let help = format!("turn on crdsmith's feature `webhook` in {file}");
    Some(Diagnostic::warning(message).help(help))
}

/// The warning for settings in a package that has no operator.
fn unread_settings(package: &Package) -> Option<Diagnostic> {
    table_of(package)?;
    if declared::managers().any(|manager| manager.package == package.name) {
        return None;
    }
    let file = package.manifest_path.display();
    let message = format!("`[package.metadata.crdsmith]` in {file} is not read");
    let help = "move it to the package that has `#[crdsmith::rbac(manager)]`, and link that one";
    Some(Diagnostic::warning(message).help(help))
}
