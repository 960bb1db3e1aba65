//! The last words: what was ported, what is left to add, and how to prove that nothing changed.

use std::io::{self, Write};
use std::path::Path;

use super::planner::Planned;
use crate::spelling::counted;

/// Prints them to standard error.
pub fn print(planned: &Planned, advice: &[String], folder: &Path, is_dry_run: bool) {
    let mut paragraphs = vec![summary(planned, folder, is_dry_run)];
    paragraphs.extend_from_slice(advice);
    if !planned.modules.is_empty() {
        paragraphs.push(commands(planned));
    }
    // With standard error closed there is nobody to tell.
    let _ = writeln!(io::stderr(), "{}", paragraphs.join("\n\n"));
}

fn summary(planned: &Planned, folder: &Path, is_dry_run: bool) -> String {
    if planned.modules.is_empty() {
        return format!("There is nothing to port in {}.", folder.display());
    }
    let verb = if is_dry_run { "Would port" } else { "Ported" };
    let kinds = counted(planned.crds.len(), "kind");
    format!(
        "{verb} {kinds} and {}.",
        counted(planned.type_count, "type")
    )
}

fn commands(planned: &Planned) -> String {
    let mut text =
        "To prove that the CRDs are the same, put those that you ship in shipped.yaml".to_owned();
    if !planned.crds.is_empty() {
        let names = Vec::from_iter(planned.crds.iter().map(String::as_str)).join(" ");
        text += &format!(
            ", as with\n\n  kubectl get crd -o yaml {names} > shipped.yaml\n\n\
             Mark any root whose CRD is another project's with `skip_version`"
        );
    }
    text + ". Then run:\n\n  \
            cargo xtask gen-crds --stdout > ported.yaml\n  \
            crdsmith check-compat shipped.yaml ported.yaml && \
            crdsmith check-compat ported.yaml shipped.yaml"
}
