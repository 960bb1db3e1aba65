//! `add kind`: its types, its reconciler, a sample and a test.

use std::collections::BTreeSet;

use serde_json::json;

use super::args::KindArgs;
use super::names::NewKind;
use super::project::{API, Project, TESTS, add_to_operator};
use super::roots::Root;
use super::template::template;
use crate::error::Error;
use crate::io::blanks::fill;
use crate::io::draft::Draft;
use crate::io::yaml;

/// The kind that `args` name, unless it is among `roots`.
pub(super) fn another(args: &KindArgs, roots: &[Root]) -> Result<NewKind, Error> {
    let mut groups = BTreeSet::from_iter(roots.iter().map(|root| root.group.as_ref()));
    let only_group = groups.pop_first().filter(|_| groups.is_empty()).flatten();
    let Some(group) = args.group.as_ref().or(only_group) else {
        return Err(Error("name the kind's group with `--group`".to_owned()));
    };
    let kind = NewKind::new(group, &args.version, &args.kind)?;
    let Some(namesake) = roots
        .iter()
        .find(|root| root.kind.eq_ignore_ascii_case(&kind.kind))
    else {
        return Ok(kind);
    };
    let name = &namesake.kind;
    let help = if namesake.group.as_ref() == Some(group) {
        format!("for another version of it, run `crdsmith add version --kind {name} --version ..`")
    } else {
        "modules are named after their kinds, so write one of another group by hand".to_owned()
    };
    let file = namesake.file.display();
    Err(Error(format!(
        "{file} has the kind `{name}` already\nhelp: {help}"
    )))
}

pub(super) fn add(draft: &mut Draft, project: &Project, new: &NewKind) -> Result<(), Error> {
    let NewKind {
        group,
        version,
        kind,
        singular,
        plural,
    } = new;
    let sample_path = format!("config/samples/{group}_{version}_{singular}.yaml");
    let blanks = [
        ("API", project.api_crate.as_str()),
        ("GROUP", group),
        ("VERSION", version),
        ("KIND", kind),
        ("SINGULAR", singular),
        ("PLURAL", plural),
        ("SAMPLE", &sample_path),
    ];
    let filled = |template: &str| fill(template, &blanks);

    draft.create(
        format!("{API}/{plural}/mod.rs"),
        filled(template!("kind-mod.rs")),
    )?;
    draft.create(
        format!("{API}/{plural}/{version}.rs"),
        filled(template!("kind.rs")),
    )?;
    draft.edit(format!("{API}/lib.rs"), |lib| {
        lib.declare_module("pub ", plural)
    })?;

    let statement = format!("manager.add({plural}::controller());");
    add_to_operator(
        draft,
        plural,
        filled(template!("reconciler.rs")),
        &statement,
    )?;

    draft.create(
        format!("{TESTS}/{plural}.rs"),
        filled(template!("tests-kind.rs")),
    )?;
    draft.edit(format!("{TESTS}/main.rs"), |main| {
        main.declare_module("", plural)
    })?;

    let sample = json!({
        "apiVersion": format!("{group}/{version}"),
        "kind": kind,
        "metadata": { "name": "sample" },
        "spec": { "message": "Hello" },
    });
    draft.create(sample_path, yaml::to_string(&sample))
}
