//! What each marker writes.

use std::collections::BTreeMap;

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use serde_json::{Value, json};

use crate::support::{checked, decode, fields_of, kind, root, schema_of};

const GROUP: &str = "golden.example.com";
const LIMIT: usize = 16;

/// Has every marker.
#[custom_resource(root, group = GROUP, version = "v1", kind = "Golden", plural = "goldies", singular = "goldie")]
#[cr(
    list_kind = "Goldens",
    scope = "Cluster",
    short_name = "gd",
    short_name = "gold",
    category = "all"
)]
#[cr(
    subresource(status),
    subresource(scale(
        spec_path = ".spec.size",
        status_path = ".status.size",
        selector_path = ".status.selector"
    ))
)]
#[cr(print_column(
    name = "Size",
    path = ".spec.size",
    format = "int32",
    description = "How many.",
    priority = 1
))]
#[cr(
    print_column(name = "Seen", path = ".status.seen"),
    print_column(name = "Mode", path = ".spec.mode", type = "string")
)]
#[cr(
    print_column(age),
    selectable_field = ".spec.mode",
    storage_version,
    deprecated_version(warning = "Use v2.")
)]
#[cr(label("app" = "golden"), annotation("a/b" = "yes", "c" = "1"))]
#[cr(conversion_webhook(service = "hook", namespace = "ops", path = "/convert", port = 443, review_versions = ["v1", "v1beta1"]))]
#[cr(rule(expr = "self.metadata.name.startsWith('g')"))]
struct Everything {
    #[cr(required, name(max_length = 52), generate_name(max_length = 40))]
    metadata: ObjectMeta,
    spec: Spec,
    status: Option<Status>,
}

#[custom_resource(
    at_most_one_of(bucket, volume),
    exactly_one_of(r#in, volume),
    at_least_one_of(bucket, r#in)
)]
struct Spec {
    #[cr(
        minimum = 0,
        exclusive_minimum,
        maximum = 10,
        exclusive_maximum,
        multiple_of = 2,
        default = 2,
        example = 4
    )]
    size: i32,
    #[cr(default = Mode::On)]
    mode: Mode,
    #[cr(default = "yes", title = "Why", description = "Replaced.", enum_values = ["yes", "no"])]
    y: String,
    #[cr(immutable, rule(expr = "self != 'a'"), min_length = 1, max_length = LIMIT, pattern = "^[a-z]+$")]
    #[cr(rule(
        expr = "self != 'b'",
        message_expression = "self + ' is taken'",
        reason = "FieldValueForbidden"
    ))]
    bucket: Option<String>,
    #[cr(
        format = "ipv4",
        external_docs(url = "https://example.com", description = "More.")
    )]
    r#in: Option<String>,
    #[cr(
        min_properties = 1,
        max_properties = 2,
        map_type = "atomic",
        values(maximum = 9.5)
    )]
    volume: Option<BTreeMap<String, f64>>,
    #[cr(
        min_items = 1,
        max_items = 3,
        list_type = "map",
        list_map_key = "name",
        list_map_key = "port"
    )]
    ports: Vec<Port>,
    #[cr(items(list_type = "set", items(max_length = 2)))]
    grid: Vec<Vec<String>>,
    #[cr(embedded_resource, preserve_unknown_fields, description = "")]
    object: RawExtension,
    #[cr(int_or_string)]
    either: Value,
    #[cr(schemaless, type = "string")]
    opaque: Mode,
    #[cr(one_of = [{"minimum": 10}, {"maximum": -10}], any_of = [{"multipleOf": 2}], all_of = [{"maximum": 99}])]
    #[cr(not = {"enum": [12]}, schema = {"uniqueItems": false, "format": null})]
    combined: i64,
}

#[custom_resource]
#[cr(rule(
    expr = "!oldSelf.hasValue() || self.name == oldSelf.value().name",
    message = "no",
    field_path = ".name",
    optional_old_self
))]
struct Port {
    #[cr(max_length = 15)]
    name: String,
    #[cr(default = 80)]
    port: i32,
}

#[custom_resource]
enum Mode {
    On,
    Off,
}

#[custom_resource]
struct Status {
    size: i32,
    selector: String,
    #[cr(description = "")]
    seen: Time,
}

pub fn golden() -> &'static crdsmith_schema::registry::Root {
    root::<Everything>()
}

#[test]
fn every_marker_reaches_the_yaml() {
    let (_, yaml) = checked(&[golden()]);
    assert_eq!(yaml, checked(&[golden()]).1);
    insta::assert_snapshot!(yaml);
}

#[test]
fn a_fields_markers_add_to_its_types() {
    /// A name.
    #[custom_resource(
        min_length = 2,
        max_length = 10,
        pattern = "^a",
        rule(expr = "self != 'aaz'")
    )]
    struct Name(String);
    #[custom_resource]
    #[serde(transparent)]
    struct Share {
        #[cr(minimum = 0, exclusive_minimum, maximum = 100)]
        percent: i32,
    }
    #[custom_resource]
    struct Both {
        #[cr(
            min_length = 1,
            max_length = 5,
            pattern = "z$",
            rule(expr = "self != 'az'"),
            rule(expr = "self != 'aaz'")
        )]
        name: Name,
        #[cr(minimum = 5, maximum = 200, exclusive_maximum)]
        share: Share,
    }
    kind!(Added, Both);
    checked(&[root::<Added>()]);
    let expected = json!({
        "name": {
            "type": "string", "description": "A name.", "minLength": 2, "maxLength": 5,
            "pattern": "^a", "allOf": [{"pattern": "z$"}],
            "x-kubernetes-validations": [{"rule": "self != 'aaz'"}, {"rule": "self != 'az'"}],
        },
        "share": {"type": "integer", "format": "int32", "minimum": 5, "maximum": 100},
    });
    assert_eq!(fields_of::<Both>(), expected);
}

#[test]
fn descriptions_are_cut_at_a_sentence_or_a_word() {
    #[custom_resource(max_desc_len = 12)]
    struct Wordy {
        /// One. Two. Three.
        sentence: bool,
        /// One two three four
        word: bool,
        /// aéééééééé
        letter: bool,
    }
    let fields = fields_of::<Wordy>();
    let cut =
        ["sentence", "word", "letter"].map(|name| fields[name]["description"].as_str().unwrap());
    assert_eq!(cut, ["One. Two.", "One two...", "aééééé..."]);
}

#[test]
fn a_field_whose_default_is_null_may_be_absent_for_the_server_as_for_rust() {
    const NOTHING: Value = Value::Null;
    #[custom_resource]
    struct Settings {
        #[cr(default = NOTHING)]
        extra: Value,
    }
    assert_eq!(schema_of::<Settings>().get("required"), None);
    assert_eq!(decode::<Settings>(json!({})).extra, Value::Null);
}

#[test]
fn allow_lifts_a_lint_at_every_stage() {
    #[custom_resource(allow(one_of_always_set), exactly_one_of(odd, list))]
    struct Slips {
        #[cr(format = "roman", allow(unknown_format))]
        odd: String,
        #[cr(max_length = 1, allow(inapplicable_constraint))]
        list: Option<Vec<bool>>,
    }
    kind!(
        Lax,
        Slips,
        print_column(name = "No", path = ".spec.nowhere"),
        allow(unknown_path)
    );
    checked(&[root::<Lax>()]);
    assert_eq!(schema_of::<Slips>()["properties"]["odd"]["format"], "roman");
}
