//! What `port` does with files as people have them, and with those that it can't take.

use super::support::{Folder, KIND};

/// `api.rs` after `port`, and what that said.
fn ported(text: &str) -> (String, String) {
    let folder = Folder::with(&[("api.rs", text)]);
    let run = folder.port(&["."]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    (folder.read("api.rs"), run.stderr)
}

/// The same for a `Task` with these attributes and this body.
fn with_task(attributes: &str, body: &str) -> (String, String) {
    ported(&format!("{KIND}\n{attributes}\npub {body}\n"))
}

const DERIVES: &str = "#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]";

#[track_caller]
fn assert_stops(folder: &Folder, words: &str) {
    let before = folder.files();
    let run = folder.port(&["."]);
    run.assert_says(2, words);
    assert!(folder.files() == before);
}

#[test]
fn a_dry_run_prints_the_diff_and_writes_nothing() {
    let folder = Folder::with(&[("api.rs", KIND)]);
    let run = folder.port(&[".", "--dry-run"]);
    assert!(
        run.stderr.contains("Would port 1 kind and 1 type."),
        "{}",
        run.stderr
    );
    assert!(run.success().contains("\n+pub struct Job {\n"));
    assert_eq!(folder.read("api.rs"), KIND);
}

#[test]
fn a_file_that_does_not_parse_stops_it_before_any_write() {
    let folder = Folder::with(&[("api.rs", KIND), ("z.rs", "\n\nstruct {")]);
    assert_stops(&folder, "z.rs:3: ");
    folder.write("z.rs", b"// \xff");
    assert_stops(&folder, "can't read z.rs");
    folder.write(
        "z.rs",
        format!("const A: u8 = {}1{};", "(".repeat(5000), ")".repeat(5000)),
    );
    assert_stops(&folder, "z.rs:1: brackets nest more than 64 deep");
}

#[test]
fn a_missing_folder_is_an_error() {
    let run = Folder::with(&[]).port(&["nowhere"]);
    assert_eq!(run.code, 2);
    assert!(
        run.stderr.contains("can't read the folder nowhere"),
        "{}",
        run.stderr
    );
}

#[test]
fn what_is_built_vendored_or_hidden_is_passed_over() {
    let folder = Folder::with(&[
        ("api.rs", KIND),
        ("out/CACHEDIR.TAG", ""),
        ("out/broken.rs", "struct {"),
        ("vendor/theirs/.cargo-checksum.json", "{}"),
        ("vendor/theirs/lib.rs", KIND),
        (".hidden/api.rs", KIND),
    ]);
    folder.port(&["."]).success();
    assert_ne!(folder.read("api.rs"), KIND);
    assert_eq!(folder.read("vendor/theirs/lib.rs"), KIND);
    assert_eq!(folder.read(".hidden/api.rs"), KIND);
}

#[test]
fn both_forms_of_scale_are_one_marker_and_an_unknown_key_is_an_error() {
    let with = |key: &str| {
        KIND.replace(
            r#""Job")]"#,
            &format!("\"Job\", status = \"Task\")]\n#[kube({key})]"),
        )
    };
    let listed = r#"scale(spec_replicas_path = ".spec.a", status_replicas_path = ".status.a")"#;
    let json =
        r##"scale = r#"{"specReplicasPath": ".spec.a", "statusReplicasPath": ".status.a"}"#"##;
    let marker = r#"scale(spec_path = ".spec.a", status_path = ".status.a")"#;
    for form in [listed, json] {
        assert!(ported(&with(form)).0.contains(marker));
    }
    let mistakes = [
        (
            listed.replace("spec_replicas", "spec"),
            "api.rs:7: `scale` has no key `spec_path`",
        ),
        (
            json.replace('}', r#", "selector": ""}"#),
            "`scale` has no key `selector`",
        ),
        (
            "scale(spec_replicas_path = \"a\")".to_owned(),
            "`scale` needs `status_replicas_path`",
        ),
        (
            "shortnames = \"j\"".to_owned(),
            "`#[kube(..)]` has no key `shortnames`",
        ),
    ];
    for (key, words) in mistakes {
        assert_stops(&Folder::with(&[("api.rs", &with(&key))]), words);
    }
}

#[test]
fn a_validators_attribute_stays_only_where_a_derive_reads_it() {
    let body = "struct Task {\n    #[validate(length(min = 1))]\n    items: Vec<String>,\n    \
                #[garde(required, ascii, length(min = 1))]\n    name: Option<String>,\n}";
    let (unread, _) = with_task(DERIVES, body);
    let expected = "    #[cr(min_items = 1)]\n    items: Vec<String>,\n    // #[garde(ascii)]\n    \
                    #[cr(required, min_length = 1)]\n    name: Option<String>,\n";
    assert!(unread.contains(expected), "{unread}");

    let (read, said) = with_task(&DERIVES.replace("Clone", "Clone, Validate"), body);
    let expected = "    #[cr(min_items = 1)]\n    #[validate(length(min = 1))]\n    items: Vec<String>,\n    \
                    #[cr(required, min_length = 1)]\n    #[garde(required, ascii, length(min = 1))]\n";
    assert!(read.contains(expected), "{read}");
    assert!(
        said.contains("so it is no marker: `ascii`\n  --> api.rs:15:23"),
        "{said}"
    );
}

#[test]
fn gardes_rules_never_reached_the_schema_of_kubes_own_derive() {
    let body = "struct Task { #[garde(range(min = 1))] a: u8 }";
    let (text, said) = with_task("#[derive(KubeSchema, Validate)]", body);
    assert!(text.contains(body), "{text}");
    assert!(said.contains("so it is no marker: `range`"), "{said}");
}

#[test]
fn a_form_that_would_not_build_stays_foreign_and_is_listed() {
    let forms = [
        (
            "",
            "struct Task { a: u8, #[serde(flatten)] b: BTreeMap<String, u8> }",
            "a CRD can't have a typed map",
        ),
        (
            "",
            "struct Task { a: u8, #[serde(flatten)] b: B } struct B { a: u8 }",
            "`a` may be written twice",
        ),
        (
            "",
            "struct Task { a: Map<u8, u8> } type Map<K, V> = BTreeMap<K, V>;",
            "no structural schema",
        ),
        (
            "",
            "struct Task<T> { #[serde(skip)] a: PhantomData<T> }",
            "this parameter may have no schema",
        ),
        (
            "",
            "struct Task { #[schemars(extend(\"nullable\" = false))] a: Option<u8> }",
            "this changes the structure",
        ),
        (
            "",
            "struct Task { #[cfg_attr(x, serde(skip_serializing))] a: u8 }",
            "it depends on this `cfg_attr`",
        ),
        (
            "",
            "enum Task { A(u8) } fn f(g: &mut SchemaGenerator) { g.subschema_for::<Task>(); }",
            "a function of yours",
        ),
        (
            "",
            "struct Task { next: Option<Box<Self>> }",
            "it contains itself",
        ),
        (
            "",
            "struct Task { parent: Vec<JobSpec> }",
            "it contains itself",
        ),
        ("", "struct Task;", "it is a tuple or a null"),
        (
            "",
            "struct Task { a: Vec<(u8, u8)> }",
            "no structural schema",
        ),
        (
            "",
            "struct Task { a: HashMap<u32, u8> }",
            "no structural schema",
        ),
        (
            "",
            "struct Task { #[serde(skip)] a: Arc<Mutex<u8>> }",
            "this is shared mutable state",
        ),
        (
            "",
            "enum Task { A, B(u8) }",
            "its variants may not be of one type",
        ),
        ("", "enum Task { A(u8, u8) }", "this variant is a tuple"),
        (
            "#[serde(untagged)]",
            "enum Task { A(u8), B(String) }",
            "its variants may not be",
        ),
        (
            "#[serde(rename_all(serialize = \"lowercase\"))]",
            "enum Task { A }",
            "`#[custom_resource]` can't follow",
        ),
        (
            "",
            "struct Task { #[schemars(length(min = 1))] a: theirs::Text }",
            "what this does depends",
        ),
        (
            "",
            "struct Task { #[schemars(range(min = 1 + 1))] a: u8 }",
            "this value is computed",
        ),
        (
            "",
            "struct Task { #[schemars(pattern(\"(?=a)\"))] a: String }",
            "the server refuses this pattern",
        ),
        (
            "",
            "struct Task { #[schemars(skip)] a: u8 }",
            "no marker stands for this",
        ),
        (
            "",
            "struct Task { #[cfg_attr(x, schemars(email))] a: String }",
            "it depends on this `cfg_attr`",
        ),
    ];
    for (attribute, body, why) in forms {
        let (text, said) = with_task(&format!("{DERIVES}{attribute}"), body);
        assert!(
            text.ends_with(&format!("{DERIVES}{attribute}\npub {body}\n")),
            "{text}"
        );
        assert!(
            text.contains("pub struct Job {") && text.contains("use schemars::JsonSchema;"),
            "{text}"
        );
        assert!(
            said.contains(&format!("`Task` stays a foreign `JsonSchema` type: {why}")),
            "{body}: {said}"
        );
    }
}

#[test]
fn a_kind_that_cannot_be_ours_stays_whole_and_is_listed() {
    let kinds = [
        (
            KIND.replace("example.com", ""),
            "the kind of `JobSpec` stays on kube-derive",
        ),
        (
            KIND.replace(
                "#[derive(CustomResource,",
                "#[cfg_attr(x, derive(CustomResource))]\n#[derive(",
            ),
            "`cfg_attr`",
        ),
        (
            format!("fn test() {{\n{KIND}}}\n"),
            "it is inside a function or a macro",
        ),
    ];
    for (kind, words) in kinds {
        let (text, said) = ported(&kind);
        assert_eq!(text, kind);
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn a_type_that_was_mended_is_ported_by_the_next_run() {
    let (once, _) = with_task(DERIVES, "struct Task { #[schemars(skip)] a: u8 }");
    let (twice, said) = ported(&once.replace("#[schemars(skip)] ", ""));
    assert!(
        twice.contains("#[custom_resource]\n#[derive(Clone, Debug)]\npub struct Task"),
        "{twice}"
    );
    assert!(said.contains("Ported 0 kinds and 1 type."), "{said}");
}

#[test]
fn a_storage_version_that_the_source_does_not_tell_is_the_newest_and_is_listed() {
    let newer = KIND.replace("\"v1\"", "\"v2\"");
    let (text, said) = ported(&format!("mod a {{\n{newer}}}\nmod b {{\n{KIND}}}\n"));
    assert_eq!(text.matches("storage_version").count(), 1);
    assert!(text.find("storage_version") < text.find("mod b"));
    assert!(
        said.contains("`v2` is the storage version of `Job`: the source doesn't tell"),
        "{said}"
    );
}

#[test]
fn a_lone_version_that_is_not_stored_is_listed() {
    let (_, said) = ported(&KIND.replace(r#""Job")"#, r#""Job", storage = false)"#));
    assert!(
        said.contains("`v1` is the storage version of `Job`: a CRD needs one"),
        "{said}"
    );
}

#[test]
fn imports_that_an_inner_module_took_from_an_outer_one_go_from_both() {
    let (imports, spec) = KIND.split_once("\n\n").unwrap();
    let inner = "use super::{CustomResource, Deserialize, JsonSchema, Serialize};";
    let (text, _) = ported(&format!("{imports}\nmod job {{\n{inner}\n{spec}}}\n"));
    assert!(text.starts_with("mod job {\nuse crdsmith"), "{text}");
}

#[test]
fn a_module_that_has_our_own_attribute_keeps_it() {
    let ours = "#[custom_resource]\npub struct Task {}\n";
    let (text, _) = ported(&format!("use crdsmith::custom_resource;\n{KIND}\n{ours}"));
    assert!(text.contains(
        "#[crdsmith::custom_resource(kube_derive)]\n#[derive(Clone, Debug)]\npub struct JobSpec"
    ));
    assert!(
        text.ends_with(ours) && !text.contains("kube_derive::"),
        "{text}"
    );
}

#[test]
fn an_import_stays_while_anything_may_need_it() {
    let users = [
        "fn f(job: Job) { job.serialize(to); }",
        "mod tests { use super::*; fn f<T: Serialize>() {} }",
        "mod tests { use super::Serialize; }",
        "mod a { mod b { use crate::*; fn f<T: Serialize>() {} } }",
        "mod a { mod b { use crate::{Serialize as Write}; } }",
        "mod a { fn f<T: super::Serialize>() {} }",
        "mod a { macro_rules! id { () => { #[derive(Serialize)] struct Id; } } } id!();",
    ];
    for user in users {
        let (text, _) = ported(&format!("{KIND}{user}"));
        assert!(
            text.contains("use serde::{Serialize};") && !text.contains("Deserialize"),
            "{text}"
        );
    }
}

#[test]
fn a_manual_schema_that_names_its_trait_in_full_leaves_no_import_behind() {
    let manual = KIND.replace(r#""Job")"#, r#""Job", schema = "manual")"#);
    let (text, _) = ported(&format!("{manual}impl schemars::JsonSchema for Job {{}}"));
    assert!(
        text.contains("schema_with = <Self as") && !text.contains("use schemars"),
        "{text}"
    );
}

#[test]
fn odd_layout_and_line_ends_are_kept() {
    let text = "\u{feff}#!/usr/bin/env cargo\r\nmod a {\r\n\t// é\r\n\t#[derive(kube::CustomResource, /* all */ JsonSchema)] \
                #[kube(group = \"a.b\", version = \"v1\", kind = \"A\")] struct S {\r\n\t\t// ü\r\n\t\t\
                #[validate(custom(f))] a: u8 } // end\r\n}";
    let expected = "\u{feff}#!/usr/bin/env cargo\nmod a {\n\t// é\n\
                    \tuse crdsmith::kube_derive::custom_resource;\n\
                    \tuse k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;\n\n\
                    \t#[custom_resource(skip_derive(Serialize, Deserialize))]\n\t/* all */ struct S {\n\
                    \t\t// ü\n\t\t// #[validate(custom(f))]\n\t\t a: u8 } // end\n\n\
                    \t#[custom_resource(root, group = \"a.b\", version = \"v1\")]\n\
                    \t#[cr(scope = \"Cluster\")]\n\t#[derive(Clone, Debug)]\n\tstruct A {\n\
                    \t    pub metadata: ObjectMeta,\n\t    pub spec: S,\n\t}\n}";
    assert_eq!(ported(text).0, expected.replace('\n', "\r\n"));
}

#[test]
fn types_are_followed_from_a_folder_inside_a_crate_and_through_cycles_of_imports() {
    let task = format!("pub use super::*;\n{DERIVES}\npub struct Task {{}}\n");
    let folder = Folder::with(&[
        (
            "mod.rs",
            "mod job;\nmod task;\npub use job::*;\npub use task::*;\nuse looped::looped;\n",
        ),
        (
            "job.rs",
            &format!("use crate::api::Task;\nuse super::*;\n{KIND}"),
        ),
        ("task.rs", &task),
    ]);
    folder.port(&["."]).success();
    assert!(folder.read("task.rs").contains("#[custom_resource]"));
}
