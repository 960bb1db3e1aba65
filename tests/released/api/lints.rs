//! A user may forbid these lints, so an expansion may not allow them, nor draw one that the user allows.
#![forbid(non_snake_case, unused_braces, unused_parens)]
#![deny(non_camel_case_types)]

use crdsmith::{DeepClone, custom_resource};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

const LIMIT: i32 = 60;

#[custom_resource(root, group = "lints.example.com", version = "v1")]
struct Timer {
    metadata: ObjectMeta,
    #[serde(flatten)]
    spec: Seconds,
}

#[custom_resource]
struct Seconds {
    #[cr(maximum = LIMIT, default = LIMIT)]
    wait: i32,
}

#[custom_resource(convert(hub = Seconds))]
struct Text {
    #[cr(convert(with = digits))]
    wait: String,
}

mod digits {
    use std::convert::Infallible;
    use std::num::ParseIntError;

    pub fn to_hub(text: &str) -> Result<i32, ParseIntError> {
        text.parse()
    }

    pub fn from_hub(number: i32) -> Result<String, Infallible> {
        Ok(number.to_string())
    }
}

#[custom_resource(default = "Fast")]
enum Mode {
    Fast,
    #[allow(non_camel_case_types)]
    slow,
}

#[derive(Clone, DeepClone)]
struct Pair(String, Mode);
