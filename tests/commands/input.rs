//! Reading files as people have them.

use std::fs;

use crdsmith_gen::__private::input;
use serde_json::json;

use crate::support::objects;

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          a/b:
            description: |
              Größe.
            type: string
            maxLength: 3
";
const FIELD: &str = "/spec/versions/0/schema/openAPIV3Schema/properties/a~1b";

fn error(bytes: impl AsRef<[u8]>) -> String {
    input::parse("f.yaml", bytes.as_ref())
        .and_then(input::crds)
        .unwrap_err()
        .0
}

#[test]
fn every_spelling_of_a_file_gives_the_same_document() {
    let crd = objects(CRD).remove(0);
    let mut item = crd.clone();
    item.as_object_mut()
        .unwrap()
        .retain(|key, _| key != "kind" && key != "apiVersion");
    let spellings = [
        format!("\u{feff}{}", CRD.replace('\n', "\r\n")).into_bytes(),
        format!("\u{feff}{CRD}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("# licence\n---\n---\n\u{feff}{CRD}...\n---\n# nothing\n").into(),
        crd.to_string().into(),
        format!("{crd:#}").replace("  ", "\t").into(),
        json!([crd]).to_string().into(),
        json!({"apiVersion": "v1", "kind": "List", "items": [crd]}).to_string().into(),
        json!({"apiVersion": crd["apiVersion"], "kind": "CustomResourceDefinitionList", "items": [item]})
            .to_string()
            .into(),
    ];
    for bytes in spellings {
        assert_eq!(
            objects(&bytes),
            std::slice::from_ref(&crd),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn json_values_may_follow_each_other() {
    let documents = input::parse(
        "f.json",
        b"{\"a\": \"\\ud83d\\ude00\\/\"}\n\n{\n\"a\": 2}{\"a\": 3}",
    )
    .unwrap();
    let found: Vec<_> = documents
        .iter()
        .map(|doc| (doc.value["a"].clone(), doc.label("/a").line))
        .collect();
    assert_eq!(found, [(json!("😀/"), 1), (json!(2), 4), (json!(3), 4)]);
}

#[test]
fn scalars_and_merges_read_as_in_kubectl() {
    let text = "a: [y, Off, 'on', 0755, 0x1F, 1_000, 1e3, 1.0, 08, 1:30, 2001-12-14, =, ~, !!str 1, 0.5]\non: 1\n2: b";
    let list = json!([
        true,
        false,
        "on",
        493,
        31,
        1000,
        1000,
        1,
        8,
        "1:30",
        "2001-12-14",
        "=",
        null,
        "1",
        0.5
    ]);
    assert_eq!(objects(text), [json!({"a": list, "true": 1, "2": "b"})]);
    let merged = objects("x: &x {a: 1, b: 1, c: 1}\nz: {a: 2, <<: [*x, {c: 3, d: 3}], b: 2}");
    assert_eq!(merged[0]["z"], json!({"a": 1, "b": 2, "c": 1, "d": 3}));
}

#[test]
fn pointers_lead_to_lines() {
    let document = input::parse("f.yaml", format!("---\n{CRD}").as_bytes())
        .unwrap()
        .remove(0);
    let place = |label: crdsmith_gen::__private::Label| (label.line, label.column, label.width);
    assert_eq!(
        place(document.label(&format!("{FIELD}/maxLength"))),
        (22, 24, 1)
    );
    assert_eq!(
        place(document.key_label(&format!("{FIELD}/maxLength"))),
        (22, 13, 9)
    );
    assert_eq!(
        place(document.label(&format!("{FIELD}/absent"))),
        (18, 11, 3)
    );
}

#[test]
fn unknown_and_repeated_keys_are_reported() {
    let text = format!("{CRD}            maxLenght: 4\n            type: integer\n");
    let crd = input::crds(input::parse("f.yaml", text.as_bytes()).unwrap())
        .unwrap()
        .remove(0);
    assert_eq!(crd.unknown, [format!("{FIELD}/maxLenght")]);
    assert_eq!(crd.document.duplicates, [format!("{FIELD}/type")]);
    assert_eq!(
        crd.warnings()
            .iter()
            .map(|warning| warning.labels[0].line)
            .collect::<Vec<_>>(),
        [22, 23]
    );
}

#[test]
fn errors_name_the_cause_and_the_line() {
    let cases = [
        (
            format!("{{{{- if .Values.crds }}}}\n{CRD}{{{{- end }}}}\n"),
            "f.yaml:1: this is a Helm template",
        ),
        (
            CRD.replace("Namespaced", "{{ .Values.scope }}"),
            "f.yaml:8: this is a Helm template",
        ),
        (
            CRD.replace("group: example.com", "group: '{{ .Values.group }}'"),
            "f.yaml:6: this is a Helm template",
        ),
        (
            CRD.replace("k8s.io/v1", "k8s.io/v1beta1"),
            "f.yaml:1: this CRD is apiextensions.k8s.io/v1beta1",
        ),
        (
            CRD.replace("maxLength: 3", "maxLength: three"),
            "f.yaml:21: spec.versions[0].schema",
        ),
        (
            CRD.replace("  scope", "\tscope"),
            "f.yaml:8: this is not valid YAML",
        ),
        (
            CRD.replace("  scope: Namespaced\n", ""),
            "f.yaml:5: this CRD is incomplete: it has no `spec.scope`",
        ),
        (
            format!("{CRD}---\n{}", CRD.replace(": 3", ": 4")),
            "f.yaml:23: widgets.example.com is also defined",
        ),
        (
            "a: 1\n<<<<<<< HEAD\nb: 2\n".into(),
            "f.yaml:2: this file has an unresolved merge conflict",
        ),
        (
            format!("```yaml\n{CRD}```\n"),
            "f.yaml:1: this is a Markdown code fence",
        ),
        (
            CRD.replace("kind: C", "kind:\u{a0}C"),
            "f.yaml:2: this line has a no-break space",
        ),
        (
            "404 Not Found".into(),
            "f.yaml:1: expected a Kubernetes object",
        ),
        ("a: &a [*a]".into(), "f.yaml:1: this alias is inside"),
    ];
    for (text, expected) in cases {
        assert!(
            error(&text).starts_with(expected),
            "{} for\n{text}",
            error(&text)
        );
    }
    assert!(error(b"a: 1\nb: \xe9\n").starts_with("f.yaml:2: this is not UTF-8"));
}

#[test]
fn limits_refuse_before_expanding() {
    let nested = |depth| format!("a: {}{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(objects(nested(input::MAX_DEPTH - 1)).len(), 1);
    for depth in [input::MAX_DEPTH, 100_000] {
        assert!(error(nested(depth)).contains("nested deeper than the limit"));
    }
    let chain = |count, link: &str| {
        let links = (1..count).map(|n| {
            format!(
                "a{n}: &a{n} [{}]\n",
                link.replace('*', &format!("*a{}", n - 1))
            )
        });
        format!("a0: &a0 x\n{}", links.collect::<String>())
    };
    assert!(error(chain(40, "*, *, *, *")).contains("aliases expand to more than the limit"));
    assert!(error(chain(400, "*")).contains("nested deeper than the limit"));
    assert!(error(vec![b' '; input::MAX_BYTES + 1]).contains("larger than the limit of 64 MiB"));
}

#[test]
fn folders_are_searched_in_order_and_each_file_is_read_once() {
    let dir = tempfile::tempdir().unwrap();
    let paths = [dir.path().to_owned(), dir.path().join("b.yml")];
    assert!(
        input::read(&paths[..1])
            .unwrap_err()
            .0
            .contains("has no .yaml")
    );
    fs::create_dir(dir.path().join("a")).unwrap();
    for (name, kind) in [
        ("b.yml", "B"),
        ("a/c.JSON", "C"),
        (".hidden.yaml", "D"),
        ("README.md", "E"),
    ] {
        fs::write(dir.path().join(name), json!({ "kind": kind }).to_string()).unwrap();
    }
    assert_eq!(
        input::read(&paths)
            .unwrap()
            .iter()
            .map(input::Document::kind)
            .collect::<Vec<_>>(),
        ["C", "B"]
    );
    assert!(
        input::read_crds(&paths)
            .unwrap_err()
            .0
            .ends_with("the first document is a C")
    );
}
