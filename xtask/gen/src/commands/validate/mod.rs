//! `validate`: the API server's verdict on CRDs and objects, with no cluster.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use crdsmith_rules::{Problem, text};
use crdsmith_schema::value::quote;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use crate::check::{self, Finding};
use crate::error::{Error, Outcome};
use crate::io::in_yaml;
use crate::io::input::{self, Crd, Document};
use crate::io::report::{Diagnostic, Level};

/// The arguments of `validate`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A file or folder of CRDs to check objects against, besides the linked types and the CRDs among the files
    #[arg(long = "crd", value_name = "PATH")]
    pub crds: Vec<PathBuf>,
    /// Files or folders of CRDs and objects, or `-` for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

/// Prints what is wrong on standard error, and the counts on standard output.
///
/// # Errors
///
/// When the input can't be read, or holds no document.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    let given = if args.crds.is_empty() {
        Vec::new()
    } else {
        input::read_crds(&args.crds)?
    };
    let documents = input::read(&args.files)?;
    if documents.is_empty() {
        let files: Vec<_> = args
            .files
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        return Err(Error(format!(
            "there is nothing to validate in {}",
            files.join(", ")
        )));
    }
    let report = report(documents, &given, &crdsmith_convert::crd::crds())?;
    report.diagnostics.iter().for_each(Diagnostic::print);
    // A reader that has gone away changes nothing about the verdict.
    let _ = writeln!(std::io::stdout(), "{report}");
    Ok(if report.invalid == 0 {
        Outcome::Success
    } else {
        Outcome::Findings
    })
}

/// The verdicts on a set of documents.
#[derive(Debug, Default)]
pub struct Report {
    /// Errors and warnings: those of CRDs first, as they are applied first.
    pub diagnostics: Vec<Diagnostic>,
    /// How many documents the server would take.
    pub valid: usize,
    /// How many it would refuse, or could not be judged for an error in their CRD.
    pub invalid: usize,
    /// How many are of kinds that no CRD here defines.
    pub skipped: usize,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} valid, {} invalid, {} skipped",
            self.valid, self.invalid, self.skipped
        )
    }
}

/// A CRD that objects may be of.
struct Known<'a> {
    definition: &'a CustomResourceDefinition,
    /// Where it was read, unless it is a linked type's.
    document: Option<&'a Document>,
    /// Whether it has no errors. One that is not among the files is checked only when an object needs it.
    sound: OnceCell<bool>,
}

type Kinds<'a> = BTreeMap<(&'a str, &'a str), Known<'a>>;

/// Judges `documents`. An object's CRD is looked for in `given`, then in `documents`, then in `linked`.
///
/// # Errors
///
/// When a CRD can't be decoded.
pub fn report(
    documents: Vec<Document>,
    given: &[Crd],
    linked: &[CustomResourceDefinition],
) -> Result<Report, Error> {
    let (crds, objects): (Vec<_>, Vec<_>) = documents.into_iter().partition(Document::is_crd);
    let crds = crds
        .into_iter()
        .map(Document::into_crd)
        .collect::<Result<Vec<_>, _>>()?;
    let mut report = Report::default();
    let mut kinds = Kinds::new();
    let linked = linked
        .iter()
        .map(|definition| (definition, None, OnceCell::new()));
    let own = crds.iter().map(|crd| {
        (
            &crd.definition,
            Some(&crd.document),
            OnceCell::from(report.crd(crd)),
        )
    });
    let given = given
        .iter()
        .map(|crd| (&crd.definition, Some(&crd.document), OnceCell::new()));
    for (definition, document, sound) in linked.chain(own).chain(given) {
        kinds.insert(
            (&definition.spec.group, &definition.spec.names.kind),
            Known {
                definition,
                document,
                sound,
            },
        );
    }
    report.clashes(&crds);
    objects
        .iter()
        .for_each(|object| report.object(object, &kinds));
    if report.valid + report.invalid == 0 && report.skipped > 0 {
        let warning = Diagnostic::warning(
            "nothing was checked: no document is a CRD, or of a kind that has one here",
        );
        report
            .diagnostics
            .push(warning.help("pass the CRDs with `--crd PATH`"));
    }
    Ok(report)
}

impl Report {
    /// Adds one document's diagnostics, in the order of its lines, and tells whether it is valid.
    fn count(&mut self, document: &Document, mut diagnostics: Vec<Diagnostic>) -> bool {
        diagnostics.extend(
            document
                .duplicates
                .iter()
                .map(|pointer| in_yaml::duplicate(document, pointer)),
        );
        diagnostics.sort_by_key(|diagnostic| {
            diagnostic
                .labels
                .first()
                .map(|label| (label.line, label.column))
        });
        let valid = diagnostics
            .iter()
            .all(|diagnostic| diagnostic.level != Level::Error);
        *(if valid {
            &mut self.valid
        } else {
            &mut self.invalid
        }) += 1;
        self.diagnostics.extend(diagnostics);
        valid
    }

    fn crd(&mut self, crd: &Crd) -> bool {
        let unknown = crd.unknown.iter().map(|pointer| {
            let name = quote(&input::pointer_steps(pointer).last().unwrap_or_default());
            Finding::new(
                Problem::UnknownField,
                pointer,
                format!("a CRD has no field `{name}` here"),
                "",
            )
        });
        let findings = unknown.chain(check::crd(&crd.definition));
        self.count(
            &crd.document,
            findings
                .map(|finding| in_yaml::in_crd(finding, &crd.document, &crd.document))
                .collect(),
        )
    }

    fn clashes(&mut self, crds: &[Crd]) {
        // A CRD of the same name replaces another, and does not clash with it.
        let by_name: BTreeMap<_, _> = crds.iter().map(|crd| (crd.name(), crd)).collect();
        let crds: Vec<_> = by_name.into_values().collect();
        for clash in check::together(crds.iter().map(|crd| &crd.definition)) {
            self.diagnostics.push(in_yaml::in_crd(
                clash.finding,
                &crds[clash.crd].document,
                &crds[clash.other].document,
            ));
        }
    }

    fn object(&mut self, object: &Document, kinds: &Kinds<'_>) {
        let group = object
            .api_version()
            .split_once('/')
            .map_or("", |(group, _)| group);
        let Some(known) = kinds.get(&(group, object.kind())) else {
            self.skipped += 1;
            self.diagnostics.extend(near_miss(object, group, kinds));
            return;
        };
        let diagnostics = if *known.sound.get_or_init(|| self.is_sound(known)) {
            check::object(known.definition, &object.value)
                .into_iter()
                .map(|finding| in_yaml::in_object(finding, object))
                .collect()
        } else {
            let message = format!(
                "this `{}` can't be checked, because its CRD is invalid",
                quote(object.kind())
            );
            vec![Diagnostic {
                labels: vec![object.label("/kind")],
                ..Diagnostic::error(message)
            }]
        };
        self.count(object, diagnostics);
    }

    fn is_sound(&mut self, known: &Known<'_>) -> bool {
        let before = self.diagnostics.len();
        for error in check::crd(known.definition)
            .into_iter()
            .filter(Finding::is_error)
        {
            self.diagnostics.push(match known.document {
                Some(document) => in_yaml::in_crd(error, document, document),
                None => Diagnostic::error(error.message).help("`gen-crds` shows where"),
            });
        }
        self.diagnostics.len() == before
    }
}

/// A warning for a skipped document that was probably meant to be checked.
fn near_miss(object: &Document, group: &str, kinds: &Kinds<'_>) -> Option<Diagnostic> {
    let kind = object.kind();
    let same_group = kinds.keys().filter(|key| key.0 == group).map(|key| key.1);
    let same_kind = kinds.keys().filter(|key| key.1 == kind).map(|key| key.0);
    let (pointer, why, help) = if kind.is_empty() || object.api_version().is_empty() {
        (
            "",
            "it has no `apiVersion` or no `kind`".to_owned(),
            String::new(),
        )
    } else if let Some(meant) = text::nearest_of(kind, same_group) {
        (
            "/kind",
            format!("no CRD here defines `{}`", quote(kind)),
            format!("did you mean `{}`?", quote(meant)),
        )
    } else {
        let meant = text::nearest_of(group, same_kind)?;
        (
            "/apiVersion",
            format!("no CRD here is in `{}`", quote(group)),
            format!("did you mean `{}`?", quote(meant)),
        )
    };
    let warning = Diagnostic::warning(format!("this document is skipped: {why}")).help(help);
    Some(Diagnostic {
        labels: vec![object.label(pointer)],
        ..warning
    })
}
