//! Random objects against installed CRDs: we must refuse, prune and default them as the server does.

use crdsmith_gen::__private::check;
use crdsmith_rules::Kubernetes;
use crdsmith_rules::verdict::STRING_FORMATS;
use crdsmith_schema::value::has_format;
use crdsmith_tests::control_plane;
use fastrand::Rng;
use futures::{StreamExt, stream};
use serde_json::{Map, Value, json};

use crate::random::{self, pick};
use crate::releases::{Server, servers};
use crate::server::{self, SCHEMA, object_of};

/// Changes to an object outside its `spec`.
const CHANGES: &str = r#"[
    {"metadata": {}}, {"metadata": {"name": "A"}}, {"metadata": {"generateName": "a-"}}, {"metadata": {"generateName": "a."}},
    {"metadata": {"generateName": "a.-"}}, {"metadata": {"name": 1}}, {"metadata": {"name": "a", "other": 1}},
    {"metadata": {"name": "a", "labels": {"a": 1}}}, {"metadata": {"name": "a", "labels": {"a": null}}},
    {"metadata": {"name": "a", "labels": {"a b": null}}}, {"metadata": {"name": "a", "annotations": {"a/": ""}}},
    {"metadata": {"name": "a", "creationTimestamp": null, "generation": -1}}, {"metadata": {"name": "a", "finalizers": ["a b"]}},
    {"metadata": {"name": "a", "ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "a"}]}},
    {"metadata": {"name": "a", "ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "a"}]}},
    {"metadata": {"name": "a", "creationTimestamp": "today"}}, {"metadata": null}, {"other": 1}, {"other": null},
    {"status": {"count": "a"}}, {"status": {"count": -1}}, {"status": {"count": 1}}, {"status": {"other": 1}}
]"#;

/// A CRD in which each of the fields of `spec` is a schema of its own to test.
fn random_crd(rng: &mut Rng, group: &str) -> Value {
    let mut fields = Map::new();
    while fields.len() < 40 {
        let field = random::schema(rng, 3);
        if server::errors(&server::crd(group, object_of(json!({"a": field})))).is_empty()
            && field["default"].is_null()
        {
            fields.insert(format!("f{}", fields.len()), field);
        }
    }
    let status = object_of(json!({"count": {"type": "integer"}}));
    let mut crd = server::crd(
        group,
        object_of(json!({"spec": object_of(fields.into()), "status": status})),
    );
    let scale = json!({"specReplicasPath": ".spec.f0", "statusReplicasPath": ".status.count"});
    crd["spec"]["versions"][0]["subresources"] =
        pick(rng, &json!([{"status": {}}, {"scale": scale}]));
    crd
}

/// How we differ from the server on an object, if we do.
fn disagreement(
    kubernetes: Kubernetes,
    crd: &Value,
    thing: &Value,
    theirs: &Result<Value, Box<kube::core::Status>>,
) -> Option<String> {
    let definition = server::decode(crd);
    let ours = check::written(&definition, thing, None, kubernetes);
    let what = match (theirs, ours.first()) {
        (Ok(_), Some(ours)) => format!("only we refuse: {}: {}", ours.place.pointer, ours.message),
        (Err(theirs), None) => format!("only the server refuses: {}", theirs.message),
        (Err(_), Some(_)) => return None,
        (Ok(stored), None) => {
            let schema = definition.spec.versions[0]
                .schema
                .as_ref()?
                .open_api_v3_schema
                .as_ref()?;
            let mut ours = thing.clone();
            // Once as it is written, and again as it is read back.
            for _ in 0..2 {
                check::prune(schema, &mut ours, true);
                check::apply_defaults(schema, &mut ours);
            }
            // The server rewrites embedded metadata, which no verdict depends on.
            if ours["spec"] == stored["spec"]
                || thing["spec"].to_string().contains("\"apiVersion\"")
            {
                return None;
            }
            format!(
                "we store {}, and the server {}",
                ours["spec"], stored["spec"]
            )
        }
    };
    let field = thing["spec"].as_object()?.keys().next()?;
    Some(format!(
        "{what}\n{thing}\n{}",
        crd.pointer(&format!("{SCHEMA}/properties/spec/properties/{field}"))?
    ))
}

#[tokio::test]
async fn random_objects_get_the_servers_verdict() {
    for server in servers() {
        compare(server).await;
    }
}

async fn compare(Server { kubernetes, plane }: Server) {
    let client = plane.client();
    let mut rng = random::rng();
    let cases = random::cases();
    let crds: Vec<_> = (0..cases.div_ceil(200))
        .map(|i| random_crd(&mut rng, &format!("objects{i}.test")))
        .collect();
    plane
        .install_crds(&crds.iter().map(server::decode).collect::<Vec<_>>())
        .await
        .unwrap();
    let things = (0..cases).map(|i| {
        let crd = &crds[i % crds.len()];
        let fields = crd
            .pointer(&format!("{SCHEMA}/properties/spec/properties"))
            .unwrap()
            .as_object()
            .unwrap();
        let (name, field) = rng.choice(fields).unwrap();
        let mut thing = server::thing(
            crd["spec"]["group"].as_str().unwrap(),
            json!({name: random::value(&mut rng, field)}),
        );
        if rng.u8(..8) == 0 {
            random::merge(
                &mut thing,
                &pick(&mut rng, &serde_json::from_str(CHANGES).unwrap()),
            );
        }
        (crd, thing)
    });
    let ask = async |(crd, thing)| (server::dry_run_thing(&client, &thing).await, crd, thing);
    let verdicts: Vec<_> = stream::iter(things).map(ask).buffered(16).collect().await;
    let accepted = verdicts
        .iter()
        .filter(|(theirs, ..)| theirs.is_ok())
        .count();
    println!("Kubernetes {kubernetes} accepted {accepted} of {cases} objects");
    assert!(
        (cases / 4..=cases * 3 / 4).contains(&accepted),
        "the cases test only one direction"
    );
    let disagreements = verdicts
        .iter()
        .filter_map(|(theirs, crd, thing)| disagreement(kubernetes, crd, thing, theirs));
    server::assert_agreement(disagreements.collect(), cases);
}

/// The server accepts these CRDs. That they are slips shows only when objects come.
#[tokio::test]
async fn the_slips_that_refuse_every_object_do_so() {
    let Some(plane) = control_plane() else { return };
    let required_status = json!({"type": "object", "required": ["status"], "properties": {
        "spec": {"type": "integer"}, "status": {"type": "object", "default": {}},
    }});
    let spec = |keyword: &str, value: f64| {
        object_of(
            json!({"spec": {"type": "integer", keyword: value}, "status": {"type": "object"}}),
        )
    };
    let schemas = [
        required_status,
        spec("maximum", i64::MAX as f64),
        spec("multipleOf", 0.5),
    ];
    let judge = async |(i, schema): (usize, Value)| {
        let group = format!("slips{i}.test");
        let mut crd = server::crd(&group, schema);
        crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
        let definition = server::decode(&crd);
        let thing = server::thing(&group, json!(1));
        assert_eq!(check::crd(&definition).len(), 1, "{crd}");
        assert_eq!(check::object(&definition, &thing).len(), 1, "{crd}");
        plane.install_crds(&[definition]).await.unwrap();
        assert!(
            server::dry_run_thing(&plane.client(), &thing)
                .await
                .is_err(),
            "{crd}"
        );
    };
    futures::future::join_all(schemas.into_iter().enumerate().map(judge)).await;
}

/// Valid text in a format, for [`mutate`] to spoil.
fn samples(format: &str) -> &'static [&'static str] {
    match format {
        "date-time" => &["2024-02-29T23:59:59Z", "2023-12-31t00:00:00.123+01:00"],
        "date" => &["2024-02-29", "1900-12-31"],
        "duration" => &["1h30m", "-1.5s", "0", "3 days", "2w", "10µs"],
        "byte" => &["YQ==", "YWI=", "ab+/"],
        "uri" => &[
            "https://u:p@a.example:80/b%20c?d#e",
            "/a",
            "a:b",
            "a://[::1]:1",
        ],
        "email" => &["a.b@c.example", "Al <a@b>", "\"a b\"@c"],
        "hostname" => &["a", "a-b", "ab-c.example", "1.é.io"],
        "ipv4" | "ipv6" => &["10.0.0.255", "::1", "2001:db8::a:1", "::ffff:1.2.3.4"],
        "cidr" => &["10.0.0.0/32", "2001:db8::/64"],
        "mac" => &[
            "00:1a:2b:3c:4d:5e",
            "00-1a-2b-3c-4d-5e-6f-70",
            "001a.2b3c.4d5e",
        ],
        "uuid" | "uuid3" => &["a3bb189e-8bf9-3888-9912-ace4e6543002"],
        "uuid4" => &["F47AC10B58CC4372A5670E02B2C3D479"],
        "uuid5" => &["74738ff5-5367-5958-9aee-98fffdcd1876"],
        "bsonobjectid" => &["507f1f77bcf86cd799439011"],
        "isbn" | "isbn10" | "isbn13" => &["0321751043", "978-0321751041", "0-8044-2957-X"],
        "creditcard" => &["4111 1111 1111 1111", "378282246310005"],
        "ssn" => &["123-45-6789"],
        "hexcolor" => &["#fa0", "FFAA00"],
        "rgbcolor" => &["rgb(0, 25,255)"],
        _ => &["a"],
    }
}

fn mutate(rng: &mut Rng, text: &str) -> String {
    let mut chars: Vec<_> = text.chars().collect();
    for _ in 0..rng.usize(..3) {
        let at = rng.usize(..=chars.len());
        let removed = rng.usize(..2).min(chars.len() - at);
        let added = rng
            .choice("001269aAfgzT.-:/ +=%é_".chars().collect::<Vec<_>>())
            .filter(|_| rng.u8(..4) > 0);
        chars.splice(at..at + removed, added);
    }
    chars.into_iter().collect()
}

#[tokio::test]
async fn formats_take_what_the_server_takes() {
    let Some(plane) = control_plane() else { return };
    let client = plane.client();
    let mut rng = random::rng();
    let cases = random::cases() / 4;
    let list = |format| json!({"type": "array", "items": {"type": "string", "format": format}});
    let fields: Value = STRING_FORMATS
        .iter()
        .map(|format| (*format, list(format)))
        .collect();
    plane
        .install_crds(&[server::decode(&server::crd(
            "formats.test",
            object_of(json!({"spec": object_of(fields)})),
        ))])
        .await
        .unwrap();
    let mut disagreements = Vec::new();
    for format in STRING_FORMATS {
        let texts: Vec<_> = samples(format)
            .iter()
            .cycle()
            .take(cases)
            .map(|sample| mutate(&mut rng, sample))
            .collect();
        let refused = server::refused_fields(
            server::dry_run_thing(
                &client,
                &server::thing("formats.test", json!({*format: texts})),
            )
            .await,
        );
        for (i, text) in texts.iter().enumerate() {
            let theirs = !refused.contains(&format!("spec.{format}[{i}]"));
            if theirs != has_format(format, text) {
                disagreements.push(format!("{format} {text:?}: the server says {theirs}"));
            }
        }
    }
    server::assert_agreement(disagreements, cases * STRING_FORMATS.len());
}
