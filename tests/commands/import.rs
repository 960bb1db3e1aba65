//! `import`. What it prints is compiled, and its `gen-crds` is compared with the source.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crdsmith_gen::__private::input::{self, Document};
use crdsmith_tests::toolchain;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{assert_committed, crdsmith, fixture, git, run, widget};

/// The arguments that let rustc or rustdoc use crdsmith as this test was built with it.
static DEPENDENCIES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let crates = ["crdsmith", "crdsmith_gen", "k8s_openapi", "serde_json"];
    toolchain::dependencies("commands", &crates)
});

/// An imported crate, and a user's xtask for it.
struct Imported {
    folder: TempDir,
    source: String,
}

impl Imported {
    fn new(flags: &[&str], paths: &[PathBuf]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let args = ["import"]
            .iter()
            .chain(flags)
            .map(PathBuf::from)
            .chain(paths.iter().cloned());
        let source = crdsmith(folder.path(), args, "").success();
        fs::write(folder.path().join("api.rs"), &source).unwrap();
        Self { folder, source }
    }

    /// Runs a tool of the toolchain that built this test, and gives its output.
    fn tool(&self, name: &str, args: &[&str]) -> String {
        let mut command = toolchain::tool(name);
        if name != "rustfmt" {
            command.args(&*DEPENDENCIES);
        }
        command.args(args).current_dir(self.folder.path());
        run(&mut command, "").success()
    }

    fn assert_clean(&self) {
        self.tool("rustfmt", &["--check", "--edition=2024", "api.rs"]);
        self.tool(
            "clippy-driver",
            &[
                "--crate-type=lib",
                "--emit=metadata",
                "-Dwarnings",
                "api.rs",
            ],
        );
        self.tool("rustdoc", &["-Dwarnings", "api.rs"]);
        let tests = self.tool("rustdoc", &["--test", "api.rs"]);
        assert!(tests.contains("running 0 tests"), "{tests}");
    }

    /// Builds the crate with `main` added to it, and runs that.
    fn run(&self, main: &str, args: &[&str], stdin: &str) -> String {
        fs::write(
            self.folder.path().join("main.rs"),
            format!("{}\n{main}", self.source),
        )
        .unwrap();
        self.tool("rustc", &["main.rs", "-Adead_code"]);
        run(
            Command::new(self.folder.path().join("main")).args(args),
            stdin,
        )
        .success()
    }

    fn gen_crds(&self) -> Vec<Document> {
        let yaml = self.run(
            "fn main() -> std::process::ExitCode { crdsmith_gen::main() }",
            &["gen-crds", "--stdout"],
            "",
        );
        input::parse("generated", yaml.as_bytes()).unwrap()
    }
}

/// What the server would store of each CRD, by JSON pointer, without the spelling that changes nothing.
fn stored(documents: Vec<Document>) -> Option<BTreeMap<String, Value>> {
    let plane = crdsmith_tests::control_plane()?;
    let mut leaves = BTreeMap::new();
    for document in documents {
        let answer = plane.kubectl(
            &["create", "--dry-run=server", "-o", "json", "-f", "-"],
            &document.value.to_string(),
        );
        let mut crd: Value = serde_json::from_str(&answer.unwrap()).unwrap();
        let name = crd["metadata"]["name"].as_str().unwrap().to_owned();
        for mut version in std::mem::take(crd["spec"]["versions"].as_array_mut().unwrap()) {
            drop_plain_standard_fields(&mut version);
            let pointer = format!("{name}/{}", version["name"]);
            flatten(&pointer, &version, &mut leaves);
        }
        let kept = json!({
            "spec": crd["spec"],
            "labels": crd["metadata"]["labels"],
            "annotations": crd["metadata"]["annotations"],
        });
        flatten(&name, &kept, &mut leaves);
    }
    leaves.retain(|pointer, _| {
        !pointer.contains("/annotations/controller-gen") && !pointer.ends_with("/annotations")
    });
    Some(leaves)
}

/// Drops `apiVersion`, `kind` and `metadata` where they have only a type and a description.
fn drop_plain_standard_fields(version: &mut Value) {
    let Some(Value::Object(fields)) = version.pointer_mut("/schema/openAPIV3Schema/properties")
    else {
        return;
    };
    let is_plain = |field: &Value| {
        let mut keys = field.as_object().unwrap().keys();
        keys.all(|key| key == "type" || key == "description")
    };
    for name in ["apiVersion", "kind", "metadata"] {
        if fields.get(name).is_some_and(is_plain) {
            fields.remove(name);
        }
    }
}

fn flatten(pointer: &str, value: &Value, leaves: &mut BTreeMap<String, Value>) {
    let key = pointer.rsplit('/').next().unwrap();
    let leaf = match value {
        Value::Object(map) if !map.is_empty() || key == "properties" || key == "subresources" => {
            for (key, value) in map {
                flatten(&input::child_pointer(pointer, key), value, leaves);
            }
            return;
        }
        Value::Array(names) if key == "required" => {
            let mut names: Vec<_> = names.iter().map(Value::to_string).collect();
            names.sort();
            names.into()
        }
        // Spaces tell apart two rules of one expression, which server-side apply needs.
        Value::Array(rules) if key == "x-kubernetes-validations" => {
            let mut rules = rules.clone();
            for rule in &mut rules {
                rule["rule"] = rule["rule"].as_str().unwrap().trim_end_matches(' ').into();
            }
            rules.into()
        }
        Value::String(text) if key == "description" => text
            .trim()
            .lines()
            .map(str::trim_end)
            .collect::<Vec<_>>()
            .into(),
        other => other.clone(),
    };
    leaves.insert(pointer.to_owned(), leaf);
}

fn assert_round_trip(imported: &Imported, paths: &[PathBuf]) {
    let generated = imported.gen_crds();
    let Some((want, got)) = stored(input::read(paths).unwrap()).zip(stored(generated)) else {
        return;
    };
    let differing = want
        .keys()
        .chain(got.keys())
        .filter(|pointer| want.get(*pointer) != got.get(*pointer));
    let lines: Vec<_> = differing
        .take(20)
        .map(|at| format!("{at}: {:?} became {:?}", want.get(at), got.get(at)))
        .collect();
    assert!(lines.is_empty(), "{}", lines.join("\n"));
}

#[test]
fn an_ordinary_crd_reads_as_an_author_would_write_it() {
    assert_committed(
        "routes.rs.txt",
        &Imported::new(&[], &[fixture("routes.yaml")]).source,
    );
}

#[test]
fn whatever_the_server_accepts_comes_back_the_same_from_clean_code() {
    let paths = [fixture("routes.yaml"), fixture("oddities.yaml")];
    let imported = Imported::new(&[], &paths);
    assert!(!imported.source.contains("schemaless"));
    imported.assert_clean();
    assert_round_trip(&imported, &paths);
}

#[test]
fn a_slip_that_the_server_takes_imports_and_generates() {
    let paths = [fixture("slips.yaml")];
    let imported = Imported::new(&[], &paths);
    imported.assert_clean();
    let main = "fn main() -> std::process::ExitCode { crdsmith_gen::main() }";
    imported.run(main, &["gen-crds", "--stdout", "--deny-warnings"], "");
    assert_round_trip(&imported, &paths);
}

#[test]
fn a_name_that_is_listed_twice_is_imported_once() {
    let mut crd = widget(&json!({"type": "string"}));
    crd["spec"]["names"]["shortNames"] = json!(["w", "wi", "w"]);
    crd["spec"]["names"]["categories"] = json!(["w", "w"]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("crd.json");
    fs::write(&path, crd.to_string()).unwrap();
    let generated = Imported::new(&[], &[path]).gen_crds();
    let names = &generated[0].value["spec"]["names"];
    assert_eq!(names["shortNames"], json!(["w", "wi"]));
    assert_eq!(names["categories"], json!(["w"]));
}

/// What `import` prints for these CRDs.
fn source_of(crds: &[Value]) -> String {
    crdsmith(Path::new("."), ["import", "-"], &json!(crds).to_string()).success()
}

fn object_of(fields: Value) -> Value {
    json!({"type": "object", "properties": fields})
}

#[track_caller]
fn assert_has_lines(source: &str, lines: &[&str]) {
    for line in lines {
        assert!(source.contains(line), "no `{line}` in\n{source}");
    }
}

#[test]
fn that_numbers_have_no_format_is_said_once() {
    let integer = json!({"type": "integer"});
    let source = source_of(&[widget(&object_of(json!({
        "a": integer,
        "b": {"type": "array", "items": integer},
        "formatted": {"type": "integer", "format": "int64"},
        "lone": {"type": "number"},
    })))]);
    let lines = [
        "pub struct Integer(pub i64);",
        "pub a: Option<Integer>,",
        "pub b: Option<Vec<Integer>>,",
        "pub formatted: Option<i64>,",
        "pub lone: Option<f64>,",
    ];
    assert_has_lines(&source, &lines);
    assert_eq!(source.matches(r#"format = """#).count(), 2, "{source}");
}

#[test]
fn a_shared_type_has_a_name_that_fits_each_of_its_fields() {
    let text = json!({"type": "string"});
    let rules = object_of(json!({"config": object_of(json!({"path": text}))}));
    let listed = |name: &str| {
        let mut item = object_of(json!({"host": text}));
        item["description"] = format!("{name} defines a peer.").into();
        json!({"type": "array", "items": item})
    };
    let level = json!({"type": "string", "enum": ["Low", "High"]});
    let widgets = widget(&object_of(json!({
        "allow": rules,
        "deny": rules,
        "senders": listed("Sender"),
        "readers": listed("Reader"),
        "audit": level,
        "logLevel": level,
        "traceLevels": {"type": "array", "items": level},
    })));
    let lines = [
        "pub allow: Option<AllowOrDeny>,",
        "pub deny: Option<AllowOrDeny>,",
        "pub config: Option<AllowOrDenyConfig>,",
        "pub senders: Option<Vec<ReaderOrSender>>,",
        "pub audit: Option<WidgetAudit>,",
        "pub log_level: Option<WidgetLevel>,",
        "pub trace_levels: Option<Vec<WidgetLevel>>,",
    ];
    assert_has_lines(&source_of(std::slice::from_ref(&widgets)), &lines);

    let gadgets = widgets
        .to_string()
        .replace("Widget", "Gadget")
        .replace("widget", "gadget");
    let source = source_of(&[widgets, serde_json::from_str(&gadgets).unwrap()]);
    assert_has_lines(&source, &["pub spec: Option<GadgetOrWidgetSpec>,"]);
}

#[test]
fn a_field_named_like_a_keyword_is_a_field() {
    let mode = json!({"type": "string", "nullable": true, "enum": ["On", "Off"]});
    for name in ["items", "additionalProperties"] {
        let source = source_of(&[widget(&object_of(json!({name: mode})))]);
        assert!(
            source.contains("pub enum ") && !source.contains("enum_values"),
            "{source}"
        );
    }
}

#[test]
fn kubernetes_own_types_are_reused_on_request() {
    let imported = Imported::new(&["--reuse-k8s-types"], &[fixture("routes.yaml")]);
    assert!(
        imported
            .source
            .contains("pub selector: Option<LabelSelector>,"),
        "{}",
        imported.source
    );
    assert!(!imported.source.contains("match_labels"));
    assert_eq!(imported.gen_crds().len(), 1);
}

#[test]
fn imported_types_are_compared_with_the_committed_files() {
    let imported = Imported::new(&[], &[fixture("routes.yaml")]);
    imported.gen_crds();
    let folder = imported.folder.path();
    let source = fs::read_to_string(fixture("routes.yaml")).unwrap();
    fs::create_dir_all(folder.join("config/crd/bases")).unwrap();
    git(folder, &["init"]);
    for text in [source.replace("maxItems: 16", "maxItems: 17"), source] {
        fs::write(folder.join("config/crd/bases/routes.yaml"), text).unwrap();
        git(folder, &["add", "config"]);
        git(folder, &["commit", "-m", "Change the CRD"]);
    }
    let against = |revision| {
        let mut xtask = Command::new(folder.join("main"));
        run(
            xtask
                .args(["check-compat", "--against", revision])
                .env("CARGO_MANIFEST_DIR", folder),
            "",
        )
    };
    assert_eq!(
        against("HEAD").success(),
        "1 CRD compared: 0 breaking, 0 warnings, 0 waived\n"
    );
    let older = against("HEAD~");
    assert!(
        older.code == 1
            && older
                .stdout
                .contains("`.spec.rules` changes its `maxItems` from 17 to 16"),
        "{older:?}"
    );
}

#[test]
fn a_crd_that_the_server_refuses_is_not_imported() {
    let crd = widget(&json!({"type": "string", "pattern": "(?=a)"}));
    let run = crdsmith(Path::new("."), ["import", "-"], &format!("{crd:#}"));
    assert!(run.code == 1 && run.stdout.is_empty(), "{run:?}");
    assert!(
        run.stderr.contains("invalid_pattern") && run.stderr.contains("<stdin>:"),
        "{run:?}"
    );
}

#[test]
fn every_marker_that_shapes_a_crd_can_be_imported() {
    use crdsmith_rules::markers::{Key, Position, TABLE};
    // These are about the Rust side, or are short for what the others state.
    let unneeded = "crate skip_derive skip_version optional schema_as max_desc_len schemaless int_or_string immutable \
        at_most_one_of exactly_one_of at_least_one_of convert kube_derive schema_with schema_default";
    let source = Imported::new(&[], &[fixture("routes.yaml"), fixture("oddities.yaml")]).source;
    let attributes: String = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    let words: Vec<_> = attributes
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .collect();
    let missing = TABLE
        .iter()
        .filter(|spec| !matches!(spec.position, Position::In(Key::Convert | Key::Fallback)))
        .map(|spec| spec.name);
    let missing: Vec<_> = missing
        .filter(|name| {
            !words.contains(name) && !unneeded.split_whitespace().any(|own| own == *name)
        })
        .collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_corpus_comes_back_the_same() {
    let Some(corpus) = crdsmith_tests::shared_path("corpus/crds") else {
        return;
    };
    let paths = [corpus];
    let imported = Imported::new(&[], &paths);
    imported.tool("rustfmt", &["--check", "--edition=2024", "api.rs"]);
    assert_round_trip(&imported, &paths);
}

#[test]
fn imported_types_keep_real_objects_unchanged_but_for_defaults() {
    let Some(corpus) = crdsmith_tests::shared_path("corpus") else {
        return;
    };
    let objects: Vec<_> = input::read(&[corpus.join("objects/valid")])
        .unwrap()
        .into_iter()
        .map(|doc| doc.value)
        .collect();
    let arm = |object: &Value| {
        let version = object["apiVersion"].as_str().unwrap();
        let kind = object["kind"].as_str().unwrap();
        let rust_type = format!("{}::{kind}", version.rsplit('/').next().unwrap());
        format!(
            "if o[\"apiVersion\"] == {version:?} && o[\"kind\"] == {kind:?} {{ return serde_json::to_value(serde_json::from_value::<{rust_type}>(o).unwrap()).unwrap(); }}"
        )
    };
    let arms: String = objects
        .iter()
        .map(arm)
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect();
    let main = format!(
        "fn again(o: serde_json::Value) -> serde_json::Value {{ {arms} unreachable!() }}
         fn main() {{
             let objects: Vec<serde_json::Value> = serde_json::from_reader(std::io::stdin()).unwrap();
             println!(\"{{}}\", objects.into_iter().map(again).collect::<serde_json::Value>());
         }}"
    );
    let crds = [corpus.join("crds/gateway-api")];
    let printed = Imported::new(&[], &crds).run(&main, &[], &json!(objects).to_string());
    let again = serde_json::from_str::<Vec<Value>>(&printed).unwrap();
    let crds = input::read_crds(&crds).unwrap();
    assert!(!objects.is_empty() && objects.len() == again.len());
    for (mut object, mut again) in objects.into_iter().zip(again) {
        let crd = crds
            .iter()
            .find(|crd| object["kind"] == crd.definition.spec.names.kind)
            .unwrap();
        let is_own = |name: &str| {
            object["apiVersion"]
                .as_str()
                .unwrap()
                .ends_with(&format!("/{name}"))
        };
        let version = crd
            .definition
            .spec
            .versions
            .iter()
            .find(|version| is_own(&version.name))
            .unwrap();
        let schema = version
            .schema
            .as_ref()
            .unwrap()
            .open_api_v3_schema
            .as_ref()
            .unwrap();
        crdsmith_gen::__private::check::apply_defaults(schema, &mut object);
        crdsmith_gen::__private::check::apply_defaults(schema, &mut again);
        assert_eq!(object, again);
    }
}
