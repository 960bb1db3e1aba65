//! `check-compat`

use std::fs;
use std::path::Path;

use crdsmith_gen::__private::{Change, yaml};
use serde_json::{Value, json};

use crate::support::{Run, crdsmith, git, widget};

fn check(old: &Value, new: &Value, flags: &[&str]) -> Run {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("new.yaml"), yaml::to_string(new)).unwrap();
    crdsmith(
        dir.path(),
        ["check-compat", "-", "new.yaml"].iter().chain(flags),
        &old.to_string(),
    )
}

/// Each finding's name and path. The exit code must agree with them.
fn findings(old: &Value, new: &Value) -> String {
    let run = check(old, new, &["--format", "json"]);
    let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    let all = report["findings"].as_array().unwrap();
    assert_eq!(
        run.code,
        i32::from(all.iter().any(|finding| finding["severity"] == "breaking")),
        "{run:?}"
    );
    let line = |found: &Value| {
        format!(
            "{} {}",
            found["name"].as_str().unwrap(),
            found["path"].as_str().unwrap_or_default()
        )
    };
    all.iter()
        .map(|found| line(found).trim_end().to_owned())
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn changes_to_a_schema_are_judged_by_what_they_do_to_valid_objects() {
    let cases =
        crdsmith_gen::__private::input::read(&[crate::support::fixture("schema-changes.yaml")])
            .unwrap();
    assert!(cases.len() > 50);
    for case in cases {
        let found = findings(&widget(&case.value["old"]), &widget(&case.value["new"]));
        assert_eq!(
            found,
            case.value["finds"].as_str().unwrap_or_default(),
            "line {}",
            case.label("").line
        );
    }
}

fn fields(names: &[&str]) -> Value {
    json!({"type": "object", "properties": names.iter().map(|name| (*name, json!({"type": "string"}))).collect::<Value>()})
}

fn edited(crd: &Value, edit: impl Fn(&mut Value)) -> Value {
    let mut crd = crd.clone();
    edit(&mut crd["spec"]);
    crd
}

#[test]
fn changes_to_names_and_versions_are_found() {
    let one = edited(&widget(&fields(&["a", "b"])), |spec| {
        spec["names"]["shortNames"] = json!(["w"]);
        spec["versions"][0]["subresources"] = json!({"status": {}});
    });
    let two = edited(&one, |spec| {
        let mut second = widget(&fields(&["a"]))["spec"]["versions"][0].take();
        second["name"] = json!("v2");
        second["storage"] = json!(false);
        spec["versions"].as_array_mut().unwrap().push(second);
    });
    let unserved = edited(&two, |spec| spec["versions"][1]["served"] = json!(false));
    let moved = edited(&two, |spec| {
        spec["versions"][0]["storage"] = json!(false);
        spec["versions"][1]["storage"] = json!(true);
    });
    let converted = |crd| {
        edited(crd, |spec| {
            spec["conversion"] = json!({"strategy": "Webhook"})
        })
    };
    let mut stored = unserved.clone();
    stored["status"] = json!({"storedVersions": ["v1", "v2"]});
    let cases = [
        (&one, two.clone(), ""),
        (
            &one,
            edited(&one, |spec| spec["names"]["listKind"] = json!("WidgetList")),
            "",
        ),
        (
            &one,
            edited(&one, |spec| spec["scope"] = json!("Cluster")),
            "scope_changed",
        ),
        (
            &one,
            edited(&one, |spec| spec["names"]["kind"] = json!("WIDGET")),
            "kind_changed",
        ),
        (
            &one,
            edited(&one, |spec| spec["names"]["plural"] = json!("widgetz")),
            "crd_removed",
        ),
        (
            &one,
            edited(&one, |spec| spec["names"]["shortNames"] = json!([])),
            "name_removed",
        ),
        (
            &one,
            edited(&one, |spec| spec["versions"][0]["subresources"] = json!({})),
            "subresource_removed",
        ),
        (&two, one.clone(), "version_removed"),
        (&two, unserved.clone(), "version_unserved"),
        (&unserved, one.clone(), "unserved_version_removed"),
        (&stored, one.clone(), "version_removed"),
        (&one, moved.clone(), "field_removed .spec.b"),
        (&one, converted(&moved), ""),
        (&converted(&two), two.clone(), "conversion_removed"),
    ];
    for (index, (old, new, expected)) in cases.into_iter().enumerate() {
        assert_eq!(findings(old, &new), expected, "case {index}");
    }
}

#[test]
fn a_finding_names_the_place_and_the_safe_way() {
    let pattern = |pattern| widget(&json!({"type": "string", "pattern": pattern}));
    let run = check(&pattern("^[a-z]+"), &pattern("^[a-z]+$"), &[]);
    assert_eq!(run.code, 1);
    let title = "error[pattern_narrowed]: widgets.example.com v1: `.spec` has a new pattern, which refuses \"a0\"";
    for part in [
        title,
        "new.yaml:17",
        "help: keep the old pattern",
        "1 CRD compared: 1 breaking",
    ] {
        assert!(run.stdout.contains(part), "{}", run.stdout);
    }
}

#[test]
fn a_crd_that_the_server_would_refuse_is_not_compared_in_silence() {
    let run = check(
        &widget(&json!({"type": "string"})),
        &widget(&json!({"type": "String"})),
        &[],
    );
    assert!(run.stderr.contains("warning[invalid_type]"), "{run:?}");
}

#[test]
fn a_waiver_covers_what_it_names_and_no_more() {
    let old = widget(&fields(&["a", "ab"]));
    let new = widget(&fields(&[]));
    let code = |waivers: &[&str]| {
        check(
            &old,
            &new,
            &Vec::from_iter(waivers.iter().flat_map(|w| ["--allow", w])),
        )
        .code
    };
    assert_eq!(code(&["field_removed"]), 0);
    assert_eq!(code(&["field_removed=v1"]), 0);
    assert_eq!(
        code(&[
            "field_removed=.spec.a",
            "field_removed=widgets.example.com/v1/.spec.ab"
        ]),
        0
    );
    assert_eq!(code(&["field_removed=.spec.a"]), 1);
    assert_eq!(code(&["field_removed=v2", "type_changed"]), 1);
    assert_eq!(code(&["field_remove"]), 2);
    assert!(
        check(&old, &old, &["--allow", "rule_added"])
            .stderr
            .contains("waives nothing")
    );
}

#[test]
fn against_compares_with_a_git_revision() {
    let dir = tempfile::tempdir().unwrap();
    let git = |args: &[&str]| git(dir.path(), args);
    let against = |revision: &str| {
        crdsmith(
            dir.path(),
            ["check-compat", &format!("--against={revision}"), "crds"],
            "",
        )
    };
    let write = |name: &str, names| {
        fs::write(dir.path().join(name), widget(&fields(names)).to_string()).unwrap()
    };
    git(&["init"]);
    git(&["commit", "--allow-empty", "-m", "Begin"]);
    fs::create_dir(dir.path().join("crds")).unwrap();
    write("crds/wid gét.json", &["a"]);
    assert!(against("HEAD").stderr.contains("has no CRD in crds"));
    git(&["add", "."]);
    git(&["commit", "-m", "Add a CRD"]);
    assert_eq!(against("HEAD").code, 0);
    write("crds/wid gét.json", &[]);
    assert_eq!(against("HEAD").code, 1);
    for revision in ["nowhere", "--output=x"] {
        let run = against(revision);
        assert!(
            run.code == 2 && run.stderr.contains("no such revision"),
            "{run:?}"
        );
    }
}

#[test]
fn the_manual_lists_every_finding() {
    let manual =
        fs::read_to_string(crdsmith_tests::workspace_root().join("docs/check-compat.md")).unwrap();
    for change in Change::ALL {
        assert!(
            manual.contains(&format!("| `{}` |", change.name())),
            "{}",
            change.name()
        );
    }
}

#[test]
fn real_changes_get_the_corpus_verdicts() {
    let Some(folder) = crdsmith_tests::shared_path("corpus/compat") else {
        return;
    };
    let cases: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!cases.is_empty());
    for case in cases {
        let is_breaking = fs::read_to_string(case.join("verdict"))
            .unwrap()
            .starts_with("breaking");
        let run = crdsmith(
            Path::new(&case),
            ["check-compat", "old.yaml", "new.yaml"],
            "",
        );
        assert_eq!(
            run.code,
            i32::from(is_breaking),
            "{}: {run:?}",
            case.display()
        );
    }
}
