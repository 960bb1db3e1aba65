//! `gen-docs`

use std::fs;

use serde_json::{Value, json};

use crate::support::{crdsmith, fixture, widget};

/// The page and the editor's schema for one of [`widget`]'s CRDs.
pub fn generate(crd: &Value) -> (String, Value) {
    let dir = tempfile::tempdir().unwrap();
    crdsmith(dir.path(), ["gen-docs", "-"], &crd.to_string()).success();
    let read = |name| fs::read_to_string(dir.path().join("docs/api").join(name)).unwrap();
    (
        read("example.com_widgets.md"),
        serde_json::from_str(&read("schemas/example.com_widget_v1.json")).unwrap(),
    )
}

#[test]
fn the_page_is_the_committed_one() {
    let dir = tempfile::tempdir().unwrap();
    crdsmith(
        dir.path(),
        [
            "gen-docs",
            "--out",
            ".",
            fixture("routes.yaml").to_str().unwrap(),
        ],
        "",
    )
    .success();
    let page = fs::read_to_string(dir.path().join("net.example.com_httproutes.md")).unwrap();
    crate::support::assert_committed("routes.md", &page);
}

#[test]
fn check_follows_the_crd() {
    let dir = tempfile::tempdir().unwrap();
    let mut crd = widget(&json!({"type": "string"}));
    let run = |crd: &Value, flags: &[&str]| {
        crdsmith(
            dir.path(),
            ["gen-docs", "-"].iter().chain(flags),
            &crd.to_string(),
        )
    };
    assert_eq!(run(&crd, &["--check"]).code, 1);
    run(&crd, &[]).success();
    run(&crd, &["--check"]).success();
    crd["spec"]["versions"][0]["served"] = json!(false);
    let stale = run(&crd, &["--check"]);
    assert!(
        stale.code == 1
            && stale.stdout.contains("+| [v1](#v1) | no |")
            && stale.stderr.contains("left over"),
        "{stale:?}"
    );
    run(&crd, &[]).success();
    assert_eq!(
        fs::read_dir(dir.path().join("docs/api/schemas"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn text_stays_in_its_cell() {
    let text =
        "a | b \\| `c|d` `<b>`\n\n# e\r<script>f</script> [g](h) ![i](j) <!-- k\u{2028}``` *l*";
    let field = json!({
        "type": "string", "title": text, "description": text, "pattern": text, "enum": [text], "default": text,
        "x-kubernetes-validations": [{"rule": text, "message": text}],
    });
    let object = json!({"type": "object", "properties": {text: field}});
    let mut crd = widget(&json!({"type": "object", "properties": {text: object}}));
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] =
        json!(format!("# {text}"));
    let (page, _) = generate(&crd);
    let rows: Vec<_> = page
        .lines()
        .filter(|line| line.contains(";script"))
        .collect();
    assert_eq!(rows.len(), 4, "{page}");
    for row in rows {
        assert_eq!(
            row.matches('|').count(),
            if row.starts_with('|') { 6 } else { 0 },
            "{row}"
        );
        assert!(
            row.starts_with('|') || row.starts_with("<strong>") || row.starts_with("### <code>"),
            "{row}"
        );
    }
    for markup in [
        "<script", "<b>", "[g]", "![", "<!-- k", "```", "*l*", "\r", "\u{2028}",
    ] {
        assert!(!page.contains(markup), "{markup} in {page}");
    }
}

#[test]
fn a_crd_cannot_choose_where_its_files_go() {
    let dir = tempfile::tempdir().unwrap();
    let mut crd = widget(&json!({"type": "string"}));
    crd["spec"]["group"] = json!("../../up");
    let run = crdsmith(dir.path(), ["gen-docs", "-"], &crd.to_string());
    assert!(
        run.code == 2 && run.stderr.contains("\"../../up\" is not a valid name"),
        "{run:?}"
    );
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[test]
fn the_editors_schema_is_plain_json_schema() {
    let (_, schema) = generate(&widget(&json!({
        "type": "object",
        "required": ["port", "ratio"],
        "oneOf": [{"required": ["tags"]}, {"properties": {"port": {"pattern": "(?i)^http$"}}}],
        "properties": {
            "port": {"x-kubernetes-int-or-string": true, "nullable": true},
            "ratio": {"type": "number", "default": 0.5, "minimum": 0, "exclusiveMinimum": true, "maximum": 1},
            "tags": {"type": "array", "x-kubernetes-list-type": "set", "items": {"type": "string", "pattern": "^a"}},
            "extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        },
    })));
    let spec = json!({
        "type": ["object", "null"],
        "required": ["port"],
        "if": {"type": "null"},
        "else": {"oneOf": [
            {"required": ["tags"], "properties": {"tags": {"type": "array"}}},
            {"properties": {"port": {}}},
        ]},
        "additionalProperties": false,
        "properties": {
            "port": {"type": ["integer", "string", "null"]},
            "ratio": {"type": ["number", "null"], "default": 0.5, "exclusiveMinimum": 0, "maximum": 1},
            "tags": {"type": ["array", "null"], "uniqueItems": true, "items": {"type": "string", "pattern": "^a"}},
            "extra": {"type": ["object", "null"]},
        },
    });
    let properties = json!({
        "apiVersion": {"type": "string", "const": "example.com/v1"},
        "kind": {"type": "string", "const": "Widget"},
        "metadata": {"type": "object", "additionalProperties": true},
        "spec": spec,
    });
    assert_eq!(schema["properties"], properties);
    assert_eq!(schema["required"], json!(["apiVersion", "kind"]));
}
