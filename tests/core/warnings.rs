//! Warnings on the lines of Rust that cause them. `tests/oracle/warnings.rs` has each kind.

use std::collections::BTreeMap;

use crdsmith::custom_resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, ObjectMeta};

use crate::support::{checked, diagnostics, kind, root};

#[custom_resource(root, group = "tests.example.com", version = "v1")]
#[cr(subresource(scale(spec_path = ".spec.workers", status_path = ".status.workers")))]
struct Pool {
    metadata: ObjectMeta,
    spec: PoolSpec,
    status: Option<PoolStatus>,
}

#[custom_resource]
#[cr(rule(expr = "self.low <= self.high"))]
#[cr(rule(expr = "self.tier != 'gold' || self.low > 0"))]
struct PoolSpec {
    #[cr(optional)]
    workers: i32,
    #[cr(default = 9)]
    low: i32,
    #[cr(default = 1)]
    high: i32,
    tier: Tier,
    #[cr(pattern = "[0-9]*")]
    zone: String,
}

#[custom_resource]
struct PoolStatus {
    workers: i32,
}

#[custom_resource]
enum Tier {
    Gold,
    Silver,
}

#[test]
fn a_warning_shows_each_line_that_has_a_part_in_it() {
    insta::assert_snapshot!(diagnostics(&[root::<Pool>()]));
}

#[test]
fn allow_lifts_a_warning_on_the_field_or_the_type() {
    #[custom_resource]
    #[cr(rule(expr = "self.low <= self.high"), allow(conflicting_default))]
    struct Spec {
        #[cr(default = 9)]
        low: i32,
        #[cr(default = 1)]
        high: i32,
        #[cr(pattern = "[0-9]*", allow(vacuous_constraint))]
        zone: String,
    }
    kind!(Lifted, Spec);
    checked(&[root::<Lifted>()]);
}

#[test]
fn the_rules_and_branches_that_markers_write_draw_none() {
    #[custom_resource]
    #[cr(exactly_one_of(a, b), at_most_one_of(c, d), at_least_one_of(a, c))]
    struct Spec {
        a: Option<i32>,
        b: Option<String>,
        c: Option<bool>,
        #[cr(optional)]
        d: u8,
        #[cr(immutable, default = 3)]
        defaulted: i32,
        #[cr(immutable, optional)]
        omitted: bool,
        #[cr(immutable)]
        only: Only,
        #[cr(immutable, max_properties = 9, values(max_length = 9))]
        labels: Option<BTreeMap<String, String>>,
        #[cr(immutable)]
        tagged: Option<Tagged>,
        untagged: Untagged,
        #[serde(flatten)]
        external: External,
        conditions: Vec<Condition>,
    }
    #[custom_resource]
    enum Only {
        One,
    }
    #[custom_resource]
    #[serde(tag = "type")]
    enum Tagged {
        Off,
        Timed(Timed),
    }
    #[custom_resource]
    #[cr(rule(expr = "self.every % self.step == 0"))]
    struct Timed {
        every: i32,
        #[cr(minimum = 1)]
        step: i32,
    }
    #[custom_resource]
    #[serde(untagged)]
    enum Untagged {
        Both { host: String, port: u16 },
        Host { host: String },
    }
    #[custom_resource]
    enum External {
        Path(String),
        Url(String),
    }
    kind!(Written, Spec);
    checked(&[root::<Written>()]);
}

#[custom_resource]
struct Unread {
    #[custom_resource(max_length = 3)]
    name: String,
    #[custom_resource]
    #[cr(allow(unread_attribute))]
    allowed: String,
}

crate::support::kind!(WithUnread, Unread);

#[test]
fn the_attribute_on_a_field_is_not_dropped_in_silence() {
    insta::assert_snapshot!(diagnostics(&[root::<WithUnread>()]));
}
