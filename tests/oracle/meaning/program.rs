//! Builds a batch of cases into one program, and runs its `gen-crds`.
//!
//! Each case has a file of its own, so the place of an error or a warning tells whose it is. A case
//! that rustc or `gen-crds` refuses is dropped, and the rest are built again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::LazyLock;

use crdsmith_gen::__private::input;
use crdsmith_tests::toolchain;
use serde_json::Value as Json;
use tempfile::TempDir;

use super::generate::{Case, Home};
use super::leaves::PRELUDE;
use super::source::{rust, source};

static DEPENDENCIES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let crates = [
        "crdsmith",
        "crdsmith_convert",
        "crdsmith_gen",
        "k8s_openapi",
        "schemars",
        "serde",
        "serde_json",
    ];
    toolchain::dependencies("oracle", &crates)
});

/// An error or a warning of rustc or `gen-crds`.
pub struct Diagnostic {
    pub case: usize,
    pub name: String,
    pub text: String,
}

pub struct Program {
    folder: TempDir,
    /// Those that were not refused.
    pub cases: Vec<Case>,
    /// The first error of each that was.
    pub refusals: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

/// The `apiVersion` that the program knows a root by.
pub fn api_version(home: Home) -> String {
    match home {
        Home::Spoke => "hub.meaning.example.com/v1alpha1".to_owned(),
        _ => format!("{}.meaning.example.com/v1", home.name()),
    }
}

impl Program {
    pub fn build(cases: Vec<Case>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut program = Self {
            folder,
            cases,
            refusals: Vec::new(),
            warnings: Vec::new(),
        };
        program.write("guest.rs", include_str!("guest.rs"));
        for case in &program.cases {
            let text = format!("use crate::prelude::*;\n{}", source(case));
            program.write(&format!("{}.rs", case.name()), &text);
        }
        while !program.cases.is_empty() {
            program.write("main.rs", &main_source(&program.cases));
            let mut output = program.compile();
            if output.status.success() {
                output = program.gen_crds();
            }
            let printed = String::from_utf8_lossy(&output.stderr);
            if output.status.success() {
                program.warnings = diagnostics(&printed, "warning");
                break;
            }
            program.drop_refused(&printed);
        }
        program
    }

    pub fn binary(&self) -> PathBuf {
        self.folder.path().join("main")
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn compile(&self) -> Output {
        let mut rustc = toolchain::tool("rustc");
        rustc.args(&*DEPENDENCIES).args([
            "-Awarnings",
            "-Ccodegen-units=1",
            "-Cdebug-assertions=off",
        ]);
        rustc
            .arg(self.folder.path().join("main.rs"))
            .arg("-o")
            .arg(self.binary());
        rustc.output().unwrap()
    }

    fn gen_crds(&self) -> Output {
        let mut command = Command::new(self.binary());
        command.args(["gen-crds", "--stdout"]).output().unwrap()
    }

    fn drop_refused(&mut self, printed: &str) {
        let mut refused = BTreeSet::new();
        for error in diagnostics(printed, "error") {
            if refused.insert(error.case) {
                self.refusals.push(error);
            }
        }
        let before = self.cases.len();
        self.cases.retain(|case| !refused.contains(&case.number));
        assert!(
            self.cases.len() < before,
            "no case is to blame for this:\n{printed}"
        );
    }

    /// Runs `gen-crds`, and gives the schema of each root by its `apiVersion`.
    pub fn schemas(&self) -> BTreeMap<String, Json> {
        let mut schemas = BTreeMap::new();
        for document in input::parse("generated", &self.gen_crds().stdout).unwrap() {
            let spec = &document.value["spec"];
            for version in spec["versions"].as_array().unwrap() {
                let name = format!(
                    "{}/{}",
                    spec["group"].as_str().unwrap(),
                    version["name"].as_str().unwrap()
                );
                schemas.insert(name, version["schema"]["openAPIV3Schema"].clone());
            }
        }
        schemas
    }
}

/// The diagnostics of this level that name a case, by its file or by its field in a root.
fn diagnostics(printed: &str, level: &str) -> Vec<Diagnostic> {
    let mut blocks: Vec<String> = Vec::new();
    for line in printed.lines() {
        if line.starts_with("error") || line.starts_with("warning") {
            blocks.push(String::new());
        }
        if let Some(block) = blocks.last_mut() {
            *block += line;
            block.push('\n');
        }
    }
    let mut found = Vec::new();
    for text in blocks.into_iter().filter(|block| block.starts_with(level)) {
        let mut words = text.split(|letter: char| !letter.is_alphanumeric());
        let Some(case) = words.find_map(|word| word.strip_prefix('c')?.parse().ok()) else {
            continue;
        };
        let name = problem_name(&text).unwrap_or("by rustc itself").to_owned();
        found.push(Diagnostic { case, name, text });
    }
    found
}

/// `gen-crds` has it in brackets, and a compile error of crdsmith's in a note.
fn problem_name(text: &str) -> Option<&str> {
    let between = |open: &str, close: char| text.split_once(open)?.1.split(close).next();
    let title = text.split(':').next()?;
    let bracketed = title.split(['[', ']']).nth(1);
    let ours = bracketed.filter(|name| !name.starts_with('E'));
    ours.or_else(|| between("note: see `", '`'))
        .or_else(|| between("add `allow(", ')'))
}

fn main_source(cases: &[Case]) -> String {
    let mut text = format!("mod guest;\nmod prelude {{{PRELUDE}}}\n");
    for case in cases {
        text += &format!("mod {};\n", case.name());
    }
    let mut arms = String::new();
    for home in Home::ALL {
        if cases.iter().all(|case| case.type_in(home).is_none()) {
            continue;
        }
        text += &root_source(cases, home);
        let name = home.name();
        arms += &format!("\"read {name}\" => guest::read::<{name}::Thing>(object),\n");
        if home == Home::Spoke {
            arms += "\"trip hub\" => guest::trip::<hub::Thing, spoke::Thing>(object),\n";
            arms += "\"trip spoke\" => guest::trip::<spoke::Thing, hub::Thing>(object),\n";
        }
    }
    text + &format!(
        "fn main() -> std::process::ExitCode {{
            guest::main(|verb, object| match verb {{ {arms} _ => guest::review(object) }})
        }}"
    )
}

fn root_source(cases: &[Case], home: Home) -> String {
    let mut fields = String::new();
    let mut prints = String::new();
    for case in cases {
        let Some(ty) = case.type_in(home) else {
            continue;
        };
        let name = case.name();
        let module = if home == Home::Spoke { "::old" } else { "" };
        fields += &format!("pub {name}: Option<crate::{name}{module}::{}>,\n", rust(ty));
        prints += &format!(
            "if let Some(case) = &self.spec.{name} {{ return format!(\"{{case:?}}\"); }}\n"
        );
    }
    let api_version = api_version(home);
    let (group, version) = api_version.split_once('/').unwrap();
    let root_marker = if home == Home::Spoke {
        "convert(hub = crate::hub::Thing)"
    } else {
        "storage_version"
    };
    let spec_marker = if home == Home::Spoke {
        "#[cr(convert(hub = crate::hub::Spec))]"
    } else {
        ""
    };
    let other_keys = if home == Home::Open {
        "#[serde(flatten)] pub rest: BTreeMap<String, Json>,"
    } else {
        ""
    };
    let name = home.name();
    format!(
        "mod {name} {{
use crate::prelude::*;
use serde::Serialize;
#[custom_resource(root, group = {group:?}, version = {version:?}, {root_marker})]
pub struct Thing {{ pub metadata: ObjectMeta, pub spec: Spec, {other_keys} }}
#[custom_resource] {spec_marker}
pub struct Spec {{
{fields}}}
impl crate::guest::Root for Thing {{
    fn case(&self) -> String {{ {prints} String::new() }}
    fn write_by_path(&self, writer: &mut serde_json::Serializer<&mut Vec<u8>>) {{
        Thing::serialize(self, writer).unwrap();
    }}
}}
}}
"
    )
}
