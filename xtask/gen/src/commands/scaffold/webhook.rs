//! `add webhook`: a validator and a defaulter, each in a file of its own.

use crdsmith_rules::names::default_plural;

use super::args::WebhookArgs;
use super::project::{Project, add_to_operator};
use super::roots::{self, Root};
use super::template::template;
use crate::error::Error;
use crate::io::blanks::fill;
use crate::io::draft::Draft;

/// One of the two hooks.
struct Hook {
    /// In its file's name, and in the manager's method.
    role: &'static str,
    /// The type in its template.
    handler: &'static str,
    template: &'static str,
}

const DEFAULTER: Hook = Hook {
    role: "defaulter",
    handler: "Defaults",
    template: template!("defaulter.rs"),
};

const VALIDATOR: Hook = Hook {
    role: "validator",
    handler: "Checks",
    template: template!("validator.rs"),
};

pub(super) fn add(
    draft: &mut Draft,
    project: &Project,
    args: &WebhookArgs,
    roots: &[Root],
) -> Result<(), Error> {
    let root = seen_version(args, roots)?;
    let path = [
        vec![project.api_crate.clone()],
        root.module(),
        vec![root.name.clone()],
    ];
    let blanks = [
        ("KIND", root.kind.as_str()),
        ("TYPE", &path.concat().join("::")),
        ("GROUP", root.group.as_deref().unwrap_or("example.com")),
    ];
    let hooks = match (args.defaulter, args.validator) {
        (true, false) => vec![DEFAULTER],
        (false, true) => vec![VALIDATOR],
        _ => vec![DEFAULTER, VALIDATOR],
    };
    for Hook {
        role,
        handler,
        template,
    } in hooks
    {
        let module = format!("{}_{role}", default_plural(&root.kind));
        let statement = format!("manager.add_{role}({module}::{handler});");
        add_to_operator(draft, &module, fill(template, &blanks), &statement)?;
    }
    Ok(())
}

/// By default the stored one, which outlives a rollback.
fn seen_version<'a>(args: &WebhookArgs, roots: &'a [Root]) -> Result<&'a Root, Error> {
    let versions = roots::versions(roots, &args.of)?;
    let Some(wanted) = &args.version else {
        return Ok(versions
            .iter()
            .find(|root| root.is_stored)
            .unwrap_or(&versions[0]));
    };
    let found = versions.iter().find(|root| root.version == args.version);
    let missing = || Error(format!("`{}` has no version {wanted}", versions[0].kind));
    found.copied().ok_or_else(missing)
}
