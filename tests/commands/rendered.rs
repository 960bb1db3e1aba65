//! What `gen-docs` writes, as a real Markdown renderer and a real JSON Schema validator take it.

use crdsmith_gen::__private::check;
use crdsmith_rules::Kubernetes;
use pulldown_cmark::{Options, Parser, html};
use regex::Regex;
use serde_json::{Value, json};

use crate::docs::generate;
use crate::support::widget;

/// A page as HTML, with numeric entities and quotes as a browser shows them.
fn render(page: &str) -> String {
    let extensions = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let mut out = String::new();
    html::push_html(&mut out, Parser::new_ext(page, extensions));
    let entity = Regex::new(r"&#(\d+);").unwrap();
    let decoded = entity.replace_all(&out, |found: &regex::Captures<'_>| {
        char::from_u32(found[1].parse().unwrap())
            .unwrap()
            .to_string()
    });
    decoded.replace("&quot;", "\"").replace("&nbsp;", "\u{a0}")
}

/// The HTML of the last cells in a field's row, from its description on.
fn cells<'a>(html: &'a str, field: &str) -> [&'a str; 2] {
    let start = format!("<tr><td><code>{field}</code></td>");
    let (_, rest) = html.split_once(&start).expect(html);
    let (row, _) = rest.split_once("</td></tr>\n").unwrap();
    let (_, after_required) = row.split_once("<td>no</td><td>").unwrap();
    after_required.rsplit_once("</td><td>").unwrap().into()
}

/// Descriptions, and the HTML that each must come to.
const DESCRIPTIONS: &[(&str, &str)] = &[
    (
        "One\nline.\n\nTwo `a_b` c_d.",
        "One line.<br><br>Two <code>a_b</code> c_d.",
    ),
    (
        "Modes:\n- a\n  - `x|y`\n  - z_1\n    goes on\n- b\n\nAfter `it`.",
        "Modes:<ul><li>a<ul><li><code>x|y</code></li><li>z_1 goes on</li></ul></li><li>b</li></ul>After <code>it</code>.",
    ),
    (
        "1. a\n  * x\n    * y\n2. b",
        "<ol><li>a<ul><li>x<ul><li>y</li></ul></li></ul></li><li>b</li></ol>",
    ),
    (
        "3. a\n\n   more\n4. b",
        "<ol start=\"3\"><li><p>a</p><p>more</p></li><li><p>b</p></li></ol>",
    ),
    (
        "Say:\n```yaml\na:\n  - <b> | *c*\n\n  - d\\.e &lt;\n```",
        "Say:<pre><code>a:\n  - &lt;b&gt; | *c*\n\n  - d\\.e &amp;lt;</code></pre>",
    ),
    (
        "Go:\n\n\tif a {\n\t\tb\n\t}",
        "Go:<pre><code>if a {\n    b\n}</code></pre>",
    ),
    (
        "Such as:\n  a:\n    b: 1\nand so\non.",
        "Such as:<br>\u{a0}\u{a0}a:<br>\u{a0}\u{a0}\u{a0}\u{a0}b: 1<br>and so on.",
    ),
    (
        "A `span over\nlines`, ``a`b``.",
        "A <code>span over lines</code>, <code>a`b</code>.",
    ),
    (
        "# Use\n**Never** *this*.",
        "<strong>Use</strong><br><br><strong>Never</strong> <em>this</em>.",
    ),
    (
        "> Mind\n> this.",
        "<blockquote><p>Mind this.</p></blockquote>",
    ),
    (
        "| a | b |\n|---|---|\n| 1 | 2 |",
        "<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td>2</td></tr></table>",
    ),
    (
        "[The `x`](https://a.test/b?c&d), <https://a.test>, https://a.test/b_c.",
        "<a href=\"https://a.test/b?c&amp;d\">The <code>x</code></a>, <a href=\"https://a.test\">https://a.test</a>, \
         <a href=\"https://a.test/b_c\">https://a.test/b_c</a>.",
    ),
    ("First.\n---\nSecond.", "First.<br>---<br>Second."),
    (
        "See [1].\n[1]: https://a.test",
        "See [1].<br>[1]: https://a.test",
    ),
];

/// What is text, though Markdown or HTML would make something of it.
const TEXTS: &[&str] = &[
    r"^[a-z](-[a-z]*)*\.\d+\\$ or $5",
    "a*b*c, */*, /*/a/*, *.a.test and *.b.test, __name__, ~~a~~",
    "<name>.<namespace> &amp; <script>a</script> <!-- b --> <a@b.test>",
    "[a](javascript:b) ![c](https://a.test/d.png) [](e) [*f*](g",
    "* means all",
    ">= 0",
    "> 0 turns it on",
    "+optional",
    "a ` b | c",
];

fn described(text: &str) -> String {
    let mut crd = widget(&json!({"type": "string", "description": text}));
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = text.into();
    render(&generate(&crd).0)
}

/// The root's description, which stands outside any table.
fn introduction(html: &str) -> &str {
    let (_, rest) = html.split_once("<h2>v1</h2>\n").unwrap();
    rest.split_once("<table><thead>").unwrap().0
}

#[test]
fn a_description_renders_as_its_author_meant() {
    let without_paragraphs = |html: &str| {
        let gaps = Regex::new(r"</?p>\n?|<br><br>").unwrap();
        gaps.replace_all(html, "").replace(">\n", ">")
    };
    for (text, expected) in DESCRIPTIONS {
        let html = described(text);
        assert_eq!(cells(&html, "spec")[0], *expected, "{text}");
        let outside = without_paragraphs(introduction(&html));
        assert_eq!(outside, without_paragraphs(expected), "{text}");
    }
}

#[test]
fn text_that_looks_like_markup_stays_text() {
    for text in TEXTS {
        let escaped = text
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        let expected = escaped.replace("*f*", "<em>f</em>");
        let html = described(text);
        assert_eq!(cells(&html, "spec")[0], expected);
        assert_eq!(introduction(&html), format!("<p>{expected}</p>\n"));
    }
}

#[test]
fn no_description_makes_a_tag_of_its_own_or_leaves_its_cell() {
    let pieces = [
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "- ",
        "1. ",
        "> ",
        "# ",
        "`",
        "```",
        "*",
        "**",
        "_",
        "|",
        "|-|",
        "[",
        "](",
        ")",
        "![",
        "]: ",
        "\\",
        "<x>",
        "<x",
        "<",
        ">",
        "&",
        "\"",
        "https://a.test/",
        "é",
        "---",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut field = |number| {
        let text: String = (0..20).map(|_| rng.choice(pieces).unwrap()).collect();
        (
            format!("f{number}"),
            json!({"type": "string", "description": text}),
        )
    };
    let fields: Value = (0..2000).map(&mut field).collect();
    let (page, _) = generate(&widget(&json!({"type": "object", "properties": fields})));
    let html = render(&page);

    let ours =
        "a blockquote br code em h1 h2 h3 hr li ol p pre strong table tbody td th thead tr ul";
    for tag in Regex::new(r"</?(\w+)").unwrap().captures_iter(&html) {
        assert!(ours.split(' ').any(|name| name == &tag[1]), "{}", &tag[0]);
    }
    for (name, field) in fields.as_object().unwrap() {
        assert_eq!(cells(&html, name)[1], "", "{field}");
    }
}

#[test]
fn a_choice_of_fields_is_said_in_words_beside_each() {
    let has = |name: &str| json!({"required": [name]});
    let either = json!([has("a"), has("b")]);
    let tagged = |tag: &str, name: &str| json!({"required": ["a", name], "properties": {"a": {"enum": [tag]}}});
    let cases = [
        (json!({"oneOf": either}), "Exactly one of `a`, `b`"),
        (json!({"anyOf": either}), "At least one of `a`, `b`"),
        (
            json!({"allOf": [{"oneOf": either}]}),
            "Exactly one of `a`, `b`",
        ),
        (
            json!({"oneOf": [{"not": {"anyOf": either}}, has("a"), has("b")]}),
            "At most one of `a`, `b`",
        ),
        (
            json!({"not": {"required": ["a", "b"]}}),
            "Not together: `a` and `b`",
        ),
        (json!({"not": {"anyOf": either}}), "None of `a`, `b`"),
        (
            json!({"oneOf": [{"required": ["a"], "properties": {"a": {}}}, has("b")]}),
            "Exactly one of `a`, `b`",
        ),
        (
            json!({"anyOf": [{"required": ["a", "b"]}, {"not": has("a")}]}),
            "At least one of (`a` and `b`), no `a`",
        ),
        (
            json!({"oneOf": [tagged("x", "b"), tagged("y", "a")]}),
            "Exactly one of (`a` is `\"x\"` and `b`), `a` is `\"y\"`",
        ),
    ];
    let text = json!({"type": "string"});
    let page = |mut spec: Value| {
        spec["type"] = "object".into();
        spec["properties"] = json!({"a": text, "b": text, "c": text});
        render(&generate(&widget(&spec)).0)
    };
    for (spec, sentence) in cases {
        let html = page(spec);
        let constraints = ["spec", "a", "b", "c"].map(|field| cells(&html, field)[1]);
        let sentence = render(sentence).replace("<p>", "").replace("</p>\n", "");
        assert_eq!(constraints, [&*sentence, &sentence, &sentence, ""]);
    }

    let wordless = page(json!({"oneOf": [has("a"), {"minProperties": 2}]}));
    assert!(cells(&wordless, "spec")[1].contains("minProperties"));
}

#[test]
fn objects_with_other_choices_have_a_table_each() {
    let free = json!({"type": "object", "properties": {"a": {"type": "string"}}});
    let mut bound = free.clone();
    bound["not"] = json!({"required": ["a"]});
    let spec = json!({"type": "object", "properties": {"bound": bound, "free": free}});
    let (page, _) = generate(&widget(&spec));
    assert!(
        page.contains("### `.spec.bound`") && page.contains("### `.spec.free`"),
        "{page}"
    );
}

/// `tests/oracle` holds `check::object` to the server.
#[test]
fn the_editor_takes_a_null_where_the_server_does() {
    let text = json!({"type": "string"});
    let pair = json!({"a": text, "b": text});
    let either = json!([{"required": ["a"]}, {"required": ["b"]}]);
    let tag = |value: &str| json!({"properties": {"a": {"enum": [value]}}});
    let nodes = [
        text.clone(),
        json!({"type": "string", "enum": ["x"]}),
        json!({"type": "string", "enum": ["x", null], "nullable": true}),
        json!({"type": "string", "nullable": true, "not": {"pattern": "y"}}),
        json!({"type": "string", "default": "x", "enum": ["x"]}),
        json!({"x-kubernetes-int-or-string": true}),
        json!({"x-kubernetes-preserve-unknown-fields": true}),
        json!({"type": "object", "properties": pair, "oneOf": either}),
        json!({"type": "object", "properties": pair, "not": {"required": ["a", "b"]}}),
        json!({"type": "object", "properties": pair, "oneOf": [tag("x"), tag("y")]}),
        json!({"type": "object", "properties": {"a": {"type": "string", "default": "x"}, "b": text}, "oneOf": [tag("x"), tag("y")]}),
        json!({"type": "object", "properties": {"a": {"type": "string", "default": "x"}, "b": text}, "oneOf": either}),
        json!({"type": "object", "properties": {"a": {"type": "string", "nullable": true}, "b": text}, "oneOf": either}),
        json!({"type": "object", "additionalProperties": text, "required": ["a"]}),
    ];
    let values = json!([null, "x", {"a": null}, {"a": null, "b": "x"}, {"a": "y", "b": null}, {"a": "x", "b": "x"}]);
    let mut verdicts = Vec::new();
    for node in nodes {
        let holder = |required: &[&str]| json!({"type": "object", "properties": {"k": node}, "required": required});
        let places = json!({
            "optional": holder(&[]),
            "required": holder(&["k"]),
            "map": {"type": "object", "additionalProperties": node},
            "list": {"type": "array", "items": node},
        });
        let crd = widget(&json!({"type": "object", "properties": places}));
        let definition = serde_json::from_value(crd.clone()).unwrap();
        assert_eq!(check::errors(&definition, Kubernetes::default()), []);
        let mut schemas = boon::Schemas::new();
        let mut compiler = boon::Compiler::new();
        compiler
            .add_resource("urn:editor", generate(&crd).1)
            .unwrap();
        let editor = compiler.compile("urn:editor", &mut schemas).unwrap();

        for value in values.as_array().unwrap() {
            let field = json!({"k": value});
            for spec in [
                json!({"optional": field}),
                json!({"required": field}),
                json!({"map": field}),
                json!({"list": [value]}),
            ] {
                let object = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
                let is_taken = check::object(&definition, &object).is_empty();
                assert_eq!(
                    schemas.validate(&object, editor).is_ok(),
                    is_taken,
                    "{spec} under {node}"
                );
                verdicts.push(is_taken);
            }
        }
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}
