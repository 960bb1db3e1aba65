//! Every marker but those of `lints` and `versions`, and `skip_derive`, which `api/supplied.rs` has.

use std::collections::BTreeMap;

use crdsmith as renamed;
use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use serde_json::Value;

use crate::lints::Lenient;

const GROUP: &str = "released.example.com";
const VERSION: &str = "v1";
const REPLICAS: i32 = 2;
const LIMIT: usize = 16;

/// Has most markers.
#[custom_resource(root, group = GROUP, version = VERSION, kind = "Golden", plural = "goldies", singular = "goldie")]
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
#[cr(type_meta = {"kind": {"type": "string", "enum": ["Golden"]}})]
#[cr(rule(expr = "self.metadata.name.startsWith('g')"))]
pub struct Everything {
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
    #[cr(default = REPLICAS, minimum = -1, maximum = REPLICAS)]
    replicas: i32,
    #[cr(required, nullable)]
    cleared: Option<String>,
    #[cr(optional, list_type = "atomic", items(nullable))]
    holes: Vec<Option<bool>>,
    #[cr(map_type = "granular", default = {"a": [1]})]
    table: BTreeMap<String, Vec<i32>>,
    #[cr(schema_as = String)]
    shown_as: Mode,
    /// This stays. This is cut off.
    #[cr(max_desc_len = 12)]
    brief: bool,
    typed: Typed,
    lenient: Lenient,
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

/// The other choices of `type`.
#[custom_resource(crate = renamed)]
struct Typed {
    #[cr(schemaless, type = "integer")]
    integer: Value,
    #[cr(schemaless, type = "number")]
    number: Value,
    #[cr(schemaless, type = "boolean")]
    boolean: Value,
    #[cr(schemaless, type = "array", schema = {"items": {"type": "string"}})]
    array: Value,
    #[cr(schemaless, type = "object", preserve_unknown_fields)]
    object: Value,
    #[cr(type = "", preserve_unknown_fields)]
    none: RawExtension,
}
