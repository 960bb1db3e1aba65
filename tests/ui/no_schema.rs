//! Types that lack the attribute, or a trait.

use std::collections::BTreeMap;

use crdsmith::custom_resource;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Plain;

#[custom_resource]
struct Spec {
    plain: Plain,
    #[cr(optional)]
    listed: Vec<Plain>,
    mapped: Option<BTreeMap<String, Plain>>,
    #[cr(schema_as = Plain)]
    described: String,
    started: std::time::Instant,
}

#[custom_resource]
enum Source {
    Disk { plain: Option<Plain> },
}

#[crdsmith::kube_derive::custom_resource]
#[derive(Clone, Debug)]
struct Ported {
    plain: Option<Plain>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wrapper<T>(T);

#[custom_resource]
struct Generic<T> {
    wrapped: Wrapper<T>,
}

// With no derives at all, std's three errors follow ours.
enum Bare {
    Fast,
}

#[custom_resource]
struct Holder {
    mode: Bare,
}

#[custom_resource]
enum Mode {
    Fast,
}

#[custom_resource]
struct Absent {
    #[cr(optional)]
    optional: Mode,
    #[cr(default)]
    defaulted: Mode,
}

#[custom_resource]
struct AbsentOrNull {
    #[cr(optional, nullable)]
    mode: Mode,
}

#[custom_resource]
enum AbsentInVariant {
    Disk {
        #[cr(optional)]
        mode: Mode,
    },
}

#[crdsmith::kube_derive::custom_resource]
struct AbsentInDialect {
    #[serde(default)]
    mode: Mode,
}

#[custom_resource]
#[serde(default)]
struct AbsentWhole {
    size: i32,
}

#[custom_resource(skip_derive(Deserialize))]
struct OnlyWritten {}

#[custom_resource(skip_derive(Clone))]
struct NotCloned {}

#[custom_resource]
struct Lacking {
    written: OnlyWritten,
    cloned: NotCloned,
}

fn main() {}
