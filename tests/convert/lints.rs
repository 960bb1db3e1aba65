//! What `gen-crds` says of conversions. What the compiler says is in `ui/convert_*.rs`.

use crdsmith::custom_resource;
use crdsmith_convert::crd::build_all;
use crdsmith_schema::registry;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::json;

use crate::support::{GATES, crd};

/// Each fault's name and message.
fn faults(kind: &str) -> Vec<String> {
    let built = build_all(registry::roots().filter(|root| root.names.kind == kind)).remove(0);
    built
        .trace
        .faults()
        .map(|fault| format!("{}: {}", fault.problem, fault.message))
        .collect()
}

#[test]
fn a_kind_with_markers_gets_the_stanza() {
    assert_eq!(faults("Gate"), [""; 0]);
    let service = json!({ "name": "webhook-service", "namespace": "system", "path": "/convert" });
    let webhook =
        json!({ "clientConfig": { "service": service }, "conversionReviewVersions": ["v1"] });
    assert_eq!(
        json!(crd(GATES).spec.conversion),
        json!({ "strategy": "Webhook", "webhook": webhook })
    );
    let own = json!(crd("strays.convert.example.com").spec.conversion);
    assert_eq!(
        own["webhook"]["clientConfig"]["service"],
        json!({ "name": "own", "namespace": "shop" })
    );
}

#[custom_resource(
    root,
    group = "convert.example.com",
    version = "v2",
    kind = "Ruled",
    storage_version
)]
#[cr(rule(expr = "self.metadata.name.size() < 9 && (!has(self.spec.far) || self.spec.far > 0)"))]
pub struct Ruled {
    pub metadata: ObjectMeta,
    pub spec: RuledSpec,
}

#[custom_resource]
#[cr(
    rule(expr = "self.?near.orValue(0) < self.shared"),
    rule(expr = "!has(self.allowed) || self.allowed > 0")
)]
pub struct RuledSpec {
    pub shared: i32,
    pub far: Option<i32>,
    pub near: Option<i32>,
    pub nearby: Option<i32>,
    #[cr(allow(kept_under_rule))]
    pub allowed: Option<i32>,
    #[cr(optional, max_items = 4, items(rule(expr = "self > 0")))]
    pub inside: Vec<i32>,
    #[cr(immutable)]
    pub frozen: Frozen,
}

#[custom_resource]
pub struct Frozen {
    pub part: Option<i32>,
}

#[custom_resource(root, group = "convert.example.com", version = "v1", kind = "Ruled", convert(hub = Ruled))]
pub struct OldRuled {
    pub metadata: ObjectMeta,
    pub spec: OldRuledSpec,
}

#[custom_resource(convert(hub = RuledSpec, hub_only(far, near, nearby, allowed, inside)))]
pub struct OldRuledSpec {
    pub shared: i32,
    pub frozen: OldFrozen,
}

#[custom_resource(convert(hub = Frozen, hub_only(part)))]
pub struct OldFrozen {}

#[test]
fn a_kept_field_that_any_rule_can_read_is_a_lint() {
    let faults = faults("Ruled");
    assert!(
        faults
            .iter()
            .all(|fault| fault.starts_with("kept_under_rule: ")),
        "{faults:?}"
    );
    let fields = Vec::from_iter(faults.iter().filter_map(|fault| fault.split('`').nth(1)));
    assert_eq!(
        fields,
        ["spec.frozen.part", "spec.far", "spec.near", "spec.inside"]
    );
}

#[custom_resource(
    root,
    group = "convert.example.com",
    version = "v3",
    kind = "Stray",
    storage_version
)]
#[cr(conversion_webhook(service = "own", namespace = "shop"))]
pub struct Stray {
    pub metadata: ObjectMeta,
    pub address: std::net::Ipv4Addr,
}

#[custom_resource(root, group = "convert.example.com", version = "v2", kind = "Stray", convert(hub = Stray))]
pub struct OtherForeign {
    pub metadata: ObjectMeta,
    pub address: std::net::Ipv6Addr,
}

#[custom_resource(root, group = "convert.example.com", version = "v1", kind = "Stray")]
pub struct Unlinked {
    pub metadata: ObjectMeta,
}

#[test]
fn foreign_types_are_compared_and_every_version_must_reach_the_hub() {
    let expected = [
        "mismatched_types: `OtherForeign::address` has another type in the hub",
        "invalid_hub: `Stray` in `v1` doesn't convert to the hub, `v3`",
    ];
    assert_eq!(faults("Stray"), expected);
}
