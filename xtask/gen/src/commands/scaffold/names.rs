//! The names that a user gives, checked at once for Rust, for cargo and for a cluster.

use crdsmith_rules::{Verdict, names};
use crdsmith_schema::rbac::cluster_name;

use crate::deploy::Operator;
use crate::error::Error;

/// What a package can't be called: the workspace's other crates and its dependencies, Rust's own
/// crates, the folders that cargo has beside a binary, and the one whose namespace is `kube-system`.
const TAKEN_PACKAGES: [&str; 20] = [
    "alloc",
    "build",
    "clap",
    "core",
    "crdsmith",
    "crdsmith-envtest",
    "crdsmith-gen",
    "deps",
    "examples",
    "gen",
    "incremental",
    "k8s-openapi",
    "kube",
    "proc-macro",
    "serde",
    "serde-json",
    "std",
    "test",
    "tokio",
    "xtask",
];

/// The types that a kind's own file uses.
const TAKEN_KINDS: [&str; 7] = [
    "Condition",
    "ObjectMeta",
    "Option",
    "Result",
    "Self",
    "String",
    "Vec",
];

/// The name of the operator and of its package, for a folder with this name.
pub(super) fn operator(folder: &str) -> Result<String, Error> {
    let name = cluster_name(&folder.replace([' ', '.'], "-"));
    if !Operator::can_be_named(&name) {
        return Err(Error(format!(
            "{folder:?} can't name an operator in a cluster\n\
             help: start with a letter, and use at most {} letters, digits, `-` and `_`",
            Operator::LONGEST_NAME
        )));
    }
    if TAKEN_PACKAGES.contains(&name.as_str()) || !is_identifier(&in_rust(&name)) {
        return Err(Error(format!(
            "`{name}` can't name the operator's crate, as Rust, the workspace or a cluster has a use for it\n\
             help: call it `{name}-operator`"
        )));
    }
    Ok(name)
}

/// What Rust calls a package's library.
pub(super) fn in_rust(package: &str) -> String {
    package.replace('-', "_")
}

fn is_identifier(text: &str) -> bool {
    syn::parse_str::<syn::Ident>(text).is_ok()
}

/// A new kind in its first version.
pub(super) struct NewKind {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub singular: String,
    /// Also its modules' name.
    pub plural: String,
}

impl NewKind {
    pub fn new(group: &str, version: &str, kind: &str) -> Result<Self, Error> {
        require("--group", names::group(group))?;
        if names::is_protected(group) {
            return Err(Error(format!(
                "--group: `{group}` belongs to the Kubernetes project\nhelp: use a domain of your own"
            )));
        }
        check_version(version)?;

        let plural = names::default_plural(kind);
        let is_camel_case = kind.starts_with(|first: char| first.is_ascii_uppercase())
            && kind.chars().all(|letter| letter.is_ascii_alphanumeric());
        if !is_camel_case {
            return Err(Error(format!(
                "--kind: {kind:?} is not a kind's name\n\
                 help: write letters and digits in CamelCase, as in `CronBackup`"
            )));
        }
        if TAKEN_KINDS.contains(&kind) || !is_identifier(&plural) {
            return Err(Error(format!(
                "--kind: Rust or the kind's own file has a use for `{kind}`\n\
                 help: give it a longer name, such as `Custom{kind}`"
            )));
        }
        require("--kind", names::kind(kind))?;
        require("--kind", names::list_kind(kind, None))?;
        require("--group", names::crd_name(&plural, group))?;
        Ok(Self {
            group: group.to_owned(),
            version: version.to_owned(),
            kind: kind.to_owned(),
            singular: names::default_singular(kind),
            plural,
        })
    }
}

/// A version is a module too, so it must be of the form that Kubernetes sorts by.
pub(super) fn check_version(version: &str) -> Result<(), Error> {
    let usual = regex::Regex::new("^v[0-9]+((alpha|beta)[0-9]+)?$").expect("the pattern is valid");
    if !usual.is_match(version) {
        return Err(Error(format!(
            "--version: {version:?} is not a version's name\nhelp: write it like `v2` or `v1alpha1`"
        )));
    }
    require("--version", names::version(version))
}

fn require(flag: &str, verdict: Verdict<'_>) -> Result<(), Error> {
    verdict.map_err(|failure| Error(format!("{flag}: {}", failure.render())))
}
