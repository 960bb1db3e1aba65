//! `check-compat`

use std::fs;
use std::path::Path;

use crdsmith_gen::__private::{Change, input, yaml};
use serde_json::{Value, json};

use crate::support::{Run, crdsmith, fixture, git, widget};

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
    let cases = input::read(&[fixture("schema-changes.yaml")]).unwrap();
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

#[test]
fn a_change_is_judged_by_everything_above_it_that_can_see_it() {
    let cases = input::read(&[fixture("seen-from-above.yaml")]).unwrap();
    assert!(cases.len() > 50);
    for case in cases {
        let with = |mut schema: Value, key: &str| {
            let keywords = case.value[key].as_object().cloned().unwrap_or_default();
            schema.as_object_mut().unwrap().extend(keywords);
            schema
        };
        let revision = |side: &str| {
            let mut spec = with(fields(&["a"]), "above");
            if let Some(b) = case.value.get(side) {
                spec["properties"]["b"] = b.clone();
            }
            if case.value.get("outer").is_some() {
                spec = with(
                    json!({"type": "array", "maxItems": 9, "items": spec}),
                    "outer",
                );
            }
            widget(&spec)
        };
        let run = check(&revision("old"), &revision("new"), &["--format", "json"]);
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        let all = report["findings"].as_array().unwrap().iter();
        let breaking = all.filter(|finding| finding["severity"] == "breaking");
        let names: Vec<_> = breaking.map(|finding| &finding["name"]).collect();
        let expected = Vec::from_iter(case.value.get("breaks"));
        assert_eq!(names, expected, "line {}: {run:?}", case.label("").line);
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
        (&one, two.clone(), "version_clash .spec.b"),
        (&one, converted(&two), ""),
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

/// A CRD whose versions have these schemas of `spec`. The first is the storage version.
fn with_versions(specs: &[&Value]) -> Value {
    let version = |(index, spec): (usize, &&Value)| {
        let mut version = widget(spec)["spec"]["versions"][0].take();
        version["name"] = format!("v{}", index + 1).into();
        version["storage"] = (index == 0).into();
        version
    };
    let mut crd = widget(specs[0]);
    crd["spec"]["versions"] = specs.iter().enumerate().map(version).collect();
    crd
}

#[test]
fn versions_with_no_webhook_must_not_come_to_clash() {
    let with_b =
        |b: Value| json!({"type": "object", "properties": {"a": {"type": "string"}, "b": b}});
    let a = &fields(&["a"]);
    let ab = &fields(&["a", "b"]);
    let abc = &fields(&["a", "b", "c"]);
    let number = &with_b(json!({"type": "integer"}));
    let nullable = &with_b(json!({"type": "string", "nullable": true}));
    let short = &with_b(json!({"type": "string", "maxLength": 1}));
    let defaulted = &with_b(json!({"type": "string", "default": "x"}));
    let list = &with_b(json!({"type": "array", "items": {"type": "string"}}));
    let mut set = list.clone();
    set["properties"]["b"]["x-kubernetes-list-type"] = "set".into();
    let ruled = |rule: &str| {
        let mut spec = ab.clone();
        spec["x-kubernetes-validations"] = json!([{"rule": rule}]);
        spec
    };
    let either = &ruled("has(self.a) != has(self.b)");
    let unguarded = &ruled("self.b != ''");

    let open = |spec: &Value| {
        let mut spec = spec.clone();
        spec["x-kubernetes-preserve-unknown-fields"] = true.into();
        spec
    };

    let clash = "version_clash .spec.b";
    let cases: [(&[&Value], &[&Value], &str); 19] = [
        (&[a, a], &[a, ab], clash),
        (&[a, a], &[ab, a], clash),
        (&[a, a], &[ab, ab], ""),
        (&[a], &[a, ab], clash),
        (&[ab], &[ab, ab], ""),
        (&[ab], &[ab, number], clash),
        (&[ab, ab], &[ab, nullable], clash),
        (&[list], &[list, &set], clash),
        // What was there before is no change.
        (&[a, ab], &[a, ab], ""),
        (&[ab, number], &[ab, number], ""),
        (&[a, ab], &[a, abc], "version_clash .spec.c"),
        (&[ab, a], &[ab, number], clash),
        (
            &[nullable, defaulted],
            &[nullable, ab],
            "default_changed .spec.b, version_clash .spec.b",
        ),
        // One change is one finding, so its waiver is enough.
        (&[ab, ab], &[ab, a], "field_removed .spec.b"),
        // The server lets an update keep an invalid value, but not one that a rule can't read.
        (&[ab], &[ab, short], ""),
        (&[ab], &[ab, either], ""),
        (&[ab], &[ab, unguarded], "version_clash .spec"),
        // Nor one with an unknown field, which it can't compare.
        (
            &[&open(ab)],
            &[&open(ab), &open(either)],
            "version_clash .spec",
        ),
        // A read fills in the defaults of the storage version.
        (
            &[ab, either],
            &[defaulted, either],
            "default_changed .spec.b, default_refused .spec.b",
        ),
    ];
    for (index, (old, new, expected)) in cases.into_iter().enumerate() {
        let old = with_versions(old);
        let mut new = with_versions(new);
        assert_eq!(findings(&old, &new), expected, "case {index}");
        new["spec"]["conversion"] = json!({"strategy": "Webhook"});
        assert!(!findings(&old, &new).contains("version_clash"), "{index}");
    }
}

#[test]
fn the_paths_of_scale_must_stay() {
    let count = json!({"type": "integer", "format": "int32", "minimum": 0});
    let parts =
        json!({"a": count, "b": count, "any": {"type": "integer"}, "s": {"type": "string"}});
    let part = json!({"type": "object", "properties": parts});
    let unscaled = edited(&widget(&part), |spec| {
        spec["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"] = part.clone();
    });
    let scaled = |key: &str, path: Value| {
        let mut scale = json!({"specReplicasPath": ".spec.a", "statusReplicasPath": ".status.a"});
        scale[key] = path;
        edited(&unscaled, |spec| {
            spec["versions"][0]["subresources"] = json!({"scale": scale});
        })
    };
    let wanted = |path: &str| scaled("specReplicasPath", path.into());
    let observed = |path: &str| scaled("statusReplicasPath", path.into());
    let selected = |path: &str| scaled("labelSelectorPath", path.into());
    let plain = wanted(".spec.a");
    let with_keyword = |keyword: &str, value: Value| {
        edited(&wanted(".spec.any"), |spec| {
            let root = &mut spec["versions"][0]["schema"]["openAPIV3Schema"];
            root["properties"]["spec"]["properties"]["any"][keyword] = value.clone();
        })
    };

    let cases = [
        (&plain, &wanted(".spec.b"), "scale_changed"),
        (&plain, &observed(".status.b"), "scale_changed"),
        (
            &selected(".status.s"),
            &selected(".spec.s"),
            "scale_changed",
        ),
        (&selected(".status.s"), &plain, "scale_changed"),
        (&plain, &selected(".status.s"), ""),
        (&plain, &selected(".status.b"), "scale_changed"),
        (&selected(".status.s"), &unscaled, "subresource_removed"),
        (
            &wanted(".spec.any"),
            &with_keyword("nullable", true.into()),
            "null_refused",
        ),
        (
            &wanted(".spec.any"),
            &with_keyword("default", 1.into()),
            "default_changed .spec.any",
        ),
        (
            &wanted(".spec.any"),
            &with_keyword("default", (-1).into()),
            "default_refused, default_changed .spec.any",
        ),
        (&unscaled, &plain, ""),
        (&unscaled, &wanted(".spec.any"), "scale_added"),
        (&unscaled, &wanted(".spec.s"), "scale_changed"),
    ];
    for (index, (old, new, expected)) in cases.into_iter().enumerate() {
        assert_eq!(findings(old, new), expected, "case {index}");
    }
}

#[test]
fn a_guessed_rename_is_only_a_hint() {
    let old = widget(&fields(&["color"]));
    let mut spec = fields(&["timezone"]);
    let optional = widget(&spec);
    spec["required"] = json!(["timezone"]);
    let required = widget(&spec);

    let expected = "field_removed .spec.color, field_required .spec.timezone";
    assert_eq!(findings(&old, &required), expected);
    let text = check(&old, &required, &[]).stdout;
    assert!(text.contains("(was it renamed to `timezone`?)"), "{text}");
    for waiver in ["field_renamed=.spec.color", "field_removed=.spec.color"] {
        assert_eq!(check(&old, &optional, &["--allow", waiver]).code, 0);
        assert_eq!(check(&old, &required, &["--allow", waiver]).code, 1);
    }
    let emptied = widget(&fields(&[]));
    assert_eq!(check(&old, &emptied, &["--allow", "field_renamed"]).code, 1);
}

#[test]
fn many_findings_of_one_cause_are_one_group() {
    let crd = |nullable: bool| {
        let field = json!({"type": "string", "nullable": nullable});
        let fields: Value = (0..100)
            .map(|it| (format!("f{it:02}"), field.clone()))
            .collect();
        with_versions(&[&json!({"type": "object", "properties": fields}); 3])
    };
    let text = check(&crd(true), &crd(false), &[]).stdout;
    assert!(text.lines().count() < 25, "{text}");
    assert_eq!(text.matches("error[").count(), 1, "{text}");
    for part in [
        "error[nullable_removed]: widgets.example.com v1, v2, v3: 100 changes",
        "`.spec.f00` is no longer nullable",
        "and 94 more",
        "300 breaking",
    ] {
        assert!(text.contains(part), "{text}");
    }
    let listed = findings(&crd(true), &crd(false));
    assert_eq!(listed.matches("nullable_removed").count(), 300);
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
        let name = change.name();
        let rows = [format!("| `{name}` |"), format!("| `--allow {name}` |")];
        assert!(rows.iter().any(|row| manual.contains(row)), "{name}");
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
