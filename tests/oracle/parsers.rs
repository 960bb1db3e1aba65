//! Random patterns and paths: our parsers never panic, and read them as the server does.

use crdsmith_gen::__private::check;
use crdsmith_patterns::regex;
use crdsmith_rules::SyntaxError;
use crdsmith_rules::{path, pattern};
use crdsmith_tests::control_plane;
use futures::{StreamExt, stream};
use kube::api::ListParams;
use kube::core::Request;
use serde_json::{Value, json};

use crate::random;
use crate::server::{self, object_of};

const PATTERN: &str = r"a b A é 1 _ - ␣ . ^ $ | * + ? *? ( ( ) ) (?: (?i) (?s: (?m) (?U) (?-i) (?x) (? (?P<n> (?<n> (?= [ [ ] ] [^
    a-c && -- ~~ [:alpha:] [:^digit:] [: :] { } {2} {1,} {0,2} {,2} {2,1} {40} {1001} {01} \ \d \W \s \b \B \A \z \Z \Q \E \1
    \01 \x41 \x{e9} \x{D800} \x \pL \PL \p{Greek} \p{^Lu} \p{letter} \p{Old_Italic} \p{Any} \p{LC} \p{Cs} \p \n \v \e \. \< \_ #";

const PATH: &str = r#".a .a .list .list .map .n .z . .. [0] [-1] [*] [0:1] [0,1] [a] ['a'] ['a.b'] ["a"] .* [ ] ' " \. .b ␣ , @ $
    { } [?(@.n==1)] [?(@.a=="x")] [?(@.a␣!=␣'y')] [?(@.a)] [?(@.n=1)] [?(@.z==1)] [?(@.a==x)] [?( ) é 1 - |"#;

fn assert_in_bounds<T>(text: &str, parsed: Result<T, SyntaxError>) {
    if let Err(error) = parsed {
        assert!(
            text.get(error.place.clone()).is_some(),
            "{text:?}: {error:?}"
        );
    }
}

#[test]
fn no_text_makes_a_parser_panic() {
    let mut rng = random::rng();
    let pieces = format!("{PATTERN} {PATH}");
    for i in 0..random::cases() * 20 {
        let text = random::text(&mut rng, [PATTERN, PATH, &pieces][i % 3], 8);
        assert_in_bounds(&text, pattern::check(&text));
        assert_in_bounds(&text, path::column(&text));
        assert_in_bounds(&text, path::field_path(&text));
        assert_in_bounds(&text, path::selectable(&text));
        assert!(
            path::scale(&text)
                .iter()
                .all(|step| text.get(step.range.clone()).is_some()),
            "{text:?}"
        );
    }
}

#[test]
fn deep_nesting_is_refused() {
    assert!(
        pattern::check(&"(".repeat(100_000))
            .unwrap_err()
            .message
            .contains("1000 deep")
    );
    assert!(
        path::column(&format!(
            ".a{}",
            "[?(@".repeat(100_000) + &")]".repeat(100_000)
        ))
        .is_err()
    );
}

#[tokio::test]
async fn patterns_are_valid_and_match_as_in_go() {
    let Some(plane) = control_plane() else { return };
    let client = plane.client();
    let mut rng = random::rng();
    let mut disagreements = Vec::new();
    let schema = |patterns: &[String]| {
        let list =
            |pattern| json!({"type": "array", "items": {"type": "string", "pattern": pattern}});
        object_of(
            json!({"spec": object_of(patterns.iter().enumerate().map(|(i, text)| (format!("p{i}"), list(text))).collect())}),
        )
    };
    let patterns: Vec<_> = (0..random::cases() * 2)
        .map(|_| random::text(&mut rng, PATTERN, 6))
        .collect();
    let mut valid = Vec::new();
    for batch in patterns.chunks(200) {
        let refused = server::refused_fields(
            server::dry_run_crd(&client, &server::crd("patterns.test", schema(batch))).await,
        );
        for (i, text) in batch.iter().enumerate() {
            match (
                refused
                    .iter()
                    .any(|field| field.contains(&format!("[p{i}]"))),
                pattern::check(text),
            ) {
                (false, Ok(())) => valid.push(text.clone()),
                (true, Err(_)) => {}
                (_, ours) => disagreements.push(format!("{text:?}: we alone say {ours:?}")),
            }
        }
    }
    assert!(
        valid.len() > patterns.len() / 5,
        "too few patterns are valid"
    );

    plane
        .install_crds(&[server::decode(&server::crd(
            "patterns.test",
            schema(&valid),
        ))])
        .await
        .unwrap();
    let mut texts: Vec<_> = (0..12)
        .map(|_| random::text(&mut rng, "a a b A é É α 1 ٣ _ - ␣ . & [ { :", 4))
        .collect();
    texts.extend(["", "\n", "a\nb", "\x0b"].map(String::from));
    for (first, batch) in (0..).step_by(50).zip(valid.chunks(50)) {
        let spec = (first..first + batch.len())
            .map(|i| (format!("p{i}"), json!(texts)))
            .collect();
        let refused = server::refused_fields(
            server::dry_run_thing(&client, &server::thing("patterns.test", spec)).await,
        );
        for (i, pattern) in (first..).zip(batch) {
            let compiled = regex(pattern).unwrap_or_else(|why| panic!("{pattern:?}: {why}"));
            let differs = |(j, text): &(usize, &String)| {
                compiled.is_match(text) == refused.contains(&format!("spec.p{i}[{j}]"))
            };
            disagreements.extend(
                texts
                    .iter()
                    .enumerate()
                    .find(differs)
                    .map(|(_, text)| format!("{pattern:?} on {text:?}")),
            );
        }
    }
    server::assert_agreement(disagreements, patterns.len());
}

/// The server takes any path that starts with a dot. What counts is whether `kubectl get` then shows something.
#[tokio::test]
async fn a_column_is_a_slip_only_if_it_stays_blank() {
    let Some(plane) = control_plane() else { return };
    let client = plane.client();
    let mut rng = random::rng();
    let text = json!({"type": "string"});
    let count = json!({"type": "integer"});
    let list = json!({"type": "array", "items": object_of(json!({"a": text, "n": count}))});
    let spec = object_of(
        json!({"a": text, "n": count, "list": list, "map": {"type": "object", "additionalProperties": text}}),
    );
    let single = server::crd("columns.test", object_of(json!({"spec": spec})));
    let paths: Vec<_> = (0..(random::cases() / 4).min(300))
        .map(|_| format!(".spec{}", random::text(&mut rng, PATH, 3)))
        .collect();
    // One path that the server can't parse loses all the columns after it, so each gets a version of its own.
    let version = |(i, path): (usize, &String)| {
        let mut version = single["spec"]["versions"][0].clone();
        let column = json!({"name": "C", "type": "string", "jsonPath": path});
        random::merge(
            &mut version,
            &json!({"name": format!("v{}", i + 1), "storage": i == 0, "additionalPrinterColumns": [column]}),
        );
        version
    };
    let mut crd = single.clone();
    crd["spec"]["versions"] = paths.iter().enumerate().map(version).collect();
    let findings = check::crd(&server::decode(&crd));
    plane.install_crds(&[server::decode(&crd)]).await.unwrap();
    let item = json!({"a": "x", "n": 1});
    let full = json!({"a": "x", "n": 1, "list": [item, item], "map": {"a": "x", "a.b": "x"}});
    server::create(
        &client,
        "/apis/columns.test/v1/things",
        &server::thing("columns.test", full),
        false,
    )
    .await
    .unwrap();

    let judge = async |(i, path): (usize, &String)| {
        let mut request = Request::new(format!("/apis/columns.test/v{}/things", i + 1))
            .list(&ListParams::default())
            .unwrap();
        request.headers_mut().insert(
            "accept",
            "application/json;as=Table;v=v1;g=meta.k8s.io"
                .parse()
                .unwrap(),
        );
        let table: Value = client.request(request).await.unwrap();
        let slip = findings.iter().find(|finding| {
            finding
                .place
                .pointer
                .starts_with(&format!("/spec/versions/{i}/"))
        });
        match (
            table["rows"][0]["cells"]
                .get(1)
                .filter(|_| table["columnDefinitions"][1]["name"] == "C"),
            slip,
        ) {
            (None, None) => Some(format!("{path:?}: only the server can't parse it")),
            (Some(cell), Some(slip)) if !cell.is_null() => {
                Some(format!("{path:?} shows {cell}, but: {}", slip.message))
            }
            _ => None,
        }
    };
    let disagreements: Vec<_> = stream::iter(paths.iter().enumerate())
        .map(judge)
        .buffered(16)
        .collect()
        .await;
    server::assert_agreement(disagreements.into_iter().flatten().collect(), paths.len());
}
